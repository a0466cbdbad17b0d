"""Opening the ledger on the back end that the settings choose."""

from graphmem.ledger.database import Database
from graphmem.ledger.root_marker import Marker
from graphmem.settings import Settings


def open_database(settings: Settings) -> Database:
    database: Database
    if settings.database_url:
        from graphmem.ledger.postgres import PostgresDatabase

        database = PostgresDatabase(settings)
    else:
        from graphmem.ledger.sqlite import SqliteDatabase

        database = SqliteDatabase(settings.root, settings.stall_timeout)
    try:
        database.open(Marker(settings.root))
    except BaseException:
        database.close()
        raise
    return database
