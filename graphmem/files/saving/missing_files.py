"""Imported files that are no longer where they were: each has either moved or been deleted."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path, PurePosixPath

from sqlalchemy import func, select

from graphmem.files.paths import has_gone, origin_of
from graphmem.files.progress import stoppable
from graphmem.files.saving.changes import refuse_large_loss, retire_file, writers
from graphmem.files.saving.origins import current_from, path_in
from graphmem.files.values import FileReport
from graphmem.ledger import queries, scopes
from graphmem.ledger.inputs import Draft
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.store import Store
from graphmem.scope import Scope


class MissingFiles:
    """For one import into one scope."""

    def __init__(self, store: Store, scope: Scope) -> None:
        self._store, self._scope = store, scope
        self._known = set(self._sizes())
        self._missing = sorted(filter(has_gone, stoppable(self._known)))
        self._moved_to: dict[str, str] = {}

    def namesakes(self, path: str) -> list[str]:
        """For a file that is new to the scope, the missing files of its name."""
        name = path[path.rindex("/") :]
        return [] if path in self._known else [other for other in self._missing if other.endswith(name)]

    def former_path(self, writer: Writer, path: str, drafts: Iterable[Draft]) -> str:
        """That of a missing namesake whose memories are mostly in this file, or else the file's own."""
        for other in self.namesakes(path):
            texts = {hash(draft.text) for draft in drafts}
            found = [hash(row.text) in texts for row in current_from(writer.connection, writer.stored, other)]
            if 2 * sum(found) > len(found):
                self._moved_to[other] = path
                return other
        return path

    def retire(self, path: Path, reports: Collection[FileReport], allow_reset: bool) -> list[FileReport]:
        """Retire all the files that are missing from an imported folder, or none of them."""
        folder, sizes = origin_of(path), self._sizes()
        if not (gone := {old: new for old, new in self._missing_from(folder).items() if old in sizes}):
            return []
        failed = [origin_of(report.path) for report in reports if report.error]
        gone = {old: new for old, new in gone.items() if not any(map(new.is_relative_to, failed))}
        if not allow_reset:
            lost = sum(sizes.pop(old) for old in gone)
            left = sum(size for file, size in sizes.items() if PurePosixPath(file).is_relative_to(folder))
            if _is_any_folder_empty(gone.values(), reports):
                refuse_large_loss(
                    lost, 0, "It, or a folder in it, is now empty, as a drive is when not mounted"
                )
            refuse_large_loss(lost, max(left, 1), "Most of what was in it has gone")
        with writers(self._store, self._scope) as opened:
            writer = opened[self._scope]
            rows = {old: current_from(writer.connection, writer.stored, old) for old in gone}
            return [retire_file(writer, Path(old), rows[old], "The file has gone.") for old in gone]

    def _missing_from(self, folder: str) -> dict[str, PurePosixPath]:
        """Each with where it would be now, since the whole folder may have moved."""
        tails = {
            old: new[len(folder) :] for old, new in self._moved_to.items() if new.startswith(folder + "/")
        }
        former = {old.removesuffix(tail) for old, tail in tails.items() if old.endswith(tail)}
        return {
            file: PurePosixPath(folder + file.removeprefix(place))
            for place in (folder, *filter(has_gone, sorted(former)))
            for file in self._missing
            if PurePosixPath(file).is_relative_to(place)
        }

    def _sizes(self) -> Counter[str]:
        """How many current memories the scope has from each file."""
        sizes: Counter[str] = Counter()
        with self._store.database.read() as connection:
            if stored := scopes.find(connection, self._scope):
                query = select(versions.c.origin, func.count()).filter_by(scope_id=stored.id)
                query = query.where(queries.is_current(time.time()), versions.c.origin.is_not(None))
                for origin, size in connection.execute(query.group_by(versions.c.origin)):
                    sizes[path_in(origin)] += size
        return sizes


def _is_any_folder_empty(gone: Iterable[PurePosixPath], reports: Iterable[FileReport]) -> bool:
    """Whether one of these files was in a folder that still exists, and in which no file was found."""
    filled = {parent for report in reports for parent in PurePosixPath(origin_of(report.path)).parents}
    folders = {parent for path in gone for parent in path.parents} - filled
    return not all(has_gone(str(folder)) for folder in folders)
