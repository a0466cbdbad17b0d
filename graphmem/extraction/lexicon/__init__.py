"""What is known of each English word and name. `NOTICE.txt` credits the sources.

`training/lexicon.py` makes the file.

An entry is a string of letters. The lower-case ones are the word's parts of speech, the likeliest first:

    n noun    p plural noun    a adjective    r adverb
    v verb    z verb with -s   d past tense or participle    g verb with -ing

The others say that it is also a Given name, a pLace, another Name, a people's or language's adJective, or a
noun for a Human being or an Animal. A closing digit from 1 to 3 says how common the ordinary word is.
"""

from __future__ import annotations

import functools
import gzip
import re
from pathlib import Path

FILE = Path(__file__).with_name("words.txt.gz")
_NOT_A_PART_OF_SPEECH = re.compile("[^a-z]")


@functools.cache
def _entries() -> dict[str, str]:
    lines = (line.split("\t") for line in gzip.decompress(FILE.read_bytes()).decode().splitlines())
    return {word: entry for entry, *words in lines for word in words}


@functools.cache
def first_words() -> frozenset[str]:
    """Those of the places that have more than one, such as "new"."""
    return frozenset(name.partition(" ")[0] for name in _entries() if " " in name) - {"the"}


def entry(word: str) -> str:
    """Of a word or a place's name in lower case. An unknown one has an empty entry."""
    return _entries().get(word, "")


@functools.lru_cache(maxsize=20_000)
def parts_of_speech(word: str) -> str:
    """Empty for a name or an unknown word. A compound such as "gluten-free" goes by its last part."""
    return _NOT_A_PART_OF_SPEECH.sub("", entry(word) or entry(word.rpartition("-")[2]))


def commonness(word: str) -> int:
    """From 0, for a rare or unknown word, to 3."""
    last = entry(word)[-1:]
    return int(last) if last.isdigit() else 0
