"""The stages that read a turn in its conversation. Parts with no thread or speaker are left as they are."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from graphmem.graph import Vectors
from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW, Mask, Rows, Scores, best_rows
from graphmem.recall.corpus import NO_SPEAKER
from graphmem.recall.keys import hashed
from graphmem.recall.part import Trait
from graphmem.recall.query import Query
from graphmem.recall.stages import Match
from graphmem.recall.view import View

_STYLE_SAMPLE = 256
_FEWEST_FOR_STYLE = 16


def turns(view: View) -> tuple[Mask, Mask]:
    """The visible turns between people, and those between a user and an assistant."""
    threads, assisted = view.threads, view.are(Trait.TO_OR_FROM_ASSISTANT)
    has_assistant = np.zeros(len(view.threads) + 1, dtype=np.bool_)
    has_assistant[threads[assisted & view.visible]] = True
    assisted |= has_assistant[threads] & (threads != NO_ROW)
    return (threads != NO_ROW) & ~assisted & view.visible, assisted & view.visible


def borrowed_terms(view: View, matches: Iterable[Match]) -> Scores:
    """The share of the query that a turn lacks and its neighbours supply."""
    scores = view.zeros()
    for match in matches:
        # The spare last entry takes what is sent to NO_ROW.
        nearby = np.zeros(len(scores) + 1, dtype=np.float32)
        nearby[match.rows] = match.strengths
        for distance, share in weights.NEIGHBOURS.items():
            borrowers = view.step(match.rows, -distance)
            nearby[borrowers] = np.maximum(nearby[borrowers], share * match.strengths)
        nearby[match.rows] -= match.strengths
        scores += match.share * nearby[:-1]
    scores *= view.visible
    return scores


def thread_lift(view: View, scores: Scores) -> Scores:
    """How far each turn is below the best score in its thread."""
    best = np.zeros(len(scores) + 1, dtype=np.float32)
    np.maximum.at(best, view.threads, scores * view.visible)
    return np.asarray((best[view.threads] - scores) * (view.threads != NO_ROW), dtype=np.float32)


def between_people(view: View, direct: Scores, own_terms: Scores, borrowed: Scores) -> Scores:
    """People's turns are short and lean on each other, and much of what they say is small talk."""
    # The lift takes from what sets a turn apart in its thread, and its own words must count in full.
    gains: Scores = weights.THREAD * thread_lift(view, direct) + weights.OWN_TERMS * own_terms
    question = view.scores_at(view.previous, np.maximum(0, direct) * view.are(Trait.ASKS))
    gains += weights.BORROWED_TERMS * borrowed + weights.REPLY * question
    gains -= weights.SMALL_TALK * (1 - np.minimum(1, view.lengths / weights.FULL_TURN))
    gains -= weights.OPENING * ~view.opens_thread + weights.ON_SELF * ~view.are(Trait.ON_SELF)
    return gains


def with_assistant(view: View, query: Query, direct: Scores) -> Scores:
    """An assistant says much and repeats its user, so what the user says of themselves counts most."""
    are = view.are
    # "The second one, please" is about whatever it answers.
    gains: Scores = weights.ANSWERS * np.maximum(0, view.scores_at(view.previous, direct) - direct)
    if query.asks_assistant:
        return gains - weights.ASSISTANT * ~are(Trait.BY_ASSISTANT)
    # And a user's turn is about whatever the assistant made of it.
    answer = view.scores_at(view.next, direct)
    gains += weights.ANSWERS * np.maximum(0, answer - direct) * ~are(Trait.BY_ASSISTANT)
    gains -= weights.USER_ON_SELF * ~are(Trait.ON_SELF)
    gains += weights.PREFERENCE * np.maximum(0, direct) * are(Trait.PREFERENCE)
    if query.wants_advice:
        gains -= weights.ANOTHER_REQUEST * (are(Trait.ASKS) & ~are(Trait.BY_ASSISTANT))
    gains -= (weights.ADVISER if query.wants_advice else weights.ASSISTANT) * are(Trait.BY_ASSISTANT)
    return gains


def topic(view: View, query: Query, among: Mask, scores: Scores, similarity: Scores) -> Scores:
    """Rescores the best turns by vectors that include their neighbours' and exclude each speaker's style."""
    gains = view.zeros()
    # Vectors are blended here, so all must be one model's.
    multilingual = view.are(Trait.MULTILINGUAL)
    if query.multilingual is not None and 2 * np.count_nonzero(among & multilingual) > np.count_nonzero(
        among
    ):
        vector, weight, among = query.multilingual, 1.0, among & multilingual
    else:
        vector, weight, among = query.vector, query.similarity_weight, among & ~multilingual
    rows = among.nonzero()[0]
    if len(rows) < weights.TOPIC_POOL:
        return gains
    pool = rows[best_rows(scores[rows], weights.TOPIC_POOL)]
    windows = view.vectors(pool)
    for distance in (-1, 1):
        beside = view.step(pool, distance)
        is_there = (beside != NO_ROW) & among[beside]
        windows[is_there] += weights.TOPIC_NEIGHBOUR * view.vectors(beside[is_there])
    styles = _styles(view, rows)
    asked = vector - styles @ (vector @ styles)
    likeness = _unit(windows - windows @ styles @ styles.T) @ _unit(asked)
    changes = weight * likeness - similarity[pool]
    # Turns change places among themselves, and do not rise or fall against other memories.
    gains[pool] = weights.TOPIC * (changes - changes.mean())
    return gains


def _styles(view: View, rows: Rows) -> Vectors:
    """What each frequent speaker's turns share, such as a name and a tone, as orthonormal columns."""
    sample = rows[:: 1 + len(rows) // _STYLE_SAMPLE]
    speakers = view.speakers[sample]
    numbers, counts = np.unique(speakers, return_counts=True)
    spoke = speakers == numbers[counts >= _FEWEST_FOR_STYLE, None]
    sums = spoke.astype(np.float32) @ view.vectors(sample)
    return np.asarray(np.linalg.qr(sums.T)[0], dtype=np.float32)


def _unit(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.maximum(1e-3, np.linalg.norm(vectors, axis=-1, keepdims=True))
    return vectors / lengths


def other_speakers(view: View, query: Query) -> Scores:
    """When the query names speakers, in full or by first name, a loss for what others said."""
    named = [
        hashed(name)
        for name in view.speaker_names
        if name in query.spans or (name.isascii() and name.partition(" ")[0] in query.spans)
    ]
    by_named = np.isin(view.speakers, named) & view.visible
    if not by_named.any():
        return view.zeros()
    by_others: Mask = ~by_named & (view.speakers != NO_SPEAKER) & view.visible
    return -weights.OTHER_SPEAKER * by_others.astype(np.float32)
