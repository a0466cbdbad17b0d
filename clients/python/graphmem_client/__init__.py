"""A client for `graphmem serve`. `GraphMemory` is awaited, and `graphmem_client.sync.GraphMemory` blocks."""

from __future__ import annotations

from typing import Self

import httpx

from graphmem_client import calls
from graphmem_client.errors import (
    AmbiguousScopeError,
    BuildError,
    ConfigurationError,
    GraphMemoryError,
    InvalidInputError,
    KeyExistsError,
    ModelError,
    NotAllowedError,
    NotReadyError,
    PrivacyError,
    RateLimitError,
    StaleVersionError,
    StorageError,
    UnknownEntityError,
    UnknownMemoryError,
    UnknownScopeError,
    UsageError,
)
from graphmem_client.methods import Methods
from graphmem_client.values import Hit, Hits, Memory, Page, Profile, Remembered, Saved, Scope, Statement

__all__ = [
    "AmbiguousScopeError",
    "BuildError",
    "ConfigurationError",
    "GraphMemory",
    "GraphMemoryError",
    "Hit",
    "Hits",
    "InvalidInputError",
    "KeyExistsError",
    "Memory",
    "ModelError",
    "NotAllowedError",
    "NotReadyError",
    "Page",
    "PrivacyError",
    "Profile",
    "RateLimitError",
    "Remembered",
    "Saved",
    "Scope",
    "StaleVersionError",
    "Statement",
    "StorageError",
    "UnknownEntityError",
    "UnknownMemoryError",
    "UnknownScopeError",
    "UsageError",
]


class GraphMemory(Methods):
    """`url` and `token` default to GRAPHMEM_URL and GRAPHMEM_TOKEN. A search may wait for a build."""

    _blocks = False

    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float | None = 300
    ) -> None:
        self._http = httpx.AsyncClient(**calls.connection(url, token, timeout))

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close()

    async def close(self) -> None:
        await self._http.aclose()
