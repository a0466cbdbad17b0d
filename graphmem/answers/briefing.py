"""What a coding agent is told of a project: its rules and decisions, and what is relevant to a prompt."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace

from graphmem import prompt
from graphmem.answers.budget import MOST_MISSES, Budget, Item
from graphmem.extraction import speech
from graphmem.guards import gate
from graphmem.index import Request
from graphmem.index.coverage import LookUp
from graphmem.index.unbuilt_hits import unbuilt_hits
from graphmem.ledger.store import Store
from graphmem.recall.terms import terms
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.statements.conventions import DECISION
from graphmem.statements.reversals import Judged, Rules
from graphmem.stretches import Source
from graphmem.values import Hit
from graphmem.voices import Span

_HEADING = "Said earlier in this project, oldest first. Where two differ, the later holds."
_OUTDATED = " [perhaps changed since]"
_RULES_TOKENS, _DECISIONS_TOKENS, _PROMPT_TOKENS, _MOST_TOKENS = 1000, 300, 750, 2000
_MESSAGE_TOKENS = {"user": 80, "assistant": 110, None: 200}  # A note has no role.
_SEARCHED, _HITS = 40, 12
# The least cosine of a prompt and a hit; and what lasting and that cosine add to the hit's score.
_CLOSE, _BY_LASTING, _BY_MEANING = 0.2, 0.12, 0.3


def digest(text: str) -> str:
    return hashlib.sha256(" ".join(text.split()).encode()).hexdigest()[:12]


async def brief(runtime: Runtime, scope: Scope, query: str, with_rules: bool, told: set[str]) -> str:
    """It leaves out the messages that `told` has the digests of, and adds to that."""
    # With no query it searches all the same, so that a start loads all that the first prompt will need.
    index, request = runtime.index, Request.checked(query or "rules", scope, _SEARCHED)

    def read(store: Store, look_up: LookUp) -> str:
        prompt.estimate_tokens("")
        with index.searching(store, look_up, request) as (found, hits, users, unbuilt):
            hits = dict(unbuilt_hits(unbuilt, index, request, users)) | hits
        if not found.scopes:
            return ""
        rules = index.rules.of(store.database, found.scopes[0], unbuilt.rows, index.baseline)
        briefing = _Briefing(rules, told)
        if with_rules:
            left = briefing.fill(_rules(rules), _RULES_TOKENS)
            decisions = sorted(rules.lasting, key=lambda each: -each.says.total)
            briefing.fill(decisions, min(left, _DECISIONS_TOKENS))
        if query:
            briefing.fill(_relevant(rules, hits, request)[:_HITS], _PROMPT_TOKENS, query)
        return briefing.text()

    return await gate.read_for_turn(runtime, [scope], "include", read)


def _rules(rules: Rules) -> list[Judged]:
    """Pins first. Then the surest, and of those about as sure the latest."""
    pins = [each for each in rules.lasting if each.says.is_given]
    said = (each for each in rules.lasting if each.says.is_rule)
    return pins + sorted(said, key=lambda each: -round(2 * min(1, each.says.rule + each.says.lasts)))


def _relevant(rules: Rules, hits: Mapping[int, Hit], request: Request) -> list[Judged]:
    """The best first. What lasts needs less of a match than a task, and for a document the search decides."""
    scores, asked = {}, set(terms(request.query))
    for seq, hit in hits.items():
        if judged := rules.by_id.get(hit.id):
            vector = request.vectors.get(flag := judged.source.multilingual)
            cosine = 0 if vector is None else rules.cosines([judged], vector, flag)[0]
        else:
            judged, cosine = (
                Judged(Source(seq, "", replace(hit, text=hit.excerpt), hit.at.timestamp())),
                _CLOSE,
            )
        lasts = min(1, judged.says.best / DECISION)
        signs = hit.relevant, cosine >= _CLOSE, lasts >= 0.5
        if sum(signs) >= 2 or (hit.relevant and not asked.isdisjoint(terms(hit.excerpt))):
            scores[judged] = hit.score + _BY_LASTING * lasts + _BY_MEANING * cosine
    return sorted(scores, key=lambda each: -scores[each])


class _Briefing(Budget):
    """Its items are whole lines, by the digests of their messages."""

    def __init__(self, rules: Rules, told: set[str]) -> None:
        super().__init__(_MOST_TOKENS, [], _tokens, with_ids=False, with_user=True)
        self._rules, self._told, self._told_before = rules, told, frozenset(told)

    def fill(self, memories: Iterable[Judged], room: float, query: str = "") -> float:
        """Each comes with what may reverse it, or not at all. Returns what is left of `room`."""
        keep, misses, asked = self.room - room, 0, set(terms(query))
        for judged in memories:
            if not (new := self._untold(judged, asked)):
                continue
            later = self._rules.reversals(judged.source.memory)
            if any(self._hides_order(judged, each) for each in later):
                new[-1] = replace(new[-1], text=new[-1].text + _OUTDATED)
            new += [item for each in later for item in self._untold(each, set())]
            if self.offer(new, keep=keep):
                self._told.update(str(item.key) for item in new)
            elif (misses := misses + 1) == MOST_MISSES:
                break
        return self.room - keep

    def _frame(self) -> str:
        lines = [item.text for item in sorted(self.items(), key=lambda item: item.place)]
        return prompt.frame([_HEADING, *lines], with_user=True) if lines else ""

    def _spelled(self, item: Item, time: str | None = None) -> str:
        return item.text

    def _hides_order(self, judged: Judged, later: Judged) -> bool:
        """The dates do not show it if a change of the same day was told before."""
        memory, said = later.source.memory, later.source.said_by(assistant=False)
        was_told = any(digest(span.of(memory.text)) in self._told_before for span in said)
        return was_told and later.says.is_change and memory.at.date() == judged.source.memory.at.date()

    def _untold(self, judged: Judged, asked: set[str]) -> list[Item]:
        memory, says = judged.source.memory, judged.says
        found: list[Item] = []
        with_reply = memory.pinned or (asked and not says.is_rule)
        for role, span in judged.source.sides():
            is_reply = role == "assistant"
            if (key := digest(span.of(memory.text))) in self._told or (is_reply and not with_reply):
                continue
            room = _RULES_TOKENS // 2 if says.is_given else _MESSAGE_TOKENS[role]
            who = "Agent: " if is_reply else f"{' '.join(memory.source.split())}: " if memory.source else ""
            words = prompt.as_data(who + _cut(memory.text, span, asked, says.spans, room))
            line = ("  " if found else f"- {memory.at.date()} ") + words
            found.append(Item(key, memory, line, (*judged.order, span.start)))
        return found


def _tokens(text: str) -> int:
    """Claude Code takes 10,000 characters, so a token may not stand for more than five."""
    return max(prompt.estimate_tokens(text), len(text) // 5)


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
