"""The configured embedder and, beside the default one, the multilingual model for what that cannot read."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphmem.errors import ModelError
from graphmem.graph import Vectors
from graphmem.models import load_embedder
from graphmem.models.base import Embedder
from graphmem.models.local import OnnxEmbedder, is_cached, load_local_embedder
from graphmem.models.recipes import Recipe, has_recipes
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL, Settings

_RETRY_SECONDS = 600
_log = logging.getLogger("graphmem")


@dataclass(frozen=True)
class _ByRecipe:
    model: Embedder
    recipe: Recipe
    prefix: str

    def embed(self, texts: Sequence[str]) -> Vectors:
        texts = [self.prefix + text for text in texts]
        if isinstance(self.model, OnnxEmbedder):
            return self.model.embed(texts, self.recipe)
        return self.model.embed(texts)


class Embedders:
    """Each loads on first use. Their vectors have one length, and cannot be compared with each other."""

    def __init__(self, settings: Settings, recipe: Callable[[], Recipe] | None = None) -> None:
        """`recipe` gives the store's. It is asked each time, since another process may rebuild the store."""
        self.settings = settings
        self.is_english = settings.embedder_name == DEFAULT_EMBEDDING_MODEL
        self._recipe = recipe if recipe and has_recipes(settings) else Recipe
        self._failed_at = -math.inf

    @property
    def configured(self) -> Embedder:
        return self.get(False)

    @cached_property
    def _hosted(self) -> Embedder:
        return load_embedder(self.settings)

    def has_multilingual(self, *, download: bool = True) -> bool:
        """The first call downloads it. Without it, other languages are found by keywords alone."""
        if not self.is_english or time.monotonic() - self._failed_at < _RETRY_SECONDS:
            return False
        if not download and not is_cached(MULTILINGUAL_MODEL):
            return False
        try:
            load_local_embedder(MULTILINGUAL_MODEL)
        except ModelError as error:
            _log.warning("Text that is not English is matched by keywords alone. %s", error)
            self._failed_at = time.monotonic()
            return False
        return True

    def name(self, multilingual: bool) -> str:
        """The same name means the same vectors."""
        if multilingual:
            return MULTILINGUAL_MODEL
        return self.settings.embedder_name + (self._recipe().stored or "")

    def get(self, multilingual: bool, *, for_queries: bool = False) -> Embedder:
        if multilingual:
            return load_local_embedder(MULTILINGUAL_MODEL)
        if self.settings.embedding_provider != "local":
            return self._hosted
        model, recipe = load_embedder(self.settings), self._recipe()
        return _ByRecipe(model, recipe, recipe.query_prefix if for_queries else recipe.text_prefix)

    def embed(self, texts: Sequence[str], multilingual: Sequence[bool]) -> Vectors:
        """Each text with the model that its flag chooses."""
        vectors: dict[tuple[str, bool], Vectors] = {}
        wanted = list(zip(texts, multilingual, strict=True))
        for flag in set(multilingual):
            ours = [pair for pair in dict.fromkeys(wanted) if pair[1] == flag]
            vectors.update(zip(ours, self.get(flag).embed([text for text, _ in ours]), strict=True))
        return np.array([vectors[pair] for pair in wanted], dtype=np.float32)
