"""Finds the statements in a memory: the user's own words, a sentence or two, and never a paraphrase."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from graphmem.extraction import speech
from graphmem.extraction.speech import Span
from graphmem.graph import Vectors
from graphmem.recall.language import needs_multilingual
from graphmem.recall.splitter import PART_SIZE, weight
from graphmem.recall.terms import terms, words
from graphmem.statements.facts import Fact
from graphmem.statements.judges import Judges

LASTING = 0.4
"""The least that the judge must give a sentence. It is low, since a missed allergy costs more than noise."""

_NOTE_LASTING = 0.1
_BARE_LASTING = 0.5  # For a word or two, which is more often a greeting than a fact.
LONGEST = 400  # By `weight`, as are the next two.
_LONGEST_PAIR = 240
_LONGEST_COMPANION = 120
_MOST_SENTENCES = 60
# Code and long quotations: the "I" in them is someone else.
_PASTED = re.compile(
    r'```.*?(?:```|\Z)|(?<!\w)"[^"]{25,2000}"|“[^“”]{12,2000}”|^>[^\n]*', re.DOTALL | re.MULTILINE
)
_BINDING = re.compile(
    r"\b(?:always|never|from now on|allerg\w+|intoleran\w+|budget)\b|过敏|预算|(?<![封完好了])以后",
    re.IGNORECASE,
)
_SUPPOSES = re.compile(r"(?:what )?if\b[^,]*$|(?:要是|如果|假如)[^，]*$", re.IGNORECASE)
_REFERS_BACK = re.compile(
    r"\W*(?:(?:it|its|that|thats|this|they|he|she|hes|shes|his|her|so|but|and|not|which|nothing)\b|[他她它这那但所])",
    re.IGNORECASE,
)


class Source(NamedTuple):
    """A memory in a user's scope."""

    text: str
    speaker: str | None
    is_turn: bool
    """It has a thread."""
    multilingual: bool = False
    facts: Sequence[Fact] = ()

    @property
    def is_note(self) -> bool:
        """Someone chose to save it, which is not so for a conversation."""
        return not (self.is_turn or self.speaker or speech.LABEL.match(self.text))

    @property
    def is_short_note(self) -> bool:
        return self.is_note and len(self.text) <= PART_SIZE

    def sides(self) -> list[tuple[speech.Role | None, Span]]:
        found = speech.sides(self.text, self.speaker)
        if not self.is_turn:
            return found
        # A saved exchange has one reply, so a "User:" line inside that is the assistant's writing.
        roles = [role for role, _ in found]
        reply = next((n for n, role in enumerate(roles) if role == "assistant" and "user" in roles[:n]), None)
        return (
            found
            if reply is None
            else [*found[:reply], ("assistant", Span(found[reply][1].start, len(self.text)))]
        )

    def spoken(self) -> list[Span]:
        """The stretches that are not the assistant's."""
        return [span for role, span in self.sides() if role != "assistant"]


class Found(NamedTuple):
    """A statement, with its place in its memory's text."""

    start: int
    text: str
    vector: Vectors
    multilingual: bool


def find(judges: Judges, sources: Sequence[Source], *, download: bool = True) -> list[list[Found]]:
    """Each memory's statements. A distilled fact takes the place of the words that it was made from."""
    embedders = judges.embedders
    spans = [_unquoted(source, _candidates(source)) for source in sources]
    flags = [
        (
            source.multilingual
            or needs_multilingual(" ".join(span.of(source.text) for span in source.spoken()))
        )
        and embedders.has_multilingual(download=download)
        for source in sources
    ]
    vectors: dict[tuple[str, bool], Vectors] = {}

    def embed(texts: Sequence[Sequence[str]]) -> list[tuple[str, bool]]:
        pairs = [(text, flag) for some, flag in zip(texts, flags, strict=True) for text in some]
        new = [pair for pair in pairs if pair not in vectors]
        vectors.update(zip(new, embedders.embed([t for t, _ in new], [flag for _, flag in new]), strict=True))
        return pairs

    pairs = embed(
        [[span.of(source.text) for span in some] for source, some in zip(sources, spans, strict=True)]
    )
    judged = iter(
        judges.judge([t for t, _ in pairs], [vectors[pair] for pair in pairs], [flag for _, flag in pairs])
    )
    kept = []
    for source, some in zip(sources, spans, strict=True):
        own = _statements(source, some, [next(judged).lasting for _ in some])
        kept.append(
            sorted([*((s.start, s.of(source.text)) for s in own), *((f.start, f.text) for f in source.facts)])
        )
    embed([[text for _, text in some] for some in kept])
    return [
        [Found(start, text, vectors[text, flag], flag) for start, text in some]
        for some, flag in zip(kept, flags, strict=True)
    ]


def _unquoted(source: Source, spans: Sequence[Span]) -> list[Span]:
    """What is left beside the words that facts were distilled from, since the model may have missed one."""
    for fact in source.facts:
        start, end = fact.start, fact.start + len(fact.quote)
        halves = (
            half for s in spans for half in (Span(s.start, min(s.end, start)), Span(max(s.start, end), s.end))
        )
        spans = [
            each for half in halves if half.start < half.end for each in speech.sentences(source.text, half)
        ]
    return [span for span in spans if not source.facts or len(words(span.of(source.text))) > 2]


def tells_of_self(source: Source) -> bool:
    told = (span for span in _candidates(source) if speech.telling(source.text, span))
    return any(speech.FIRST_PERSON.search(span.of(source.text)) for span in told)


def _candidates(source: Source) -> list[Span]:
    """What is worth judging: each sentence's telling part, and requests that may hold a lasting clause."""
    text, sides = source.text, source.spoken()
    if source.is_note and weight(text) <= _LONGEST_PAIR and speech.telling(text, sides[0]):
        return [Span(len(text) - len(text.lstrip()), len(text.rstrip()))]
    prose = _PASTED.sub(lambda pasted: "\n" * len(pasted[0]), text)
    found = []
    for sentence in (sentence for side in sides for sentence in speech.sentences(prose, side)):
        told = speech.telling(text, sentence)
        rest = (
            text[sentence.start : told.start] + text[told.end : sentence.end] if told else sentence.of(text)
        )
        if _BINDING.search(rest) or (
            not told and (speech.FIRST_PERSON.search(rest) or speech.STANDING.search(rest))
        ):
            told = sentence
        if told and not (_SUPPOSES.match(told.of(text)) and told.end < sentence.end):
            found += _within_limit(text, told)
    if source.is_note and not source.is_short_note:
        found = [span for span in found if speech.FIRST_PERSON.search(span.of(text))]
    # Of a long text, the sentences most likely to be about its writer. Search finds the rest.
    return sorted(sorted(found, key=lambda span: -_promise(span.of(text)))[:_MOST_SENTENCES])


def _statements(source: Source, spans: Sequence[Span], lasting: Sequence[float]) -> list[Span]:
    """The lasting candidates, each with the neighbour without which it would be misread."""
    text = source.text
    groups: list[tuple[Span, float]] = []
    for span, score in zip(spans, lasting, strict=True):
        if groups and _belong_together(text, *groups[-1], span, score):
            before, best = groups.pop()
            span, score = Span(before.start, span.end), max(best, score)
        groups.append((span, score))
    return [span for span, score in groups if score >= _least(source, span.of(text))]


def _least(source: Source, said: str) -> float:
    """Someone chose to save a note, so of that only plain small talk is left out."""
    if not has_substance(said):
        return _BARE_LASTING
    return _NOTE_LASTING if source.is_short_note else LASTING


def has_substance(said: str) -> bool:
    return len(terms(said)) > 2 or any(map(str.isdigit, said))


def _belong_together(text: str, first: Span, first_score: float, second: Span, second_score: float) -> bool:
    between, both = text[first.end : second.start], text[first.start : second.end]
    if between.strip(" ") or weight(both) > _LONGEST_PAIR or not speech.telling(text, second):
        return False
    if not speech.telling(text, first):  # "Will my trunk fit? It is all that I travel with."
        return bool(_REFERS_BACK.match(second.of(text)))
    if _REFERS_BACK.match(second.of(text)) or speech.CHANGE.search(both):
        return True
    score, weaker = min((first_score, first), (second_score, second))
    adds_little = weight(weaker.of(text)) > _LONGEST_COMPANION or "[redacted " in weaker.of(text)
    return LASTING / 2 <= score < LASTING and not adds_little


def _within_limit(text: str, span: Span) -> list[Span]:
    """Dictation and hurried typing have no full stops. Such a run is cut at a comma or a conjunction."""
    if weight(span.of(text)) <= LONGEST:
        return [span]
    return speech.pieces(text, span, lambda piece: weight(piece) <= _LONGEST_PAIR)


def _promise(sentence: str) -> int:
    cues = (speech.FIRST_PERSON, speech.FIRST_PERSON, speech.STANDING, speech.PREFERENCE, speech.CHANGE)
    return sum(bool(cue.search(sentence)) for cue in cues)
