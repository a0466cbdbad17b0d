"""BERT's forward pass in numpy, over weights that stay in their safetensors file.

The multilingual model is four fifths vocabulary, of which a process reads a few rows. Mapping the
file leaves the rest on disk, and lets all processes on a machine share what they do read.
"""

from __future__ import annotations

import copy
import json
import math
from collections.abc import Mapping
from pathlib import Path

import numpy as np

from graphmem.graph import Vectors

# erf(x / sqrt(2)) is tanh(x * P(x * x)) to within a millionth. numpy has a fast tanh and no erf.
_ERF_POLYNOMIAL = (-6.0999656e-08, 2.938504e-06, -4.8799721e-05, -5.0850389e-05, 0.03635281, 0.79787973)
_ERF_REACH = 30.0


class Bert:
    """A mean-pooled BERT encoder. It keeps no state between calls, so threads can share it."""

    def __init__(self, weights: Path, config: Path) -> None:
        shape = json.loads(config.read_bytes())
        self._layers: int = shape["num_hidden_layers"]
        self._heads: int = shape["num_attention_heads"]
        self._epsilon: float = shape["layer_norm_eps"]
        self._weights = _map_tensors(weights)
        self._corrections: Mapping[str, Vectors] = {}

    def corrected(self, corrections: Mapping[str, Vectors]) -> Bert:
        """The same model, with the product of "down NAME" and "up NAME" added to each linear layer."""
        other = copy.copy(self)
        other._corrections = corrections
        return other

    def encode(self, texts: list[list[int]]) -> Vectors:
        """The mean state of each text's tokens."""
        lengths = np.array([len(text) for text in texts])
        sums = np.add.reduceat(self.states(texts), lengths.cumsum() - lengths)
        return np.asarray(sums / lengths[:, None], dtype=np.float32)

    def states(self, texts: list[list[int]]) -> Vectors:
        """Each token's. The texts lie end to end, so none is padded."""
        lengths = np.array([len(text) for text in texts])
        starts = lengths.cumsum() - lengths
        states = self._weights["embeddings.word_embeddings.weight"][np.concatenate(texts)]
        states += self._weights["embeddings.token_type_embeddings.weight"][0]
        positions = np.arange(len(states)) - starts.repeat(lengths)
        states += self._weights["embeddings.position_embeddings.weight"][positions]
        states = self._normalise(states, "embeddings")
        for layer in (f"encoder.layer.{number}" for number in range(self._layers)):
            attended = self._attend(states, starts, f"{layer}.attention.self")
            states = self._add(states, attended, f"{layer}.attention.output")
            widened = _gelu(self._linear(states, f"{layer}.intermediate.dense"))
            states = self._add(states, widened, f"{layer}.output")
        return states

    def _attend(self, states: Vectors, starts: np.typing.NDArray[np.intp], name: str) -> Vectors:
        by_head = (
            self._linear(states, f"{name}.{role}").reshape(len(states), self._heads, -1).swapaxes(0, 1)
            for role in ("query", "key", "value")
        )
        attended = []
        for queries, keys, values in zip(*(np.split(x, starts[1:], axis=1) for x in by_head), strict=True):
            scores = (queries / math.sqrt(keys.shape[2])) @ keys.swapaxes(1, 2)
            scores -= scores.max(axis=2, keepdims=True)
            np.exp(scores, out=scores)
            attended.append((scores @ values / scores.sum(axis=2, keepdims=True)).swapaxes(0, 1))
        return np.concatenate(attended).reshape(states.shape)

    def _add(self, states: Vectors, update: Vectors, name: str) -> Vectors:
        return self._normalise(states + self._linear(update, f"{name}.dense"), name)

    def _linear(self, states: Vectors, name: str) -> Vectors:
        result: Vectors = states @ self._weights[f"{name}.weight"].T
        result += self._weights[f"{name}.bias"]
        if self._corrections:
            result += states @ self._corrections[f"down {name}"] @ self._corrections[f"up {name}"]
        return result

    def _normalise(self, states: Vectors, name: str) -> Vectors:
        states -= states.mean(axis=1, keepdims=True)
        states /= np.sqrt(np.square(states).mean(axis=1, keepdims=True) + self._epsilon)
        states *= self._weights[f"{name}.LayerNorm.weight"]
        states += self._weights[f"{name}.LayerNorm.bias"]
        return states


def _gelu(values: Vectors) -> Vectors:
    squares = np.minimum(np.square(values), _ERF_REACH)
    result = np.full_like(values, _ERF_POLYNOMIAL[0])
    for coefficient in _ERF_POLYNOMIAL[1:]:
        result *= squares
        result += coefficient
    result *= values
    np.tanh(result, out=result)
    result += 1
    result *= values
    result /= 2
    return result


def _map_tensors(path: Path) -> dict[str, Vectors]:
    """The file's float tensors. The safetensors library would copy each one into memory."""
    file = np.asarray(np.memmap(path, mode="r"))
    start = 8 + int.from_bytes(file[:8].tobytes(), "little")
    return {
        name: file[start:][slice(*entry["data_offsets"])].view("<f4").reshape(entry["shape"])
        for name, entry in json.loads(file[8:start].tobytes()).items()
        if entry.get("dtype") == "F32"
    }
