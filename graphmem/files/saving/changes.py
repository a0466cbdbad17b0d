"""Every write of an import goes through `Changes`, so none escapes the report or the audit log."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

from sqlalchemy import Row

from graphmem import privacy, validity
from graphmem.errors import InvalidInputError
from graphmem.files.values import COUNTS, FileReport
from graphmem.ledger import audit, lineage, meta, queries, scopes
from graphmem.ledger.saving import Writer
from graphmem.ledger.store import Store
from graphmem.scope import Scope
from graphmem.values import Memory, Saved, counted

Version: TypeAlias = Row[Any]
OPT_IN = "import again with --allow-reset, or GraphMemory(allow_reset=True)"
# To lose most of a handful of memories is ordinary editing.
_MANY = 5


class HeldBack(InvalidInputError):
    """A change that is probably an accident, and so needs `allow_reset`."""

    def __init__(self, message: str, memories: int) -> None:
        super().__init__(message)
        self.memories = memories


def refuse_large_loss(lost: int, left: int, cause: str) -> None:
    """Refuse to retire all or most of a file's or folder's memories."""
    if lost > left and (not left or lost >= _MANY):
        raise HeldBack(
            f"{cause}, so {counted(lost)} would be retired. Nothing was changed. If that is meant, {OPT_IN}.",
            lost,
        )


@contextmanager
def writers(store: Store, *wanted: Scope) -> Iterator[dict[Scope, Writer]]:
    """One transaction, with a writer for each scope."""
    with store.database.write(wanted[0] if len(wanted) == 1 else None) as connection:
        meta.check_embedder(connection, store.settings.embedder_name)
        yield {scope: Writer(connection, scopes.to_write(connection, scope)) for scope in wanted}


def retire_file(writer: Writer, path: Path, rows: Iterable[Version], remark: str) -> FileReport:
    changes = Changes([remark])
    changes.retire(writer, rows)
    return changes.report(path)


class Changes:
    """What has been done for one file. It is reported only once its transaction has committed."""

    def __init__(self, remarks: Iterable[str] = ()) -> None:
        self.counts: Counter[str] = Counter()
        self.redacted: set[str] = set()
        self.remarks = list(remarks)
        self.encodings: set[str] = set()
        self.left_alone: Counter[str] = Counter()
        """How many rows were not applied, by the reason."""
        self._replaced: list[Memory] = []

    def saved(self, writer: Writer, saved: Saved, before: Version | None) -> None:
        self.counts[saved.outcome] += 1
        self.redacted.update(saved.redacted)
        if before and saved.outcome == "updated":
            self.replaced(writer, before)

    def retire(self, writer: Writer, rows: Iterable[Version]) -> None:
        """Forget these current versions, and with them the rules that were derived from them."""
        retired = {row.memory_id: row for row in rows}
        for rule in lineage.rules_from(writer.connection, writer.stored.id, set(retired)):
            current = filter(validity.is_current, queries.family(writer.connection, rule))
            retired |= {row.memory_id: row for row in current}
        for row in retired.values():
            self.replaced(writer, row)
        writer.forget(retired)
        self.counts["retired"] += len(retired)

    def replaced(self, writer: Writer, before: Version) -> None:
        self._replaced.append(Memory(**queries.memory_fields(before, writer.stored.scope)))
        audit.log(writer.connection, "import", writer.stored.scope, 1, before.memory_id)

    def report(self, path: Path) -> FileReport:
        counts: dict[str, Any] = {name: self.counts[name] for name in COUNTS}
        left = (f"Left {number} as the store has it: {why}" for why, number in self.left_alone.items())
        encodings = sorted(name for name in self.encodings if name.lower() not in ("utf-8", "utf8"))
        return FileReport(
            path,
            **counts,
            redacted=tuple(category for category in privacy.CATEGORIES if category in self.redacted),
            remarks=(*self.remarks, *left),
            encoding=", ".join(encodings) or None,
            replaced=tuple(self._replaced),
        )
