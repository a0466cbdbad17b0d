"""The stages that read a turn in its conversation. Parts with no thread or speaker are left as they are."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from graphmem.graph import Vectors
from graphmem.recall import weights
from graphmem.recall.columns import NO_ROW, Mask, Rows, Scores, best_rows
from graphmem.recall.query import Query
from graphmem.recall.stages import Match, zeros
from graphmem.recall.view import View

_VOICE_SAMPLE = 256
_FEWEST_FOR_VOICE = 16


def turns(view: View) -> Mask:
    """The visible rows that are in a thread."""
    in_thread: Mask = view.corpus.threads.number.values != NO_ROW
    return in_thread & view.visible


def borrowed_terms(view: View, matches: Iterable[Match]) -> Scores:
    """The share of the query that a turn lacks and its neighbours supply."""
    scores = zeros(view)
    for match in matches:
        # The spare last entry takes what is sent to NO_ROW.
        nearby = np.zeros(len(scores) + 1, dtype=np.float32)
        nearby[match.rows] = match.strengths
        for distance, share in weights.NEIGHBOURS.items():
            borrowers = view.corpus.threads.step(match.rows, -distance)
            nearby[borrowers] = np.maximum(nearby[borrowers], share * match.strengths)
        nearby[match.rows] -= match.strengths
        scores += match.share * nearby[:-1]
    scores *= view.visible
    return scores


def replies(view: View, scores: Scores) -> Scores:
    """A turn gains from the score of a question just before it."""
    questions = np.append(np.maximum(0, scores) * view.corpus.asks.values * view.visible, np.float32(0))
    gains = questions[view.corpus.threads.previous.values] * view.visible
    return np.asarray(weights.REPLY * gains, dtype=np.float32)


def thread_lift(view: View, scores: Scores) -> Scores:
    """A turn rises part of the way to the best score in its thread."""
    threads = view.corpus.threads
    best = np.zeros(len(threads) + 1, dtype=np.float32)
    np.maximum.at(best, threads.number.values, scores * view.visible)
    return weights.THREAD * (best[threads.number.values] - scores) * turns(view)


def substance(view: View) -> Scores:
    """A loss for turns that look like small talk: short, naming nothing, and not opening their thread."""
    threads = view.corpus.threads
    brevity = 1 - np.minimum(1, view.corpus.lengths.values / weights.FULL_TURN)
    losses: Scores = weights.SMALL_TALK * brevity
    losses += np.float32(weights.OPENING) * ~threads.opens.values
    losses += np.float32(weights.NAMES_SOMETHING) * ~view.corpus.names_something.values
    losses *= turns(view)
    return -losses


def topic(view: View, query: Query, scores: Scores, similarity: Scores) -> Scores:
    """The best turns are compared with the query again: with their neighbours, and without their voices."""
    gains = zeros(view)
    rows = turns(view).nonzero()[0]
    if len(rows) < weights.TOPIC_POOL:
        return gains
    pool = rows[best_rows(scores[rows], weights.TOPIC_POOL)]
    vectors = view.corpus.vectors.values
    windows = vectors[pool]
    for distance in (-1, 1):
        beside = view.corpus.threads.step(pool, distance)
        is_there = (beside != NO_ROW) & view.visible[beside]
        windows[is_there] += weights.TOPIC_NEIGHBOUR * vectors[beside[is_there]]
    voices = _voices(view, rows)
    asked = query.vector - voices @ (query.vector @ voices)
    likeness = _unit(windows - windows @ voices @ voices.T) @ _unit(asked)
    changes = query.weight * likeness - similarity[pool]
    # Turns change places among themselves, and do not rise or fall against other memories.
    gains[pool] = weights.TOPIC * (changes - changes.mean())
    return gains


def _voices(view: View, rows: Rows) -> Vectors:
    """What each frequent speaker's turns share, such as a name and a tone, as orthonormal columns."""
    sample = rows[:: 1 + len(rows) // _VOICE_SAMPLE]
    speakers = view.corpus.speakers.values[sample]
    numbers, counts = np.unique(speakers, return_counts=True)
    spoke = speakers == numbers[counts >= _FEWEST_FOR_VOICE, None]
    sums = spoke.astype(np.float32) @ view.corpus.vectors.values[sample]
    return np.asarray(np.linalg.qr(sums.T)[0], dtype=np.float32)


def _unit(vectors: Vectors) -> Vectors:
    lengths: Vectors = np.maximum(1e-3, np.linalg.norm(vectors, axis=-1, keepdims=True))
    return vectors / lengths


def feedback(view: View, scores: Scores) -> Scores:
    """Turns gain by likeness to the best turns, which use the conversation's words for the query's topic."""
    gains = zeros(view)
    rows = turns(view).nonzero()[0]
    if len(rows) < weights.FEEDBACK_POOL:
        return gains
    pool = rows[best_rows(scores[rows], weights.FEEDBACK_POOL)]
    vectors, speakers = view.corpus.vectors.values[pool], view.corpus.speakers.values[pool]
    # Without what each speaker's turns have in common, what is left is the topic.
    for speaker in set(speakers.tolist()):
        vectors[speakers == speaker] -= vectors[speakers == speaker].mean(axis=0)
    vectors = _unit(vectors)
    likeness = vectors @ vectors[: weights.FEEDBACK_EXAMPLES].T
    np.fill_diagonal(likeness, 0)
    gains[pool] = weights.FEEDBACK * likeness.mean(axis=1)
    return gains


def other_speakers(view: View, query: Query) -> Scores:
    """When the query names speakers, in full or by first name, a loss for what others said."""
    speakers = view.corpus.speakers.values
    named = [
        number
        for name, number in view.corpus.speaker_numbers.items()
        if name in query.spans or (name.isascii() and name.partition(" ")[0] in query.spans)
    ]
    by_named = np.isin(speakers, named) & view.visible
    if not by_named.any():
        return zeros(view)
    by_others: Mask = ~by_named & (speakers != NO_ROW) & view.visible
    return -weights.OTHER_SPEAKER * by_others.astype(np.float32)
