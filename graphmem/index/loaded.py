"""Some scopes' index in memory, kept in step with the ledger."""

from __future__ import annotations

import functools
import hashlib
import marshal
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Connection, Row, select

from graphmem import validity
from graphmem.index.part_rows import PARTS, to_part
from graphmem.index.request import Request
from graphmem.ledger.parts import to_vector
from graphmem.ledger.queries import BUILT, batches
from graphmem.ledger.schema import packed_scopes, parts, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.recall.columns import Column, Mask
from graphmem.recall.corpus import Corpus
from graphmem.values import KINDS

_BATCH = 2000


class LoadedScopes:
    """The corpus only grows. What is retired stays in it, and is masked for each search."""

    def __init__(self, connection: Connection, covered: Sequence[StoredScope]) -> None:
        """It starts from the largest of the scopes' packed copies, if any, and has yet to catch up."""
        self.corpus = Corpus()
        self._epochs = {stored.id: stored.epoch for stored in covered}
        self._revisions = dict.fromkeys(self._epochs, -1)
        self._until = Column(np.float64)
        """For each row, until when it is current, and until when it held."""
        sizes = select(*packed_scopes.c["parts", "scope_id", "made_by"])
        packs = [
            row
            for ids in batches(list(self._epochs))
            for row in connection.execute(sizes.where(packed_scopes.c.scope_id.in_(ids)))
            if row.made_by == pack_format()
        ]
        if packs:
            self._unpack(connection, max(packs).scope_id)

    def can_reach(self, covered: Sequence[StoredScope]) -> bool:
        """Whether catching up leads to this state of the ledger."""
        return all(s.epoch == self._epochs[s.id] and s.revision >= self._revisions[s.id] for s in covered)

    def is_ahead_of(self, covered: Sequence[StoredScope]) -> bool:
        return any((self._epochs[s.id], self._revisions[s.id]) > (s.epoch, s.revision) for s in covered)

    def catch_up(self, connection: Connection, covered: Sequence[StoredScope]) -> None:
        for stored in covered:
            if stored.revision > self._revisions[stored.id]:
                changed = select(*versions.c["seq", "state", "closed_at", "expires_at"]).where(
                    versions.c.scope_id == stored.id, versions.c.revision > self._revisions[stored.id], BUILT
                )
                for some in batches(sorted(connection.execute(changed).all()), _BATCH):
                    self._take_in(connection, some)
                self._revisions[stored.id] = stored.revision

    def visible(self, request: Request, moment: float, passing: Sequence[int] | None) -> Mask:
        """With `passing`, only those versions are."""
        table, (current_until, held_until) = self.corpus.table.values, self._until.values.reshape(-1, 2).T
        if request.as_of is None:
            mask: Mask = current_until > moment
        else:
            mask = (table["at"] <= moment) & (held_until > moment)
        if request.kinds is not None:
            mask &= np.isin(table["kind"], [KINDS.index(kind) for kind in request.kinds])
        if passing is not None:
            mask &= np.isin(table["version"], passing)
        return mask

    def packed(self) -> bytes:
        """All but the vectors, which the ledger has already."""
        return marshal.dumps((self.corpus.packed(), self._until.values.tobytes()))

    def _unpack(self, connection: Connection, scope_id: int) -> None:
        pack = connection.execute(select(packed_scopes).where(packed_scopes.c.scope_id == scope_id)).one()
        corpus, until = marshal.loads(pack.data)
        self.corpus.unpack(corpus)
        self._until.extend(np.frombuffer(until).reshape(-1, 2))
        self._revisions[scope_id] = pack.revision
        query = select(parts.c.id, parts.c.vector).join(versions).where(versions.c.scope_id == scope_id)
        rows = {id: row for row, id in enumerate(self.corpus.table.values["id"].tolist())}
        for some in connection.execute(query).partitions(_BATCH):
            if found := {rows[id]: vector for id, vector in some if id in rows}:
                block = to_vector(b"".join(found.values())).reshape(len(found), -1)
                self.corpus.vectors.reserve(len(rows), block.shape[1])[list(found)] = block

    def _take_in(self, connection: Connection, changed: Sequence[Row[Any]]) -> None:
        """Load the versions that are new, and note until when each of the changed ones holds."""
        until = {row.seq: (validity.current_until(row), validity.held_until(row)) for row in changed}
        loaded = self.corpus.table.values["version"]
        rows = np.isin(loaded, list(until)).nonzero()[0]
        for row in rows:
            self._until.values[row] = until[loaded[row]]
        if seqs := until.keys() - loaded[rows].tolist():
            query = PARTS.where(parts.c.seq.in_(seqs)).order_by(parts.c.seq, parts.c.id)
            new = [to_part(row) for row in connection.execute(query)]
            self.corpus.add(new)
            self._until.extend([until[part.version] for part in new])


@functools.cache
def pack_format() -> str:
    """A digest of the code that decides what a packed copy holds, and of the Python that lays it out."""
    package = Path(__file__).parents[1]
    digest = hashlib.sha256(f"{sys.version_info[:2]} {sys.byteorder} {sys.maxsize}".encode())
    for folder in (".", "extraction", "index", "recall"):
        for source in sorted((package / folder).glob("*.py")):
            digest.update(source.read_bytes())
    return digest.hexdigest()[:32]
