"""Whom to kill and when. The seed fixes the plan; where each kill lands still depends on timing."""

from __future__ import annotations

import itertools
import random
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

from benchmarks.faults import journal
from benchmarks.faults.cluster import Cluster
from benchmarks.faults.journal import Event

AIMS = ("reset", "restore", "erase", "rename", "purge", "erase statement")
_AIMED_SHARE = 0.3


@dataclass(frozen=True)
class Kill:
    victim: str
    during: str | None
    after: float


def plan(seed: int, count: int, pause: float, servers: list[str]) -> list[Kill]:
    """Victims take equal turns. Of the kills aimed at a chore, half hit its writer and half anyone.

    An owner is a process that has started a builder, which others may be using.
    """
    chance = random.Random(seed)
    victims = ["builder", "owner", "worker", *sorted(servers), "writer"]
    aimed = min(count, max(len(AIMS), round(count * _AIMED_SHARE)))
    pairs: list[tuple[str, str | None]] = [
        (chance.choice(victims) if n // len(AIMS) % 2 else "writer", AIMS[n % len(AIMS)])
        for n in range(aimed)
    ]
    pairs += [(victim, None) for victim in itertools.islice(itertools.cycle(victims), count - aimed)]
    chance.shuffle(pairs)
    return [Kill(victim, during, 0 if during else chance.uniform(0, 2 * pause)) for victim, during in pairs]


class Killer:
    def __init__(self, cluster: Cluster, seed: int, deadline: float) -> None:
        self._cluster, self._deadline = cluster, deadline
        self._chance = random.Random(f"{seed} killer")
        self._writers = journal.Follower(cluster.folder, "writer-*")
        self._chores: dict[str, Event] = {}
        """What each writer is in the middle of."""

    def carry_out(self, kill: Kill) -> None:
        cluster = self._cluster
        self.sleep(kill.after)
        while kill.victim in ("builder", "owner") and not cluster.builders():
            self.sleep(0.1)
        writer = self._hold_during(kill.during) if kill.during else self._chance.choice(cluster.writers)
        self._catch_up()
        during = [e for name, e in self._chores.items() if kill.victim != "writer" or name == writer]
        journal.record(cluster.folder, "killer", "kill", victim=kill.victim, during=[_aim(e) for e in during])
        if kill.victim != "writer":
            cluster.processes[writer].resume()
        if kill.victim == "builder":
            while not (builders := cluster.builders()):
                self.sleep(0.1)
            with suppress(psutil.NoSuchProcess):
                self._chance.choice(builders).kill()
            return
        while kill.victim == "owner":
            if owners := cluster.owners():
                return self._restart(self._chance.choice(owners))
            self.sleep(0.1)
        name = {"writer": writer, "worker": self._chance.choice(cluster.workers)}.get(
            kill.victim, kill.victim
        )
        self._restart(name)

    def _restart(self, name: str) -> None:
        self._cluster.kill_and_restart(name, down=self._chance.uniform(0, 1))
        self._chores.pop(name, None)

    def sleep(self, seconds: float) -> None:
        time.sleep(seconds)
        self._cluster.look_after()
        if time.monotonic() > self._deadline:
            raise TimeoutError

    def _hold_during(self, action: str) -> str:
        """Suspend a writer a moment into this chore, so that the kill cannot come too late."""
        while True:
            self.sleep(0.005)
            for event in self._catch_up():
                if event["event"] == "begin" and _aim(event) == action:
                    time.sleep(self._chance.choice([0.005, 0.02, 0.1]) * self._chance.random())
                    process = self._cluster.processes[event["author"]]
                    process.suspend()
                    self._catch_up()
                    if self._chores.get(event["author"]) is event:
                        return str(event["author"])
                    process.resume()

    def _catch_up(self) -> list[Event]:
        news = [event for event in self._writers.news() if event.get("lane") == "chores"]
        for event in news:
            self._chores.pop(event["author"], None)
            if event["event"] == "begin" and _aim(event) in AIMS:
                self._chores[event["author"]] = event
        return news


def _aim(event: Event) -> str:
    return str(event["action"]).removesuffix(" scope").removesuffix(" the guest")
