"""The builder's main job: working off pending memories, one batch at a time."""

from __future__ import annotations

import importlib
from dataclasses import asdict

from graphmem.builder.batch import Batch
from graphmem.builder.index_packing import pack_if_due
from graphmem.builder.protocol import Message, Step
from graphmem.builder.resources import BuilderResources
from graphmem.builder.turns import LockWait
from graphmem.graph import Said
from graphmem.index import built_with
from graphmem.ledger import builds, scopes
from graphmem.models.usage import metered

_LONG_AT_ONCE = 3  # Each holds its parts in memory and, on PostgreSQL, a connection.


async def build(resources: BuilderResources, step: Step, scope_ids: list[int], upto: int, wait: bool) -> None:
    """Build these scopes' versions up to `upto`. Without `wait`, leave those that another builder has."""
    waiting, grown, backlog = LockWait(resources.turns, resources.settings), set(), dict[int, int]()
    while backlog := backlog or resources.read(builds.backlog, scope_ids, upto):
        resources.settle_embedder()
        resources.read(built_with.check, resources.settings, building=True)
        for scope_id in backlog:
            with metered() as meter:
                done = await _build_batch(resources, scope_id, upto, queue=len(backlog) == 1)
            if done is not None:
                grown.add(scope_id)
                backlog[scope_id] = sum(resources.read(builds.backlog, [scope_id], upto).values())
                if not backlog[scope_id]:
                    del backlog[scope_id]
                step(done | {"left": sum(backlog.values()), "usage": asdict(meter.usage)})
                break
        else:
            if not wait:
                break
            await waiting.pause(backlog)
            backlog = {}
    if not resources.settings.database_url:
        for scope_id in grown:
            pack_if_due(resources.database, scope_id)


async def _build_batch(
    resources: BuilderResources, scope_id: int, upto: int, *, queue: bool
) -> Message | None:
    """None if the scope has to wait. With `queue`, it waits here for this builder's other jobs."""
    if (stored := resources.read(scopes.by_id, scope_id)) is None:
        return {"built": 0}
    if (ours := resources.turns.scope(stored.scope.node_set)).locked() and not queue:
        return None
    async with ours:
        if not resources.read(builds.backlog, [scope_id], upto):
            return {"built": 0}
        async with resources.turn(stored.scope.node_set) as engine:
            if engine is None:
                return None
            rows = resources.read(builds.next_pending, scope_id)
            if resources.turns.suspended >= _LONG_AT_ONCE and builds.is_long(rows):
                return None
            await (batch := Batch(resources, engine, stored, rows)).build()
            return {"built": batch.built, "unread": batch.languages.unread}


async def warm_up(resources: BuilderResources, step: Step) -> None:
    """Load what a first batch would wait for. No text goes to any model."""
    importlib.import_module("graphmem.engine.cognee_engine")
    resources.embedders.configured  # noqa: B018
    if resources.settings.extractor_name == "local":
        await resources.extract(Said("", "Loads the lexicon.", None))
