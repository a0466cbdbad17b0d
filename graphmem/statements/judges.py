"""A judge for each embedder in use."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from contextlib import suppress

import numpy as np

from graphmem.graph import Vectors
from graphmem.models.embedders import Embedders
from graphmem.statements import examples
from graphmem.statements.judge import Judge, Judged


class Judges:
    def __init__(self, embedders: Embedders) -> None:
        self.embedders = embedders
        self._judges: dict[str, Judge] = {}

    def judge(
        self, texts: Sequence[str], vectors: Sequence[Vectors], multilingual: Sequence[bool]
    ) -> list[Judged]:
        judged: dict[int, Judged] = {}
        for flag in set(multilingual):
            rows = [row for row, each in enumerate(multilingual) if each == flag]
            some = self._get(flag).judge(
                [texts[row] for row in rows], np.array([vectors[row] for row in rows]), flag
            )
            judged.update(zip(rows, some, strict=True))
        return [judged[row] for row in range(len(texts))]

    def _get(self, multilingual: bool) -> Judge:
        if (model := self.embedders.name(multilingual)) not in self._judges:
            self._judges[model] = _built_in(model) or Judge(
                examples.examples_for(model), self._embedded(model)
            )
        return self._judges[model]

    def _embedded(self, model: str) -> Vectors:
        """The examples under a model of the user's choice. The root keeps them, to spare later processes."""
        path = self.embedders.settings.root / examples.file_name(model)
        if path.exists():
            return examples.load(path)
        vectors = examples.embed(model, self.embedders.configured)
        with suppress(OSError):  # A read-only root only costs the time again.
            examples.save(vectors, path)
        return vectors


@functools.cache
def _built_in(model: str) -> Judge | None:
    path = examples.FOLDER / examples.file_name(model)
    return Judge(examples.examples_for(model), examples.load(path)) if path.exists() else None
