"""The fifth guard: code says whose memory a model uses, and the model cannot.

Every tool acts through a `Bound`. It takes no scope and no user, treats an id from another scope as
unknown, and has no way to reset or erase.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Concatenate

from graphmem.guards import gate
from graphmem.guards.gate import P, T
from graphmem.index.coverage import LookUp
from graphmem.ledger.store import Store
from graphmem.scheduling.background import BackgroundBuilds
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.stretches import memory_id_of
from graphmem.talk import editing
from graphmem.values import Memory, Saved


@dataclass(frozen=True)
class Bound:
    """Reads one scope, or with None all shared scopes."""

    runtime: Runtime
    background: BackgroundBuilds
    scope: Scope | None
    patience: float
    """Seconds for which a search waits for a build."""

    async def wait(self) -> list[str]:
        """Give pending memories a bounded time to build. Returns a note if the build has failed."""
        error = await self.background.wait([self.scope] if self.scope else None, self.patience)
        return [f"The build failed: {error}"] if error else []

    async def read(
        self, work: Callable[Concatenate[Store, LookUp, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await gate.read(self.runtime, self.scope, "stale", work, *args, **kwargs)


@dataclass(frozen=True)
class BoundWriter(Bound):
    scope: Scope

    async def read(
        self, work: Callable[Concatenate[Store, LookUp, P], T], *args: P.args, **kwargs: P.kwargs
    ) -> T:
        return await gate.read_for_turn(self.runtime, self.scope, "include", work, *args, **kwargs)

    async def save(self, text: str, pinned: bool | None) -> Saved:
        saved = await self.runtime.call(Store.add_one, self.scope, {"text": text, "pinned": pinned})
        self.background.start([self.scope])
        return saved

    async def get(self, id: str) -> Memory:
        return await self.runtime.call(editing.get, self.runtime.index, id, self.scope)

    async def correct(self, id: str, text: str, pinned: bool | None) -> tuple[Saved, list[str]]:
        if id == memory_id_of(id):
            corrected = await self.runtime.call(Store.replace, id, text, self.scope, pinned)
        else:
            index, fields = self.runtime.index, {"pinned": pinned}
            corrected = await self.runtime.call(editing.update, index, id, text, self.scope, fields), []
        self.background.start([self.scope])
        return corrected

    async def forget(self, id: str) -> None:
        await self.runtime.call(editing.forget, self.runtime.index, id, self.scope)
        self.background.start([self.scope])
