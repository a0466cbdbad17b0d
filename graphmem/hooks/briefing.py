"""What a coding agent is told of a project: its rules and decisions, and what bears on a prompt.

The unit is the exchange, since a pitfall is usually in the agent's reply, and a reversal resembles its
decision by the files and names in both replies.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence

import numpy as np

from graphmem import prompt
from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.guards import gate
from graphmem.index import Index, Request
from graphmem.index.coverage import LookUp
from graphmem.index.unbuilt_hits import in_turns, unbuilt_hits
from graphmem.ledger import parts
from graphmem.ledger.store import Store
from graphmem.memory import GraphMemory
from graphmem.recall.splitter import PART_SIZE
from graphmem.recall.terms import terms
from graphmem.scope import Scope
from graphmem.statements.history import Entry
from graphmem.statements.linking import Timeline
from graphmem.stretches import OWN, STANDING
from graphmem.voices import Span, sides

RULES_TOKENS, PROMPT_TOKENS = 1100, 800
_HEADING = "Said earlier in this project, oldest first. Where two differ, the later holds."
_OUTDATED = " [This may have been changed by something that you were told before.]"
_SAID_TOKENS, _REPLY_TOKENS = 80, 110
_HITS = 10
_LASTS, _MAY_LAST, _CHANGES = 0.4, 0.15, 0.15  # The reader's chances.
_ALIKE, _BESIDE_THE_BEST = 0.4, 0.1  # Cosines of whole exchanges.
_MOST_MISSES = 12


def digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]


class OwnStore:
    def __init__(self, memory: GraphMemory) -> None:
        self._memory, self._runtime = memory, memory._runtime
        self._vectors: dict[str, tuple[Vectors, bool]] = {}
        """By a version's uid, its vector and whether that is the multilingual model's."""

    async def remember(self, project: Scope, messages: Sequence[object], thread: str) -> list[str]:
        """Returns the digests of what was saved."""
        saved = await self._memory.remember(messages, scope=project, thread=thread)
        self._memory.background.start([project])
        return [digest(span.of(each.text)) for each in saved for _, span in sides(each.text, is_turn=True)]

    async def tell(self, project: Scope, query: str, with_rules: bool, told: set[str]) -> str:
        """It leaves out what `told` has the digest of, and adds to that."""
        request = Request.checked(query or "rules", project, 3 * _HITS)
        given = self._runtime.index, request, bool(query), with_rules, told
        return await gate.read_for_turn(self._runtime, [project], "include", self._tell, *given)

    def _tell(
        self,
        store: Store,
        look_up: LookUp,
        index: Index,
        request: Request,
        with_hits: bool,
        with_rules: bool,
        told: set[str],
    ) -> str:
        prompt.estimate_tokens("")  # A start loads all that the first prompt will need.
        with index.searching(store, look_up, request) as (_, hits, users, unbuilt):
            if not users:
                return ""
            [timeline] = users.values()
            briefing = _Briefing(timeline, _Reversals(timeline, store, index, self._vectors), told)
            if with_rules:
                briefing.offer(_lasting(timeline), RULES_TOKENS)
            if with_hits:
                built = [(seq, hit) for seq, hit in hits.items() if hit.relevant]
                best = in_turns(unbuilt_hits(unbuilt, index, request, users), built)[:_HITS]
                held = timeline.history.held
                briefing.offer([held[seq] for seq, _ in best if seq in held], PROMPT_TOKENS, request.query)
            return briefing.text()


def _lasting(timeline: Timeline) -> list[Entry]:
    """Pins, then rules, then decisions. Within each the latest come first, as they may replace the others."""
    history = timeline.history
    rows = timeline.live & history.is_own.values & history.are(*OWN) & (history.sure.values >= _LASTS)
    ranks = {seq: 0 for seq in history.pinned if timeline.sees(history.held[seq])}
    for row in rows.nonzero()[0].tolist():
        held, stretch = history.lines[row]
        rank = 1 if stretch.kind in STANDING else 2 if stretch.is_statement else 3
        if not timeline.is_closed(row):
            ranks[held.source.seq] = min(rank, ranks.get(held.source.seq, rank))
    notes = (held for held in history.held.values() if held.source.memory.kind == "procedural")
    ranks |= {held.source.seq: 0 for held in notes if timeline.sees(held)}
    return sorted((history.held[seq] for seq in ranks), key=lambda h: (ranks[h.source.seq], -h.source.at))


class _Reversals:
    """Finds what may reverse an exchange: the later ones most like it, among those that may last."""

    def __init__(
        self, timeline: Timeline, store: Store, index: Index, vectors: dict[str, tuple[Vectors, bool]]
    ) -> None:
        self._timeline, self._store, self._index, self._known = timeline, store, index, vectors
        history = timeline.history
        rows = timeline.live & ((history.sure.values >= _MAY_LAST) | (history.change.values >= _CHANGES))
        self._held = [history.held[seq] for seq in sorted(set(history.seq.values[rows].tolist()))]
        self._times = np.array([held.source.at for held in self._held])
        found = self._vectors(self._held)
        self._matrix, self._flags = np.array([v for v, _ in found]), np.array([flag for _, flag in found])

    def of(self, held: Entry) -> list[Entry]:
        """With what may reverse the likeliest of them in turn."""
        timeline, history = self._timeline, self._timeline.history
        found = [history.lines[later].held for row in held.rows for later in timeline.successors(row, 1)]
        while self._held:
            [(vector, flag)], baseline = self._vectors([held]), self._index.baseline
            alike = (self._matrix @ vector - baseline) / (1 - baseline)
            alike *= (self._times > held.source.at) & (self._flags == flag)
            least = max(_ALIKE, alike.max() - _BESIDE_THE_BEST)
            best = [self._held[n] for n in np.argsort(-alike)[:2] if alike[n] >= least]
            found += best
            if not (changes := [each for each in best if history.change.values[each.rows].max() >= _CHANGES]):
                break
            held = changes[0]
        return found

    def _vectors(self, some: Sequence[Entry]) -> list[tuple[Vectors, bool]]:
        if new := [held.source for held in some if held.source.uid not in self._known]:
            with self._store.database.read() as connection:
                built = parts.built_parts(connection, [source.seq for source in new])
            for source in new:
                if (part := next(iter(built.get(source.seq, ())), None)) and len(part.vector):
                    self._known[source.uid] = part.vector, part.multilingual
                else:
                    text = source.memory.text[:PART_SIZE]
                    flag = self._index.embedders.is_english and self._index.reader.is_multilingual(text)
                    self._known[source.uid] = self._index.embedders.embed([text], [flag])[0], flag
        return [self._known[held.source.uid] for held in some]


class _Briefing:
    def __init__(self, timeline: Timeline, reversals: _Reversals, told: set[str]) -> None:
        self._history, self._reversals, self._told = timeline.history, reversals, told
        self._told_before = frozenset(told)
        self._lines: dict[tuple[float, int, int], str] = {}

    def offer(self, exchanges: Iterable[Entry], room: int, query: str = "") -> None:
        """Each comes with what may reverse it, or not at all. Replies come only for a query."""
        misses, asked = 0, set(terms(query))
        for held in exchanges:
            if not (new := self._new(held, asked)):
                continue
            later = self._reversals.of(held)
            if later and not self._told_before.isdisjoint(map(digest, self._said(later[0]))):
                key, (place, line) = new.popitem()
                new[key] = place, line + _OUTDATED
            for each in later:
                new |= self._new(each, set())
            # Claude Code takes 10,000 characters, so a token may not stand for more than five.
            cost = sum(max(prompt.estimate_tokens(line) + 1, len(line) // 5) for _, line in new.values())
            if cost <= room:
                room -= cost
                self._told.update(new)
                self._lines |= dict(new.values())
            elif (misses := misses + 1) == _MOST_MISSES:
                return

    def text(self) -> str:
        lines = [line for _, line in sorted(self._lines.items())]
        return prompt.frame([_HEADING, *lines], with_user=True) if lines else ""

    def _said(self, held: Entry) -> list[str]:
        return [span.of(held.source.memory.text) for span in held.source.said_by(assistant=False)]

    def _new(self, held: Entry, asked: set[str]) -> dict[str, tuple[tuple[float, int, int], str]]:
        """By its digest, each message that was not told yet, with its place in time and its line."""
        source, text = held.source, held.source.memory.text
        found: dict[str, tuple[tuple[float, int, int], str]] = {}
        stretches = [self._history.lines[row].stretch for row in held.rows]
        lasting = [each.span for each in stretches if each.sure >= _LASTS or each.pinned]
        for role, span in source.sides():
            is_reply = role == "assistant"
            if (key := digest(span.of(text))) in self._told or (
                is_reply and not (asked or source.memory.pinned)
            ):
                continue
            words = _cut(text, span, asked, lasting, _REPLY_TOKENS if is_reply else _SAID_TOKENS)
            label = "  " if found else f"- {source.memory.at.date()} "
            line = f"{label}{'Agent: ' * is_reply}{prompt.as_data(words)}"
            found[key] = (source.at, source.seq, span.start), line
        return found


def _cut(text: str, side: Span, asked: set[str], lasting: Sequence[Span], room: int) -> str:
    """A message on one line. Of a long one, what lasts, and the sentences closest to the query."""
    if len(whole := " ".join(side.of(text).split())) < 10 * room and prompt.estimate_tokens(whole) <= room:
        return whole
    sentences = [
        piece
        for each in speech.sentences(text, side)
        for piece in speech.pieces(text, each, lambda p: len(p) <= 300)
    ]
    kept = {n for n, each in enumerate(sentences) if any(map(each.overlaps, lasting))}
    shares = (
        [len(asked.intersection(terms(each.of(text)))) for each in sentences] if asked or not kept else []
    )
    for n in sorted(range(len(shares)), key=lambda n: -shares[n] - 0.5 * any(shares[max(0, n - 1) : n])):
        if (room := room - prompt.estimate_tokens(sentences[n].of(text))) < 0 and kept:
            break
        kept.add(n)
    pieces = (("" if not n or n - 1 in kept else "… ") + sentences[n].of(text) for n in sorted(kept))
    return " ".join(" ".join(pieces).split())
