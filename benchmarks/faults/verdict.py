"""Compares what the processes were told with what is there. It reads no store."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from benchmarks.faults.journal import Event
from benchmarks.faults.kills import AIMS
from benchmarks.faults.remains import Remains
from benchmarks.faults.workload import KEEPING, REMOVING, TOKEN, scope_of

CHECKS = (
    "lost",
    "doubled",
    "from another scope",
    "searchable before confirmed",
    "erased text back",
    "orphan processes",
    "crashes and hangs",
    "text or passwords in logs",
)


@dataclass(frozen=True)
class Evidence:
    events: list[Event]
    remains: Remains
    traces: set[str]
    orphans: list[str]
    crashes: list[str]
    logs: str
    passwords: list[str]

    def of_kind(self, event: str, *actions: str) -> list[Event]:
        return [e for e in self.events if e["event"] == event and (not actions or e["action"] in actions)]

    def first_times(self, event: str, *actions: str) -> dict[str, float]:
        """By token: when this first happened to it."""
        return {token: e["time"] for e in reversed(self.of_kind(event, *actions)) for token in e["tokens"]}


def faults(evidence: Evidence) -> dict[str, list[str]]:
    """What went wrong, under each of the CHECKS."""
    found: dict[str, list[str]] = {check: [] for check in CHECKS}
    for check, detail in (*_at_the_end(evidence), *_in_searches(evidence)):
        found[check].append(detail)
    found["orphan processes"] += evidence.orphans
    found["crashes and hangs"] += evidence.crashes
    said = evidence.logs + repr([event["message"] for event in evidence.of_kind("outage")])
    found["text or passwords in logs"] += TOKEN.findall(said)
    found["text or passwords in logs"] += ["a password" for word in evidence.passwords if word in said]
    return found


def _at_the_end(evidence: Evidence) -> Iterator[tuple[str, str]]:
    remains = evidence.remains
    erasing = Counter(token for e in evidence.of_kind("begin", *REMOVING) for token in e["tokens"])
    erased = evidence.first_times("done", *REMOVING).keys()
    memories = evidence.first_times("done", *KEEPING).keys() - erasing.keys()
    messages = evidence.first_times("done", "append").keys() - erasing.keys()
    in_cognee = [(scope, token) for scope, tokens in remains.in_cognee.items() for token in tokens]
    for place, expected, held in [
        ("list", memories, remains.listed),
        ("search", memories, remains.found),
        ("sessions", messages, remains.in_sessions),
        ("Cognee", {token for token in memories if scope_of(token) in remains.in_cognee}, in_cognee),
    ]:
        counts = Counter(token for _, token in held)
        yield from (("lost", f"{token} from {place}") for token in expected - counts.keys())
        yield from (("doubled", f"{token} in {place}") for token, count in counts.items() if count > 1)
        yield from (("erased text back", f"{token} in {place}") for token in erased & counts.keys())
        yield from (("from another scope", f"{t} in {place} of {s}") for s, t in held if scope_of(t) != s)
    yield from (("erased text back", f"{token} in a file or table") for token in erased & evidence.traces)
    # This also shows that the scan can see text.
    yield from (("lost", f"{token} from files and tables") for token in memories - evidence.traces)
    yield from (("lost", f"{t} before its erasure") for t in evidence.first_times("gone") if erasing[t] < 2)


def _in_searches(evidence: Evidence) -> Iterator[tuple[str, str]]:
    confirmed = evidence.first_times("confirmed")
    erasing = evidence.first_times("begin", *REMOVING)
    erased = evidence.first_times("done", *REMOVING)
    resets = _resets(evidence)
    for search in evidence.of_kind("search"):
        scope, wanted, start, end = (search[name] for name in ("scope", "wanted", "started", "time"))
        by = f"by {search['author']}"
        for token, count in Counter[str](search["found"]).items():
            if count > 1:
                yield "doubled", f"{token} in one search {by}"
            if confirmed.get(token, math.inf) > end:
                yield "searchable before confirmed", f"{token} {by}"
            if erased.get(token, math.inf) < start:
                yield "erased text back", f"{token} in a search {by}"
        # A hit's reasons may repeat the query's words.
        for token in set(search["found"]) | (set(search["mentioned"]) - {wanted}):
            if scope_of(token) != scope:
                yield "from another scope", f"{token} in scope {scope} {by}"
        away = any(
            emptied in (None, scope) and since < end and start < until for emptied, since, until in resets
        )
        due = search["on_pending"] == "build" and scope_of(wanted) == scope and not away
        if due and erasing.get(wanted, math.inf) > end and wanted not in search["found"]:
            yield "lost", f"{wanted} from a search {by}"


def _resets(evidence: Evidence) -> list[tuple[int | None, float, float]]:
    """Each reset's scope, when it began, and when it had been undone."""
    restores = evidence.of_kind("done", "restore")
    return [
        (
            reset["scope"],
            reset["time"],
            min(
                (e["time"] for e in restores if e["author"] == reset["author"] and e["time"] > reset["time"]),
                default=math.inf,
            ),
        )
        for reset in evidence.of_kind("begin", "reset")
    ]


def figures(evidence: Evidence) -> dict[str, Any]:
    kills, searches = evidence.of_kind("kill"), evidence.of_kind("search")
    writers_killed = [kill["during"] for kill in kills if kill["victim"] == "writer"]
    ungated = [search for search in searches if search["on_pending"] == "stale"]
    timed = {
        "all": ungated,
        "scope loaded": [search for search in ungated if not search["on_server"]],
        "ranked on the server": [search for search in ungated if search["on_server"]],
        "waiting for the build": [search for search in searches if search["on_pending"] == "build"],
    }
    return {
        "kills": len(kills),
        "victims": dict(Counter(kill["victim"] for kill in kills)),
        "kills while some writer was in": {aim: sum(aim in kill["during"] for kill in kills) for aim in AIMS},
        "writers killed in their own": {aim: writers_killed.count([aim]) for aim in AIMS},
        "acknowledged": dict(Counter(event["action"] for event in evidence.of_kind("done"))),
        "calls refused during an outage": len(evidence.of_kind("outage")),
        "hits checked": sum(len(search["found"]) for search in searches),
        "search": {name: _latency(some) for name, some in timed.items() if some},
    }


def _latency(searches: list[Event]) -> dict[str, float]:
    p50, p99 = np.percentile([1000 * (search["time"] - search["started"]) for search in searches], [50, 99])
    return {"count": len(searches), "p50_ms": round(float(p50), 1), "p99_ms": round(float(p99), 1)}
