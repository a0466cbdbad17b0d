"""One pack's way from the ledger through Cognee to the index."""

from __future__ import annotations

import uuid
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sqlalchemy import Row

from graphmem.builder.causes import describe, storage_fault
from graphmem.builder.workshop import Workshop
from graphmem.engine.values import Chunk
from graphmem.errors import GraphMemoryError, ModelError
from graphmem.ledger import builds, meta, parts
from graphmem.ledger.reading import batches
from graphmem.ledger.scopes import StoredScope
from graphmem.recall.splitter import split

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

PACK_SIZE = 200


class Pack:
    """Builds some versions of one scope. The caller holds that scope's turn."""

    def __init__(
        self, workshop: Workshop, engine: Engine, stored: StoredScope, rows: Sequence[Row[Any]]
    ) -> None:
        self._workshop = workshop
        self._database = workshop.database
        self._engine = engine
        self._stored = stored
        self._rows = {row.seq: row for row in rows}
        self.built = 0
        """How many versions have become searchable."""

    async def build(self) -> None:
        with self._database.read() as connection:
            # Kept from an earlier build: no text goes to a model twice.
            chunks = parts.chunks_of(connection, list(self._rows))
        outage = None
        for seq, row in self._rows.items():
            try:
                chunks[seq] = chunks.get(seq) or await self._extract(row.text)
            except ModelError as error:
                outage = error
                break
            except GraphMemoryError:
                raise
            except Exception as error:
                self._fail(seq, "Extraction", error)
        if chunks:
            await self._send(self._embedded(chunks))
        if outage:
            raise outage

    async def _extract(self, text: str) -> list[Chunk]:
        extractor = self._workshop.extractor
        return [
            Chunk(uuid.uuid4(), part, parts.NO_VECTOR, await extractor.extract(part)) for part in split(text)
        ]

    def _embedded(self, chunks: Mapping[int, Sequence[Chunk]]) -> dict[int, list[Chunk]]:
        texts = list(
            {chunk.text: None for some in chunks.values() for chunk in some if not len(chunk.vector)}
        )
        vectors = dict(zip(texts, self._workshop.embed(texts), strict=True)) if texts else {}
        return {
            seq: [Chunk(c.id, c.text, vectors.get(c.text, c.vector), c.graph) for c in chunks[seq]]
            for seq in sorted(chunks)
        }

    async def _send(self, chunks: Mapping[int, Sequence[Chunk]]) -> None:
        """Have Cognee build and confirm the chunks. On failure, halve them until one memory is at fault."""
        scope = self._stored.scope
        await self._workshop.drop_if_unsound(self._engine, scope.node_set)
        with self._database.write(scope) as connection:
            meta.check_embedder(connection, self._workshop.settings.embedder_name)
            # From here on, an erasure finds the dataset's row and waits for it to be dropped.
            if not (seqs := sorted(builds.still_stored(connection, list(chunks)))):
                return
            pack = builds.open_pack(connection, scope.node_set)
        try:
            confirmed = await self._through_cognee([chunk for seq in seqs for chunk in chunks[seq]])
        except Exception as error:
            if isinstance(error, ModelError) or storage_fault(error):
                raise
            if len(seqs) == 1:
                self._fail(seqs[0], "Cognee", error)
                return
            for half in (seqs[: len(seqs) // 2], seqs[len(seqs) // 2 :]):
                await self._send({seq: chunks[seq] for seq in half})
            return
        read_back = {seq: [confirmed[chunk.id] for chunk in chunks[seq]] for seq in seqs}
        with self._database.write(scope) as connection:
            self.built += builds.publish(connection, self._stored, pack, read_back)

    async def _through_cognee(self, chunks: Sequence[Chunk]) -> dict[uuid.UUID, Chunk]:
        scope = self._stored.scope
        try:
            return {
                c.id: c
                for some in batches(chunks, PACK_SIZE)
                for c in await self._engine.build(scope, list(some))
            }
        finally:
            await self._engine.release(scope)

    def _fail(self, seq: int, stage: str, error: Exception) -> None:
        row = self._rows[seq]
        if row.build == "ready":
            raise error  # It was confirmed once, so the fault is not this memory's.
        cause = describe(error, self._workshop.settings, [row.text])
        with self._database.write(self._stored.scope) as connection:
            builds.mark_failed(connection, seq, f"{stage} failed with {cause}")
