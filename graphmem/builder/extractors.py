"""Loading the extractor that the settings choose, and reporting how it failed on a text."""

from __future__ import annotations

import hashlib
import inspect
import pkgutil
import re
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias
from urllib.parse import unquote

from graphmem.errors import ConfigurationError
from graphmem.extraction import LocalExtractor
from graphmem.graph import Extraction, Extractor, Said
from graphmem.models import load_chat
from graphmem.ontology import load_ontology
from graphmem.settings import Settings

Extract: TypeAlias = Callable[[Said], Awaitable[Extraction]]

_QUOTE = 12  # A run of this many characters shared with a memory is a quotation of it.
_MAX_CAUSE = 300
_PASSWORD = re.compile(r"://[^:/]*:([^@]+)@|[?&](?:ssl)?password=([^&]+)")
_FATAL_CRASHES = 2  # One may have been a kill from outside.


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


def describe(error: BaseException, settings: Settings, text: str = "") -> str:
    """The exception's type and first line, less any password, key or quotation from the text."""
    message = str(error).partition("\n")[0]
    urls = (settings.database_url, settings.redis_url)
    passwords = [found[1] or found[2] for url in urls for found in _PASSWORD.finditer(url)]
    for secret in filter(None, (settings.llm_api_key, *passwords, *map(unquote, passwords))):
        message = message.replace(secret, "***")
    message = re.sub("[\0\ud800-\udfff]", "?", message[:_MAX_CAUSE])
    masked, size, text = list(message), min(_QUOTE, len(text)), text.casefold()
    for start in range(len(message) - size + 1):
        if message[start : start + size].casefold() in text:
            masked[start : start + size] = "\0" * size
    message = re.sub("\0+", "…", "".join(masked))
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


class CrashMark:
    """A file that marks a text while it is extracted. One that is left tells the next builder of a crash."""

    def __init__(self, root: Path, uid: str, text: str) -> None:
        self._file = root / f"extracting-{hashlib.sha256((uid + text).encode()).hexdigest()[:32]}.lock"

    def is_fatal(self) -> bool:
        return self._file.exists() and self._file.stat().st_size >= _FATAL_CRASHES

    def clear(self) -> None:
        self._file.unlink(missing_ok=True)

    @contextmanager
    def during(self) -> Iterator[None]:
        with self._file.open("ab") as file:
            file.write(b"x")
        try:
            yield
        finally:
            self.clear()
