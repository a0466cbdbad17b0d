"""One pack's way from the ledger through Cognee to the index."""

from __future__ import annotations

import math
import uuid
from collections.abc import AsyncIterator, Iterable, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

from sqlalchemy import Connection, Row, func, select

from graphmem.builder.crash_marks import CrashMark
from graphmem.builder.failure_causes import describe
from graphmem.builder.languages import Languages
from graphmem.builder.resources import BuilderResources
from graphmem.builder.statements import StatementBuilder
from graphmem.engine.failures import as_graphmem_error
from graphmem.errors import GraphMemoryError, ModelError, StorageError
from graphmem.extraction.layout import as_said
from graphmem.graph import BuiltPart, Extraction, Said, Vectors
from graphmem.index import built_with, part_rows
from graphmem.ledger import builds, meta, parts, scopes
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

_LLM_ROUNDS = 4  # An LLM's pack is a few rounds of requests, so that progress shows and a kill costs little.
SLICE = builds.PACK_CHARACTERS // PART_SIZE
_OPENING = 5000  # Characters that say who speaks, and in which language.
T = TypeVar("T")


class _Erased(BaseException):
    """The long text in hand is no longer stored."""


@dataclass
class _Draft:
    """A part that may still lack its vector and its graph."""

    id: uuid.UUID
    said: Said
    vector: Vectors
    graph: Extraction | None
    multilingual: bool = False

    @classmethod
    def of(cls, said: Said, like: BuiltPart | None) -> _Draft:
        if like is None:
            return cls(uuid.uuid4(), said, parts.NO_VECTOR, None)
        return cls(uuid.uuid4(), said, like.vector, like.graph, like.multilingual)

    @property
    def text(self) -> str:
        return self.said.part


class Pack:
    """Builds some pending versions of one scope. The caller holds that scope's turn."""

    def __init__(
        self,
        resources: BuilderResources,
        engine: Engine,
        stored: StoredScope,
        rows: Sequence[Row[Any]],
        languages: Languages,
    ) -> None:
        self._resources = resources
        self._database = resources.database
        self._engine = engine
        self._stored = stored
        self._rows = {row.seq: row for row in rows}
        self._by_llm = resources.settings.extractor_name == "llm"
        self._at_once = resources.settings.llm_concurrency if self._by_llm else 1
        self._extracted: dict[Said, Extraction | BaseException] = {}
        self._marks: dict[Said, CrashMark] = {}
        self._statements = StatementBuilder(resources, stored)
        self._languages = languages
        self._ontology = load_ontology(resources.settings)
        self._is_long = builds.is_long(rows)
        self._built = 0

    async def build(self) -> int:
        """Returns how many versions became searchable. With an LLM, all but the first few stay pending."""
        with suppress(_Erased):
            await self._build()
        return self._built

    async def _build(self) -> None:
        by_seq = self._drafts()
        if not self._by_llm and self._fail_fatal(by_seq):
            return  # At once, so that the caller hears of progress before another text can end this process.
        # Embedding is the cheaper step, so it comes first: if its service is down, no extraction is wasted.
        await self._embed(by_seq)
        wanted = [draft.said for drafts in by_seq.values() for draft in drafts if draft.graph is None]
        outage = None
        try:
            async for some in self._slices(list(dict.fromkeys(wanted))):
                await for_each(some, self._extract, self._at_once)
        except ModelError as error:
            outage = error
        whole = {seq: done for seq in by_seq if (done := self._finished(seq, by_seq[seq]))}
        if self._stored.scope.private:
            try:
                await self._statements.prepare([self._rows[seq] for seq in whole], whole, by_llm=self._by_llm)
            except ModelError as error:
                outage, whole = error, {seq: whole[seq] for seq in whole if self._statements.is_done(seq)}
        if whole:
            await self._send(whole)
        if outage:
            raise outage

    def _drafts(self) -> dict[int, list[_Draft]]:
        """Each version's parts, with what earlier builds made of them: no text goes to a model twice."""
        with self._database.read() as connection:
            kept = parts.built_parts(connection, list(self._rows))
            last = _last_built(connection, self._rows.values())
            earlier, speakers = parts.built_parts(connection, last), _speakers(connection, last)
        reusable = {(part.text, speakers[seq]): part for seq, some in earlier.items() for part in some}
        room = self._at_once * _LLM_ROUNDS if self._by_llm else math.inf
        drafts: dict[int, list[_Draft]] = {}
        for seq, row in self._rows.items():
            if room <= 0:
                break
            drafts[seq] = [
                _Draft(c.id, Said(c.text, c.text, None), c.vector, c.graph, c.multilingual)
                for c in kept.get(seq, ())
            ] or [
                _Draft.of(said, reusable.get((said.part, row.speaker)))
                for said in as_said(row.text, row.speaker, split(row.text))
            ]
            room -= sum(draft.graph is None for draft in drafts[seq])
        return drafts

    def _fail_fatal(self, by_seq: Mapping[int, Sequence[_Draft]]) -> bool:
        """Fail the version, if any, on which the extractor has ended earlier builders."""
        for seq, drafts in by_seq.items():
            for said in (draft.said for draft in drafts if draft.graph is None):
                mark = CrashMark(self._resources.settings.root, self._rows[seq].uid, said.part)
                if self._marks.setdefault(said, mark).is_fatal():
                    self._fail(seq, "Extraction", SystemExit("the extractor ended the builder's process"))
                    mark.clear()
                    return True
        return False

    async def _embed(self, by_seq: dict[int, list[_Draft]]) -> None:
        """Fill in the vectors. A version whose text the service refuses fails, and leaves `by_seq`."""
        unembedded = [
            (self._rows[seq], d) for seq, drafts in by_seq.items() for d in drafts if not len(d.vector)
        ]
        chosen = self._languages.choose(
            [own_words(row.text[:_OPENING], row.speaker, draft.text) for row, draft in unembedded]
        )
        for (_, draft), multilingual in zip(unembedded, chosen, strict=True):
            draft.multilingual = multilingual
        groups = [list(by_seq)]
        while groups:
            seqs = groups.pop()
            lacking = [draft for seq in seqs for draft in by_seq[seq] if not len(draft.vector)]
            try:
                async for some in self._slices(lacking):
                    vectors = self._resources.embedders.embed(
                        [d.text for d in some], [d.multilingual for d in some]
                    )
                    for draft, vector in zip(some, vectors, strict=True):
                        draft.vector = vector
            except BadReply as error:
                if len(seqs) > 1:
                    groups += _halves(seqs)
                else:
                    self._fail(seqs[0], "Embedding", error)
                    del by_seq[seqs[0]]

    async def _slices(self, items: Sequence[T]) -> AsyncIterator[Sequence[T]]:
        """A long text's parts come a few at a time, and other jobs have their turns in between."""
        size = SLICE if not self._by_llm else min(SLICE, self._at_once * _LLM_ROUNDS)
        for some in batches(items, size if self._is_long else max(1, len(items))):
            if self._is_long:
                await self._resources.turns.give_way()
                with self._database.read() as connection:
                    if not builds.still_stored(connection, list(self._rows.values())):
                        raise _Erased
            yield some

    async def _extract(self, said: Said) -> None:
        extract = self._resources.extract
        with self._marks[said].during() if self._marks else nullcontext():
            try:
                self._extracted[said] = await extract(said)
            except (Exception, SystemExit) as error:
                if isinstance(error, GraphMemoryError) and not isinstance(error, BadReply):
                    raise
                self._extracted[said] = error

    def _finished(self, seq: int, drafts: Sequence[_Draft]) -> list[BuiltPart]:
        """The version's parts; or none, if its extraction failed or an outage cut it short."""
        done = []
        for draft in drafts:
            graph = draft.graph or self._extracted.get(draft.said)
            if isinstance(graph, BaseException):
                self._fail(seq, "Extraction", graph)
            if graph is None or isinstance(graph, BaseException):
                return []
            done.append(BuiltPart(draft.id, draft.text, draft.vector, graph, draft.multilingual))
        return done

    async def _send(self, by_seq: Mapping[int, Sequence[BuiltPart]]) -> None:
        """Have Cognee build and confirm the parts. On failure, halve them until one memory is at fault."""
        with self._database.read() as connection:
            meta.check_embedder(connection, self._resources.settings.embedder_name)
            stored = scopes.by_id(connection, self._stored.id)
            seqs = sorted(builds.still_stored(connection, [self._rows[seq] for seq in by_seq]))
        if not (seqs and stored and stored.scope == self._stored.scope):
            return
        try:
            confirmed = {
                part.id: part
                async for some in self._slices([part for seq in seqs for part in by_seq[seq]])
                for part in await self._engine.build(stored.scope, some, self._ontology)
            }
        except Exception as error:
            if isinstance(as_graphmem_error(error), ModelError | StorageError):
                raise
            if len(seqs) == 1:
                self._fail(seqs[0], "Cognee", error)
                return
            for half in _halves(seqs):
                await self._send({seq: by_seq[seq] for seq in half})
            return
        read_back = {seq: [confirmed[part.id] for part in by_seq[seq]] for seq in seqs}
        with self._database.write(stored.scope) as connection:
            built_with.check(connection, self._resources.settings, building=True)
            if builds.is_unchanged(connection, stored):
                self._built += builds.publish(connection, stored.id, read_back, part_rows.write)
                self._statements.store(connection, seqs)

    def _fail(self, seq: int, stage: str, error: BaseException) -> None:
        row = self._rows[seq]
        if isinstance(error, BadReply):
            cause = str(error)
        else:
            cause = f"{stage} failed with {describe(error, self._resources.settings, [row.text])}"
        with self._database.write(self._stored.scope) as connection:
            builds.mark_failed(connection, seq, cause)


def _last_built(connection: Connection, rows: Iterable[Row[Any]]) -> list[int]:
    """The latest confirmed version of each of these memories. A correction keeps most of its parts."""
    latest = select(func.max(versions.c.seq)).group_by(versions.c.memory_id)
    ours = versions.c.memory_id.in_({row.memory_id for row in rows})
    return list(connection.scalars(latest.where(ours, BUILT)))


def _speakers(connection: Connection, seqs: Sequence[int]) -> dict[int, str | None]:
    query = select(*versions.c["seq", "speaker"]).where(versions.c.seq.in_(seqs))
    return dict(connection.execute(query).tuples().all()) if seqs else {}


def _halves(seqs: list[int]) -> list[list[int]]:
    return [seqs[: len(seqs) // 2], seqs[len(seqs) // 2 :]]
