"""Cognee's relational store: a user for each dataset, and which chunks wait for embedding."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import NAMESPACE_OID, UUID, uuid5

import sqlalchemy as sa
from cognee.infrastructure.databases.relational import Base, get_relational_engine
from cognee.modules.data.methods import get_unique_dataset_id
from cognee.modules.data.models import Data
from cognee.modules.pipelines.models import PipelineRun
from cognee.modules.pipelines.models.DataItemStatus import is_data_item_completed
from cognee.modules.users.methods import get_user
from cognee.modules.users.methods.create_user import NO_PASSWORD_SENTINEL
from cognee.modules.users.models import User

from graphmem.errors import StorageError
from graphmem.scope import Scope

_chunks = sa.Table(
    "graphmem_chunks",
    Base.metadata,
    sa.Column("dataset_id", sa.Uuid, primary_key=True),
    sa.Column("chunk_id", sa.Uuid, primary_key=True),
    sa.Column("waiting", sa.Boolean, nullable=False),
)
# Taken now: the pgvector adapter adds its collections to the same metadata.
_TABLES = Base.metadata.sorted_tables
_OWNER_COLUMNS = ("dataset_id", "owner_id", "user_id", "principal_id", "id")


@dataclass(frozen=True)
class Entry:
    """A scope in Cognee. Its ids follow from its key, so a half-written dataset can still be found.

    Each scope has a user of its own, because every call to Cognee loads all its user's datasets.
    """

    user_id: UUID
    dataset_id: UUID

    @classmethod
    async def of(cls, scope: Scope) -> Entry:
        user_id = uuid5(NAMESPACE_OID, f"graphmem:{scope.node_set}")
        return cls(user_id, await get_unique_dataset_id(scope.node_set, User(id=user_id)))

    async def has_completed(self, document: UUID) -> bool:
        """Whether Cognee has recorded a finished `cognify` of the document in this dataset."""
        status = (await execute(sa.select(Data.pipeline_status).where(Data.id == document))).scalar() or {}
        return bool(is_data_item_completed(status.get("cognify_pipeline", {}).get(str(self.dataset_id))))

    async def is_empty(self) -> bool:
        any_chunk = sa.exists().where(_chunks.c.dataset_id == self.dataset_id)
        return not (await execute(sa.select(any_chunk))).scalar_one()

    async def waiting(self) -> list[UUID]:
        """The chunks whose entities and relations are not embedded yet."""
        ours = sa.select(_chunks.c.chunk_id).where(_chunks.c.dataset_id == self.dataset_id)
        return list((await execute(ours.where(_chunks.c.waiting))).scalars())

    async def add_waiting(self, ids: Sequence[UUID]) -> None:
        rows = [{"dataset_id": self.dataset_id, "chunk_id": id, "waiting": True} for id in ids]
        await execute(_chunks.insert().values(rows))

    async def end_waiting(self, ids: Sequence[UUID]) -> None:
        these = _chunks.update().where(_chunks.c.dataset_id == self.dataset_id, _chunks.c.chunk_id.in_(ids))
        await execute(these.values(waiting=False))

    async def forget_runs(self) -> None:
        """Remove finished documents' and runs' rows: each cognify would go through all the documents."""
        await execute(
            sa.delete(Data).where(Data.dataset_id == self.dataset_id),
            sa.delete(PipelineRun).where(PipelineRun.dataset_id == self.dataset_id),
        )

    async def delete(self) -> None:
        """Remove every row of the scope, from whichever of Cognee's tables."""
        ids = [self.user_id, self.dataset_id]
        await execute(
            *(
                table.delete().where(table.c[name].in_(ids))
                for table in reversed(_TABLES)
                for name in _OWNER_COLUMNS
                if name in table.c and isinstance(table.c[name].type, sa.Uuid)
            )
        )


async def user_with_id(id: UUID) -> Any:
    async with get_relational_engine().get_async_session() as session:
        if await session.get(User, id) is None:
            session.add(User(id=id, email=f"{id.hex}@example.com", hashed_password=NO_PASSWORD_SENTINEL))
            await session.commit()
    return await get_user(id)


async def create_tables() -> None:
    """From Cognee's models: its migrations take seconds, and a store starts at their end."""
    async with get_relational_engine().engine.begin() as connection:
        if connection.dialect.name == "sqlite":
            await connection.exec_driver_sql("BEGIN IMMEDIATE")  # The driver would commit each CREATE.
        await connection.run_sync(Base.metadata.create_all, tables=_TABLES)


async def delete_all() -> None:
    await execute(*(table.delete() for table in reversed(_TABLES)))


async def scrub() -> None:
    """SQLite keeps deleted rows in free pages and in its write-ahead log."""
    async with get_relational_engine().engine.connect() as connection:
        await connection.exec_driver_sql("VACUUM")
        if (await connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)")).scalar():
            raise StorageError("Another process is holding Cognee's database. Stop it, then try again.")


async def execute(*statements: sa.Executable) -> Any:
    """Run the statements in one transaction, and return the last one's result."""
    async with get_relational_engine().engine.begin() as connection:
        return [await connection.execute(statement) for statement in statements][-1]
