"""A memory's `origin`: the path of the file that it came from, and any encoding but UTF-8.

An example is `/notes/a.txt//cp1250`. No path has two slashes in a row, except at its start.
"""

from __future__ import annotations

import codecs
import encodings
import pkgutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select

from graphmem import validity
from graphmem.errors import InvalidInputError
from graphmem.files.progress import stoppable
from graphmem.files.saving.changes import Version
from graphmem.files.values import Contents
from graphmem.ledger import queries
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.text_cuts import GAP

_CODECS = [module.name for module in pkgutil.iter_modules(encodings.__path__)]


def with_encoding(path: str, encoding: str) -> str:
    name = encodings.normalize_encoding(codecs.lookup(encoding).name)
    return f"{path}//{name}" if name in _CODECS and not name.startswith("utf_8") else path


def all_of(path: str) -> list[str]:
    """Every origin that a file may have. PostgreSQL's index finds whole values, and no prefixes."""
    return [path, *(f"{path}//{name}" for name in _CODECS)]


def path_in(origin: str) -> str:
    return origin[:1] + origin[1:].partition("//")[0]


def from_file(connection: Connection, stored: StoredScope | None, path: str) -> Iterator[Version]:
    """A file's versions that are not superseded, oldest first. With no scope, those in any."""
    query = select(versions.c.seq).where(
        versions.c.origin.in_(all_of(path)), versions.c.state != "superseded"
    )
    query = query.where(versions.c.scope_id == stored.id) if stored else query
    for seqs in stoppable(queries.batches(sorted(connection.scalars(query)))):
        yield from map(queries.by_seq(connection, seqs).__getitem__, seqs)


def current_from(connection: Connection, stored: StoredScope | None, path: str) -> Iterator[Version]:
    return filter(validity.is_current, from_file(connection, stored, path))


def is_from(row: Version, name: str) -> bool:
    """Whether its source names this file, or one inside it."""
    return any(name + end in (row.source or "") for end in ":,/")


class Garbled(InvalidInputError):
    """A guess at a file's encoding would rewrite its memories."""


@dataclass
class LastImport:
    """A file's stored encoding, or else its memories' non-ASCII characters, which a guess must keep."""

    encoding: str | None = None
    characters: frozenset[str] = frozenset()

    @classmethod
    def of(cls, rows: Iterable[Version], *, keeps_encoding: bool) -> LastImport:
        names, characters = set[str](), set[str]()
        for row in rows:
            names.add(row.origin[1:].partition("//")[2])
            characters.update(row.text.replace(GAP, ""))
        name = names.pop() if len(names) == 1 and keeps_encoding else ""
        # UTF-16 reads any bytes, so a file that was saved again as something else would pass for it.
        if name and not name.startswith("utf"):
            return cls(codecs.lookup(name).name)
        return cls(None, frozenset(each for each in characters if not each.isascii()))

    def checked(self, parts: Iterable[Contents]) -> Iterable[Contents]:
        if not self.characters:
            return parts
        parts = list(parts)
        if self.characters.difference(*(piece.row["text"] for part in parts for piece in part.pieces)):
            raise Garbled(
                f"It is not valid utf-8, and read as {parts[0].encoding} it has lost characters since its "
                "last import. Nothing was changed. If it is not damaged, import it once with its --encoding."
            )
        return parts
