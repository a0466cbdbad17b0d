"""Whose Redis key is this? A copy of a store has the original's rows, and must leave its keys alone."""

from __future__ import annotations

from pathlib import Path

from sqlalchemy import Connection

from graphmem.ledger.root_marker import MARKER
from graphmem.settings import Settings

_POSTGRES_IDENTITY = (
    "SELECT oid || '/' || 'sessions'::regclass::oid FROM pg_database WHERE datname = current_database()"
)


def this_store(connection: Connection, settings: Settings) -> dict[str, str]:
    """What tells this store from its copies. A rename or a fail-over keeps the `identity`."""
    if settings.database_url:
        return {"identity": connection.exec_driver_sql(_POSTGRES_IDENTITY).scalar_one()}
    marker = (settings.root / MARKER).stat()
    return {"identity": f"{marker.st_dev}/{marker.st_ino}", "root": str(settings.root)}


def is_same_store(maker: dict[str, str], here: dict[str, str]) -> bool:
    if maker["identity"] == here["identity"]:
        return True
    if "root" not in maker or "root" not in here:
        return False
    # Mounted anew in the same place, or moved to another disk.
    return maker["root"] == here["root"] or not Path(maker["root"], MARKER).exists()
