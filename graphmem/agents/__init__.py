"""graphmem for Microsoft Agent Framework and LangGraph. Each class imports its framework on first use."""

from __future__ import annotations

import importlib
from typing import TYPE_CHECKING, Any

from graphmem.errors import require_extra

if TYPE_CHECKING:
    from graphmem.agents.context_provider import GraphMemoryContextProvider
    from graphmem.agents.file_store import GraphMemoryFileStore
    from graphmem.agents.history_provider import GraphMemoryHistoryProvider
    from graphmem.agents.langgraph_store import GraphMemoryLangGraphStore as GraphMemoryLangGraphStore

# `import *` must go on working where only Agent Framework is installed.
__all__ = ["GraphMemoryContextProvider", "GraphMemoryFileStore", "GraphMemoryHistoryProvider"]
_MODULES = dict(zip(__all__, ("context_provider", "file_store", "history_provider"), strict=True))


def __getattr__(name: str) -> Any:
    if name == "GraphMemoryLangGraphStore":
        require_extra("langgraph.store.base", "langgraph")
        return getattr(importlib.import_module(f"{__name__}.langgraph_store"), name)
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    require_extra("agent_framework", "agent-framework")
    return getattr(importlib.import_module(f"{__name__}.{_MODULES[name]}"), name)
