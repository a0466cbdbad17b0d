"""Keyword terms: the form in which a query's words and a memory's words are compared."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterable

from py_rust_stemmers import SnowballStemmer

from graphmem.extraction.english import BASE_FORMS, STOP_WORDS
from graphmem.extraction.text import HAN, UNSPACED, WORD
from graphmem.graph import entity_key

_LONGEST_TERM = 64
_TOKEN = re.compile(rf"([{UNSPACED}]+)|({WORD}(?:\+\+|#|'t\b)?)")
_IS_HAN = re.compile(f"[{HAN}]").match
_CHINESE_GRAMMAR = frozenset("的了是在和我你他她它们这那有吗呢吧么什哪个也就都")
# Letters that Unicode does not take apart into a base and an accent.
_PLAIN_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_stemmer = SnowballStemmer("english")

# Frequent words of other languages in the Latin script that are neither English nor common in code.
_FOREIGN_WORDS = frozenset(
    """aber auch auf das dem ein eine einen fur ich im ist mit nach nicht sich sie sind und wir zu zum avec
    dans elle est et je les mon nous pas pour qui sont sur une vous como con esta las los mi muy para pero
    por que una uno sus che gli il non sono questo sua nao uma meu minha voce een het ik niet voor zijn och
    att jag inte det jest nie sie oraz bir icin yang dengan tidak cua khong""".split()  # noqa: SIM905
)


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
            found += [c for c in run if len(run) > 1 and _IS_HAN(c) and c not in _CHINESE_GRAMMAR]
        elif word not in STOP_WORDS and not word.endswith("'t"):
            found.append(_stem(word[:_LONGEST_TERM]))
    return found


def mostly_non_english(texts: Iterable[str]) -> bool:
    """Whether most of these texts are prose that an English embedder reads badly."""
    verdicts = [_is_foreign(words(text[:500])) for text in texts]
    return sum(verdicts) * 2 > len(verdicts)


def is_latin(word: str) -> bool:
    """Whether one of `words` is in the Latin script, or a number."""
    return word[0] < "\u0370" or "\u1e00" <= word[0] <= "\u1eff"


def _is_foreign(found: list[str]) -> bool:
    english = sum(word in STOP_WORDS and len(word) > 1 for word in found)
    other_script = sum(not is_latin(word) for word in found)
    if other_script >= 5 and other_script > max(len(found) / 2, 4 * english):
        return True
    return len(_FOREIGN_WORDS.intersection(found)) >= max(2, english + 1)


def _scan(text: str) -> list[tuple[str, str]]:
    folded = entity_key(text)
    return _TOKEN.findall(folded if folded.isascii() else folded.translate(_PLAIN_LETTERS))


@functools.lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    stem: str = _stemmer.stem_word(BASE_FORMS.get(word, word))
    return stem
