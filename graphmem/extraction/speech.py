"""Sentences, and the few words by which a ranking tells kinds of talk apart, in English and Chinese."""

from __future__ import annotations

import re
from collections.abc import Callable

from graphmem.voices import Span

# A full stop ends no sentence after a title, an initial or a list's number.
SENTENCE_END = re.compile(
    r"(?<!\b[A-Z])(?<!\b[DMS][rst])(?<!\bMrs)(?<!\bProf)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!^\d)"
    r"\.+[\"'”’)]?(?=\s|$)|[!?]+[\"'”’)]?(?=\s|$)|[。！？؟।]+[」』”）]?|\n",
    re.MULTILINE,
)
_JOINT = re.compile(r"[,;]\s|[，；]|\s(?=(?:and|but|so|also|anyway|oh)\b)", re.IGNORECASE)
_FEW_WORDS = re.compile(r".{1,40}(?:\s|$)|.{40}", re.DOTALL)

FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|mine|we|our|ours)\b|[我俺咱]", re.IGNORECASE)
SECOND_PERSON = re.compile(r"\byour?\b|[你您]", re.IGNORECASE)
CHANGE = re.compile(
    r"\b(?:now|nowadays|these days|any ?more|no longer|no more|instead|new|as of|from now on|back (?:on|to)"
    r"|switch(?:ed|ing)|chang(?:ed|ing)|mov(?:ed|ing)|relocated|quit|left|stopped|started|joined|replaced"
    r"|swapped|ditched|g[ai]ven? up|upgraded|migrated|cancell?ed|postponed|rescheduled|renamed|sold|became)\b"
    r"|现在|如今|改[成为用了到喝吃学做坐开住去在]|换[成了到]|[搬转调迁挪][到去家来了完]|不再|戒了|辞|跳槽|新[的家房工]|推迟|又.{1,6}了",
    re.IGNORECASE,
)
PREFERENCE = re.compile(
    r"\b(?:prefer\w*|favou?rite|dislike|hate|detest|despise|avoid|refuse|averse|aversion|allerg\w+|always"
    r"|never|can(?:'t|not) stand|(?:i|we) (?:\w+ly |do not |don't )?(?:like|love|enjoy|only)"
    r"(?! (?:th\w+|your|it)\b))\b"
    r"|喜欢|讨厌|偏好|偏爱|爱[吃喝看听]|过敏|从不|受不了",
    re.IGNORECASE,
)
ASKS_ASSISTANT = re.compile(
    r"\b(?:did you|you (?:\w+ly |just |once )?(?:said|told|gave|wrote|made|came up|sent|found|showed"
    r"|\w{3,}ed)"
    r"|your (?:\w+ )?(?:advice|answer|reply|recommendation|suggestion|recipe|list|plan|draft|idea)s?)\b"
    r"|你(?:之前|上次|刚才|昨天|那天|以前)|你(?:说|推荐|建议|写|给|提|列)[^，。]{0,4}[的过了]",
    re.IGNORECASE,
)
"""A query about what the assistant said."""


def sentences(text: str, within: Span) -> list[Span]:
    return _cut(text, within, SENTENCE_END)


def addresses(said: str) -> bool:
    """Whether it asks something, or speaks to its reader."""
    return said.endswith(("?", "？")) or bool(SECOND_PERSON.search(said))


def pieces(text: str, within: Span, fits: Callable[[str], bool]) -> list[Span]:
    """A run without full stops, cut between clauses into the longest pieces that fit."""
    found: list[Span] = []
    for clause in _cut(text, within, _JOINT):
        for unit in [clause] if fits(clause.of(text)) else _cut(text, clause, _FEW_WORDS):
            if found and fits(text[found[-1].start : unit.end]):
                unit = Span(found.pop().start, unit.end)
            found.append(unit)
    return found


def _cut(text: str, within: Span, boundary: re.Pattern[str]) -> list[Span]:
    ends = [match.end() for match in boundary.finditer(text, *within)]
    spans = []
    for start, end in zip([within.start, *ends], [*ends, within.end], strict=True):
        piece = text[start:end]
        if any(map(str.isalnum, piece)):
            spans.append(Span(start + len(piece) - len(piece.lstrip()), start + len(piece.rstrip())))
    return spans
