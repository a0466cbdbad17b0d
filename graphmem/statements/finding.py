"""Finds the statements in a memory: the user's own words, a sentence or two, and never a paraphrase."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from typing import TypeAlias

from graphmem.extraction import speech
from graphmem.extraction.speech import Span
from graphmem.recall.splitter import weight

LASTING = 0.4
"""The least that the judge must give a sentence. It is low, since a missed allergy costs more than noise."""

_NOTE_LASTING = 0.1  # Someone chose to save a note, so only plain small talk is left out.
LONGEST = 400  # By `weight`, as are the next two.
_LONGEST_PAIR = 240
_LONGEST_COMPANION = 120
_MOST_SENTENCES = 60
# Code and long quotations: the "I" in them is someone else.
_PASTED = re.compile(r'```.*?(?:```|\Z)|(?<!\w)"[^"]{25,2000}"|“[^“”]{12,2000}”|^>[^\n]*', re.DOTALL | re.MULTILINE)
_BINDING = re.compile(r"\b(?:always|never|from now on|allerg\w+|intoleran\w+|budget)\b|过敏|预算|(?<![封完好了])以后", re.IGNORECASE)
_REFERS_BACK = re.compile(
    r"\W*(?:(?:it|its|that|thats|this|they|he|she|hes|shes|his|her|so|but|and|not|which|nothing)\b|[他她它这那但所])",
    re.IGNORECASE,
)

Lasting: TypeAlias = Callable[[Sequence[str]], Sequence[float]]


def spoken(text: str, speaker: str | None) -> list[Span]:
    """The stretches of a memory that are not the assistant's."""
    return [span for role, span in speech.sides(text, speaker) if role != "assistant"]


def candidates(text: str, sides: Sequence[Span], is_note: bool) -> list[Span]:
    """What is worth judging: each sentence's telling part, and requests that may hold a lasting clause."""
    if is_note and weight(text) <= _LONGEST_PAIR and speech.telling(text, sides[0]):
        return [Span(len(text) - len(text.lstrip()), len(text.rstrip()))]
    prose = _PASTED.sub(lambda pasted: "\n" * len(pasted[0]), text)
    found = []
    for sentence in (sentence for side in sides for sentence in speech.sentences(prose, side)):
        told = speech.telling(text, sentence)
        rest = text[sentence.start : told.start] + text[told.end : sentence.end] if told else sentence.of(text)
        if _BINDING.search(rest) or (not told and (speech.FIRST_PERSON.search(rest) or speech.STANDING.search(rest))):
            told = sentence
        if told:
            found += _within_limit(text, told)
    # Of a long document, the sentences most likely to be about its writer. Search finds the rest.
    return sorted(sorted(found, key=lambda span: -_promise(span.of(text)))[:_MOST_SENTENCES])


def statements(text: str, spans: Sequence[Span], lasting: Sequence[float], is_note: bool) -> list[Span]:
    """The lasting candidates, each with the neighbour without which it would be misread."""
    least = _NOTE_LASTING if is_note and len(spans) == 1 else LASTING
    groups: list[tuple[Span, float]] = []
    for span, score in zip(spans, lasting, strict=True):
        if groups and _belong_together(text, *groups[-1], span, score):
            before, best = groups.pop()
            span, score = Span(before.start, span.end), max(best, score)
        groups.append((span, score))
    return [span for span, score in groups if score >= least]


def _belong_together(text: str, first: Span, first_score: float, second: Span, second_score: float) -> bool:
    between, both = text[first.end : second.start], text[first.start : second.end]
    if between.strip(" ") or weight(both) > _LONGEST_PAIR or not (speech.telling(text, first) and speech.telling(text, second)):
        return False
    if _REFERS_BACK.match(second.of(text)) or speech.CHANGE.search(both):
        return True
    weaker = min((first_score, first), (second_score, second))
    return LASTING / 2 <= weaker[0] < LASTING and weight(weaker[1].of(text)) <= _LONGEST_COMPANION


def _within_limit(text: str, span: Span) -> list[Span]:
    """Dictation and hurried typing have no full stops. Such a run is cut at a comma or a conjunction."""
    if weight(span.of(text)) <= LONGEST:
        return [span]
    return speech.pieces(text, span, lambda piece: weight(piece) <= _LONGEST_PAIR)


def _promise(sentence: str) -> int:
    cues = (speech.FIRST_PERSON, speech.FIRST_PERSON, speech.STANDING, speech.PREFERENCE, speech.CHANGE)
    return sum(bool(cue.search(sentence)) for cue in cues)
