"""Widens a query by the other names of the people in it."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from graphmem.recall.keys import doubting, mentioning, shortened
from graphmem.recall.names import name_key, name_terms
from graphmem.recall.query import Query
from graphmem.recall.short_names import only_bearer, short_forms
from graphmem.recall.view import View

_MOST_BEARERS = 3


def with_other_names(view: View, query: Query) -> Query:
    """ "Mel" also asks for Melanie, and "Melanie" for Mel, where those are one person."""
    others: dict[str, str] = {}
    for name in query.spans:
        full = _full_name(view, name) if view.count(*shortened(name)) else None
        if full is None and not view.count(*mentioning(name)):
            continue
        full = full or name
        used = [short for short in sorted(short_forms(full)) if view.count(*mentioning(short))]
        names = [full, *(short for short in used if _full_name(view, short) == full)]
        is_within = any(
            name != span and f" {name} " in f" {span} " and view.count(*mentioning(span))
            for span in query.spans
        )
        others |= {other: name for other in names if other not in query.spans and not is_within}
    if not others:
        return query
    # A speaker's short name is mostly how others greet them, which says nothing on the query's subject.
    worded = {other: name for other, name in others.items() if name not in view.corpus.speaker_numbers}
    terms = {term: other for other in worded for term in name_terms(other) if term not in query.terms}
    return replace(
        query,
        terms=query.terms | terms,
        focus=query.focus
        | {
            t
            for other, name in worded.items()
            if query.focus >= set(name_terms(name))
            for t in name_terms(other)
        },
        spans=query.spans | {other: query.spans[name] for other, name in others.items()},
    )


def _full_name(view: View, short: str) -> str | None:
    if len(view.rows(doubting(short))):
        return None
    rows, bearers = view.rows(shortened(short)), set[str]()
    while len(rows) and len(bearers) <= _MOST_BEARERS:
        people = (name_key(name) for name, kind in view.corpus.entities(rows[0]).items() if kind == "person")
        rows = rows[1:]
        for person in people:
            if short in short_forms(person):
                bearers.add(person)
                rows = np.setdiff1d(rows, view.rows(mentioning(person)), assume_unique=True)
    return None if len(rows) else only_bearer(bearers)
