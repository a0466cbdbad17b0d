"""WhatsApp's "Export chat", from Android and iPhone. Its dates follow the phone's language."""

from __future__ import annotations

import re
from pathlib import PurePosixPath

from graphmem.files import dates
from graphmem.files.chats.turns import Turn, contents_of
from graphmem.files.values import Contents, Place

_MARK = "\u200e"
_INVISIBLE = re.compile("[\u200e\u200f\u202a-\u202e\u2066-\u2069]")
_HALF = r"[AaPp]\.?\s?[Mm]\.?|[上下中]午|晚上|凌晨|清晨|早上|傍晚"
_HEADER = re.compile(
    rf"^[{_MARK}\u200f]?(?P<bracket>\[)?(?P<date>\d{{1,4}}[-/.]\d\d?[-/.]\d{{1,4}})(?P<comma>,| klo| à)?\s"
    rf"(?P<before>{_HALF})?\s?(?P<hour>\d\d?)(?P<rest>(?:[:.]\d\d){{1,2}})\s?(?P<after>{_HALF})?"
    r"(?(bracket)\]\s|\s[-–]\s)(?:(?P<speaker>[^:\n\"“]{1,80}):(?:[ \xa0]|$))?",
    re.MULTILINE,
)
_LEVELS = frozenset({"INFO", "DEBUG", "WARN", "WARNING", "ERROR", "TRACE", "FATAL"})
_ATTACHMENT = re.compile(r"\A(?:<[^<>\n]{1,100}>|\S+\.\w{2,4} \([^()\n]{1,40}\))(?:\n|\Z)")
_EDITED = re.compile(r"\s*<This message was edited>\Z")
_NOT_SAID = (
    "This message was deleted",
    "You deleted this message",
    "null",
    "Missed voice call",
    "Missed video call",
)


def read(text: str, name: str, date_order: str | None) -> Contents | None:
    """None for other text. A log has dated lines too, but a level where a chat has a name."""
    if not (first := _HEADER.match(text.lstrip())):
        return None
    headers = list(_HEADER.finditer(text))
    speakers = {header["speaker"].strip() for header in headers if header["speaker"]}
    is_named = bool(re.search("whatsapp|_chat", name, re.IGNORECASE))
    if not speakers or not (
        is_named or (speakers.isdisjoint(_LEVELS) and (first["comma"] or "-" not in first["date"]))
    ):
        return None
    # Wherever dots part a date, the day comes first.
    order = (
        date_order
        or dates.order_shown(h["date"] for h in headers)
        or ("dmy" if "." in first["date"] else None)
    )
    path = PurePosixPath(name)
    thread = PurePosixPath(path.parent.name or path.name).stem if path.stem == "_chat" else path.stem
    turns, line, counted = [], 1, 0
    for header, end in zip(headers, [*(each.start() for each in headers[1:]), len(text)], strict=True):
        line, counted = line + text.count("\n", counted, header.start()), header.start()
        said = _said(text[header.end() : end].strip()) if header["speaker"] else ""
        speaker = _INVISIBLE.sub("", header["speaker"] or "").lstrip("~\u202f ")
        turns.append(Turn(said, speaker, _time(header), thread, Place(line)))
    return contents_of("a WhatsApp chat", turns, order)


def _said(body: str) -> str:
    """An iPhone puts an invisible mark before all that WhatsApp itself wrote."""
    own = _ATTACHMENT.sub(
        "", _EDITED.sub("", _INVISIBLE.sub("", body.partition(_MARK)[0] if _is_note(body) else body))
    )
    return "" if own.strip().rstrip(".") in _NOT_SAID else own


def _is_note(body: str) -> bool:
    _, mark, rest = body.partition(_MARK)
    return bool(mark) and (body.startswith(_MARK) or rest.startswith("<") or rest.endswith("omitted"))


def _time(header: re.Match[str]) -> str:
    hour, half = int(header["hour"]), header["before"] or header["after"]
    if half:
        hour = hour % 12 + 12 * (half[0] in "Pp下晚傍" or (half == "中午" and hour != 11))
    return f"{header['date']} {hour:02}{header['rest'].replace('.', ':')}"
