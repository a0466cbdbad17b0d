"""The keys under which a part is found: its terms, its entities and its title, in one namespace."""

from __future__ import annotations

import functools
import hashlib
import itertools
import re
from typing import TypeAlias

from graphmem.extraction.english import LINKING_VERBS, STOP_WORDS
from graphmem.extraction.text import subject_of, title_and_body
from graphmem.recall import short_names
from graphmem.recall.names import LONGEST_NAME, entity_types, name_key, name_terms, people_among, spellings
from graphmem.recall.part import Part
from graphmem.recall.terms import is_latin, words

Keys: TypeAlias = tuple[str, ...]
"""Keys that a part must all have."""

# A key is a term, or one of these prefixes and a `name_key`. A part has it if:
MENTION = "@"  # the name is one of its entities;
TITLE = "="  # the name is its title;
OPENING = "^"  # it has no title and starts with the name, and so is mostly about it;
IMPLIED = "+"  # the ontology links it to the name;
SHORT = "~"  # the name could be short for one of its people;
NOT_SHORT = "!"  # it shows that the name is not short for another.

_LONGEST_OPENING = 6  # Words.
_SHORTEST_PASSAGE = 15  # Terms. A shorter note is as much about each of its names.
_END_OF_OPENING = re.compile(r"[(:;\n]")


@functools.lru_cache(maxsize=20_000)
def hashed(key: str) -> int:
    """64 bits that are the same in every process."""
    digest = hashlib.blake2b(key.encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest, signed=True)


def index_keys(part: Part) -> set[str]:
    """Every key of a part. A key is at most 121 characters, and may hold spaces."""
    names = entity_types(part.graph)
    keys = set(part.terms)
    # A model may word an entity or a relation differently from the text.
    for wording in {*names, *(relation.label for relation in part.graph.relations)}:
        keys.update(name_terms(wording))
    keys.update(MENTION + name for name in map(name_key, names) if name)
    implied = spellings(name for term in part.graph.implied for name in (term.name, *term.aliases))
    keys.update(IMPLIED + name for name in implied)
    keys.update(SHORT + short for person in people_among(names) for short in short_names.short_forms(person))
    keys.update(NOT_SHORT + name for name in short_names.doubted(part.text, part.speaker, part.graph))
    if title := title_and_body(part.text)[0]:
        subject = subject_of(title)
        keys.update(
            TITLE + name for name in map(name_key, (title, subject, subject.partition(",")[0])) if name
        )
    elif not part.speaker and len(part.terms) >= _SHORTEST_PASSAGE:
        keys.update(OPENING + name for name in _openings(part.text))
    return keys


def _openings(text: str) -> list[str]:
    """Each run of words with which the text starts, up to the first that no name would have."""
    found = words(_END_OF_OPENING.split(text[:LONGEST_NAME], maxsplit=1)[0])
    found = list(itertools.takewhile(lambda word: word not in LINKING_VERBS and is_latin(word), found))
    starts = (0, 1) if found[:1] == ["the"] else (0,) if found[:1] != ["i"] and found[:1] != ["my"] else ()
    ends = [end for end, word in enumerate(found[:_LONGEST_OPENING], 1) if word not in STOP_WORDS]
    return [" ".join(found[start:end]) for start in starts for end in ends]
