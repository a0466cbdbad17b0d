"""The ledger's database: SQLite in the root, or PostgreSQL."""

from graphmem.ledger.database.base import Database
from graphmem.ledger.database.postgres import PostgresDatabase
from graphmem.ledger.database.sqlite import SqliteDatabase
from graphmem.ledger.parts import WriteParts
from graphmem.settings import Settings

__all__ = ["Database", "open_database"]


def open_database(settings: Settings, write_parts: WriteParts) -> Database:
    """`write_parts` is for a migration that has to index again."""
    database = (PostgresDatabase if settings.database_url else SqliteDatabase)(settings, write_parts)
    try:
        database.open()
    except BaseException:
        database.close()
        raise
    return database
