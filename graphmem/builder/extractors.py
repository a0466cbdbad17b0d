"""Which extractor the settings choose."""

from __future__ import annotations

import inspect
import pkgutil
from collections.abc import Awaitable, Callable
from typing import TypeAlias

from graphmem.errors import ConfigurationError
from graphmem.extraction import LocalExtractor
from graphmem.graph import Extraction, Extractor, Said
from graphmem.models import load_chat
from graphmem.ontology import load_ontology
from graphmem.settings import Settings

Extract: TypeAlias = Callable[[Said], Awaitable[Extraction]]


def check(settings: Settings) -> None:
    """Raise for a bad ontology, or for a setting that the extractor would pass over."""
    load_ontology(settings)
    for name in ("extraction_prompt", "entity_types"):
        if getattr(settings, name) and settings.extractor_name != "llm":
            raise ConfigurationError(
                f"GRAPHMEM_{name.upper()} is for an LLM, but the extractor is {settings.extractor_name!r}. "
                "Set GRAPHMEM_LLM, or remove the setting. An ontology needs no LLM."
            )


def load_extractor(settings: Settings) -> Extract:
    """The LLM extractor imports Cognee, so only a builder may load that one."""
    if settings.extractor_name == "llm":
        from graphmem.engine.llm import LLMExtractor

        return LLMExtractor(load_chat(settings), settings).extract
    try:
        is_local = settings.extractor_name == "local"
        extractor: Extractor = LocalExtractor() if is_local else pkgutil.resolve_name(settings.extractor)()
        extractor.extract  # noqa: B018
    except Exception as error:
        raise ConfigurationError(
            f"Cannot load the extractor {settings.extractor!r} ({type(error).__name__}: {error}). "
            "GRAPHMEM_EXTRACTOR takes auto, local, llm, or module:Class with `async extract(text)`."
        ) from error
    extract: Callable[..., Awaitable[Extraction]] = extractor.extract
    if "speaker" in inspect.signature(extract).parameters:
        return lambda said: extract(said.text, speaker=said.speaker)
    return lambda said: extract(said.part)
