"""The client for code that does not `await`."""

from __future__ import annotations

from typing import Self

import httpx

from graphmem_client import calls
from graphmem_client.methods import Methods


class GraphMemory(Methods):
    """`url` and `token` default to GRAPHMEM_URL and GRAPHMEM_TOKEN. Share one among threads."""

    _blocks = True

    def __init__(
        self, url: str | None = None, token: str | None = None, *, timeout: float | None = 300
    ) -> None:
        self._http = httpx.Client(**calls.connection(url, token, timeout))

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()
