"""Cognee's relational store. It is in memory, with one user and one dataset that serve each scope in turn."""

from __future__ import annotations

from typing import Any
from uuid import UUID, uuid4

import sqlalchemy as sa
from cognee.infrastructure.databases.relational import Base
from cognee.infrastructure.databases.relational.sqlalchemy.SqlAlchemyAdapter import SQLAlchemyAdapter
from cognee.modules.data.methods import create_authorized_dataset
from cognee.modules.data.models import Data, Dataset
from cognee.modules.pipelines.models import PipelineRun
from cognee.modules.pipelines.models.DataItemStatus import is_data_item_completed
from cognee.modules.users.methods import get_user
from cognee.modules.users.methods.create_user import NO_PASSWORD_SENTINEL
from cognee.modules.users.models import User
from sqlalchemy.ext.asyncio import async_sessionmaker

from graphmem.engine.embedded import engine_in_memory

# Taken now: the pgvector adapter adds its collections to the same metadata.
_TABLES = Base.metadata.sorted_tables


class Catalogue(SQLAlchemyAdapter):  # type: ignore[misc]
    def __init__(self) -> None:
        self.engine = engine_in_memory()
        self.db_path, self.db_uri = ":memory:", str(self.engine.url)
        self.sessionmaker = async_sessionmaker(bind=self.engine, expire_on_commit=False)
        self.user: Any = None
        self.dataset: Any = None

    async def name_dataset(self, name: str) -> None:
        """Cognee must be using this catalogue already."""
        async with self.engine.connect() as connection:
            if self.user is None:
                await connection.run_sync(Base.metadata.create_all, tables=_TABLES)
                async with self.sessionmaker.begin() as session:
                    session.add(User(id=(id := uuid4()), email="", hashed_password=NO_PASSWORD_SENTINEL))
                self.user = await get_user(id)
                self.dataset = await create_authorized_dataset(name, self.user)
            await connection.execute(sa.update(Dataset).values(name=name))
        self.dataset.name = name

    async def datasets(self, *_: object) -> list[Any]:
        return [self.dataset]

    async def has_completed(self, document: UUID) -> bool:
        """Whether Cognee has recorded a finished `cognify` of the document."""
        async with self.engine.connect() as connection:
            status = await connection.scalar(sa.select(Data.pipeline_status).where(Data.id == document)) or {}
        return bool(is_data_item_completed(status.get("cognify_pipeline", {}).get(str(self.dataset.id))))

    async def forget_runs(self) -> None:
        """Else the next `cognify` would go through these documents too."""
        async with self.engine.connect() as connection:
            for table in (Data, PipelineRun):
                await connection.execute(sa.delete(table))
