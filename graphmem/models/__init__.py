"""Embedders and chat models. Nothing hosted is used unless a graphmem setting chose it."""

from __future__ import annotations

import functools
import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Protocol

from graphmem.errors import ConfigurationError, ModelError
from graphmem.graph import Vectors
from graphmem.settings import Settings

if TYPE_CHECKING:
    from graphmem.models.chat import Chat


class BadReply(ModelError):
    """The service works, but it refused this one text or gave nothing usable for it."""


class Embedder(Protocol):
    """Turns texts into unit vectors, one row each. Raises `ModelError` when it cannot."""

    def embed(self, texts: Sequence[str]) -> Vectors: ...


def load_embedder(settings: Settings) -> Embedder:
    if settings.embedding_provider != "local":
        from graphmem.models.hosted import HostedEmbedder

        return HostedEmbedder(settings)
    from graphmem.models.local import load_local_embedder

    return load_local_embedder(settings.embedding_model)


def load_chat(settings: Settings) -> Chat:
    """The chat model, whose connections and token are kept between calls."""
    if settings.llm == "none":
        raise ConfigurationError("This needs an LLM. Set GRAPHMEM_LLM to openai or azure.")
    return _chat(settings, os.getpid())  # A fork must not share its parent's connections.


@functools.lru_cache(maxsize=8)
def _chat(settings: Settings, process: int) -> Chat:
    from graphmem.models.chat import Chat

    return Chat(settings)


def probes(settings: Settings) -> dict[str, Callable[[], object]]:
    """For the doctor: blocking checks that raise `GraphMemoryError`. None sends a memory or loads Cognee."""
    from graphmem.extractors import load_extractor

    checks: dict[str, Callable[[], object]] = {}
    if settings.llm != "none":
        name = f"The chat model {settings.llm}:{settings.llm_model}"
        checks[name] = lambda: load_chat(settings).check("test request")
    load = load_chat if settings.extractor_name == "llm" else load_extractor
    checks[f"The extractor ({settings.extractor_name})"] = lambda: load(settings)
    return checks
