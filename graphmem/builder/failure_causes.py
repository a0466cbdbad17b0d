"""Turns a library's exception into a cause that is fit to store and show."""

from __future__ import annotations

import re
from collections.abc import Iterable
from urllib.parse import unquote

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
