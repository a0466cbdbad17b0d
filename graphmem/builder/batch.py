"""One batch's way from the ledger through Cognee to the index."""

from __future__ import annotations

import math
import uuid
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Connection, Row, func, select

from graphmem.builder.extractors import CrashMark, describe
from graphmem.builder.languages import Languages
from graphmem.builder.resources import BuilderResources
from graphmem.builder.statements import StatementBuilder
from graphmem.errors import BuildError, GraphMemoryError, ModelError
from graphmem.extraction.layout import as_said
from graphmem.graph import BuiltPart, Extraction, Said, Vectors
from graphmem.index import built_with, part_rows
from graphmem.ledger import builds, parts, scopes
from graphmem.ledger.queries import BUILT, batches
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.models.base import BadReply
from graphmem.models.calls import for_each
from graphmem.ontology import load_ontology
from graphmem.recall.splitter import PART_SIZE, split
from graphmem.voices import own_words

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

SLICE = builds.BATCH_CHARACTERS // PART_SIZE
"""How many parts of a long text are built in one turn."""
_LLM_ROUNDS = 4  # An LLM's batch is a few rounds of requests, so that progress shows and a kill costs little.
_OPENING = 5000  # Characters that say who speaks, and in which language.
T = TypeVar("T")


class _Erased(BaseException):
    """The long text that is being built is no longer stored."""


@dataclass
class _Draft:
    """A part that may still lack its vector and its graph."""

    id: uuid.UUID
    said: Said
    vector: Vectors
    graph: Extraction | None = None
    multilingual: bool = False

    @classmethod
    def of(cls, id: uuid.UUID, said: Said, earlier: BuiltPart | None) -> _Draft:
        if earlier is None:
            return cls(id, said, parts.NO_VECTOR)
        return cls(id, said, earlier.vector, earlier.graph, earlier.multilingual)


class Batch:
    """Builds some pending versions of one scope. The caller holds that scope's turn."""

    def __init__(
        self, resources: BuilderResources, engine: Engine, stored: StoredScope, rows: Sequence[Row[Any]]
    ) -> None:
        self._resources, self._settings, self._engine = resources, resources.settings, engine
        self._stored = stored
        self._rows = {row.seq: row for row in rows}
        self._by_llm = self._settings.extractor_name == "llm"
        self._at_once = self._settings.llm_concurrency if self._by_llm else 1
        self._most_new = self._at_once * _LLM_ROUNDS if self._by_llm else math.inf
        self._drafts = self._draft()
        """By version. One that fails is taken out."""
        self._extracted: dict[Said, Extraction | BaseException] = {}
        self._marks: dict[Said, CrashMark] = {}
        self._finished: dict[int, list[BuiltPart]] = {}
        self._statements = StatementBuilder(resources, stored)
        self._ontology = load_ontology(self._settings)
        self.languages = Languages(resources.embedders, resources.read(parts.latest, stored.id))
        self.built = 0
        """How many versions became searchable. With an LLM, all but the first few stay pending."""

    async def build(self) -> None:
        if not self._by_llm and self._fail_fatal():
            return  # At once, so that the caller hears of progress before another text can end this process.
        self._choose_embedders()
        with suppress(_Erased):
            # Embedding is cheaper, so it comes first: if its service is down, no extraction is wasted.
            await self._isolating_faults(self._embed, list(self._drafts))
            outage = await self._extract_all()
            if self._stored.scope.private:
                outage = await self._find_statements() or outage
            await self._isolating_faults(self._confirm_and_publish, list(self._finished))
            if outage:  # Only now, so that what was paid for is kept.
                raise outage

    def _draft(self) -> dict[int, list[_Draft]]:
        """Each version's parts, with what earlier builds made of them: no text goes to a model twice."""
        with self._resources.database.read() as connection:
            kept = parts.built_parts(connection, list(self._rows))
            reusable = _last_built(connection, self._rows.values())
        drafts: dict[int, list[_Draft]] = {}
        room = self._most_new
        for seq, row in self._rows.items():
            if room <= 0:
                break
            drafts[seq] = [_Draft.of(p.id, Said(p.text, p.text, None), p) for p in kept.get(seq, ())] or [
                _Draft.of(uuid.uuid4(), said, reusable.get((said.part, row.speaker)))
                for said in as_said(row.text, row.speaker, split(row.text))
            ]
            room -= sum(draft.graph is None for draft in drafts[seq])
        return drafts

    def _unextracted(self) -> list[tuple[int, Said]]:
        return [(seq, d.said) for seq, drafts in self._drafts.items() for d in drafts if d.graph is None]

    def _unembedded(self, seqs: Iterable[int]) -> list[tuple[Row[Any], _Draft]]:
        return [(self._rows[seq], d) for seq in seqs for d in self._drafts[seq] if not len(d.vector)]

    def _fail_fatal(self) -> bool:
        """Fail the version, if any, on which the extractor has ended earlier builders."""
        for seq, said in self._unextracted():
            mark = self._marks.setdefault(
                said, CrashMark(self._settings.root, self._rows[seq].uid, said.part)
            )
            if mark.is_fatal():
                self._fail(seq, SystemExit("the extractor ended the builder's process"))
                mark.clear()
                return True
        return False

    def _choose_embedders(self) -> None:
        wanted = self._unembedded(self._drafts)
        texts = [own_words(row.text[:_OPENING], row.speaker, draft.said.part) for row, draft in wanted]
        for (_, draft), multilingual in zip(wanted, self.languages.choose(texts), strict=True):
            draft.multilingual = multilingual

    async def _embed(self, seqs: list[int]) -> None:
        async for some in self._slices([draft for _, draft in self._unembedded(seqs)]):
            texts, flags = [draft.said.part for draft in some], [draft.multilingual for draft in some]
            for draft, vector in zip(some, self._resources.embedders.embed(texts, flags), strict=True):
                draft.vector = vector

    async def _extract_all(self) -> ModelError | None:
        """Returns the model's outage, if there is one. The versions that it cut short stay pending."""
        outage = None
        try:
            async for some in self._slices(list(dict.fromkeys(said for _, said in self._unextracted()))):
                await for_each(some, self._extract, self._at_once)
        except ModelError as error:
            outage = error
        for seq, drafts in list(self._drafts.items()):
            self._finish(seq, drafts)
        return outage

    async def _extract(self, said: Said) -> None:
        extract = self._resources.extract
        with self._marks[said].during() if self._marks else nullcontext():
            try:
                self._extracted[said] = await extract(said)
            except (Exception, SystemExit) as error:  # A user's own extractor may raise anything.
                if isinstance(error, GraphMemoryError) and not isinstance(error, BadReply):
                    raise
                self._extracted[said] = error

    def _finish(self, seq: int, drafts: Sequence[_Draft]) -> None:
        done = []
        for draft in drafts:
            graph = draft.graph or self._extracted.get(draft.said)
            if isinstance(graph, BaseException):
                return self._fail(seq, graph)
            if graph is None:
                return
            done.append(BuiltPart(draft.id, draft.said.part, draft.vector, graph, draft.multilingual))
        self._finished[seq] = done

    async def _find_statements(self) -> ModelError | None:
        """Returns an outage, as `_extract_all` does."""
        rows = [self._rows[seq] for seq in self._finished]
        try:
            await self._statements.prepare(rows, self._finished, by_llm=self._by_llm)
        except ModelError as outage:
            self._finished = {
                seq: done for seq, done in self._finished.items() if self._statements.is_done(seq)
            }
            return outage
        return None

    async def _confirm_and_publish(self, seqs: list[int]) -> None:
        with self._resources.database.read() as connection:
            stored = scopes.by_id(connection, self._stored.id)
            seqs = sorted(builds.still_stored(connection, [self._rows[seq] for seq in seqs]))
        if not (seqs and stored and stored.scope == self._stored.scope):
            return
        confirmed = {
            part.id: part
            async for some in self._slices([part for seq in seqs for part in self._finished[seq]])
            for part in await self._engine.build(stored.scope, some, self._ontology)
        }
        read_back = {seq: [confirmed[part.id] for part in self._finished[seq]] for seq in seqs}
        with self._resources.database.write(stored.scope) as connection:
            built_with.check(connection, self._settings, building=True)
            if builds.is_unchanged(connection, stored):
                self.built += builds.publish(connection, stored.id, read_back, part_rows.write)
                self._statements.store(connection, seqs)

    async def _isolating_faults(self, work: Callable[[list[int]], Awaitable[None]], seqs: list[int]) -> None:
        """If the embedder or Cognee rejects these versions, halve them until one is at fault."""
        try:
            return await work(seqs)
        except BuildError as error:
            if isinstance(error, ModelError) and not isinstance(error, BadReply):
                raise
            if len(seqs) == 1:
                return self._fail(seqs[0], error)
        for half in (seqs[: len(seqs) // 2], seqs[len(seqs) // 2 :]):
            await self._isolating_faults(work, half)

    async def _slices(self, items: Sequence[T]) -> AsyncIterator[Sequence[T]]:
        """A long text's parts come a few at a time, and other jobs have their turns in between."""
        rows = list(self._rows.values())
        is_long = builds.is_long(rows)
        for some in batches(items, int(min(SLICE, self._most_new)) if is_long else max(1, len(items))):
            if is_long:
                await self._resources.turns.give_way()
                if not self._resources.read(builds.still_stored, rows):
                    raise _Erased
            yield some

    def _fail(self, seq: int, error: BaseException) -> None:
        """graphmem's own errors quote no text. Any other is the extractor's."""
        if isinstance(error, BuildError):
            cause = str(error)
        else:
            cause = f"Extraction failed with {describe(error, self._settings, self._rows[seq].text)}"
        self._resources.write(self._stored.scope, builds.mark_failed, seq, cause)
        del self._drafts[seq]


def _last_built(connection: Connection, rows: Iterable[Row[Any]]) -> dict[tuple[str, str | None], BuiltPart]:
    """By text and speaker, the parts of these memories' latest built versions. A correction keeps most."""
    ours = versions.c.memory_id.in_({row.memory_id for row in rows})
    latest = select(func.max(versions.c.seq)).where(ours, BUILT).group_by(versions.c.memory_id)
    query = select(*versions.c["seq", "speaker"]).where(versions.c.seq.in_(latest.correlate(None)))
    speakers = dict(connection.execute(query).tuples().all())
    built = parts.built_parts(connection, list(speakers))
    return {(part.text, speakers[seq]): part for seq, some in built.items() for part in some}
