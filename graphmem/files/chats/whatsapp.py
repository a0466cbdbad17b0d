"""WhatsApp's "Export chat", from Android and iPhone. Its dates and notices are in the phone's language."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from importlib import resources
from pathlib import PurePosixPath

from graphmem.files import dates
from graphmem.files.chats.turns import Turn, history
from graphmem.files.date_words import MARKS, in_numbers
from graphmem.files.progress import watched
from graphmem.files.values import Contents, Place

_LONGEST_TITLE = 500
_MARK = "\u200e"
_INVISIBLE = re.compile(f"[{MARKS}]")
_GAP = r"(?:[^\d\n\[\]:\-–]|\b-\b){0,24}"
_PARTING = rf"[{MARKS}]?[-/.年月] ?"
_DATE = rf"\d{{1,4}}(?:{_PARTING}\d\d?{_PARTING}|[-/ ][^\d\s]{{3,10}}[-/ ])\d{{1,4}}"
_CLOCK = r"\d\d?(?:(?:[:.]| h )\d\d){1,2}"
# A name may have words in quotes. A colon within quotes is in a notice, such as of a group's new name.
_NAME = r'(?:[^:\n"“„«]|"[^:\n"]{0,40}"|“[^:\n”]{0,40}”|„[^:\n“]{0,40}“|«[^:\n»]{0,40}»){1,80}'
_HEADER = re.compile(
    rf"^[{MARKS}]*(?P<bracket>\[)?[{MARKS}]*"
    rf"(?P<stamp>(?:{_DATE}(?!\d){_GAP}{_CLOCK}|(?P<time_first>{_CLOCK}){_GAP}(?<!\d){_DATE}){_GAP}?)"
    rf"(?(bracket)\]\s|\s[-–]\s)(?:(?P<speaker>{_NAME}):(?:[ \xa0]|$))?",
    re.MULTILINE,
)
_LEVELS = frozenset({"INFO", "DEBUG", "WARN", "WARNING", "ERROR", "TRACE", "FATAL"})
_ATTACHMENT = re.compile(r"\A(?:<[^<>\n]{1,100}>|(?P<file>[^\n]{1,200})\.\w{2,4} \([^()\n]{1,40}\))(?:\n|\Z)")
_EDITED = re.compile(r"\s<([^<>\n/=@\d]{4,60})>\Z")


def read(text: str, name: str, date_order: str | None) -> Iterator[Contents] | None:
    """None if it is no chat. A log has dated lines too, but with a level in place of a name."""
    text = text.lstrip(" ")
    first = _HEADER.search(text, 0, len(text) - len(text.lstrip()) + _LONGEST_TITLE)
    if not first or ((title := text[: first.start()].strip()) and not is_named(name)):
        return None
    # A line in another phone's style was pasted into a message.
    headers = [each for each in _HEADER.finditer(text) if _style(each) == _style(first)]
    speakers = {header["speaker"].strip() for header in headers if header["speaker"]}
    is_logs_time = re.fullmatch(r"\d+-\d+-\d+.[\d:.]+", first["stamp"])
    if not speakers or not (is_named(name) or (speakers.isdisjoint(_LEVELS) and not is_logs_time)):
        return None
    times = in_numbers([header["stamp"] for header in headers])
    # Wherever dots part a date, the day comes first.
    order = date_order or dates.order_shown(times) or ("dmy" if "." in times[0] else None)
    path = PurePosixPath(name)
    thread = PurePosixPath(path.parent.name or path.name).stem if path.stem == "_chat" else path.stem
    thread = re.sub(r" ?\(\d\d?\)\Z", "", thread)  # What a browser adds to a second download's name.

    def turns() -> Iterator[Turn]:
        if title:
            yield Turn(title, "", times[0], thread, Place(1), among_people=True)
        line, counted, ends = 1, 0, [*(each.start() for each in headers[1:]), len(text)]
        for header, end, at in watched("Reading", zip(headers, ends, times, strict=True), len(times)):
            line, counted = line + text.count("\n", counted, header.start()), header.start()
            said = _said(text[header.end() : end].strip()) if header["speaker"] else ""
            speaker = _INVISIBLE.sub("", header["speaker"] or "").lstrip("~\u202f ")
            yield Turn(said, speaker, at, thread, Place(line), among_people=True)

    return history("a WhatsApp chat", turns(), order)


def is_named(name: str) -> bool:
    return bool(re.search(r"whatsapp|_chat", name, re.IGNORECASE))


def _style(header: re.Match[str]) -> tuple[bool, bool]:
    return bool(header["bracket"]), bool(header["time_first"])


def _said(body: str) -> str:
    """An iPhone puts an invisible mark before all that WhatsApp itself wrote. Android marks only some."""
    own, mark, rest = body.partition(_MARK)
    is_file = re.match(r"\u200e[^\n]+\.\w{2,4} \(", body)  # Android's, which may have a caption under it.
    is_noted = not own or rest.startswith("<") or rest.endswith("omitted") or re.search(r"\.\w+ • $", own)
    text = _INVISIBLE.sub("", own if mark and is_noted and not is_file else body).strip()
    if (edited := _EDITED.search(text)) and _is_sentence(edited[1]):
        text = text[: edited.start()]
    if (file := _ATTACHMENT.match(text)) and (
        is_file or " " not in (file["file"] or "") or "attached" in file[0]
    ):
        text = text[file.end() :]
    return "" if _plain(text) in _notices() or re.fullmatch(r"[^\n]+\.\w+ •", text) else text


def _is_sentence(words: str) -> bool:
    """As against a tag or a placeholder, such as <div> or <Your Name>."""
    return not words[0].islower() and not words.istitle() and (" " in words or not words.isascii())


def _plain(text: str) -> str:
    return text.strip().rstrip(".。।").replace("’", "'")


@functools.cache
def _notices() -> frozenset[str]:
    lines = resources.files(__package__).joinpath("whatsapp_notices.txt").read_text("utf-8").splitlines()
    return frozenset(notice for line in lines if line[0] != "#" for notice in line.split(" | "))
