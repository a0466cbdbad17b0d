"""What a builder works with: the ledger, the models, and Cognee under the right lock."""

from __future__ import annotations

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Concatenate, ParamSpec, TypeVar

from sqlalchemy import Connection, func, select

from graphmem.builder.extractors import Extract, load_extractor
from graphmem.builder.turns import Turns
from graphmem.index import built_with, part_rows
from graphmem.index.users import Users
from graphmem.ledger import meta
from graphmem.ledger.database import Database, open_database
from graphmem.ledger.schema import audit
from graphmem.models.embedders import Embedders
from graphmem.models.recipes import own_recipe
from graphmem.scope import Scope
from graphmem.settings import Settings
from graphmem.statements.reader import Reader

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

P = ParamSpec("P")
T = TypeVar("T")


def _abandon() -> None:
    """The dataset may be another builder's by now, so stop in mid-write. The parent starts afresh."""
    os._exit(0)


class BuilderResources:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.embedders = Embedders(settings, lambda: built_with.recipe_of(self.database.read, settings))
        """The models load on first use, so that erasing and resetting work without them."""
        self.users = Users(Reader(self.embedders))
        self.turns = Turns()
        self.engine: Engine | None = None
        """None until the first turn."""
        self._last_audited: int | None = None

    @cached_property
    def database(self) -> Database:
        return open_database(self.settings, part_rows.write)

    @cached_property
    def extract(self) -> Extract:
        return load_extractor(self.settings)

    def read(self, query: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs) -> T:
        with self.database.read() as connection:
            return query(connection, *args, **kwargs)

    def write(
        self, scope: Scope, change: Callable[Concatenate[Connection, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        with self.database.write(scope) as connection:
            return change(connection, *args, **kwargs)

    def settle_embedder(self) -> None:
        """Check that the store's embedder is ours, or make it so if the store has none yet."""
        name = self.settings.embedder_name
        if self.read(meta.check_embedder, name):
            return
        dimensions = self.embedders.configured.embed(["dimensions"]).shape[1]
        recipe = own_recipe(self.settings)
        with self.database.write() as connection:
            if not meta.check_embedder(connection, name):
                built_with.settle(connection, self.settings, dimensions, recipe)

    @asynccontextmanager
    async def turn(self, key: str) -> AsyncIterator[Engine | None]:
        """Cognee, with one scope to itself; or None while another builder has that."""
        from graphmem.engine.cognee_engine import Engine

        dimensions = int(self.read(meta.get, "dimensions") or 1)
        if self.engine is None or self.engine.dimensions != dimensions:
            self.drop_erased_users()
            self.engine = Engine(self.settings, dimensions)
        async with self.turns.next():
            with self.database.builder_lock(key, on_loss=_abandon) as taken:
                yield self.engine if taken else None

    def drop_erased_users(self) -> None:
        """Whichever process has erased them, this one must not go on holding their words."""
        with self.database.read() as connection:
            last = connection.scalar(select(func.max(audit.c.id))) or 0
            since = select(audit.c.scope_key).where(
                audit.c.id > (self._last_audited or 0), audit.c.id <= last
            )
            keys = [] if self._last_audited in (None, last) else connection.scalars(since).all()
        self._last_audited = last
        for key in keys:
            self.users.drop(key)
