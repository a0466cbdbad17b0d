"""Entities in Japanese and Korean, with no dictionary: they are what the particles leave over."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphmem.extraction.dates import CALENDAR_DATE
from graphmem.extraction.text import HAN, KATAKANA
from graphmem.graph import Entity, Relation

_LONGEST = 10
_THING = f"[{HAN}{KATAKANA}]+"
_PIECE = re.compile(
    # A verb is one or two kanji with an inflection, after a particle.
    rf"(?<=[をにでがへと])[{HAN}]{{1,2}}(?:し[てたま]|する|んで|[いきっみり][てたま])[ぁ-ゖ]*"
    rf"|(?P<thing>{_THING})(?P<honorific>さん|くん|ちゃん)?"
    r"|(?<![가-힣])(?P<korean>[가-힣]{2,}?)(?:에서|에게|으로|[은는이가을를의에와과])(?![가-힣])"
)
# The verb is kept whole, since its ending holds the negation and the tense.
_STATEMENT = re.compile(
    rf"({_THING})(?:さん|くん|ちゃん)?は({_THING})[をにでがへ]([{HAN}]{{1,2}}[ぁ-ゖ]{{1,10}})(?<!か)[。！]?"
)
_TYPES = (
    ("organisation", re.compile(r"..(大学|学院|銀行|病院|研究所|会社)$|^株式会社")),
    ("person", re.compile(r"..(先生|教授|様|氏)$")),
    ("place", re.compile(r"..[市県区村州島湖駅]$|^(日本|東京|京都|大阪)$")),
    ("name", re.compile(f"^[{KATAKANA}]+$")),
)


def read(sentence: str, speaker: str) -> Iterator[Entity | Relation]:
    yield from (Entity(date[0], "date") for date in CALENDAR_DATE.finditer(sentence))
    for match in _PIECE.finditer(CALENDAR_DATE.sub(" ", sentence)):
        name = match["thing"] or match["korean"] or ""
        if match["honorific"] and len(name) <= _LONGEST:
            yield Entity(name, "person")
        elif 2 <= len(name) <= _LONGEST:
            yield Entity(name, next((kind for kind, pattern in _TYPES if pattern.search(name)), "phrase"))
    yield from (Entity(name, "name") for name in re.findall(r"[A-Z][A-Za-z0-9]+", sentence))
    if said := _STATEMENT.fullmatch(sentence):
        yield Relation(speaker if said[1] in ("私", "僕") else said[1], said[3], said[2])
