"""Long-term memory for AI agents: a guarded knowledge graph built on Cognee."""

import importlib
from typing import TYPE_CHECKING

from graphmem.access import Rights, Token, acting_as
from graphmem.answers.graph.values import Edge, Node, Nodes, Steps
from graphmem.errors import (
    AmbiguousScopeError,
    BuildError,
    ConfigurationError,
    GraphMemoryError,
    InvalidInputError,
    KeyExistsError,
    LanguageHint,
    ModelError,
    NotReadyError,
    PrivacyError,
    RenamedScopeError,
    ResetNotAllowedError,
    StaleVersionError,
    StorageError,
    UnknownEntityError,
    UnknownMemoryError,
    UnknownScopeError,
    UsageError,
)
from graphmem.scope import Scope
from graphmem.values import (
    AuditEntry,
    BuildReport,
    Failure,
    Health,
    Hit,
    Hits,
    Memory,
    Page,
    Profile,
    Progress,
    Purged,
    Remembered,
    Reply,
    Saved,
    Snapshot,
    Statement,
    Status,
    Usage,
)

if TYPE_CHECKING:
    from graphmem.graph import Entity, Extraction, Extractor, Relation
    from graphmem.memory import GraphMemory
    from graphmem.tool_calls import Tools
else:
    # These bring in numpy and SQLAlchemy, so they load on first use.
    _MODULES = {"GraphMemory": "memory", "Tools": "tool_calls"}
    _MODULES |= dict.fromkeys(["Entity", "Extraction", "Extractor", "Relation"], "graph")

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'graphmem' has no attribute {name!r}")
        return getattr(importlib.import_module(f"graphmem.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *_MODULES})


__version__ = "0.1.0"

__all__ = [
    "AmbiguousScopeError",
    "AuditEntry",
    "BuildError",
    "BuildReport",
    "ConfigurationError",
    "Edge",
    "Entity",
    "Extraction",
    "Extractor",
    "Failure",
    "GraphMemory",
    "GraphMemoryError",
    "Health",
    "Hit",
    "Hits",
    "InvalidInputError",
    "KeyExistsError",
    "LanguageHint",
    "Memory",
    "ModelError",
    "Node",
    "Nodes",
    "NotReadyError",
    "Page",
    "PrivacyError",
    "Profile",
    "Progress",
    "Purged",
    "Relation",
    "Remembered",
    "RenamedScopeError",
    "Reply",
    "ResetNotAllowedError",
    "Rights",
    "Saved",
    "Scope",
    "Snapshot",
    "StaleVersionError",
    "Statement",
    "Status",
    "Steps",
    "StorageError",
    "Token",
    "Tools",
    "UnknownEntityError",
    "UnknownMemoryError",
    "UnknownScopeError",
    "Usage",
    "UsageError",
    "acting_as",
]
