"""Cognee's relational store: its users, datasets, documents and runs.

The ledger is the record of all that, so the catalogue lives in memory and is blank at the start of each
call. On disk it would make each call slower with every dataset and pack, and keep erased scopes' names.
"""

from __future__ import annotations

import sqlite3
from typing import Any

from cognee.infrastructure.databases.relational import Base, get_relational_config, get_relational_engine
from cognee.modules.users.methods import get_default_user

# Several connections share one in-memory database. The first way also lets them wait for each other.
_SHARED = "vfs=memdb" if sqlite3.sqlite_version_info >= (3, 36) else "mode=memory&cache=shared"


class Catalogue:
    user: Any
    """Cognee's default user, who owns every dataset."""

    def __init__(self) -> None:
        self._live = sqlite3.connect(f"file:/catalogue?{_SHARED}", uri=True, check_same_thread=False)
        self._blank = sqlite3.connect(":memory:", check_same_thread=False)

    @classmethod
    async def open(cls) -> Catalogue:
        catalogue = cls()
        config = get_relational_config()
        config.db_path, config.db_name = "file:", f"catalogue?{_SHARED}&uri=true"
        config.pool_args = (("pool_size", 4), ("max_overflow", 40))
        async with get_relational_engine().engine.begin() as connection:
            await connection.run_sync(Base.metadata.create_all, checkfirst=False)
        catalogue.user = await get_default_user()
        catalogue._live.backup(catalogue._blank)
        return catalogue

    def clear(self) -> None:
        self._blank.backup(self._live)
