"""Vectors in which texts on one subject lie together, and the links between statements that they give."""

from __future__ import annotations

import functools
import re
from collections.abc import Collection, Mapping
from pathlib import Path

import numpy as np

from graphmem.extraction import lexicon
from graphmem.graph import Vectors
from graphmem.recall.terms import terms, words

WEIGHTS = Path(__file__).with_name("subjects.npz")
_COMPANY = 0.7  # How much a text is moved toward what is usually said and asked beside it.
_LISTS = re.compile(r"\b(?:and|or|y|und|et)\b|[&/、和跟]", re.IGNORECASE)


@functools.cache
def _weights() -> dict[str, Vectors]:
    with np.load(WEIGHTS) as stored:
        return {
            name: stored[name] if stored[name].dtype == np.uint8 else stored[name].astype("f4")
            for name in stored
        }


def listed(name: str) -> list[str]:
    return _weights()[name].tobytes().decode().split("\n")


def anchors() -> tuple[list[str], Vectors]:
    """Texts with their multilingual vectors, by which another embedder's are translated to those."""
    return listed("anchors"), unit(_weights()["anchor_vectors"])


def unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.maximum(1e-6, np.linalg.norm(vectors, axis=-1, keepdims=True)), np.float32)


def subjects(vectors: Vectors, multilingual: bool, weights: Mapping[str, Vectors] | None = None) -> Vectors:
    """Unrelated texts have a cosine near 0 here. A vector of zeros stays so."""
    mean, company = ((weights or _weights())[f"{name}.{int(multilingual)}"] for name in ("mean", "company"))
    centred = unit(vectors - mean) * vectors.any(axis=1, keepdims=True)
    return unit(centred + _COMPANY * unit(np.einsum("ik,kj->ij", centred, company)))


def needs(request: Vectors, multilingual: bool) -> Vectors:
    """From a request's subject, a vector that is near the constraints which it must respect."""
    asked, bound = (_weights()[f"{name}.{int(multilingual)}"] for name in ("requests", "constraints"))
    return np.asarray(bound @ (request @ asked).clip(0))


@functools.cache
def typical_allergy(multilingual: bool) -> Vectors:
    return np.asarray(subjects(_weights()[f"allergy.{int(multilingual)}"][None], multilingual)[0])


@functools.cache
def _generic() -> frozenset[str]:
    return frozenset(listed("generic"))


def specific(some: Collection[str]) -> set[str]:
    """The terms that say which thing is meant, as against those that many statements have."""
    return {term for term in some if len(term) > 1} - _generic()


def about_whom(said: str) -> str:
    """The person with whom a statement opens, as in "my sister", or nothing for the user themselves."""
    opening = words(said)[:2]
    return opening[1] if opening[:-1] == ["my"] and "H" in lexicon.entry(opening[1]) else ""


def may_lift(later: str, earlier: str, by_likeness: bool = True) -> bool:
    """Outgrowing one allergy is much like another allergy, and must not end it."""
    shared = {term for term in set(terms(later)) & set(terms(earlier)) if len(term) > 1}
    if specific(shared):
        return not _LISTS.search(earlier) or specific(terms(earlier)) <= shared
    names_one = [
        any(w.isascii() and len(w) > 5 and not lexicon.commonness(w) for w in words(text))
        for text in (later, earlier)
    ]
    return by_likeness and not shared and not all(names_one)
