"""Long-term memory for AI agents: a guarded knowledge graph built on Cognee."""

from graphmem.errors import (
    AmbiguousScopeError,
    BuildError,
    ConfigurationError,
    GraphMemoryError,
    InvalidInputError,
    KeyExistsError,
    ModelError,
    NotReadyError,
    PrivacyError,
    ResetNotAllowedError,
    StorageError,
    UnknownMemoryError,
    UnknownScopeError,
    UsageError,
)
from graphmem.graph import Entity, Extraction, Extractor, Relation
from graphmem.memory import GraphMemory
from graphmem.scope import Scope
from graphmem.store import LanguageHint
from graphmem.tools import Tools
from graphmem.values import (
    AuditEntry,
    BuildReport,
    Failure,
    Hit,
    Hits,
    Memory,
    Page,
    Progress,
    Reply,
    Saved,
    Snapshot,
    Status,
    Usage,
)

__version__ = "0.1.0"

__all__ = [
    "AmbiguousScopeError",
    "AuditEntry",
    "BuildError",
    "BuildReport",
    "ConfigurationError",
    "Entity",
    "Extraction",
    "Extractor",
    "Failure",
    "GraphMemory",
    "GraphMemoryError",
    "Hit",
    "Hits",
    "InvalidInputError",
    "KeyExistsError",
    "LanguageHint",
    "Memory",
    "ModelError",
    "NotReadyError",
    "Page",
    "PrivacyError",
    "Progress",
    "Relation",
    "Reply",
    "ResetNotAllowedError",
    "Saved",
    "Scope",
    "Snapshot",
    "Status",
    "StorageError",
    "Tools",
    "UnknownMemoryError",
    "UnknownScopeError",
    "Usage",
    "UsageError",
]
