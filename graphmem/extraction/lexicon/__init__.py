"""What is known of each English word and name, and where places lie. `NOTICE.txt` credits the sources.

`training/lexicon.py` and `training/places.py` make the files.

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

WORDS = Path(__file__).with_name("words.txt.gz")
PLACES = WORDS.with_name("places.txt.gz")
_NOT_A_PART_OF_SPEECH = re.compile("[^a-z]")


@functools.cache
def _entries(file: Path) -> dict[str, str]:
    lines = (line.split("\t") for line in gzip.decompress(file.read_bytes()).decode().splitlines())
    return {word: entry for entry, *words in lines for word in words}


def entry(word: str) -> str:
    """Of a word or a place's name in lower case. An unknown one has an empty entry."""
    return _entries(WORDS).get(word, "")


@functools.lru_cache(maxsize=20_000)
def parts_of_speech(word: str) -> str:
    """Empty for a name or an unknown word. A compound such as "gluten-free" goes by its last part."""
    return _NOT_A_PART_OF_SPEECH.sub("", entry(word) or entry(word.rpartition("-")[2]))


def commonness(word: str) -> int:
    """From 0, for a rare or unknown word, to 3."""
    last = entry(word)[-1:]
    return int(last) if last.isdigit() else 0


def locations(place: str) -> list[str]:
    """Where the places with this `entity_key` lie, as paths.

    "/BE/" is Belgium, and "/BE/VLG/7/" a town in it. A district has its town's path, and a region of
    unknown extent has "/".
    """
    return _entries(PLACES).get(place, "").split()
