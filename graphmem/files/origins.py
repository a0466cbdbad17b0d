"""What a memory keeps of the file that it came from: the path, and any encoding but UTF-8.

Both are in its `origin`, as in `/notes/a.txt//cp1250`. No path has two slashes in a row.
"""

from __future__ import annotations

import codecs
import encodings
import pkgutil
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from sqlalchemy import Connection, select

from graphmem.errors import InvalidInputError
from graphmem.files.progress import stoppable
from graphmem.files.row_keys import Version
from graphmem.files.values import Piece
from graphmem.ledger import queries
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.text_cuts import GAP

_SEPARATOR = "//"
_CODECS = [module.name for module in pkgutil.iter_modules(encodings.__path__)]


def with_encoding(path: str, encoding: str) -> str:
    name = encodings.normalize_encoding(codecs.lookup(encoding).name)
    return path + _SEPARATOR + name if name in _CODECS and not name.startswith("utf_8") else path


def all_of(path: str) -> list[str]:
    """Every origin that a file may have. PostgreSQL's index finds whole values, and no prefixes."""
    return [path, *(path + _SEPARATOR + name for name in _CODECS)]


def path_in(origin: str) -> str:
    return _parts(origin)[0]


def _parts(origin: str) -> tuple[str, str]:
    start = origin.find(_SEPARATOR, 1)  # A Windows share's path starts with two.
    return (origin, "") if start < 0 else (origin[:start], origin[start + len(_SEPARATOR) :])


def from_file(connection: Connection, stored: StoredScope | None, path: str) -> Iterator[Version]:
    """The versions from a file, oldest first, but for superseded ones. With no scope, in all of them."""
    query = select(versions.c.seq).where(
        versions.c.origin.in_(all_of(path)), versions.c.state != "superseded"
    )
    query = query.where(versions.c.scope_id == stored.id) if stored else query
    for seqs in stoppable(queries.batches(sorted(connection.scalars(query)))):
        yield from map(queries.by_seq(connection, seqs).__getitem__, seqs)


class Garbled(InvalidInputError):
    """A guess at a file's encoding would rewrite its memories."""


@dataclass
class LastImport:
    """What a file that is not plainly Unicode is read by."""

    encoding: str | None = None
    characters: frozenset[str] = frozenset()
    """Those of its memories that depend on the encoding."""

    @classmethod
    def of(cls, rows: Iterable[Version]) -> LastImport:
        names, characters = set[str](), set[str]()
        for row in rows:
            names.add(_parts(row.origin)[1])
            characters.update(row.text.replace(GAP, ""))
        name = names.pop() if len(names) == 1 else ""
        # UTF-16 reads any bytes, so a file that was saved again as something else would pass for it.
        encoding = codecs.lookup(name).name if name and not name.startswith("utf") else None
        return cls(encoding, frozenset(each for each in characters if not each.isascii()))

    def check(self, guess: str, pieces: Iterable[Piece]) -> None:
        """With no stored name, as after UTF-8 or an earlier release, a guess must lose no character."""
        if self.characters.difference(*(piece.row["text"] for piece in pieces)):
            raise Garbled(
                f"It is not valid utf-8, and read as {guess} it has lost characters since its last import. "
                "Nothing was changed. If it is not damaged, import it once with its --encoding."
            )
