"""Tells a team's lasting rules from its tasks and bug reports, by wording alone.

A shared scope stores no readings, so this runs over all its talk in each process, and needs no embedder.
"""

from __future__ import annotations

import functools
import re
import zlib
from pathlib import Path

import numpy as np

from graphmem.graph import Vectors

WEIGHTS = Path(__file__).with_name("conventions.npz")
BUCKETS = 2**16
_TOKEN = re.compile(
    r"[\u3040-\u9fff\uac00-\ud7af]|[^\W\u3040-\u9fff\uac00-\ud7af]+(?:['./-]\w+)*|[,:?]", re.I
)
_CODE = re.compile(r"[\d_./]|[a-z][A-Z]")
_ENDING = re.compile(r"(?:s|ed|ing|ly)?$")
_PLAIN = str.maketrans("’，：？", "',:?")
_MOST_TOKENS = 80


def tokens(sentence: str) -> list[str]:
    found = _TOKEN.findall(sentence[: 20 * _MOST_TOKENS].translate(_PLAIN))[:_MOST_TOKENS]
    return ["#" if _CODE.search(token) else token.casefold().replace("'", "") for token in found]


def features(sentence: str, common: frozenset[str]) -> list[int]:
    """Its words, and their pairs and triples. In those a rare word is only its ending, so grammar decides."""
    words = tokens(sentence)
    shapes = [
        "^",
        *(w if w in common or not w.isascii() else "*" + _ENDING.findall(w)[0] for w in words),
        "$",
    ]
    runs = (" ".join(shapes[at : at + size]) for size in (2, 3) for at in range(len(shapes) - size + 1))
    return list({zlib.crc32(each.encode()) % BUCKETS for each in ("", *words, *runs)})


def chances(sentence: str) -> tuple[float, float]:
    """That it states a rule, and that it changes how something is done."""
    weights, common = _model()
    found = features(sentence, common)
    rule, change = (1 / (1 + np.exp(-weights[found].sum(axis=0) / len(found) ** 0.5))).tolist()
    return rule, change


@functools.cache
def _model() -> tuple[Vectors, frozenset[str]]:
    with np.load(WEIGHTS) as stored:
        return stored["weights"].astype(np.float32), frozenset(stored["common"].tolist())
