"""The dataset in which packs are built and confirmed. It is in memory, and starts empty for each pack.

So a build costs the same for a new scope as for a known one, and leaves nothing to drop or to erase.
"""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any
from uuid import uuid4

from cognee.infrastructure.databases.relational.sqlalchemy.SqlAlchemyAdapter import SQLAlchemyAdapter
from cognee.infrastructure.databases.utils.ensure_embedding_model_matches import embedding_model_record
from cognee.infrastructure.databases.vector.create_vector_engine import vector_engine_cache
from cognee.modules.data.methods import create_authorized_dataset
from cognee.modules.users.models import DatasetDatabase
from sqlalchemy.ext.asyncio import async_sessionmaker

from graphmem.engine import adapters, catalogue, patches
from graphmem.engine.catalogue import Entry
from graphmem.scope import Scope

_NAME = "scratch"


class Scratch:
    def __init__(self) -> None:
        self._catalogue = _CatalogueInMemory()
        self._user: Any = None
        self._dataset: Any = None

    @asynccontextmanager
    async def under_key_of(self, scope: Scope) -> AsyncIterator[tuple[Entry, Any]]:
        """Within this, Cognee has no dataset but this one, under the scope's key. Yields it with its user."""
        with patches.using_catalogue(self._catalogue):
            if self._dataset is None:
                await catalogue.create_tables()
                # The user's id names a folder, which another builder must not share.
                self._user = await catalogue.user_with_id(uuid4())
                self._dataset = await create_authorized_dataset(_NAME, self._user)
            self._dataset.name = scope.write_arguments()["dataset_name"]
            entry = Entry(self._user.id, self._dataset.id)
            try:
                with patches.with_one_dataset(self._user, self._dataset, _stores_in_memory()):
                    yield entry, self._user
            finally:
                await adapters.empty_graph_in_memory()
                await vector_engine_cache.aevict_for_database(_NAME)
                await entry.forget_runs()


class _CatalogueInMemory(SQLAlchemyAdapter):  # type: ignore[misc]
    def __init__(self) -> None:
        self.db_path = self.db_uri = adapters.IN_MEMORY
        self.engine = adapters.engine_in_memory()
        self.sessionmaker = async_sessionmaker(bind=self.engine, expire_on_commit=False)


def _stores_in_memory() -> Any:
    return DatasetDatabase(
        graph_database_provider="turso",
        graph_dataset_database_handler="turso_graph",
        graph_database_name=_NAME,
        graph_database_url=adapters.IN_MEMORY,
        graph_database_connection_info={},
        vector_database_provider="lancedb",
        vector_dataset_database_handler="lancedb",
        vector_database_name=_NAME,
        vector_database_url="memory://",
        vector_database_connection_info=embedding_model_record(),
    )
