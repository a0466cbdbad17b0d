"""A part, which is what the index holds, and the traits that are read once from its text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntFlag, auto

from graphmem import voices
from graphmem.extraction import speech
from graphmem.graph import Extraction, Vectors

_LONGEST_CLAIM = 300


@dataclass(frozen=True, slots=True)
class Part:
    """A searchable piece of one version of a memory. A thread's parts follow `(at, version, id)`."""

    id: int
    version: int
    scope: int
    text: str
    terms: Sequence[str]
    vector: Vectors
    graph: Extraction
    at: float
    kind: str = "semantic"
    thread: str | None = None
    speaker: str | None = None
    utc_offset: int = 0
    """Seconds by which the clock of whoever gave `at` was ahead of UTC."""
    multilingual: bool = False
    """The vector is the multilingual model's, and not the configured one's."""


class Trait(IntFlag):
    ASKS = auto()
    TO_OR_FROM_ASSISTANT = auto()
    BY_ASSISTANT = auto()
    ON_SELF = auto()
    PREFERENCE = auto()
    CLAIM = auto()
    """A short note, or what a user tells an assistant about themselves: something that can be outdated."""
    CHANGE = auto()
    MULTILINGUAL = auto()


def traits(part: Part) -> Trait:
    found = Trait.MULTILINGUAL if part.multilingual else Trait(0)
    role, side = voices.sides(part.text, part.speaker)[0]
    said = side.of(part.text)
    if "?" in said or "？" in said:
        found |= Trait.ASKS
    if role:
        found |= Trait.TO_OR_FROM_ASSISTANT
    if role == "assistant":
        return found | Trait.BY_ASSISTANT
    if (role or part.thread is not None) and speech.FIRST_PERSON.search(said):
        found |= Trait.ON_SELF
    if role and speech.PREFERENCE.search(said):
        found |= Trait.PREFERENCE
    if len(said) > _LONGEST_CLAIM or not (role or part.thread is None):
        return found
    sentences = speech.sentences(part.text, side) if Trait.ASKS in found else None
    if sentences is None or any(each.of(part.text)[-1] not in "?？" for each in sentences):
        found |= Trait.CLAIM | (Trait.CHANGE if speech.CHANGE.search(said) else 0)
    return found
