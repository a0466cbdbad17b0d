"""How alike an embedder finds texts that have nothing in common."""

from __future__ import annotations

import numpy as np

from graphmem.models.base import Embedder

_QUESTIONS = (
    "Why do leaves turn red in autumn?",
    "cheapest way to send a parcel",
    "Who is giving the wedding speech?",
    "how to undo a commit",
)
_NOTES = (
    "The invoice was paid twice by mistake.",
    "Her brother plays the trumpet in a brass band.",
    "Soak the beans overnight before you boil them.",
    "The night train leaves from platform nine.",
)


def measure_baseline(for_queries: Embedder, for_notes: Embedder) -> float:
    """The cosine of a query and an unrelated note: near 0 for some models, over 0.7 for others.

    A scope cannot tell us this: its memories may all be on the query's topic.
    """
    cosines = for_queries.embed(_QUESTIONS) @ for_notes.embed(_NOTES).T
    # A low estimate, so that the floor errs toward showing a hit.
    return float(np.clip(np.quantile(cosines, 0.25), 0, 0.9))
