"""The writer and reader processes: `python -m benchmarks.faults.actors ROLE NUMBER FOLDER SEED`."""

from __future__ import annotations

import asyncio
import itertools
import random
import sys
import time
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from benchmarks.faults import journal, workload
from benchmarks.faults.workload import CHORES_IN_A_LAP, SCOPES, TOKEN, Step
from graphmem import GraphMemory, Scope
from graphmem.errors import BuildError, StorageError, UnknownMemoryError
from graphmem.index import search
from graphmem.stretches import mark, statement_id
from graphmem.values import OnPending

SESSION = "conversation"
_OUTAGES = (StorageError, BuildError)
_LIFETIME = 1.0
_SAVE_EVERY, _CHORE_EVERY, _SEARCH_EVERY, _RETRY_AFTER = 0.5, 0.2, 0.25, 0.3


class Actor:
    def __init__(self, role: str, number: int, folder: Path, seed: int) -> None:
        self.name, self.number, self.folder, self.seed = f"{role}-{number}", number, folder, seed
        self.memory = GraphMemory(allow_reset=True)

    def record(self, event: str, **details: Any) -> None:
        journal.record(self.folder, self.name, event, **details)

    @property
    def should_stop(self) -> bool:
        return (self.folder / "stop").exists()


class Writer(Actor):
    """Saves in one lane and does chores in another. Like any client, it repeats what got no answer."""

    async def run(self) -> None:
        self._done = [e for e in journal.Follower(self.folder, self.name).news() if e["event"] == "done"]
        await asyncio.gather(
            self._lane("saving", workload.saving, _SAVE_EVERY, 1),
            self._lane("chores", workload.chore, _CHORE_EVERY, CHORES_IN_A_LAP),
        )

    async def _lane(self, lane: str, plan: Callable[[int, int, int], Step], pause: float, lap: int) -> None:
        first = sum(event["lane"] == lane for event in self._done)
        for number in itertools.count(first):
            step = plan(self.seed, self.number, number)
            details = {"lane": lane, "number": number, **asdict(step)}
            while True:
                self.record("begin", **details)
                try:
                    id = await self._do(step, number // lap)
                    break
                except _OUTAGES as error:
                    self.record("outage", **details, message=str(error))
                    await asyncio.sleep(_RETRY_AFTER)
            self.record("done", **details, id=id)
            self._done.append({**details, "id": id})
            if self.should_stop and (number + 1) % lap == 0:
                return
            await asyncio.sleep(0 if self.should_stop else pause)

    async def _do(self, step: Step, lap: int) -> str | None:
        memory, scope = self.memory, None if step.scope is None else SCOPES[step.scope]
        guest, named = (Scope.user(f"{each}-{self.number}-{lap}") for each in ("guest", "named-guest"))
        match step.action:
            case "add" if scope:
                return (await memory.add(workload.text_of(*step.tokens), scope=scope)).id
            case "append" if scope:
                message = {"role": "user", "content": workload.text_of(*step.tokens)}
                await memory.session(SESSION, scope=scope).append(message, id=step.tokens[0])
            case "reset":
                await memory.reset(scope)
            case "restore":  # A repeated reset has left two snapshots.
                restored = {entry.subject for entry in await memory.audit() if entry.action == "restore"}
                for snapshot in reversed(await memory.snapshots()):
                    if snapshot.scope == scope and snapshot.id not in restored:
                        await memory.restore(snapshot)
            case "add as a guest":
                await memory.add(workload.text_of(*step.tokens), scope=guest)
            case "rename the guest":
                await memory.rename(guest, named)
            case "rename" if scope:
                await memory.rename(named, scope, merge=True)
            case "say" if scope:
                kept, doomed = step.tokens
                said = f"User: {workload.statement_of(doomed)} {workload.text_of(kept, 'I')}"
                return (await memory.add(said, scope=scope, thread=f"{self.name}-{lap}")).id
            case "add briefly" if scope:
                await memory.add(workload.text_of(*step.tokens), scope=scope, ttl=_LIFETIME)
                await asyncio.sleep(_LIFETIME)
            case "purge":
                await memory.purge(scope=scope)
            case "erase" | "erase statement":
                await self._erase(step)
            case "erase scope":
                await memory.erase(scope)
        return None

    async def _erase(self, step: Step) -> None:
        id = next(event["id"] for event in self._done if step.tokens[0] in event["tokens"])
        if step.action == "erase statement":  # `profile` would give its id only after a build.
            id = statement_id(id, mark(workload.statement_of(*step.tokens)))
        try:
            await self.memory.erase(id=id)
        except UnknownMemoryError:
            self.record("gone", tokens=step.tokens)  # Right only if an earlier attempt erased it.


class Reader(Actor):
    """Searches for the writers' latest texts: in one lane what is built, in another through the gate."""

    async def run(self) -> None:
        # These scopes are small enough to load, so on PostgreSQL half the readers are made not to.
        self._on_server = bool(self.memory.settings.database_url) and self.number % 2 == 1
        if self._on_server:
            search.LOADED_PARTS = 0
        self._writers = journal.Follower(self.folder, "writer-*")
        self._saved: list[str] = []
        self._chance = random.Random(f"{self.seed} {self.name}")
        await asyncio.gather(self._lane("stale", 200), self._lane("build", 10))

    async def _lane(self, on_pending: OnPending, latest: int) -> None:
        while not self.should_stop:
            await asyncio.sleep(_SEARCH_EVERY if on_pending == "stale" else 4 * _SEARCH_EVERY)
            done = (event for event in self._writers.news() if event["event"] == "done")
            self._saved += [event["tokens"][0] for event in done if event["action"] in ("add", "rename")]
            if self._saved:
                await self._search(self._chance.choice(self._saved[-latest:]), on_pending)

    async def _search(self, token: str, on_pending: OnPending) -> None:
        # A fifth of the searches ask a scope for another's text, which is what would draw out a leak.
        scope = workload.scope_of(self._chance.choice(self._saved) if self._chance.random() < 0.2 else token)
        started = time.monotonic()
        try:
            hits = await self.memory.search(
                workload.text_of(token), scope=SCOPES[scope], on_pending=on_pending
            )
        except _OUTAGES as error:
            self.record("outage", action="search", message=str(error))
            return
        self.record(
            "search",
            started=started,
            scope=scope,
            wanted=token,
            on_pending=on_pending,
            on_server=self._on_server,
            found=[token for hit in hits for token in TOKEN.findall(hit.text)],
            mentioned=TOKEN.findall(repr([(hit.excerpt, hit.via, hit.path) for hit in hits])),
        )


async def _main(role: str, number: str, folder: str, seed: str) -> None:
    actor = Writer if role == "writer" else Reader
    acting = actor(role, int(number), Path(folder), int(seed))
    async with acting.memory:
        await acting.run()


if __name__ == "__main__":
    asyncio.run(_main(*sys.argv[1:]))
