"""graphmem's subclasses of Cognee's PostgreSQL adapters and dataset handlers, for Cognee's own seams.

Cognee tells a registered adapter no schema, so the handlers pass it as the database's key.
"""

from __future__ import annotations

import warnings
from collections.abc import Sequence
from typing import Any, ClassVar
from uuid import UUID

import sqlalchemy as sa
from cognee.infrastructure.databases.dataset_database_handler import use_dataset_database_handler
from cognee.infrastructure.databases.graph.postgres_demo.adapter import PostgresDemoAdapter
from cognee.infrastructure.databases.graph.use_graph_adapter import use_graph_adapter
from cognee.infrastructure.databases.vector import use_vector_adapter
from cognee.infrastructure.databases.vector.exceptions import CollectionNotFoundError
from cognee.infrastructure.databases.vector.pgvector.PGVectorAdapter import PGVectorAdapter
from sqlalchemy.schema import CreateSchema

from graphmem.engine import catalogue
from graphmem.engine.environment import SERVER_PLACEHOLDER

_URL = f"postgresql+asyncpg://{SERVER_PLACEHOLDER}:unused@unused.invalid:1/{SERVER_PLACEHOLDER}"


def register(schema_prefix: str) -> None:
    _Handler.prefix = schema_prefix
    use_vector_adapter("pgvector", _Vectors)
    for provider in ("postgres", "postgres_demo"):
        use_graph_adapter(provider, _Graph)
    use_dataset_database_handler("pgvector_shared", _VectorHandler, "pgvector")
    use_dataset_database_handler("postgres_graph_shared", _GraphHandler, ("postgres", "postgres_demo"))
    warnings.filterwarnings("ignore", "This declarative base already contains")  # On each vector write.


class _Handler:
    """Cognee's name each schema `ds_<id>`, whichever store it belongs to, and need a superuser's rights."""

    prefix: ClassVar[str]

    @classmethod
    async def _create_schema(cls, dataset_id: UUID) -> str:
        await catalogue.execute(CreateSchema(cls.prefix + dataset_id.hex, if_not_exists=True))
        return cls.prefix + dataset_id.hex


class _VectorHandler(_Handler):
    @classmethod
    async def create_dataset(cls, dataset_id: UUID, user: Any) -> dict[str, Any]:
        return {
            "vector_database_provider": "pgvector",
            "vector_database_url": "",
            "vector_database_name": SERVER_PLACEHOLDER,
            "vector_database_connection_info": {"schema": await cls._create_schema(dataset_id)},
            "vector_dataset_database_handler": "pgvector_shared",
        }

    @classmethod
    async def resolve_dataset_connection_info(cls, dataset: Any) -> Any:
        dataset.vector_database_key = dataset.vector_database_connection_info["schema"]
        return dataset


class _GraphHandler(_Handler):
    @classmethod
    async def create_dataset(cls, dataset_id: UUID, user: Any) -> dict[str, Any]:
        schema = await cls._create_schema(dataset_id)
        graph = _Graph(schema)
        try:
            await graph.initialize()
        finally:
            await graph.close()
        return {
            "graph_database_provider": "postgres",
            "graph_database_url": "",
            "graph_database_name": SERVER_PLACEHOLDER,
            "graph_database_connection_info": {"graph_database_schema": schema},
            "graph_dataset_database_handler": "postgres_graph_shared",
        }

    @classmethod
    async def resolve_dataset_connection_info(cls, dataset: Any) -> Any:
        dataset.graph_database_key = dataset.graph_database_connection_info["graph_database_schema"]
        return dataset


class _Vectors(PGVectorAdapter):  # type: ignore[misc]
    """Cognee's looks for a collection in `public` too, where a table of that name is someone else's. And it
    builds an HNSW index that a search by node set never uses.
    """

    def __init__(self, api_key: str, embedding_engine: Any, **_: Any) -> None:
        super().__init__(_URL, None, embedding_engine, schema=api_key)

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
    def __init__(self, graph_database_key: str, **_: Any) -> None:
        super().__init__(connection_string=_URL, schema=graph_database_key)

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
