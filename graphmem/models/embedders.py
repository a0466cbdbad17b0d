"""The configured embedder and, beside the default one, the multilingual model for what that cannot read."""

from __future__ import annotations

import logging
import math
import time
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from graphmem.errors import ModelError
from graphmem.graph import Vectors
from graphmem.models import load_embedder
from graphmem.models.base import Embedder
from graphmem.models.local import is_cached, load_local_embedder
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL, Settings

_RETRY_SECONDS = 600
_log = logging.getLogger("graphmem")


class Embedders:
    """Each loads on first use. Their vectors have one length, and cannot be compared with each other."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.is_english = settings.embedder_name == DEFAULT_EMBEDDING_MODEL
        self._failed_at = -math.inf

    @cached_property
    def configured(self) -> Embedder:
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
        return MULTILINGUAL_MODEL if multilingual else self.settings.embedder_name

    def get(self, multilingual: bool) -> Embedder:
        return load_local_embedder(MULTILINGUAL_MODEL) if multilingual else self.configured

    def embed(self, texts: Sequence[str], multilingual: Sequence[bool]) -> Vectors:
        """Each text with the model that its flag chooses."""
        vectors: dict[tuple[str, bool], Vectors] = {}
        wanted = list(zip(texts, multilingual, strict=True))
        for flag in set(multilingual):
            ours = [pair for pair in dict.fromkeys(wanted) if pair[1] == flag]
            vectors.update(zip(ours, self.get(flag).embed([text for text, _ in ours]), strict=True))
        return np.array([vectors[pair] for pair in wanted], dtype=np.float32)
