"""Fits `subjects.npz`: the maps to subjects and areas, generic terms, a typical allergy and the anchors."""

from __future__ import annotations

import argparse
import random
import re
from collections import Counter
from pathlib import Path

import numpy as np

from graphmem.graph import Vectors
from graphmem.recall.terms import terms
from graphmem.statements import clauses, subjects
from training import sittings
from training.vectors import embedded

_RIDGE = 8
_GENERIC_FROM = 0.014  # The share of a language's standing statements that have the term.
_PAIR_FROM = 0.01  # Chinese terms are pairs of characters, so each is rarer.
_ANCHORS = 1600
_NEEDS = Path(__file__).with_name("needs")
_ALLERGY = re.compile("all?erg|anaphyl|过敏", re.IGNORECASE)


def _to_areas(flag: bool, weights: dict[str, Vectors], cache: Path) -> dict[str, Vectors]:
    """Ridge regression from the subject of a request, and of a constraint, to its areas of life."""
    files = {
        name: [line.split(" | ") for line in (_NEEDS / f"{name}.txt").read_text("utf-8").splitlines()]
        for name in ("requests", "constraints")
    }
    areas, found = sorted({area for named, _ in files["requests"] for area in named.split()}), {}
    for name, lines in files.items():
        named = [(its.split(), clauses.to_embed(text)) for its, text in lines if flag or text.isascii()]
        known = embedded((text for _, text in named), flag, cache)
        given = subjects.subjects(np.array([known[text] for _, text in named]), flag, weights)
        wanted = subjects.unit(np.array([[area in its for area in areas] for its, _ in named], np.float32))
        found[f"{name}.{int(flag)}"] = np.linalg.solve(given.T @ given + np.eye(384), given.T @ wanted)
    return {name: each.astype("f2") for name, each in found.items()}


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
        centred = vectors - (mean := vectors.mean(axis=(0, 1)))
        # Ridge regression from each text to the other three of its change.
        given, others = (
            centred.reshape(-1, 384),
            (centred.sum(axis=1, keepdims=True) - centred).reshape(-1, 384),
        )
        company = np.linalg.solve(given.T @ given + _RIDGE * np.eye(384), given.T @ others)
        weights |= {f"mean.{int(flag)}": mean.astype("f2"), f"company.{int(flag)}": company.astype("f2")}
        weights |= _to_areas(flag, weights, cache)
    messages = list(sittings.read())
    standing: dict[str, list[set[str]]] = {}
    for each in messages:
        found = (set(terms(words)) for label, words in each.pieces if label.startswith(tuple("hci")))
        standing.setdefault(each.language, []).extend(found)
    generic = {
        term
        for some in standing.values()
        for term, count in Counter(term for each in some for term in each).items()
        if count >= max(6, (_GENERIC_FROM if term.isascii() else _PAIR_FROM) * len(some))
    }
    health = [(each.language, words) for each in messages for label, words in each.pieces if label == "h"]
    for flag in (False, True):
        said = [
            clauses.to_embed(w) for language, w in health if _ALLERGY.search(w) and (flag or language == "en")
        ]
        known = embedded(said, flag, cache)
        centred = subjects.unit(np.array([known[text] for text in said]) - weights[f"mean.{int(flag)}"])
        weights[f"allergy.{int(flag)}"] = (centred.mean(axis=0) + weights[f"mean.{int(flag)}"]).astype("f2")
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
