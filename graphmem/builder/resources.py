"""What a builder works with: the ledger, the models, and Cognee under the right lock."""

from __future__ import annotations

import importlib
import os
import secrets
import shutil
import threading
import time
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from functools import cached_property
from typing import TYPE_CHECKING

from graphmem.builder.extractors import load_extractor
from graphmem.builder.languages import Languages
from graphmem.engine.environment import cognee_folder
from graphmem.graph import Extractor, Vectors
from graphmem.ledger import builds, meta
from graphmem.ledger.database import Database
from graphmem.ledger.known import UserStatements
from graphmem.ledger.opening import open_database
from graphmem.models.embedders import Embedders
from graphmem.scope import Scope
from graphmem.settings import Settings
from graphmem.statements.judges import Judges

if TYPE_CHECKING:
    from graphmem.engine.cognee_engine import Engine


class StartAfresh(BaseException):
    """This process's Cognee no longer fits the store. The parent starts another and resubmits."""


def _abandon() -> None:
    """The dataset may be another builder's by now, so stop in mid-write. The parent starts afresh."""
    os._exit(0)


class BuilderResources:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.embedders = Embedders(settings)
        """The models load on first use, so that erasing and resetting work without them."""
        self.statements = UserStatements(Judges(self.embedders))
        self.languages = Languages(self.embedders, [])
        """Of the scope whose turn it is."""
        self.writing = threading.Lock()
        """Held while Cognee's files change, so that an orderly stop falls between packs."""
        self._engine: Engine | None = None
        self._opened_for: tuple[str | None, int] | None = None
        # Says for which root Cognee's folder was made, with a token that changes when it is made anew.
        self._stamp = cognee_folder(settings) / "made-for"

    @cached_property
    def database(self) -> Database:
        return open_database(self.settings)

    @cached_property
    def extractor(self) -> Extractor:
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
        with self.database.write() as connection:
            meta.check_embedder(connection, name)
            meta.set_embedder(connection, name, dimensions)

    @asynccontextmanager
    async def turn(self, key: str) -> AsyncIterator[Engine | None]:
        """Cognee, with the sole use of one dataset; or None while another builder has it."""
        importlib.import_module("graphmem.engine.cognee_engine")  # Slow, so not under the lock.
        with self.database.builder_lock(key, on_loss=_abandon) as taken:
            if not taken:
                yield None
                return
            with self.writing:
                yield await self._current_engine()

    async def drop(self, engine: Engine, key: str) -> None:
        """Remove a dataset. The index goes on serving, and `cognee_search` refills it when asked."""
        with self.database.write() as connection:
            builds.condemn(connection, key)
        await engine.drop(Scope.of_key(key))
        with self.database.write() as connection:
            builds.dropped(connection, key)

    async def drop_if_unsound(self, engine: Engine, key: str) -> None:
        with self.database.read() as connection:
            unsound = builds.is_unsound(connection, key)
        if unsound:
            await self.drop(engine, key)

    async def prune(self, engine: Engine) -> None:
        """Empty Cognee's folder. Without its stamp, every other builder must restart before it goes on."""
        self._stamp.unlink()
        await engine.prune()
        self._clear_folder()

    async def _current_engine(self) -> Engine:
        from graphmem.engine.cognee_engine import Engine

        with self.database.read() as connection:
            dimensions = int(meta.get(connection, "dimensions") or 1)
        wanted = (self._checked_stamp(), dimensions)
        while self._engine is None:
            with self.database.builder_lock("Cognee's set-up") as taken:
                if taken:
                    self._engine = await Engine.open(self.settings, self, dimensions)
                    self._opened_for = wanted
                else:
                    time.sleep(0.1)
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
