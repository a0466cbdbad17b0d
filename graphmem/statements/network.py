"""Labels each clause of a message: a small recurrent network, which `training/` fits and NumPy runs."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from graphmem.graph import Vectors
from graphmem.stretches import KINDS

WEIGHTS = Path(__file__).with_name("network.npz")
OTHER, FACT, HEALTH, CONSTRAINT, INSTRUCTION, FOREIGN, PRETEND, RESUME, SECRET, FORGET = range(len(KINDS))
"""The columns of a clause's labels, which start with the probability of each of `KINDS`."""
STATEMENT = slice(FACT, INSTRUCTION + 1)
CHANGES, LIFTS, CONTINUES = range(len(KINDS), len(KINDS) + 3)
"""The columns after the kinds': the clause changes or lifts something, or is one with the clause before."""


class Network:
    def __init__(self, path: Path) -> None:
        with np.load(path) as stored:
            features = stored["features"].tobytes().decode().split("\n")
            self._weights = {name: stored[name].astype(np.float32) for name in stored if name != "features"}
        self._rows = {feature: row for row, feature in enumerate(features)}

    def label(self, features: Sequence[Sequence[str]], vectors: Vectors, multilingual: bool) -> Vectors:
        """A row of probabilities for each clause. A vector of zeros leaves a clause to its words."""
        w = self._weights
        rows = [[self._rows[f] for f in some if f in self._rows] for some in features]
        words = np.array([w["words.weight"][some].sum(axis=0) / (1 + len(some)) ** 0.5 for some in rows])
        meanings = np.einsum("ik,jk->ij", vectors, w[f"meanings.{int(multilingual)}.weight"])
        clauses = np.maximum(0, np.hstack([words, meanings]) + w["bias"])
        around = [self._recur(clauses, ""), self._recur(clauses[::-1], "_reverse")[::-1]]
        hidden = np.maximum(0, np.hstack([clauses, *around]) @ w["hidden.weight"].T + w["hidden.bias"])
        return chances((hidden @ w["out.weight"].T + w["out.bias"])[1:])

    def _recur(self, clauses: Vectors, way: str) -> Vectors:
        """One direction of a GRU."""
        w_in, b_in, w_state, b_state = (
            self._weights[f"gru.{name}_l0{way}"] for name in ("weight_ih", "bias_ih", "weight_hh", "bias_hh")
        )
        size = w_state.shape[1]
        states = np.zeros((len(clauses) + 1, size), np.float32)
        for row, given in enumerate(clauses @ w_in.T + b_in):
            carried = w_state @ states[row] + b_state
            gates = _sigmoid(given[: 2 * size] + carried[: 2 * size])
            new = np.tanh(given[2 * size :] + gates[:size] * carried[2 * size :])
            states[row + 1] = new + gates[size:] * (states[row] - new)
        return states[1:]


def chances(scores: Vectors) -> Vectors:
    kinds = np.exp(scores[:, :CHANGES] - scores[:, :CHANGES].max(axis=1, keepdims=True))
    return np.hstack([kinds / kinds.sum(axis=1, keepdims=True), _sigmoid(scores[:, CHANGES:])])


def _sigmoid(values: Vectors) -> Vectors:
    return np.asarray((1 + np.tanh(values / 2)) / 2, np.float32)


@functools.cache
def network() -> Network:
    return Network(WEIGHTS)
