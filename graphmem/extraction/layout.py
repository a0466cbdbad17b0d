"""Cuts a text into passages of prose, each with who says it. Code and Markdown's marks are left out."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from graphmem import voices
from graphmem.extraction import lexicon, speech
from graphmem.extraction.text import HAN, title_and_body
from graphmem.graph import USER, Said, entity_key

ASSISTANT = "Assistant"

_LABEL = re.compile(
    r"^[ \t*]*([^\W\d_][\w.'’-]*(?: [^\W\d_][\w.'’-]*){0,2})\**(?::\**[ \t]|：)(.*)", re.MULTILINE
)
_FENCE = re.compile(r"^[ \t>]*(?:```|~~~)", re.MULTILINE)
_CODE = re.compile(r"[{};]\s*$|^\s*(?:>>>|\$ |//|\[[^\]]+\]: )|^\s*[\w.\[\]]+ [-+:]?= |^\s*[-=*_|: ]+$")
_LIST_ITEM = re.compile(r"\s*(?:>\s*)*(?:[-*+•]|\d{1,3}[.)])\s+(?:\[[ xX]\] )?|\s*(?:>\s*)+")
_MARKUP = re.compile(
    r"!\[[^\]\n]*\][(\[][^)\]\n]*[)\]]|\[([^\]\n]*)\](?:\([^)\n]*\)|\[[\w-]*\])|</?[a-z][^<>\n]*>|\*+|__"
)
_RULE = re.compile(r"[ :-]*\|[ :|-]*-[ :|-]*")
"""The line under a table's headings."""
_WRAPPED_FROM = 55  # Characters. A shorter line was ended on purpose.
_ENDED = re.compile(r"[.!?:。！？：]\W*$")
_SENTENCE = re.compile(r"^(?:(?i:i|my) [a-z]|[Ii]'m |我)| [a-z]+ \S+[.!?]$")
_LONGEST_TITLE = 12  # Words.


class Passage(NamedTuple):
    text: str
    speaker: str
    """`USER`, `ASSISTANT`, a name, or empty."""
    is_heading: bool = False
    row: str = ""
    """In a table, the row's first cell, which the others are about."""
    column: str = ""


def as_said(text: str, speaker: str | None, parts: Sequence[str]) -> list[Said]:
    """A memory's parts, each as it has to be read apart from those before it."""
    if len(parts) < 2:
        return [Said(part, part, speaker) for part in parts]
    title = title_and_body(text)[0]
    found, start, in_code, voice = [], 0, False, speaker
    has_labels = not speaker and _label(text.lstrip().partition("\n")[0], in_talk=False) is not None
    for number, part in enumerate(parts):
        heading = f"{title}\n" if number and title else ""
        piece = part.removeprefix(heading)
        end = max(start, text.find(piece, start))
        in_code ^= len(_FENCE.findall(text, start, end)) % 2 == 1
        for line in text[start:end].splitlines() if has_labels else ():
            voice = (_label(line, in_talk=voice in (USER, ASSISTANT)) or (voice,))[0]
        if voice != speaker:
            piece = f"{voice}: {piece}" if not in_code else f"{voice}: \n```\n{piece}"
        elif in_code:
            piece = f"```\n{piece}"
        # The first line of talk is repeated with each part too, and is no title.
        found.append(Said(part, piece if voice else heading + piece, speaker))
        start = end
    return found


def title_of(text: str, speaker: str | None) -> tuple[str, str]:
    """The title and the rest. What someone says has no title, nor has a text whose first line runs on."""
    title, body = title_and_body(text)
    is_wrapped = len(title) >= _WRAPPED_FROM and body[:1].islower()
    runs_on = is_wrapped or title.endswith((",", ":", ";", "，", "："))
    is_sentence = title.count(" ") >= _LONGEST_TITLE or _SENTENCE.search(title)
    is_markup = _RULE.match(body) or _FENCE.match(text)
    is_talk = speaker or _label(title, in_talk=False)
    return ("", text) if runs_on or is_sentence or is_markup or is_talk else (title, body)


def passages(text: str, speaker: str | None) -> Iterator[Passage]:
    voice = voice_of(speaker or "")
    if speaker and (own := re.match(rf"\s*{re.escape(speaker)}[:：] ?", text, re.IGNORECASE)):
        text = text[own.end() :]
    lines: list[str] = []
    in_code, columns = False, list[str]()
    for line, below in itertools.pairwise([*text.splitlines(), "", ""]):
        label = None if speaker or in_code else _label(line, in_talk=voice in (USER, ASSISTANT))
        is_fence = bool(_FENCE.match(line))
        in_code ^= is_fence
        is_prose = not (in_code or is_fence or _CODE.search(line)) or bool(label)
        item = _LIST_ITEM.match(line)
        is_header = is_prose and bool(_RULE.fullmatch(below))
        columns = _cells(line) if is_header else columns if "|" in line else []
        # With no heading over the first column, the others are cases to compare, and no relations.
        columns = columns if columns[:1] != [""] else [""] * len(columns)
        stands_alone = bool(columns) or line.lstrip().startswith(("#", "|"))
        if lines and (label or item or stands_alone or not is_prose or not _continues(lines[-1], line)):
            yield Passage(_plain(" ".join(lines)), voice)
            lines = []
        if label:
            voice, line = label
        if is_prose and stands_alone:
            row, *cells = _cells(line.strip().lstrip("#")) if not is_header else [""]
            yield Passage(row, voice, is_heading=True)
            for cell, column in zip(cells, [*columns[1:], *[""] * len(cells)], strict=False):
                yield Passage(cell, voice, row=row, column=column)
        elif is_prose and line.strip():
            lines.append(line[item.end() if item and not label else 0 :].strip())


def _cells(line: str) -> list[str]:
    return [_plain(cell) for cell in line.strip().removeprefix("|").removesuffix("|").split("|")]


def _continues(last: str, line: str) -> bool:
    """Whether an editor broke the line, and not its writer."""
    if not line.strip() or _ENDED.search(last):
        return False
    return len(last) >= _WRAPPED_FROM or last.endswith(",")


def _plain(text: str) -> str:
    return _MARKUP.sub(lambda match: match[1] or "", text).strip()


def voice_of(speaker: str) -> str:
    if speaker.strip().casefold() in ("system", "tool", "agent"):
        return ASSISTANT
    return {"user": USER, "assistant": ASSISTANT, None: " ".join(speaker.split())}[voices.role_of(speaker)]


def _label(line: str, *, in_talk: bool) -> tuple[str, str] | None:
    """Who speaks, and the rest of the line. "Note:" and "DEBUG:" name nobody.

    Within a user's or an assistant's message, only another such message starts.
    """
    if role := voices.LABEL.match(line):
        return voice_of(role[1]), line[role.end() :]
    if in_talk or not (match := _LABEL.match(line)):
        return None
    name, rest = match.groups()
    if re.match(f"[{HAN}]", name):
        from graphmem.extraction.chinese import is_person

        return (name, rest) if is_person(name) else None
    first, *others = entity_key(name).split()
    if any(lexicon.commonness(word) > 1 and "N" not in lexicon.entry(word) for word in others):
        return None
    # Any two of these signs will do.
    is_given, is_proper = "G" in lexicon.entry(first), name.istitle() and not lexicon.parts_of_speech(first)
    is_sure = is_given + is_proper + bool(speech.FIRST_PERSON.search(rest)) >= 2
    return (name, rest) if is_sure and not name.isupper() else None
