"""Opening the ledger on the back end that the settings choose."""

from functools import partial

from graphmem.ledger import migrations
from graphmem.ledger.database import Database
from graphmem.ledger.parts import WriteParts
from graphmem.ledger.root_marker import Marker
from graphmem.settings import Settings


def open_database(settings: Settings, write_parts: WriteParts) -> Database:
    """`write_parts` is for a migration that has to index again."""
    database: Database
    if settings.database_url:
        from graphmem.ledger.postgres import PostgresDatabase

        database = PostgresDatabase(settings)
    else:
        from graphmem.ledger.sqlite import SqliteDatabase

        database = SqliteDatabase(settings.root, settings.stall_timeout)
    try:
        database.open(Marker(settings.root), partial(migrations.migrate, write_parts=write_parts))
    except BaseException:
        database.close()
        raise
    return database
