"""The keys under which a part is found: its terms, its entities and its title, in one namespace."""

from __future__ import annotations

import itertools
import re
from typing import TypeAlias

from graphmem.extraction.english import LINKING_VERBS, STOP_WORDS
from graphmem.extraction.text import subject_of, title_and_body
from graphmem.recall import short_names
from graphmem.recall.names import LONGEST_NAME, entity_types, name_key, name_terms, spellings
from graphmem.recall.part import Part
from graphmem.recall.terms import is_latin, words

Keys: TypeAlias = tuple[str, ...]
"""Keys that a part must all have."""

_LONGEST_OPENING = 6  # Words.
_SHORTEST_PASSAGE = 15  # Terms. A shorter note is as much about each of its names.
_FIRST_STRETCH = re.compile(r"[(:;\n]")


def mentioning(name: str) -> Keys:
    """The key of the parts that have this entity, given by its `name_key`."""
    return ("@" + name,)


def titled(name: str) -> Keys:
    """The key of the parts that have this title, given by its `name_key`."""
    return ("=" + name,)


def opening(name: str) -> Keys:
    """The key of the passages that have no title and start with this name, and so are mostly about it."""
    return ("^" + name,)


def implying(name: str) -> Keys:
    """The key of the parts that the ontology links to this term."""
    return ("+" + name,)


def shortened(name: str) -> Keys:
    """The key of the parts that have a person for whom this name could be short."""
    return ("~" + name,)


def doubting(name: str) -> Keys:
    """The key of the parts which show that this name is not short for another."""
    return ("!" + name,)


def index_keys(part: Part) -> set[str]:
    """Every key of a part. A key is at most 121 characters, and may hold spaces."""
    names = entity_types(part.graph)
    keys = set(part.terms)
    # A model may word an entity or a relation differently from the text.
    for wording in {*names, *(relation.label for relation in part.graph.relations)}:
        keys.update(name_terms(wording))
    for name in filter(None, map(name_key, names)):
        keys.update(mentioning(name))
    for name in spellings(name for term in part.graph.implied for name in (term.name, *term.aliases)):
        keys.update(implying(name))
    for person in (name_key(name) for name, kind in names.items() if kind == "person"):
        keys.update(key for short in short_names.short_forms(person) for key in shortened(short))
    keys.update(
        key for name in short_names.doubted(part.text, part.speaker, part.graph) for key in doubting(name)
    )
    if title := title_and_body(part.text)[0]:
        subject = subject_of(title)
        for name in filter(None, map(name_key, (title, subject, subject.partition(",")[0]))):
            keys.update(titled(name))
    elif not part.speaker and len(part.terms) >= _SHORTEST_PASSAGE:
        keys.update(key for name in _openings(part.text) for key in opening(name))
    return keys


def _openings(text: str) -> list[str]:
    """Each run of words with which the text starts, up to the first that no name would have."""
    found = words(_FIRST_STRETCH.split(text[:LONGEST_NAME], maxsplit=1)[0])
    found = list(itertools.takewhile(lambda word: word not in LINKING_VERBS and is_latin(word), found))
    starts = (0, 1) if found[:1] == ["the"] else (0,) if found[:1] != ["i"] and found[:1] != ["my"] else ()
    ends = [end for end, word in enumerate(found[:_LONGEST_OPENING], 1) if word not in STOP_WORDS]
    return [" ".join(found[start:end]) for start in starts for end in ends]
