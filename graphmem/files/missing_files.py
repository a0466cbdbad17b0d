"""Imported files that are no longer where they were: each has either moved or been deleted."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path, PurePosixPath

from sqlalchemy import func, select

from graphmem import validity
from graphmem.files.changes import Changes, refuse_doubtful, writers
from graphmem.files.folders import has_gone, origin_of
from graphmem.files.origins import from_file, path_in
from graphmem.files.progress import stoppable
from graphmem.files.values import FileReport
from graphmem.ledger import queries, scopes
from graphmem.ledger.inputs import Draft
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import versions
from graphmem.ledger.store import Store
from graphmem.scope import Scope


class GoneFiles:
    """Those of one scope, over one import."""

    def __init__(self, store: Store, scope: Scope) -> None:
        self._store = store
        self._scope = scope
        self._known = set(self._sizes())
        self._gone = sorted(filter(has_gone, stoppable(self._known)))
        self._moved: dict[str, str] = {}
        """The earlier origin of each file that was recognised in a new place."""

    def namesakes(self, origin: str) -> list[str]:
        """For a file that is new to the scope, those of its name that have gone."""
        name = origin[origin.rindex("/") :]
        return [] if origin in self._known else [other for other in self._gone if other.endswith(name)]

    def earlier_origin(self, writer: Writer, origin: str, drafts: Iterable[Draft]) -> str:
        """A file of this name that has gone, and whose memories are mostly in this one. Or else this one."""
        for other in self.namesakes(origin):
            texts = {hash(draft.text) for draft in drafts}
            rows = filter(validity.is_current, from_file(writer.connection, writer.stored, other))
            if 2 * sum(found := [hash(row.text) in texts for row in rows]) > len(found):
                self._moved[origin] = other
                return other
        return origin

    def retire(self, path: Path, reports: Sequence[FileReport], *, allow_reset: bool) -> list[FileReport]:
        """Retire all the files that have gone from an imported folder, or none of them."""
        folder = origin_of(path)
        sizes = self._sizes()
        if not (gone := {old: new for old, new in self._gone_from(folder).items() if old in sizes}):
            return []
        failed = [origin_of(report.path) for report in reports if report.error]
        gone = {old: new for old, new in gone.items() if not any(map(new.is_relative_to, failed))}
        if not allow_reset:
            lost = sum(sizes[origin] for origin in gone)
            if _emptied(list(gone.values()), reports):
                refuse_doubtful(
                    lost, 0, "It, or a folder in it, is now empty, as a drive is when not mounted"
                )
            left = sum(
                n for o, n in sizes.items() if o not in gone and PurePosixPath(o).is_relative_to(folder)
            )
            refuse_doubtful(lost, max(left, 1), "Most of what was in it has gone")
        retired = []
        with writers(self._store, self._scope) as (writer,):
            for origin in stoppable(gone):
                changes = Changes(["The file has gone."])
                changes.retire(
                    writer, filter(validity.is_current, from_file(writer.connection, writer.stored, origin))
                )
                retired.append(changes.report(Path(origin)))
        return retired

    def _gone_from(self, folder: str) -> dict[str, PurePosixPath]:
        """Each with where it would be now. If the whole folder has moved, files may have gone on the way."""
        inside = {old: new for new, old in self._moved.items() if new.startswith(folder + "/")}
        tails = {old: new.removeprefix(folder) for old, new in inside.items()}
        former = {old.removesuffix(tail) for old, tail in tails.items() if old.endswith(tail)}
        return {
            origin: PurePosixPath(folder + origin.removeprefix(place))
            for place in (folder, *filter(has_gone, sorted(former)))
            for origin in self._gone
            if PurePosixPath(origin).is_relative_to(place)
        }

    def _sizes(self) -> dict[str, int]:
        """How many current memories the scope has from each file."""
        with self._store.database.read() as connection:
            stored = scopes.find(connection, self._scope)
            held = queries.within([stored] if stored else []) & queries.is_current(time.time())
            query = select(versions.c.origin, func.count()).where(held).group_by(versions.c.origin)
            sizes: Counter[str] = Counter()
            for origin, size in connection.execute(query.where(versions.c.origin.is_not(None))):
                sizes[path_in(origin)] += size
        return sizes


def _emptied(gone: Sequence[PurePosixPath], reports: Sequence[FileReport]) -> bool:
    """Whether one of these files was in a folder that is still there, and in which no file was found."""
    filled = {parent for report in reports for parent in PurePosixPath(origin_of(report.path)).parents}
    folders = {parent for path in gone for parent in path.parents} - filled
    return not all(has_gone(str(folder)) for folder in folders)
