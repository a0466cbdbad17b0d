"""Kept datasets in PostgreSQL, through Cognee's graph and pgvector adapters."""

from __future__ import annotations

import re
import warnings
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from typing import Any

import sqlalchemy as sa
from cognee.infrastructure.databases.graph.postgres_demo.adapter import PostgresDemoAdapter
from cognee.infrastructure.databases.vector.exceptions import CollectionNotFoundError
from cognee.infrastructure.databases.vector.pgvector.PGVectorAdapter import PGVectorAdapter
from sqlalchemy.ext.asyncio import AsyncEngine, create_async_engine
from sqlalchemy.schema import CreateSchema, DropSchema

from graphmem.engine.vectors import WAITING, Stores
from graphmem.settings import Settings

_NO_ADDRESS = "postgresql+asyncpg://"
# asyncpg would send any other part of the URL to the server, as a setting.
_ASYNCPG_OPTIONS = re.compile(r"host|port|user|password|passfile|dbname|service|ssl\w+|target_session_attrs")
_PGVECTOR_SCHEMA = sa.text(
    "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
)

warnings.filterwarnings("ignore", "This declarative base already contains")  # On each vector write.


class Schemas:
    """A schema `<database_schema>_<name>` for each kept dataset. The last one opened stays connected."""

    def __init__(self, settings: Settings) -> None:
        url = sa.make_url(settings.database_url)
        options = {name: value for name, value in url.query.items() if _ASYNCPG_OPTIONS.fullmatch(name)}
        self._dsn = url.set(drivername="postgresql", query=options).render_as_string(hide_password=False)
        self._prefix = f"{settings.database_schema}_"
        self._server = create_async_engine(_NO_ADDRESS, pool_pre_ping=True, pool_recycle=60)
        self._direct(self._server, "")
        self._last: Stores | None = None

    async def has(self, name: str) -> bool:
        async with self._server.connect() as connection:
            table = sa.func.to_regclass(f"{self._prefix}{name}.{WAITING.name}")
            return bool(await connection.scalar(sa.select(table.is_not(None))))

    @asynccontextmanager
    async def open(self, name: str, embedding: object) -> AsyncIterator[Stores]:
        schema = self._prefix + name
        if self._last is None or self._last.graph.schema != schema:
            await self._disconnect()
            async with self._server.begin() as connection:
                await connection.execute(CreateSchema(schema, if_not_exists=True))
                pgvector = await connection.scalar(_PGVECTOR_SCHEMA)
            self._last = Stores(_Graph(_NO_ADDRESS, schema), _Vectors(_NO_ADDRESS, None, embedding, schema))
            self._direct(self._last.graph.engine, schema)
            self._direct(self._last.vector.engine, f"{schema}, {pgvector}")
        yield self._last

    async def drop(self, name: str) -> None:
        await self._disconnect()
        async with self._server.begin() as connection:
            for each in ("cognee", name):  # Earlier releases kept the scopes' keys in the first.
                await connection.execute(DropSchema(self._prefix + each, cascade=True, if_exists=True))

    async def _disconnect(self) -> None:
        last, self._last = self._last, None
        for adapter in last or ():
            await adapter.close()

    def _direct(self, engine: AsyncEngine, search_path: str) -> None:
        """Cognee's URLs know no TLS options or sockets, so the address is given as a connection is made."""

        @sa.event.listens_for(engine.sync_engine, "do_connect")
        def connect(dialect: Any, *_: Any) -> Any:
            return dialect.connect(dsn=self._dsn, server_settings={"search_path": search_path})


class _Vectors(PGVectorAdapter):  # type: ignore[misc]
    """Cognee's looks for a collection in `public` too, where a table of that name is someone else's. And it
    builds an HNSW index that a search by node set never uses.
    """

    async def has_collection(self, collection_name: str) -> bool:
        async with self.engine.connect() as connection:
            return bool(
                await connection.run_sync(lambda s: sa.inspect(s).has_table(collection_name, self.schema))
            )

    async def get_table(self, collection_name: str) -> sa.Table:
        if not await self.has_collection(collection_name):
            raise CollectionNotFoundError(collection_name)
        return self._collection(collection_name)

    async def create_collection(self, collection_name: str, payload_schema: object = None) -> None:
        async with self.engine.begin() as connection:
            await connection.run_sync(self._collection(collection_name).create, checkfirst=True)

    def _collection(self, name: str) -> sa.Table:
        return sa.Table(
            name,
            sa.MetaData(schema=self.schema),
            sa.Column("id", sa.Uuid, primary_key=True),
            sa.Column("payload", sa.JSON),
            sa.Column("vector", self.Vector(self.embedding_engine.get_vector_size())),
        )


class _Graph(PostgresDemoAdapter):  # type: ignore[misc]
    async def has_edges(self, edges: Sequence[tuple[str, str, str]]) -> list[tuple[str, ...]]:
        """Cognee's asks the server once for each edge."""
        statement = sa.text(
            "SELECT source_id, target_id, relationship_name FROM unnest("
            "CAST(:sources AS text[]), CAST(:targets AS text[]), CAST(:labels AS text[])"
            ") AS wanted(source_id, target_id, relationship_name) JOIN graph_edge "
            "USING (source_id, target_id, relationship_name)"
        )
        columns = {
            name: [edge[i] for edge in edges] for i, name in enumerate(("sources", "targets", "labels"))
        }
        async with self.sessionmaker() as session:
            return [tuple(row) for row in await session.execute(statement, columns)]
