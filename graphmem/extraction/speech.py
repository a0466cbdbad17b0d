"""How people talk: who is speaking, which clauses ask and which tell, and words that signal a change.

The patterns know English and Chinese. In other languages a question mark is the only sign of a request.
"""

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
_VERBS = (
    "give|gimme|tell|write|draft|make|show|explain|list|suggest|recommend|find|help|translate|convert|plan|"
    "summari[sz]e|rewrite|fix|check|describe|compare|create|calculate|remind|name|book"
)
_AUXILIARIES = "can|could|would|will|should|shall|may|do|does|did|is|are|was|were|am"
_SUBJECTS = "i|you|u|we|it|there|that|this|they|he|she"
_ASKING = (
    rf"(?:what|which|who|why|where|when|how)(?:'?s| (?:{_AUXILIARIES}|to|much|many|long|often|about))\b"
    rf"|(?:can|could|would|should|shall|do|does|is|are) (?:i|you|u|we|there)\b|(?:{_VERBS}) (?:me|us)\b"
    r"|any (?:ideas|tips|advice|suggestions|recommendations|thoughts)\b"
)
_ASIDE = r"(?:(?:so|and|but|also|anyway|anyways|btw|by the way|ok|okay|oh|now|just|please|pls|plz)\b[, ]*)*"
_CLAUSE_END = re.compile(
    rf"[,;:]\s|\s[-–—]+\s|[，；：]|(?<!never)(?<!always)(?<!n't)(?<!dont)(?<!not)(?<!only)\s(?=\b{_ASIDE}(?:{_ASKING}))",
    re.IGNORECASE,
)
_REQUEST = re.compile(
    rf"^\W*{_ASIDE}(?:{_ASKING}|(?:{_AUXILIARIES}) (?:{_SUBJECTS}|the|a|an|my)\b|(?:{_VERBS})\b(?! is\b)"
    r"|(?:what|which|how)\b|(?:where|who|why|when) (?!i\b|im\b|we\b|you\b|u\b)\w+ (?:i|we|you|u)\b"
    r"|(?:who|why)\b)"
    r"|(?:吗|么|咋办|好不好|行不行)\W*$|怎么|怎样|咋|如何|为啥|多少|多久|多大|多长|有没有|要不要|能不能|是不是.{2,}|的还是"
    r"|(?:什么|啥|(?<!要是)(?<!如果)哪|谁)(?!.{0,3}[都也])"
    r"|几[个天点岁次号分年种颗折]\w{0,3}\W*$|^(?:请|麻烦|帮|求|推荐)|帮我|给我[写讲想推列]",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(
    rf"{_ASIDE}(?:on another \w+|one more thing|quick question|对了|另外)?\W*", re.IGNORECASE
)
_ASKS = re.compile(r"[?？؟]\W*$")
_JOINT = re.compile(r"[,;]\s|[，；]|\s(?=(?:and|but|so|also|anyway|oh)\b)", re.IGNORECASE)
_FEW_WORDS = re.compile(r".{1,40}(?:\s|$)|.{40}", re.DOTALL)
_CHINESE_SPACE = re.compile(r"(?<=[一-鿿]) (?=[一-鿿])")

FIRST_PERSON = re.compile(r"\b(?:i|im|ive|my|mine|we|our|ours)\b|[我俺咱]", re.IGNORECASE)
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


def clauses(text: str, sentence: Span) -> list[Span]:
    return [c for whole in _cut(text, sentence, _CLAUSE_END) for c in _cut(text, whole, _CHINESE_SPACE)]


def telling(text: str, sentence: Span) -> Span | None:
    """A sentence without the requests at its start and end, or None if it only asks."""
    found = clauses(text, sentence)
    asks = [bool(_REQUEST.search(clause.of(text))) for clause in found]
    if _ASKS.search(sentence.of(text)) and asks:
        # A question runs from its first asking clause to the mark.
        first = asks.index(True) if any(asks) else len(asks) - 1
        asks[first:] = [True] * (len(asks) - first)
    told = [clause for clause, is_request in zip(found, asks, strict=True) if not is_request]
    if told and told[-1] != found[-1] and _LEAD_IN.fullmatch(told[-1].of(text)):
        told.pop()
    if not told:
        return None
    span = Span(told[0].start, told[-1].end)
    return Span(span.start, span.start + len(span.of(text).rstrip(",;:，；：-–— ")))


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
