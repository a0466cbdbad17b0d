"""Where the datasets for Cognee's own search are kept: in files under the root, or in PostgreSQL schemas."""

from __future__ import annotations

import hashlib
import re
import shutil
from pathlib import Path
from typing import Any

import cognee
import sqlalchemy as sa
from cognee.infrastructure.databases.graph.get_graph_engine import graph_engine_cache
from cognee.infrastructure.databases.relational import get_relational_config, get_relational_engine
from cognee.infrastructure.databases.vector.create_vector_engine import vector_engine_cache
from sqlalchemy.schema import CreateSchema, DropSchema

from graphmem.engine import adapters, catalogue, patches
from graphmem.engine.catalogue import Entry
from graphmem.engine.environment import SERVER_PLACEHOLDER, cognee_folder
from graphmem.errors import require_extra
from graphmem.settings import Settings

# PostgreSQL cuts names at 63 bytes, and a dataset's id takes 32.
_MAX_PREFIX = 31
# asyncpg would send any other part of the URL to the server, as a setting.
_ASYNCPG_OPTIONS = re.compile(r"host|port|user|password|passfile|dbname|service|ssl\w+|target_session_attrs")


class Embedded:
    def __init__(self, settings: Settings) -> None:
        self._databases = cognee_folder(settings) / "system" / "databases"

    async def set_up(self) -> None:
        self._databases.mkdir(parents=True, exist_ok=True)
        config = get_relational_config()
        config.db_path, config.db_name = adapters.sqlite_uri(self._databases), "cognee_db?uri=true"
        patches.apply_embedded()
        await catalogue.create_tables()

    async def take(self, entry: Entry) -> None:
        """Nothing of the dataset has outlived its last release."""

    async def release(self, entry: Entry) -> None:
        """Close the dataset's adapters, and with them all that Cognee has cached of it."""
        await graph_engine_cache.aevict_for_url(str(self._graph(entry)))
        await adapters.close_graph(self._graph(entry))
        await vector_engine_cache.aevict_for_database(f"{entry.dataset_id}.lance.db")

    async def drop(self, entry: Entry) -> None:
        """Cognee's own deletion must open the dataset, and finds none that its catalogue has missed."""
        await self.release(entry)
        await entry.delete()
        for suffix in ("", "-wal", "-shm", "-journal"):
            Path(f"{self._graph(entry)}{suffix}").unlink(missing_ok=True)
        remove_folder(adapters.vector_folder(entry.dataset_id))
        remove_folder(self._databases / str(entry.user_id))
        await catalogue.scrub()

    def discard_half_made(self, entry: Entry) -> None:
        """Remove any vector collection whose creation a kill interrupted."""
        for collection in adapters.vector_folder(entry.dataset_id).glob("*.lance"):
            if not any(collection.glob("_versions/*.manifest")):
                remove_folder(collection)

    async def prune(self) -> None:
        """The only call to `cognee.prune`. The builder's environment confines it to the store's folders."""
        await cognee.prune.prune_data()
        await cognee.prune.prune_system()
        await self.let_go()

    async def let_go(self) -> None:
        """Windows deletes no open file, and the next holder of the builder's lock may reset the store."""
        await get_relational_engine().engine.dispose()

    def _graph(self, entry: Entry) -> Path:
        return self._databases / f"graph_{entry.dataset_id}.db"


class Postgres:
    """The catalogue is in the schema `<database_schema>_cognee`, a dataset in `<database_schema>_<id>`."""

    def __init__(self, settings: Settings) -> None:
        for driver in ("asyncpg", "pgvector"):
            require_extra(driver, "postgres")
        url = sa.make_url(settings.database_url)
        options = {name: value for name, value in url.query.items() if _ASYNCPG_OPTIONS.fullmatch(name)}
        self._dsn = url.set(drivername="postgresql", query=options).render_as_string(hide_password=False)
        self._prefix = _schema_prefix(settings.database_schema)
        self._catalogue = f"{self._prefix}cognee"
        self._extensions = "public"
        self._connected: Entry | None = None

    async def set_up(self) -> None:
        sa.event.listen(sa.Engine, "do_connect", self._connect_to_our_database)
        sa.event.listen(sa.Pool, "checkout", _refuse_closed)
        from graphmem.engine import postgres_adapters  # It needs the extra.

        postgres_adapters.register(self._prefix)
        async with get_relational_engine().engine.begin() as connection:
            home = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
            if (await connection.exec_driver_sql(home)).scalar() is None:
                await connection.exec_driver_sql("CREATE EXTENSION IF NOT EXISTS vector WITH SCHEMA public")
            await connection.execute(CreateSchema(self._catalogue, if_not_exists=True))
            self._extensions = (await connection.exec_driver_sql(home)).scalar_one()
        await catalogue.create_tables()

    async def take(self, entry: Entry) -> None:
        """The last dataset's adapters serve again, unless another builder has dropped its tables since."""
        if entry != self._connected or await entry.is_empty():
            await self._disconnect()
        self._connected = entry

    async def release(self, entry: Entry) -> None:
        """The adapters hold no lock, and remember only that their tables exist."""

    async def drop(self, entry: Entry) -> None:
        await self._disconnect()
        await entry.delete()
        await self._drop_schema(self._prefix + entry.dataset_id.hex)

    def discard_half_made(self, entry: Entry) -> None:
        """A table is created in a transaction, so none is ever half made."""

    async def prune(self) -> None:
        """Dataset by dataset: `cognee.prune` would drop every table in the schema `public`."""
        await catalogue.delete_all()
        async with get_relational_engine().engine.connect() as connection:
            schemas = await connection.run_sync(lambda sync: sa.inspect(sync).get_schema_names())
        for name in filter(re.compile(re.escape(self._prefix) + "[0-9a-f]{32}").fullmatch, schemas):
            await self._drop_schema(name)

    async def let_go(self) -> None:
        """An idle connection is in nobody's way."""

    async def _disconnect(self) -> None:
        self._connected = None
        await graph_engine_cache.aevict_for_database(SERVER_PLACEHOLDER)
        await vector_engine_cache.aevict_for_database(SERVER_PLACEHOLDER)

    async def _drop_schema(self, name: str) -> None:
        await catalogue.execute(DropSchema(name, cascade=True, if_exists=True))

    def _connect_to_our_database(self, dialect: Any, _: Any, __: Any, parameters: dict[str, Any]) -> Any:
        """Cognee pastes passwords into URLs unescaped, and knows no TLS options, sockets or schemas."""
        if parameters.get("database") != SERVER_PLACEHOLDER or dialect.driver != "asyncpg":
            return None
        schema, _, rest = parameters.get("server_settings", {}).get("search_path", "").partition(",")
        path = dialect.identifier_preparer.quote_identifier(schema or self._catalogue)
        path += f", {self._extensions}" if rest else ""
        return dialect.connect(dsn=self._dsn, server_settings={"search_path": path})


def _refuse_closed(_: Any, record: Any, __: Any) -> None:
    """Has the pool reconnect if the server hung up, which asyncpg knows without asking it."""
    if (is_closed := getattr(record.driver_connection, "is_closed", None)) and is_closed():
        raise sa.exc.DisconnectionError


def _schema_prefix(schema: str) -> str:
    if len(schema.encode()) < _MAX_PREFIX:
        return f"{schema}_"
    start = schema.encode()[: _MAX_PREFIX - 10].decode(errors="ignore")
    return f"{start}_{hashlib.sha256(schema.encode()).hexdigest()[:8]}_"


def remove_folder(folder: Path) -> None:
    if folder.exists():
        shutil.rmtree(folder)
