"""Whether the conversation weights hold on a set that had no say in them: leave-one-set-out."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from statistics import fmean

from benchmarks.data import DataSet
from benchmarks.running import Results
from graphmem.recall import weights

TRIED = (
    "KEYWORDS",
    "THREAD",
    "ON_SELF",
    "ANSWERS",
    "USER_ON_SELF",
    "ASSISTANT",
    "PREFERENCE",
    "ANOTHER_REQUEST",
)
_FACTORS = (0.5, 1.5)


def leave_one_out(
    sets: Sequence[DataSet], recall: Callable[[DataSet, Mapping[str, float]], float]
) -> Results:
    """Each set's recall with each weight as shipped, halved or raised by half, as the other sets prefer."""
    shipped = {data.name: recall(data, {}) for data in sets}
    tried = {
        (name, factor): {data.name: recall(data, {name: getattr(weights, name) * factor}) for data in sets}
        for name in TRIED
        for factor in _FACTORS
    }
    results = {}
    for data in sets:
        chosen = {}
        for name in TRIED:
            scores = {1.0: shipped} | {factor: tried[name, factor] for factor in _FACTORS}
            others = {
                f: fmean(v for each, v in by_set.items() if each != data.name) for f, by_set in scores.items()
            }
            chosen[name] = getattr(weights, name) * max(others, key=others.__getitem__)
        results[data.name] = {
            "k": data.k,
            "shipped": shipped[data.name],
            "left out": recall(data, chosen),
            "chosen": chosen,
        }
    return results
