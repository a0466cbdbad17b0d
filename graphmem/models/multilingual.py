"""The multilingual embedder, which gives sentence-transformers' vectors without torch."""

from __future__ import annotations

import math
import os
import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
from threadpoolctl import ThreadpoolController

from graphmem.graph import Vectors
from graphmem.models.bert import Bert
from graphmem.models.unigram import UnigramTokenizer

_START, _END = 0, 2
# The model was trained on 128 tokens, with the two that mark the start and the end.
_WINDOW = 126
_MOST_TOKENS = 4 * _WINDOW
_BATCH_TOKENS = 256
_MOST_THREADS = 8


class MultilingualEmbedder:
    """A text too long for the model is read in equal windows, and gets the mean of their vectors."""

    def __init__(self, config: Path, tokenizer: Path, weights: Path) -> None:
        self._bert = Bert(weights, config)
        self.tokenizer = UnigramTokenizer(tokenizer)
        self._blas = ThreadpoolController().select(user_api="blas")
        self._lock = threading.Lock()

    def embed(self, texts: Sequence[str]) -> Vectors:
        if not texts:
            return np.array([], dtype=np.float32)
        windows = [_windows(self.tokenizer.encode(text)[:_MOST_TOKENS]) for text in texts]
        batches = _batches([window for text in windows for window in text])
        # BLAS's own threads spin as they wait for each other, which on a busy machine makes a query
        # twenty times slower. The limit is the whole process's, and only the thread that set it can
        # lift it, so callers take turns.
        with self._lock, self._blas.limit(limits=1):
            if len(batches) == 1:
                means = self._bert.encode(batches[0])
            else:
                with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
                    means = np.concatenate(list(pool.map(self._bert.encode, batches)))
        pooled = np.add.reduceat(means, np.cumsum([0, *map(len, windows[:-1])]))
        unit: Vectors = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return unit

    def states(self, tokens: list[int], corrections: Mapping[str, Vectors]) -> Vectors:
        """Each token's, from the model with these corrections of low rank."""
        with self._lock, self._blas.limit(limits=1):
            return self._bert.corrected(corrections).states([tokens])


def _windows(tokens: list[int]) -> list[list[int]]:
    count = max(1, math.ceil(len(tokens) / _WINDOW))
    return [[_START, *window.tolist(), _END] for window in np.array_split(tokens, count)]


def _batches(windows: list[list[int]]) -> list[list[list[int]]]:
    batches: list[list[list[int]]] = [[]]
    for window in windows:
        if sum(map(len, batches[-1])) >= _BATCH_TOKENS:
            batches.append([])
        batches[-1].append(window)
    return batches
