"""What a builder works with: the ledger, the models, and Cognee under the right lock."""

from __future__ import annotations

import importlib
import os
import secrets
import shutil
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from sqlalchemy import Connection, func, select

from graphmem.builder.extractors import Extract, load_extractor
from graphmem.builder.job_queue import Turns
from graphmem.builder.languages import Languages
from graphmem.engine.environment import cognee_folder
from graphmem.graph import Vectors
from graphmem.index import built_with, part_rows
from graphmem.index.users import Users
from graphmem.ledger import builds, meta
from graphmem.ledger.database import Database, open_database
from graphmem.ledger.schema import audit
from graphmem.models.embedders import Embedders
from graphmem.models.recipes import own_recipe
from graphmem.settings import Settings
from graphmem.statements.reader import Reader

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine

T = TypeVar("T")
_LAYOUT = 2  # Of Cognee's folder. One with another is made anew.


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
        self._last_audited: int | None = None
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

    def read(self, query: Callable[[Connection], T]) -> T:
        with self.database.read() as connection:
            return query(connection)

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
        """Cognee, with one scope to itself; or None while another builder has that."""
        importlib.import_module("graphmem.engine.cognee_engine")  # Slow, so not under the lock.
        async with self.turns.next():
            with self.database.builder_lock(key, on_loss=_abandon) as taken:
                yield self._current_engine() if taken else None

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

    async def prune(self, engine: Engine) -> None:
        """Empty Cognee's folder. Without its stamp, every other builder must restart before it goes on."""
        self._stamp.unlink()
        await engine.prune()
        self._clear_folder()

    def _current_engine(self) -> Engine:
        from graphmem.engine.cognee_engine import Engine

        dimensions = int(self.read(lambda connection: meta.get(connection, "dimensions")) or 1)
        wanted = (self._checked_stamp(), dimensions)
        if self._engine is None:
            self.drop_erased_users()
            self._engine, self._opened_for = Engine(self.settings, self, dimensions), wanted
        if self._opened_for != wanted:
            raise StartAfresh
        return self._engine

    def _checked_stamp(self) -> str | None:
        """Cognee records absolute paths: in a moved or copied store it would write to the original."""
        if self.settings.database_url:
            return None
        made_for = f"{self.settings.root.as_uri()} {_LAYOUT}\n"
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
