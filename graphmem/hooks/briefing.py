"""What a coding agent is told of a project: its rules and decisions, and what bears on a prompt."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Sequence

from graphmem import prompt
from graphmem.extraction import speech
from graphmem.guards import gate
from graphmem.hooks.standing import Known, Standing
from graphmem.index import Index, Request
from graphmem.index.coverage import LookUp
from graphmem.index.unbuilt_hits import unbuilt_hits
from graphmem.ledger.store import Store
from graphmem.memory import GraphMemory
from graphmem.recall.terms import terms
from graphmem.scope import Scope
from graphmem.statements.history import Entry
from graphmem.voices import Span, sides

RULES_TOKENS, PROMPT_TOKENS = 1000, 750
_HEADING = "Said earlier in this project, oldest first. Where two differ, the later holds."
_OUTDATED = " [perhaps changed since]"
_DECISIONS_TOKENS, _SAID_TOKENS, _REPLY_TOKENS = 300, 80, 110
_HITS = 12
_MOST_MISSES = 12


def digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]


class OwnStore:
    def __init__(self, memory: GraphMemory) -> None:
        self._memory, self._runtime = memory, memory._runtime
        self._known = Known()

    async def remember(self, project: Scope, messages: Sequence[object], thread: str) -> list[str]:
        """Returns the digests of what was saved."""
        saved = await self._memory.remember(messages, scope=project, thread=thread)
        self._memory.background.start([project])
        return [digest(span.of(each.text)) for each in saved for _, span in sides(each.text, is_turn=True)]

    async def tell(self, project: Scope, query: str, with_rules: bool, told: set[str]) -> str:
        """It leaves out what `told` has the digest of, and adds to that."""
        request = Request.checked(query or "rules", project, 40)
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
            briefing = _Briefing(standing := Standing(timeline, store, index, self._known), told)
            if with_rules:
                left = briefing.offer(standing.rules(), RULES_TOKENS)
                briefing.offer(standing.decisions(), min(left, _DECISIONS_TOKENS))
            if with_hits:
                found = dict(unbuilt_hits(unbuilt, index, request, users)) | hits
                briefing.offer(standing.bearing(found, request)[:_HITS], PROMPT_TOKENS, request.query)
            return briefing.text()


class _Briefing:
    def __init__(self, standing: Standing, told: set[str]) -> None:
        self._standing, self._told = standing, told
        self._told_before = frozenset(told)
        self._lines: dict[tuple[float, int, int], str] = {}

    def offer(self, exchanges: Iterable[Entry], room: int, query: str = "") -> int:
        """Each comes with what may reverse it, or not at all. Returns the room that is left."""
        misses, asked = 0, set(terms(query))
        for held in exchanges:
            if not (new := self._new(held, asked)):
                continue
            later = self._standing.reversals(held)
            if any(self._hides_order(held, each) for each in later):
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
                break
        return room

    def text(self) -> str:
        lines = [line for _, line in sorted(self._lines.items())]
        return prompt.frame([_HEADING, *lines], with_user=True) if lines else ""

    def _hides_order(self, held: Entry, later: Entry) -> bool:
        """The dates do not show it if a change of the same day was told before."""
        memory, said = later.source.memory, later.source.said_by(assistant=False)
        was_told = any(digest(span.of(memory.text)) in self._told_before for span in said)
        return (
            was_told and memory.at.date() == held.source.memory.at.date() and self._standing.is_change(later)
        )

    def _new(self, held: Entry, asked: set[str]) -> dict[str, tuple[tuple[float, int, int], str]]:
        """By its digest, each message that was not told yet, with its place in time and its line."""
        source, text = held.source, held.source.memory.text
        found: dict[str, tuple[tuple[float, int, int], str]] = {}
        lasting = self._standing.judged(held).spans
        is_given = self._standing.is_pinned(held)
        with_reply = source.memory.pinned or (asked and not self._standing.is_rule(held))
        for role, span in source.sides():
            is_reply = role == "assistant"
            if (key := digest(span.of(text))) in self._told or (is_reply and not with_reply):
                continue
            room = RULES_TOKENS // 2 if is_given else _REPLY_TOKENS if is_reply else _SAID_TOKENS
            words = _cut(text, span, asked, lasting, room)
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
