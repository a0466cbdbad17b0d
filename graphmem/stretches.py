"""What a reading of a person's message finds: stretches of it, of which some are statements."""

from __future__ import annotations

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from graphmem import voices
from graphmem.graph import Vectors
from graphmem.values import Memory
from graphmem.voices import Span

STANDING = ("health", "constraint", "instruction")
LASTING = ("fact", *STANDING)
OWN = ("other", *LASTING)
"""The writer's own talk, whether or not it lasts."""
KINDS = (*OWN, "foreign", "pretend", "resume", "secret", "forget")
"""`training/sittings/README.md` defines them, in this order."""
CLOSES = 2.0
"""How sure a link is that an LLM has made. A guess is at most 1."""
MAY_LAST = 0.15
_STATEMENT_ID = re.compile(r"s_([0-9a-f]{16})[0-9a-f]{6}")


@dataclass(frozen=True, slots=True)
class Stretch:
    """It holds places in its memory's text and not the words, so an erasure has one copy of those to cut."""

    start: int
    end: int
    kind: str
    sure: float = 1.0
    """How likely it is to last."""
    change: float = 0.0
    """How likely it is to tell of a change."""
    lifts: bool = False
    """It ends a constraint or an instruction."""
    name: str = ""
    """The end of a statement's id."""
    lead: str = ""
    """The `mark` of a sentence shortly before it in the thread, without which it makes no sense."""
    links: tuple[tuple[str, float], ...] = ()
    """The ids of statements on its subject, each with how sure it is that the later replaces the earlier."""
    fact: str | None = None
    """An LLM's wording of it."""
    pinned: bool = False
    at: float | None = None
    """When it was corrected to something new."""

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def is_statement(self) -> bool:
        return self.kind in LASTING

    @property
    def may_last(self) -> bool:
        """A statement, or one too doubtful for the profile. An assistant may repeat either."""
        return self.is_statement or (self.kind == "other" and self.sure >= MAY_LAST)

    def words(self, text: str) -> str:
        """An LLM's wording, or else what it spans of its memory's text."""
        return self.fact or self.span.of(text)


@dataclass(frozen=True, slots=True)
class Fact:
    """What an LLM made of a user's words. `quote` supports it, and stands at `start` in their text."""

    text: str
    quote: str
    start: int
    standing: bool
    replaces: tuple[tuple[str, int], ...]
    """The statements that it closes, each by its version's uid and its start."""


@dataclass(frozen=True, slots=True)
class Reading:
    stretches: Sequence[Stretch]
    vectors: Vectors
    """One for each stretch."""
    multilingual: bool


@dataclass(frozen=True, slots=True)
class Source:
    """A version of a memory in a user's scope."""

    seq: int
    uid: str
    memory: Memory
    at: float
    """When it was last said."""
    multilingual: bool = False
    facts: Sequence[Fact] = ()
    settled: Sequence[Stretch] | None = None
    """Its stretches as they stood when a person changed one. No later reading overrules them."""
    reading: Reading | None = None

    @property
    def is_note(self) -> bool:
        return is_note(self.memory)

    @property
    def is_said_again(self) -> bool:
        """Its user went back to it, after other memories."""
        return self.at > self.memory.at.timestamp() + 1e-3

    def sides(self) -> list[tuple[voices.Role | None, Span]]:
        return voices.sides(self.memory.text, self.memory.speaker, is_turn=self.memory.thread is not None)

    def said_by(self, *, assistant: bool) -> list[Span]:
        return [span for role, span in self.sides() if (role == "assistant") == assistant]


def is_pretending_after(stretches: Sequence[Stretch], was_pretending: bool) -> bool:
    marks = [each.kind == "pretend" for each in stretches if each.kind in ("pretend", "resume")]
    return marks[-1] if marks else was_pretending


def is_note(memory: Memory) -> bool:
    """Someone chose to save it, which is not so for a conversation."""
    return not (memory.thread is not None or memory.speaker or voices.LABEL.match(memory.text))


def mark(words: str) -> str:
    """Tells a few sentences apart, and is too short to give one away."""
    return f"{zlib.crc32(words.encode()) & 0xFFFFFF:06x}"


def statement_id(memory_id: str, name: str) -> str:
    """A statement that is all of a note has no name, and goes by the note's id."""
    return f"s_{memory_id[2:]}{name}" if name else memory_id


def memory_id_of(id: str) -> str:
    """Of a statement's id, or of a memory's own."""
    match = _STATEMENT_ID.fullmatch(id) if isinstance(id, str) else None
    return f"m_{match[1]}" if match else id
