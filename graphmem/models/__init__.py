"""Embedders and chat models. Nothing hosted is used unless a graphmem setting chose it."""

from __future__ import annotations

import functools
import os
from typing import TYPE_CHECKING

from graphmem.errors import ConfigurationError
from graphmem.models.base import Embedder
from graphmem.settings import Settings

if TYPE_CHECKING:
    from graphmem.models.chat import Chat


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
