"""Fits `graphmem/statements/subjects.npz`: the map to subjects, the generic terms and the anchors."""

from __future__ import annotations

import argparse
import random
from collections import Counter
from pathlib import Path

import numpy as np

from graphmem.graph import Vectors
from graphmem.recall.terms import terms
from graphmem.statements import clauses, subjects
from training import sittings
from training.vectors import embedded

_RIDGE, _STRETCH = 0.5, 0.4
_GENERIC_FROM = 0.012  # The share of a language's standing statements that have the term.
_ANCHORS = 1600


def _map(groups: Vectors) -> Vectors:
    """A discriminant analysis: it shrinks what varies within a change, and stretches what sets it apart."""
    centres = groups.mean(axis=1)
    sizes, axes = np.linalg.eigh(np.cov((groups - centres[:, None]).reshape(-1, 384).T))
    whitening = axes / np.sqrt(sizes + _RIDGE * sizes.mean())
    sizes, axes = np.linalg.eigh(np.cov((centres @ whitening).T))
    axes, sizes, _ = np.linalg.svd(whitening @ axes * sizes.clip(1e-9) ** _STRETCH)
    return np.asarray(axes * (sizes / sizes.max()) @ axes.T)  # The same cosines, with no rotation.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cache", type=Path, default=Path("build/training"))
    cache = parser.parse_args().cache
    changes, weights = list(sittings.changes()), {}
    for flag in (False, True):
        groups = [
            [clauses.to_embed(f[n]) for n in (0, 1, 3, 4)]
            for language, f in changes
            if flag or language == "en"
        ]
        known = embedded((text for group in groups for text in group), flag, cache)
        vectors = np.array([[known[text] for text in group] for group in groups])
        mean = vectors.mean(axis=(0, 1))
        weights |= {
            f"mean.{int(flag)}": mean.astype("f2"),
            f"map.{int(flag)}": _map(vectors - mean).astype("f2"),
        }
    messages = list(sittings.read())
    standing: dict[str, list[set[str]]] = {}
    for each in messages:
        found = (set(terms(words)) for label, words in each.pieces if label.startswith(tuple("hci")))
        standing.setdefault(each.language, []).extend(found)
    generic = {
        term
        for some in standing.values()
        for term, count in Counter(term for each in some for term in each).items()
        if count >= max(6, _GENERIC_FROM * len(some))
    }
    pieces = {clauses.to_embed(words) for each in messages for _, words in each.pieces if "\n" not in words}
    anchors = random.Random(0).sample(sorted(text for text in pieces if 6 < len(text) < 60), _ANCHORS)
    known = embedded(anchors, True, cache)
    vectors = np.array([known[text] for text in anchors])
    np.savez_compressed(
        subjects.WEIGHTS,
        generic=np.frombuffer("\n".join(sorted(generic)).encode(), np.uint8),
        anchors=np.frombuffer("\n".join(anchors).encode(), np.uint8),
        anchor_vectors=np.round(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8),
        **weights,
    )


if __name__ == "__main__":
    main()
