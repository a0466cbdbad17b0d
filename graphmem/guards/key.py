"""The second guard: a memory is read under the key that it was written under.

A `Scope` makes both of Cognee's keys from one name, and nothing else does. Every read finds its scopes
here, where a name that was never written is an error that gives the nearest, not an empty result.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from sqlalchemy import Connection

from graphmem.index.coverage import Coverage, LookUp
from graphmem.ledger import scopes
from graphmem.ledger.scopes import Scopes
from graphmem.settings import Settings


def look_up(
    settings: Settings, wanted: Scopes, gate: Callable[[Coverage], Coverage] = lambda found: found
) -> LookUp:
    """For one read: the named scopes, or else every shared one. A user's scope is read only by name.

    A read that runs a model takes a second transaction, and looks again only if the scopes have changed.
    """
    found: Coverage | None = None

    def find(connection: Connection) -> Coverage:
        nonlocal found
        if found is None or scopes.have_changed(connection, found.scopes):
            found = gate(Coverage.of(connection, scopes.to_read(connection, wanted), settings))
        return replace(found, connection=connection)

    return find
