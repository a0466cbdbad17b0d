"""What a builder works with: the ledger, the models, and Cognee under the right lock."""

from __future__ import annotations

import asyncio
import importlib
import os
import secrets
import shutil
import time
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import ExitStack, asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from graphmem.builder.extractors import Extract, load_extractor
from graphmem.builder.job_queue import Turns
from graphmem.builder.languages import Languages
from graphmem.engine.environment import cognee_folder
from graphmem.errors import BuildError
from graphmem.graph import Vectors
from graphmem.index import built_with, part_rows
from graphmem.index.users import Users
from graphmem.ledger import builds, meta
from graphmem.ledger.database import Database
from graphmem.ledger.opening import open_database
from graphmem.models.embedders import Embedders
from graphmem.models.recipes import own_recipe
from graphmem.scope import Scope
from graphmem.settings import Settings
from graphmem.statements.reader import Reader

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

_OPEN_DATASETS = 4  # Fewer than Cognee's own cache holds.
_OPEN_SECONDS = 60


class StartAfresh(BaseException):
    """This process's Cognee no longer fits the store. The parent starts another and resubmits."""


def _abandon() -> None:
    """The dataset may be another builder's by now, so stop in mid-write. The parent starts afresh."""
    os._exit(0)


class BuilderResources:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.embedders = Embedders(settings, lambda: built_with.recipe_of(self.database.read, settings))
        """The models load on first use, so that erasing and resetting work without them."""
        self.users = Users(Reader(self.embedders))
        self.languages = Languages(self.embedders, [])
        """Of the scope that Cognee searches."""
        self.turns = Turns()
        self._open: dict[Scope, float] = {}
        """The datasets that are kept open, with when each was last used."""
        self._kept_lock = ExitStack()
        self._engine: Engine | None = None
        self._opened_for: tuple[str | None, int] | None = None
        # Says for which root Cognee's folder was made, with a token that changes when it is made anew.
        self._stamp = cognee_folder(settings) / "made-for"

    @cached_property
    def database(self) -> Database:
        return open_database(self.settings, part_rows.write)

    @cached_property
    def extract(self) -> Extract:
        return load_extractor(self.settings)

    def embed(self, texts: Sequence[str]) -> Vectors:
        """For Cognee's own search, with the model that the searched scope's parts have."""
        return self.embedders.embed(texts, [self.languages.multilingual(text) for text in texts])

    @property
    def has_engine(self) -> bool:
        return self._engine is not None

    def settle_embedder(self) -> None:
        """Check that the store's embedder is ours, or make it so if the store has none yet."""
        name = self.settings.embedder_name
        with self.database.read() as connection:
            if meta.check_embedder(connection, name):
                return
        dimensions = self.embedders.configured.embed(["dimensions"]).shape[1]
        recipe = own_recipe(self.settings)
        with self.database.write() as connection:
            if not meta.check_embedder(connection, name):
                built_with.settle(connection, self.settings, dimensions, recipe)

    @asynccontextmanager
    async def turn(self, key: str) -> AsyncIterator[Engine | None]:
        """Cognee, with the sole use of one dataset; or None while another builder has it."""
        importlib.import_module("graphmem.engine.cognee_engine")  # Slow, so not under the lock.
        async with self.turns.next():
            with self.database.builder_lock(key, on_loss=_abandon) as taken:
                try:
                    yield await self._current_engine() if taken else None
                finally:
                    if taken and self._engine and not self._open:
                        await self._engine.let_go()

    async def release(self, engine: Engine, scope: Scope) -> None:
        """After a dataset's use. While no other builder asks for the lock, it is kept and they stay open."""
        if not self.database.may_keep_builder_lock():
            await engine.release(scope)
            await self.close_datasets()
            return
        if not self._open:
            self._kept_lock.enter_context(self.database.builder_lock(scope.node_set))
        self._open.pop(scope, None)
        self._open[scope] = time.monotonic()
        await self.close_datasets(list(self._open)[:-_OPEN_DATASETS])

    async def rest(self) -> None:
        """Between turns: close the datasets that have lain unused, or all if the lock is asked for."""
        if self._open and not self.turns.seconds and self._to_close():
            async with self.turns.next():
                await self.close_datasets(self._to_close())

    async def close_datasets(self, scopes: Iterable[Scope] | None = None) -> None:
        for scope in list(self._open if scopes is None else scopes):
            assert self._engine
            await self._engine.release(scope)
            del self._open[scope]
            if not self._open:
                await self._engine.let_go()
        if not self._open:
            self._kept_lock.close()

    def _to_close(self) -> list[Scope]:
        if not self.database.may_keep_builder_lock():
            return list(self._open)
        return [scope for scope, used in self._open.items() if time.monotonic() - used > _OPEN_SECONDS]

    async def drop(self, engine: Engine, key: str) -> None:
        """Remove a dataset. The index goes on serving, and `cognee_search` refills it when asked."""
        with self.database.write() as connection:
            builds.condemn(connection, key)
        await engine.drop(Scope.of_key(key))
        self.users.drop(key)
        with self.database.write() as connection:
            builds.dropped(connection, key)

    async def drop_if_unsound(self, engine: Engine, key: str) -> None:
        with self.database.read() as connection:
            unsound = builds.is_unsound(connection, key)
        if unsound:
            await self.drop(engine, key)

    async def prune(self, engine: Engine) -> None:
        """Empty Cognee's folder. Without its stamp, every other builder must restart before it goes on."""
        await self.close_datasets()
        self._stamp.unlink()
        await engine.prune()
        self._clear_folder()

    async def _current_engine(self) -> Engine:
        from graphmem.engine.cognee_engine import Engine

        with self.database.read() as connection:
            dimensions = int(meta.get(connection, "dimensions") or 1)
        wanted = (self._checked_stamp(), dimensions)
        deadline = time.monotonic() + 4 * self.settings.stall_timeout
        while self._engine is None:
            with self.database.builder_lock("Cognee's set-up") as taken:
                if taken:
                    self._engine = await Engine.open(self.settings, self, dimensions)
                    self._opened_for = wanted
                elif time.monotonic() > deadline:
                    raise BuildError(
                        "Another builder hangs while it sets up Cognee's tables. End its process."
                    )
                else:
                    await asyncio.sleep(0.1)
        if self._opened_for != wanted:
            raise StartAfresh
        return self._engine

    def _checked_stamp(self) -> str | None:
        """Cognee records absolute paths: in a moved or copied store it would write to the original."""
        if self.settings.database_url:
            return None
        made_for = f"{self.settings.root.as_uri()}\n"
        stamp = self._stamp.read_text() if self._stamp.exists() else ""
        if not stamp.startswith(made_for):
            self._clear_folder()
            stamp = made_for + secrets.token_hex(8)
            self._stamp.parent.mkdir()
            self._stamp.write_text(stamp)
        return stamp

    def _clear_folder(self) -> None:
        if self._stamp.parent.exists():
            shutil.rmtree(self._stamp.parent)
        with self.database.write() as connection:
            builds.dropped(connection)
