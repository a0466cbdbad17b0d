"""Who says which stretch of a memory's text."""

from __future__ import annotations

import re
from typing import Literal, NamedTuple, TypeAlias

Role: TypeAlias = Literal["user", "assistant"]

_ROLES: dict[str, Role] = {
    **dict.fromkeys(("user", "human", "me", "用户"), "user"),
    **dict.fromkeys(("assistant", "ai", "bot", "model", "chatgpt", "copilot", "助手"), "assistant"),
}
LABEL = re.compile(r"^(user|human|用户|assistant|ai|助手)[:：] ?", re.IGNORECASE | re.MULTILINE)
"""Starts a message in a saved exchange."""
REPLY = "\nAssistant: "


class Span(NamedTuple):
    start: int
    end: int

    def of(self, text: str) -> str:
        return text[self.start : self.end]

    def stripped(self, text: str) -> Span:
        piece = self.of(text)
        return Span(self.end - len(piece.lstrip()), self.start + len(piece.rstrip()))

    def overlaps(self, other: Span) -> bool:
        return self.start < other.end and other.start < self.end


def role_of(speaker: str | None) -> Role | None:
    """None for a speaker who is named, or not given. "Ai" is a given name, where "AI" is none."""
    name = (speaker or "").strip()
    return None if name == "Ai" else _ROLES.get(name.casefold())


def sides(text: str, speaker: str | None = None, *, is_turn: bool = False) -> list[tuple[Role | None, Span]]:
    """Each message of a text, less its label. The role is None for a note, and for a named person.

    A turn of a thread has one reply, so a "User:" line inside that is the assistant's writing.
    """
    own = re.match(rf"{re.escape(speaker)}[:：] ?", text, re.IGNORECASE) if speaker else None
    first, role = own or LABEL.match(text), role_of(speaker)
    if role or not first:
        return [(role, Span(own.end() if own else 0, len(text)))]
    labels = [first, *LABEL.finditer(text, first.end())]
    roles = [None if label is own else _ROLES[label[1].casefold()] for label in labels]
    if (is_turn or speaker) and "assistant" in roles[1:]:
        labels = labels[: roles.index("assistant", 1) + 1]
    ends = [label.start() for label in labels[1:]] + [len(text)]
    return [(role, Span(label.end(), end)) for role, label, end in zip(roles, labels, ends, strict=False)]


def own_words(text: str, speaker: str | None, part: str) -> str:
    """What decides the language of a memory's part. An assistant's translation for its user does not."""
    role, side = sides(text, speaker)[0]
    return part if role is None else side.of(text) if role == "user" else ""
