"""Turns a library's exception into a cause that is fit to store and show."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Iterable
from urllib.parse import unquote

from graphmem.engine.failures import storage_error, storage_fault
from graphmem.errors import BuildError, GraphMemoryError
from graphmem.settings import Settings

_QUOTE = 12  # A run of this many characters shared with a memory is a quotation of it.
_MAX_CAUSE = 300
_PASSWORD = re.compile(r"://[^:/]*:([^@]+)@|[?&](?:ssl)?password=([^&]+)")


def describe(error: BaseException, settings: Settings, texts: Iterable[str] = ()) -> str:
    """The exception's type and first line, less any password, key or quotation from these texts."""
    message = str(error).partition("\n")[0]
    urls = (settings.database_url, settings.redis_url)
    passwords = [found[1] or found[2] for url in urls for found in _PASSWORD.finditer(url)]
    for secret in (settings.llm_api_key, *passwords, *map(unquote, passwords)):
        message = message.replace(secret, "***") if secret else message
    message = re.sub("[\0\ud800-\udfff]", "?", message[:_MAX_CAUSE])
    masked = list(message)
    for text in texts:
        size = min(_QUOTE, len(text))
        for start in range(len(message) - size + 1):
            if message[start : start + size].casefold() in text.casefold():
                masked[start : start + size] = "\0" * size
    message = re.sub("\0+", "…", "".join(masked))
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def as_graphmem_error(error: Exception) -> GraphMemoryError:
    if isinstance(error, GraphMemoryError):
        return error
    kept = "Saved memories are kept, and the next build tries again."
    if isinstance(error, ImportError):
        cause = textwrap.shorten(str(error), _MAX_CAUSE)
        return BuildError(
            f"The builder cannot load a library: {cause} Run `pip check`, then reinstall. {kept}"
        )
    # Outside Cognee, a missing file is one of the installation's.
    if not isinstance(error, FileNotFoundError) and (fault := storage_fault(error)):
        return storage_error(fault)
    # No memory is at hand to filter the message by, so it stays out.
    return BuildError(f"The builder failed with {type(error).__name__}; GRAPHMEM_DEBUG=1 shows more. {kept}")
