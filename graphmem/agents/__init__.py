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
_CLASSES = {
    "GraphMemoryContextProvider": ("context_provider", "agent_framework", "agent-framework"),
    "GraphMemoryFileStore": ("file_store", "agent_framework", "agent-framework"),
    "GraphMemoryHistoryProvider": ("history_provider", "agent_framework", "agent-framework"),
    "GraphMemoryLangGraphStore": ("langgraph_store", "langgraph.store.base", "langgraph"),
}


def __getattr__(name: str) -> Any:
    if name not in _CLASSES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    module, framework, extra = _CLASSES[name]
    require_extra(framework, extra)
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)
