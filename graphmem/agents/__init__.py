"""graphmem for Microsoft Agent Framework. Each class imports the framework on first use."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from graphmem.errors import require_extra

if TYPE_CHECKING:
    from graphmem.agents.context_provider import GraphMemoryContextProvider
    from graphmem.agents.file_store import GraphMemoryFileStore
    from graphmem.agents.history_provider import GraphMemoryHistoryProvider

__all__ = ["GraphMemoryContextProvider", "GraphMemoryFileStore", "GraphMemoryHistoryProvider"]
_MODULES = dict(zip(__all__, ("context_provider", "file_store", "history_provider"), strict=True))


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("agent_framework", "agent-framework")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
