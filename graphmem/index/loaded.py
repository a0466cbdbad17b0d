"""Some scopes' index in memory, kept in step with the ledger."""

from __future__ import annotations

import marshal
import math
from array import array
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Connection, Row, select

from graphmem import validity
from graphmem.index.part_rows import PARTS, to_part
from graphmem.index.request import Request
from graphmem.ledger.parts import to_vector
from graphmem.ledger.queries import BUILT, batches
from graphmem.ledger.schema import parts, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.recall.corpus import Corpus
from graphmem.values import KINDS


class LoadedScopes:
    """The corpus only grows. What is retired stays in it, and is masked for each search."""

    def __init__(self, covered: Sequence[StoredScope]) -> None:
        self.corpus = Corpus()
        self._epochs = {stored.id: stored.epoch for stored in covered}
        self._revisions = dict.fromkeys(self._epochs, -1)
        self._rows: dict[int, range] = {}
        # For each row of the corpus.
        self._at, self._current_until, self._held_until = (array("d") for _ in range(3))
        self._kind = array("b")

    def can_reach(self, covered: Sequence[StoredScope]) -> bool:
        """Whether catching up leads to this state of the ledger."""
        return all(s.epoch == self._epochs[s.id] and s.revision >= self._revisions[s.id] for s in covered)

    def is_ahead_of(self, covered: Sequence[StoredScope]) -> bool:
        return any((self._epochs[s.id], self._revisions[s.id]) > (s.epoch, s.revision) for s in covered)

    def packed(self) -> bytes:
        """All but the vectors, which the parts have."""
        by_row = [column.tobytes() for column in self._columns()]
        firsts = {seq: (rows.start, rows.stop) for seq, rows in self._rows.items()}
        return marshal.dumps((self.corpus.packed(), by_row, firsts))

    def unpack(self, connection: Connection, packed: Row[Any]) -> None:
        """Start, while still empty, from one of the scopes as it was packed."""
        corpus, by_row, firsts = marshal.loads(packed.data)
        self.corpus.unpack(corpus)
        for column, data in zip(self._columns(), by_row, strict=True):
            column.frombytes(data)
        self._rows = {seq: range(*ends) for seq, ends in firsts.items()}
        self._revisions[packed.scope_id] = packed.revision
        query = (
            select(parts.c.id, parts.c.vector).join(versions).where(versions.c.scope_id == packed.scope_id)
        )
        rows = {id: row for row, id in enumerate(self.corpus.ids.values.tolist())}
        for some in connection.execute(query).partitions(2000):
            if found := [(rows[id], vector) for id, vector in some if id in rows]:
                places, vectors = zip(*found, strict=True)
                block = to_vector(b"".join(vectors)).reshape(len(found), -1)
                self.corpus.vectors.reserve(len(rows), block.shape[1])[list(places)] = block

    def _columns(self) -> tuple[array[Any], ...]:
        return self._at, self._current_until, self._held_until, self._kind

    def catch_up(self, connection: Connection, covered: Sequence[StoredScope]) -> None:
        for stored in covered:
            if stored.revision > self._revisions[stored.id]:
                changed = select(*versions.c["seq", "state", "closed_at", "expires_at"]).where(
                    versions.c.scope_id == stored.id, versions.c.revision > self._revisions[stored.id], BUILT
                )
                for some in batches(sorted(connection.execute(changed).all()), 2000):
                    self._load(connection, [row.seq for row in some if row.seq not in self._rows])
                    for row in some:
                        self._mark(row)
                self._revisions[stored.id] = stored.revision

    def visible(self, request: Request, now: float) -> NDArray[np.bool_]:
        if request.as_of is None:
            mask = np.array(self._current_until) > now
        else:
            mask = (np.array(self._at) <= request.as_of) & (np.array(self._held_until) > request.as_of)
        if request.kinds is not None:
            mask &= np.isin(np.array(self._kind), [KINDS.index(kind) for kind in request.kinds])
        return np.asarray(mask)

    def _load(self, connection: Connection, seqs: Sequence[int]) -> None:
        if not seqs:
            return
        rows = connection.execute(PARTS.where(parts.c.seq.in_(seqs)).order_by(parts.c.seq, parts.c.id))
        new = [to_part(row) for row in rows]
        for number, part in enumerate(new, len(self.corpus)):
            first = self._rows[part.version].start if part.version in self._rows else number
            self._rows[part.version] = range(first, number + 1)
            self._at.append(part.at)
            self._kind.append(KINDS.index(part.kind))
            self._current_until.append(-math.inf)
            self._held_until.append(-math.inf)
        self.corpus.add(new)

    def _mark(self, row: Row[Any]) -> None:
        ends = validity.current_until(row), validity.held_until(row)
        for number in self._rows[row.seq]:
            self._current_until[number], self._held_until[number] = ends
