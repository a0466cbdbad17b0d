"""Widens a query by the other names of the people in it. `short_names.py` says which there could be."""

from __future__ import annotations

import numpy as np

from graphmem.recall.keys import MENTION, NOT_SHORT, SHORT
from graphmem.recall.names import name_terms, people_among
from graphmem.recall.query import Query
from graphmem.recall.short_names import only_bearer, short_forms
from graphmem.recall.view import View

_MOST_BEARERS = 3


def add_other_names(view: View, query: Query) -> None:
    """Have "Mel" also ask for Melanie, and "Melanie" for Mel, where those are one person."""
    others: dict[str, str] = {}
    mentioned = [name for name in query.spans if view.count(MENTION + name)]
    for name in query.spans:
        full = _full_name(view, name) if view.count(SHORT + name) else None
        if not full and name not in mentioned:
            continue
        if not any(name != span and f" {name} " in f" {span} " for span in mentioned):
            full = full or name
            used = [short for short in sorted(short_forms(full)) if view.count(MENTION + short)]
            names = [full, *(short for short in used if _full_name(view, short) == full)]
            others |= {other: name for other in names if other not in query.spans}
    for other, name in others.items():
        query.spans[other] = query.spans[name]
        # A speaker's short name is mostly how others greet them, which says nothing on the query's subject.
        if name not in view.speaker_names:
            query.terms |= {term: other for term in name_terms(other) if term not in query.terms}
            if query.focus.issuperset(name_terms(name)):
                query.focus.update(name_terms(other))


def _full_name(view: View, short: str) -> str | None:
    if len(view.rows(NOT_SHORT + short)):
        return None
    rows, bearers = view.rows(SHORT + short), set[str]()
    while len(rows) and len(bearers) <= _MOST_BEARERS:
        people, rows = people_among(view.entities(rows[0])), rows[1:]
        for person in people:
            if short in short_forms(person):
                bearers.add(person)
                rows = np.setdiff1d(rows, view.rows(MENTION + person), assume_unique=True)
    return None if len(rows) else only_bearer(bearers)
