"""Cuts a message into clauses, and describes each by its words and its place in the layout."""

from __future__ import annotations

import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence

from graphmem.extraction.speech import SENTENCE_END
from graphmem.extraction.text import UNSPACED, WORD
from graphmem.voices import Span

# Only places where a statement may start or end. The network decides whether one does.
_JOINERS = (
    "and|but|so|btw|also|anyway|plus|what|whats|how|can you|could you|can u|any|pls|please|should i|is it"
    "|y|pero|und|aber|et|mais|mas|ma|и|но"
)
_USER_TAG = r"</?(?:user|human|quer|question)[\w-]{0,40}>"
_BREAK = re.compile(
    rf"""{SENTENCE_END.pattern}|[,;:]\s|[，；：]|\s[-–—]+\s|(?={_USER_TAG})|</[\w-]+>|{_USER_TAG}|\](?=\s)|】"""
    rf"""|(?<=[{UNSPACED}]) (?=[一-鿿])"""
    rf"""|\s(?=["'“«<]\w|\[(?!redacted)\w|(?i:{_JOINERS})\s)|(?=[「“])|["”」»](?=\s|[{UNSPACED}])""",
    re.MULTILINE,
)
_RUN = re.compile(r".{1,240}(?:\s|$)|.{240}", re.DOTALL)
_TOKEN = re.compile(rf"{WORD}|\S")
_ENCLOSED = re.compile(
    r"""(?P<code>```.*?(?:```|\Z))|(?P<tag><([\w-]{1,40})[^<>]{0,200}>.{0,20000}?</\3>)|(?P<cited>^>[^\n]*)"""
    r"""|(?P<quote>(?<!\w)"[^"]{0,5000}"|[“「«][^“”「」«»]{0,5000}[”」»])""",
    re.DOTALL | re.MULTILINE,
)
# What a host puts around a message: a block in tags other than the user's, or a long notice in brackets.
_WRAPPER = re.compile(
    r"<(?!user|human|quer|question)([\w-]{1,40})[^<>]{0,200}>.{0,20000}?</\1>"
    r"|\[\[([\w-]{1,40})\]\].{0,20000}?\[\[/\2\]\]|\[[^\[\]]{45,2000}\]|【[^【】]{16,2000}】"
    f"|{_USER_TAG}",
    re.DOTALL,
)
_CLOSING = re.compile(rf"{_WRAPPER.pattern}|\[[^\[\]]{{1,45}}\]", re.DOTALL)  # Of a host that also opened.
_EDGES = re.compile(r"^[\W_]+|(?<![\W_])[\W_]+$")
_LEADING_JOINER = re.compile(
    r"(?:(?:and|but|so|btw|also|anyway|plus|y|pero|und|aber|et|mais),? +)+", re.IGNORECASE
)


def clauses(text: str, within: Span) -> list[Span]:
    ends = [within.start, *(match.end() for match in _BREAK.finditer(text, *within)), within.end]
    runs = (run for start, end in itertools.pairwise(ends) for run in _RUN.finditer(text, start, end))
    return [Span(*run.span()).stripped(text) for run in runs if any(map(str.isalnum, run[0]))]


def unwrapped(text: str, spans: Sequence[Span]) -> list[int]:
    """The clauses outside the wrappers with which a message opens or ends."""
    start, end = spans[0].start, spans[-1].end
    while wrapper := _WRAPPER.match(text, Span(start, end).stripped(text).start, end):
        start = wrapper.end()
    closing = _CLOSING if start > spans[0].start else _WRAPPER
    last = [each for each in closing.finditer(text, start, min(end, start + 20_000)) if each.end() == end]
    return [row for row, span in enumerate(spans) if start <= span.start < (last[0].start() if last else end)]


def trimmed(text: str, span: Span) -> Span:
    """Some clauses, less the word and the mark that tie them to their neighbours."""
    joiner = _LEADING_JOINER.match(text, *span)
    start = joiner.end() if joiner else span.start
    return Span(start, start + len(text[start : span.end].rstrip(",;:，；：-–— ")))


def to_embed(clause: str) -> str:
    return _EDGES.sub("", clause).lower()


def describe(text: str, spans: Sequence[Span], question: str, pretending: bool) -> list[list[str]]:
    """The features of the assistant's last words, and then of each clause."""
    described = [["?", *(f"?{each}" for each in _wording(question))]]
    first, last = spans[0].start, spans[-1].end
    enclosed = list(_ENCLOSED.finditer(text, first, last))
    whole = [f"clauses {len(spans).bit_length()}", *["pretending"] * 3 * pretending]
    seen: set[str] = set()
    for number, span in enumerate(spans):
        clause = span.of(text)
        gap = text[spans[number - 1].end : span.start] if number else ""
        while enclosed and enclosed[0].end() <= span.start:
            enclosed.pop(0)
        layout = [
            f"place {number.bit_length()}",
            f"left {(len(spans) - 1 - number).bit_length()}",
            f"length {len(clause.encode(errors='replace')).bit_length()}",
            f"lines {min(2, gap.count(chr(10)))}",
            f"opens {unicodedata.category(clause[0])}",
            *(f"in {each.lastgroup}" for each in enclosed[:1] if each.start() <= span.start),
            *(f"after {each}" for each in sorted(seen)),
        ]
        seen.update(name for name, marks in (("colon", ":："), ("question", "?？")) if clause[-1] in marks)
        described.append([*whole, *layout, *_wording(clause)])
    return described


def _wording(text: str) -> Iterator[str]:
    plain = re.sub(r"(?<=\w)['’](?=\w)", "", unicodedata.normalize("NFKC", text).casefold())
    tokens = _TOKEN.findall(re.sub(r"\d+", "0", plain))
    yield from tokens
    yield from map(" ".join, itertools.pairwise(["^", *tokens, "$"]))
    yield " ".join(["^", *tokens[:2]])
    for token in tokens:
        if len(token) > 5:
            yield from (f"{token[:5]}-", f"-{token[-3:]}")
