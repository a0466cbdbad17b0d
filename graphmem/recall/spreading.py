"""The graph stage: the best parts pass score to the parts with which they share a rare entity."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from graphmem import voices
from graphmem.extraction.english import HONORIFICS
from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW, Rows, Scores, best_rows
from graphmem.recall.keys import IMPLIED, MENTION, OPENING, TITLE
from graphmem.recall.names import name_key, name_terms
from graphmem.recall.query import Query
from graphmem.recall.stages import Match, keywords
from graphmem.recall.view import View

TOO_COMMON = 500
"""An entity that this many parts have links nothing."""

_MOST_BRIDGES = 40
_MOST_TARGETS = 20
_WEAKEST_LINK = 0.04
_NOT_BRIDGES = frozenset({"date", "time", "number"})


class Hop(NamedTuple):
    """From the part in row `seed`, through one of its entities."""

    seed: int
    entity: str


Trail: TypeAlias = tuple[Hop, ...]
"""The hops that reached a part, from the first."""


class Seed(NamedTuple):
    """A part that passes on score. `trust`, from 0 to 1, is how sure we are that it is on the way."""

    row: int
    score: float
    trust: float
    trail: Trail = ()


def spread(
    view: View, query: Query, matches: Sequence[Match], scores: Scores, named: Scores
) -> tuple[Scores, dict[int, Trail]]:
    """Each row's gain, and the trail that gave it. `named` is what the names stage gave."""
    gains = view.zeros()
    trails: dict[int, Trail] = {}
    seeds = _first_seeds(scores, named)
    for onward in (*weights.SEEDS[1:], 0):
        for seed in seeds:
            for row, gain, trail in _pass_on(view, query, matches, scores, seed):
                if gain > gains[row]:
                    gains[row], trails[row] = gain, trail
        reached = sorted(trails, key=lambda row: -(scores[row] + gains[row]))[:onward]
        seeds = [
            Seed(row, scores[row] + gains[row], min(1.0, weights.LATER_HOP * gains[row]), trails[row])
            for row in reached
        ]
    return gains, trails


def _first_seeds(scores: Scores, named: Scores) -> list[Seed]:
    """The best parts, trusted if they match well and nearly best, or if the query names their title."""
    rows = best_rows(scores, weights.SEEDS[0])
    by_score = np.exp((scores[rows] - scores[rows[0]]) / weights.SEED_SPREAD)
    by_score *= (scores[rows] / weights.SURE_SEED).clip(0, 1) ** 3
    by_name = np.minimum(1, named[rows] / weights.NAMED_TITLE) ** 2
    seeds = map(Seed, rows.tolist(), scores[rows].tolist(), np.maximum(by_score, by_name).tolist())
    return [seed for seed in seeds if seed.score > 0]


def _pass_on(
    view: View, query: Query, matches: Sequence[Match], scores: Scores, seed: Seed
) -> Iterator[tuple[int, float, Trail]]:
    trust = seed.trust * (1.0 if view.threads[seed.row] == NO_ROW else weights.FROM_TURN)
    if trust < _WEAKEST_LINK:
        return
    path = [seed.row, *(hop.seed for hop in seed.trail)]
    strongest: dict[int, tuple[float, str]] = {}
    for strength, entity, targets in sorted(
        _links(view, query, view.entities(seed.row), _WEAKEST_LINK / trust), key=lambda link: link[0]
    ):
        strongest.update(dict.fromkeys(targets.tolist(), (strength, entity)))
    rows = np.array(list(strongest), dtype=np.intp)
    links = np.array([strength for strength, _ in strongest.values()])
    # A part is worth more when it has the query terms that the path so far lacks.
    new_terms = keywords(view, [match for match in matches if not any(map(match.is_in, path))])[rows]
    gains = trust * (weights.LINK * links + weights.LINK_NEW_TERMS * np.sqrt(links) * new_terms)
    is_open = (scores[rows] < seed.score) & (view.versions[rows, None] != view.versions[path]).all(axis=1)
    order = np.argsort(-(scores[rows] + gains), kind="stable")
    order = order[is_open[order]][:_MOST_TARGETS]
    rows, gains = rows[order], gains[order] / (1 + weights.CROWDING * np.arange(len(order)))
    # A part may come close to the seed that led to it, and never passes it.
    room = 0.99 * (seed.score - scores[rows])
    for row, gain in zip(rows.tolist(), (room * np.tanh(gains / room)).tolist(), strict=True):
        yield row, gain, (*seed.trail, Hop(seed.row, strongest[row][1]))


def _links(
    view: View, query: Query, entities: dict[str, str], weakest: float
) -> Iterator[tuple[float, str, Rows]]:
    """For each entity of a seed: how strongly it leads to which rows. Common entities lead weakly."""
    for name, kind in itertools.islice(entities.items(), _MOST_BRIDGES):
        key = name_key(name)
        share = weights.THROUGH_PHRASE if kind == "phrase" else 1.0
        share *= weights.THROUGH_QUERY if key in query.spans else 1.0
        if not key or kind in _NOT_BRIDGES or voices.role_of(name) or share < weakest:
            continue
        for strength, rows in _ways_through(view, query, name, is_name=kind != "phrase"):
            if len(rows) and share * strength >= weakest:
                yield share * strength, name, rows


def _ways_through(view: View, query: Query, name: str, *, is_name: bool) -> Iterator[tuple[float, Rows]]:
    key = name_key(name)
    rows, rarity = _follow(view, MENTION + key)
    yield weights.TO_MENTION * rarity**2, rows
    yield rarity, _follow(view, TITLE + key)[0]
    rows, openings = _follow(view, OPENING + key)
    yield weights.TO_OPENING * min(rarity, openings), rows
    rows, implied = _follow(view, IMPLIED + key)
    yield weights.TO_MENTION * implied**2, rows
    if not is_name or not rarity:
        return
    # Texts vary a name: "Dr Ana Reis" is "Ana Reis" in a title, and "Ana M. Reis" in a sentence.
    if name_terms(name):
        rows, rarity = _follow(view, *name_terms(name))
        yield weights.TO_WORDS * rarity**2, rows
    said = key.split()
    if len(said) > 2 and said[0] in HONORIFICS:
        rows, rarity = _follow(view, MENTION + " ".join(said[1:]))
        yield weights.TO_MENTION * rarity**2, rows
    for cut in range(1, len(said)):
        for piece in (" ".join(said[:cut]), " ".join(said[cut:])):
            if piece not in query.spans:
                yield weights.TO_PART_OF_NAME * len(piece) / len(key), _follow(view, TITLE + piece)[0]


def _follow(view: View, *keys: str) -> tuple[Rows, float]:
    """The rows that have these keys, and their rarity, not counting the seed."""
    rows, count = view.follow(keys)
    return (rows, view.rarity(count - 1)) if 0 < count < TOO_COMMON else (rows[:0], 0.0)
