"""Messages as programs hold them, made into exchanges: what one person said, with the assistant's reply."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

from graphmem.errors import InvalidInputError
from graphmem.ledger import inputs
from graphmem.talk.frameworks import plain_message
from graphmem.voices import LABEL, REPLY, role_of

_ROLES = ("user", "assistant", "system", "developer", "tool", "function")
_SPOKEN_PARTS = ("text", "input_text", "output_text", "audio_transcription", "multimodal_text")
_LONGEST = inputs.MAX_TEXT_BYTES // 10  # Characters in a message, so that two fit a memory once screened.
MAX_CHARACTERS = 20_000_000
# A server may put the reasoning first, and its chat template may have opened the tag.
_THINK = "(?:think|thinking|reasoning)>"
_REASONING = re.compile(rf"\A\s*<{_THINK}.*?(?:</{_THINK}|\Z)|\A[^<`]*</{_THINK}", re.DOTALL)
_NOT_TYPED = re.compile(
    r"<memories>\nStored data.*?(?:</memories>|\Z)(?:\nNot searched: [^\n]*)*"
    r"|<system-reminder>.*?(?:</system-reminder>|\Z)",
    re.DOTALL,
)


@dataclass(frozen=True)
class Exchange:
    said: str = ""
    replies: tuple[str, ...] = ()
    """The assistant may speak several times, between its tool calls."""
    name: str | None = None
    at: inputs.When | None = None

    @property
    def reply(self) -> str:
        return "\n".join(self.replies)

    def after(self, messages: int) -> Exchange:
        """What is left of it after its first messages."""
        return Exchange("", self.replies[messages - bool(self.said) :], None, self.at)

    def stages(self, text: str) -> list[str]:
        """Its saved `text` as it stood after each of its messages."""
        found = [text]
        for reply in reversed(self.replies[not self.said :]):
            found.insert(0, found[0].rsplit("\n", reply.count("\n") + 1)[0])
        return found

    def row(self, user: str | None) -> dict[str, Any]:
        """As `add` takes it. `user` is the user's name among several authors."""
        label = self.name if user and self.name and self.name.casefold() != user.casefold() else "User"
        said = self.said and f"{label}: {_indented(self.said)}"
        text = said + (self.reply and REPLY + _indented(self.reply))
        return {"text": text.lstrip(), "kind": "episodic", "at": self.at, "speaker": self.name}


def spoken(content: Any) -> str:
    """A message's text, which may come in parts, beside images, reasoning, tool calls and their results."""
    if isinstance(content, list | tuple):
        return "\n".join(filter(None, map(spoken, content)))
    if isinstance(content, Mapping):
        is_said = (content.get("type") or content.get("content_type") or "text") in _SPOKEN_PARTS
        words = content.get("text") or content.get("value") or content.get("parts")
        return spoken(words) if is_said and not content.get("thought") else ""
    return "" if content is None else str(content)


def as_said(text: str, speaker: str) -> str:
    """Without reasoning, recalled context, a host's reminders, NULs and lone surrogates."""
    text = (_REASONING if role_of(speaker) == "assistant" else _NOT_TYPED).sub("", text)
    return text.replace("\0", "").encode(errors="replace").decode().strip()


def exchanges(messages: Any) -> list[Exchange]:
    """System and tool messages are left out. Each message of a person starts an exchange."""
    found: list[Exchange] = []
    room = MAX_CHARACTERS
    for number, given in enumerate(one_or_several(messages), 1):
        try:
            role, text, name, at = _checked(given)
        except InvalidInputError as error:
            raise InvalidInputError(f"Message {number}: {error} Nothing was stored.") from None
        if (room := room - len(text)) < 0:
            raise InvalidInputError(
                f"The messages have over {MAX_CHARACTERS:,} characters. Send fewer at once."
            )
        text = as_said(text, role)
        for piece in (text[start : start + _LONGEST] for start in range(0, len(text), _LONGEST)):
            if role == "user":
                found.append(Exchange(piece, (), None if role_of(name) else name, at))
            elif found and len(found[-1].reply) + len(piece) <= _LONGEST:
                found[-1] = replace(found[-1], replies=(*found[-1].replies, piece))
            else:
                found.append(Exchange("", (piece,), None, at))
    return found


def one_or_several(messages: Any) -> Iterable[Any]:
    several = isinstance(messages, Iterable) and not isinstance(messages, Mapping | str | bytes)
    return iter(messages) if several else [messages]


def as_dict(message: object) -> Mapping[str, Any]:
    if not isinstance(message, Mapping):
        raise InvalidInputError(
            f'A message is a dict like {{"role": "user", "content": "..."}}, not {type(message).__name__}.'
        )
    return message


def _checked(given: Any) -> tuple[str, str, str | None, inputs.When | None]:
    # A history often holds the SDK's own object for a reply.
    dump = getattr(given, "model_dump", None) or getattr(given, "to_dict", None)
    message = as_dict(dump() if dump else given)
    message = {**message, **(plain_message(dict(message)) or {})}
    role, content = inputs.choice(message.get("role"), "Its role", _ROLES), message.get("content")
    if role not in _ROLES[:2]:
        return role, "", None, None
    if not isinstance(content, str | list | tuple | Mapping) and (content is not None or role == "user"):
        raise InvalidInputError("Its 'content' must be text, or a list of parts.")
    if inputs.too_deep([content]):
        raise InvalidInputError("Its 'content' is nested too deep. Flatten it.")
    if (at := message.get("at")) is not None:
        inputs.timestamp(at, "at")
    name = " ".join(inputs.label(message["name"], "Its name").split()) if message.get("name") else None
    return role, spoken(content), name, at


def _indented(text: str) -> str:
    """A line that looks like a speaker's label is indented, so that nobody can speak as the other."""
    return LABEL.sub(lambda label: " " * bool(label.start()) + label[0], text)
