"""Which extractor the settings choose."""

from __future__ import annotations

import pkgutil

from graphmem.errors import ConfigurationError
from graphmem.graph import Extractor
from graphmem.models import load_chat
from graphmem.settings import Settings


def load_extractor(settings: Settings) -> Extractor:
    """The LLM extractor imports Cognee, so only a builder may load that one."""
    if settings.extractor_name == "llm":
        from graphmem.engine.llm import LLMExtractor

        return LLMExtractor(load_chat(settings))
    if settings.extractor_name == "local":
        from graphmem.extraction import LocalExtractor

        return LocalExtractor()
    try:
        extractor: Extractor = pkgutil.resolve_name(settings.extractor)()
        extractor.extract  # noqa: B018
    except Exception as error:
        raise ConfigurationError(
            f"Cannot load the extractor {settings.extractor!r} ({type(error).__name__}: {error}). "
            "GRAPHMEM_EXTRACTOR takes auto, local, llm, or module:Class with `async extract(text)`."
        ) from error
    return extractor
