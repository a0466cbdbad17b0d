"""What the frameworks' classes share: their user, their memories' keys, and how they report a fault."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Callable
from typing import TypeAlias

from graphmem import GraphMemoryError, Scope

OnError: TypeAlias = Callable[[GraphMemoryError], object]
_log = logging.getLogger("graphmem")


def scope_of(user: Scope | str) -> Scope:
    """Here a plain string is a user's id."""
    return user if isinstance(user, Scope) else Scope.user(user)


def key_digest(text: str, length: int) -> str:
    """In letters, since the privacy screen may take a run of digits for a card or a phone number."""
    hexadecimal = hashlib.sha256(text.encode(errors="surrogatepass")).hexdigest()[:length]
    return hexadecimal.translate(str.maketrans("0123456789", "ghijklmnop"))


def log_fault(error: GraphMemoryError) -> None:
    _log.error("Memory failed during an agent's turn. %s: %s", type(error).__name__, error)


def log_redaction(categories: tuple[str, ...]) -> None:
    _log.warning("The privacy screen removed from a saved turn: %s.", ", ".join(categories))
