"""Keyword terms: the form in which a query's words and a memory's words are compared."""

from __future__ import annotations

import functools
import re

from py_rust_stemmers import SnowballStemmer

from graphmem.extraction.english import BASE_FORMS, STOP_WORDS
from graphmem.extraction.text import HAN, HANGUL, UNSPACED, WORD
from graphmem.graph import entity_key

_LONGEST_TERM = 64
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({WORD}(?:\+\+|#|'t\b)?)")
_IS_HAN = re.compile(f"[{HAN}]").match
CHINESE_GRAMMAR = frozenset("的了是在和我你他她它们这那有吗呢吧么什哪个也就都")
# Letters that Unicode does not take apart into a base and an accent.
_PLAIN_LETTERS: dict[int, str | int] = {}
_PLAIN_LETTERS |= str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
# Arabic and Hebrew are mostly written without these: vowel marks, cantillation and the stretching tatweel.
_OPTIONAL_MARKS = re.compile(
    "[\u0591-\u05bd\u05bf\u05c1\u05c2\u05c4\u05c5\u05c7"
    "\u0610-\u061a\u0640\u064b-\u065f\u0670\u06d6-\u06dc\u06df-\u06e8\u06ea-\u06ed\u08d3-\u08ff]"
)
# Arabic letters that writers and keyboards use for each other, and the Arabic and Persian digits.
_PLAIN_LETTERS |= str.maketrans("أإآٱىیکة٠١٢٣٤٥٦٧٨٩۰۱۲۳۴۵۶۷۸۹", "ااااييكه" + "0123456789" * 2)
# Particles, and forms of "to be", that Korean writes onto a noun. Up to three may follow each other.
_PARTICLES = """은 는 이 가 을 를 의 에 에서 에게 에게서 께 께서 한테 한테서 로 으로 로서 으로서
    로써 으로써 와 과 랑 이랑 하고 도 만 들 부터 까지 조차 마저 마다 밖에 뿐 보다 처럼 같이 만큼
    대로 쯤 씩 나 이나 든 든지 라도 란 라는 라고 라서 야 요 다 예요 이에요 입니다 입니까 였다
    이었다 였어요 이었어요 인데 인가요 이고 이며 이면 엔 에선 론 으론"""
_NOUN_AND_PARTICLES = re.compile(f"[{HANGUL}](?:{'|'.join(_PARTICLES.split())}){{1,3}}")
_stemmer = SnowballStemmer("english")


def fold(text: str) -> str:
    """A text without case, accents, or the marks that its script may leave out."""
    folded = entity_key(text)
    return folded if folded.isascii() else _OPTIONAL_MARKS.sub("", folded).translate(_PLAIN_LETTERS)


def words(text: str) -> list[str]:
    """A text's words without case or accents. In an unspaced script, each character counts as one."""
    return [piece for run, word in _scan(text) for piece in (run or [word])]


def terms(text: str) -> list[str]:
    """Stemmed words without the commonest ones; in an unspaced script, pairs of characters."""
    found: list[str] = []
    for run, word in _scan(text):
        if run:
            found += [run[start : start + 2] for start in range(max(1, len(run) - 1))]
            # A single Han character is often a whole word.
            found += [c for c in run if len(run) > 1 and _IS_HAN(c) and c not in CHINESE_GRAMMAR]
            # A longer Korean noun is among the pairs, but one of a single syllable is not.
            if _NOUN_AND_PARTICLES.fullmatch(run):
                found.append(run[0])
        elif word not in STOP_WORDS and not word.endswith("'t"):
            found.append(_stem(word[:_LONGEST_TERM]))
    return found


def is_latin(word: str) -> bool:
    """Whether one of `words` is in the Latin script, or a number."""
    return word[0] < "\u0370" or "\u1e00" <= word[0] <= "\u1eff"


def _scan(text: str) -> list[tuple[str, str]]:
    return _TOKEN.findall(fold(text))


@functools.lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    stem: str = _stemmer.stem_word(BASE_FORMS.get(word, word))
    return stem
