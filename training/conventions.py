"""Fits graphmem/statements/conventions.npz: two logistic regressions, for a rule and for a change."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from graphmem.extraction import speech
from graphmem.statements.conventions import BUCKETS, WEIGHTS, features, tokens
from graphmem.voices import Span
from training import sittings

_FILES = {"rules": (1, 0), "changes": (0, 1), "others": (0, 0)}
_COMMON, _STEPS, _RATE, _DECAY = 250, 150, 1.2, 0.01
_PERSONAL = 0.08  # The weight of a sitting that is not a team's. There are far more of those.


def examples() -> Iterator[tuple[str, tuple[int, int], float]]:
    """Each sentence, whether it is a rule and whether a change, and its weight."""
    for name, labels in _FILES.items():
        lines = Path(__file__).with_name("team_talk").joinpath(f"{name}.txt").read_text(encoding="utf-8")
        yield from ((line, labels, 1) for line in lines.splitlines())
    teams = set(sittings.read("team_talk/*-coding-*.txt"))
    for message in (*sittings.read(), *teams):
        ends = np.cumsum([len(words) for _, words in message.pieces]).tolist()
        pieces = [
            (label, Span(end - len(words), end))
            for (label, words), end in zip(message.pieces, ends, strict=True)
        ]
        is_team = message in teams
        for sentence in speech.sentences(message.text, Span(0, len(message.text))):
            found = {label for label, span in pieces if label and span.overlaps(sentence)}
            is_change = any(label[1:] for label in found)
            # A pasted rule is worded like any other, and a decision much like one. Neither teaches anything.
            if "x" not in found and not (is_team and found == {"f"}):
                weight = 1 if is_team else _PERSONAL * (3 if "i" in found else 1)
                yield sentence.of(message.text), (int("i" in found), int(is_change)), weight


def main() -> None:
    texts, labels, shares = zip(*examples(), strict=True)
    counts = Counter(t for text, share in zip(texts, shares, strict=True) if share == 1 for t in tokens(text))
    common = frozenset(word for word, _ in counts.most_common(_COMMON))
    found = [features(text, common) for text in texts]
    sizes = np.array([len(each) for each in found])
    rows, columns = np.repeat(np.arange(len(found)), sizes), np.concatenate(found)
    values, weights = sizes[rows] ** -0.5, np.zeros((2, BUCKETS))
    for head, wanted, more in zip(weights, np.array(labels).T, (1, 4), strict=True):
        squares = np.full(BUCKETS, 0.05)
        # Changes are few, and a missed one leaves a dead rule standing.
        counted = np.where(wanted & np.equal(shares, 1), more, 1) * shares
        for _ in range(_STEPS):
            errors = (1 / (1 + np.exp(-np.bincount(rows, head[columns] * values))) - wanted) * counted
            slope = np.bincount(columns, errors[rows] * values, BUCKETS) + _DECAY * head
            squares += slope**2
            head -= _RATE * slope / squares**0.5
    np.savez_compressed(WEIGHTS, weights=weights.T.round(2).astype(np.float16), common=sorted(common))


if __name__ == "__main__":
    main()
