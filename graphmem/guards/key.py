"""The second guard: a memory is read under the key that it was written under.

A `Scope` makes both of Cognee's keys from one name, and nothing else does. Every read finds its scopes
here, where a name that was never written is an error that gives the nearest, not an empty result.
"""

from __future__ import annotations

from collections.abc import Callable

from graphmem.index.coverage import Coverage, LookUp
from graphmem.ledger import scopes
from graphmem.ledger.scopes import Scopes
from graphmem.settings import Settings


def look_up(
    settings: Settings, wanted: Scopes, gate: Callable[[Coverage], Coverage] = lambda found: found
) -> LookUp:
    """The named scopes, or else every shared one. A user's scope is read only by name."""
    return lambda connection: gate(Coverage.of(connection, scopes.to_read(connection, wanted), settings))
