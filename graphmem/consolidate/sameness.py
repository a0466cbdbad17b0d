"""When two texts say the same: only if they differ in how they were typed, never in a word or a sign."""

from __future__ import annotations

import re
import unicodedata

from graphmem.extraction import lexicon
from graphmem.extraction.english import STOP_WORDS

_HAN = "㐀-鿿"
_MARKS = str.maketrans("’\u00a0，：；？！（）", "' ,:;?!()")
# Words and a sentence's punctuation. With a quote, an operator or a tab, any character may be meant exactly.
_PROSE = re.compile(r"(?:[^\W_]|(?<=\w)['/-](?=\w)|[ .,:;?!()%$€£¥。、])+")
_CALL = re.compile(r"[A-Za-z]\(")
_SPACE_BY_HAN = re.compile(
    rf"(?<=[{_HAN}]) (?![{_HAN}])|(?<![{_HAN}]) (?=[{_HAN}])|(?<=[{_HAN}][,:;?!。、]) "
)
_FULL_STOP = re.compile(r"(?<=[\w%)])[.。]\Z")
_OPENING_WORD = re.compile(r"(?:I|[^\W\d]{2,})(?=[ ,'])")
_NEGATED = re.compile(r"\b(do|does|did|is|are|was|were|has|have|had|should|would)n't\b")
_SHORTENED = re.compile(r"\b(?:[Ii]'m|(?:we|you|they)'re|(?:[Ii]|we|you|they)'ve)\b")
_IN_FULL = {"m": "am", "re": "are", "ve": "have"}


def wording(text: str) -> tuple[str, ...]:
    """Equal for texts that say the same. For one line of prose it is the words; else the lines, as typed."""
    text = unicodedata.normalize("NFC", text).replace("\r\n", "\n").strip("\n")
    line = text.translate(_MARKS).strip(" ")
    if not _PROSE.fullmatch(line) or _CALL.search(line):
        return tuple(text.rstrip(" ").splitlines(keepends=True))
    line = _FULL_STOP.sub("", _SPACE_BY_HAN.sub("", " ".join(line.split())))
    opening = _OPENING_WORD.match(line)
    if opening and opening[0].istitle() and not _is_also_a_name(opening[0].lower()):
        line = line[0].lower() + line[1:]
    line = _SHORTENED.sub(lambda short: _spelled_out(short[0]), _NEGATED.sub(r"\1 not", line))
    return tuple(line.split(" "))


def _is_also_a_name(word: str) -> bool:
    """A sentence's first capital says nothing, unless the word is another one without it."""
    names = "G" if word in STOP_WORDS else "GLNJ"  # "Will" is a name, and "It" is hardly one.
    return bool(lexicon.parts_of_speech(word)) and any(kind in lexicon.entry(word) for kind in names)


def _spelled_out(short: str) -> str:
    subject, _, verb = short.partition("'")
    return f"{subject} {_IN_FULL[verb]}"
