"""Measures graphmem's time, memory and disk, against plain Cognee and Mem0 in the same run."""

from __future__ import annotations

import itertools
import random
import time
from argparse import Namespace
from collections.abc import Sequence
from statistics import median, quantiles
from typing import Any

from benchmarks import speed_report
from benchmarks.data import BenchmarkError, Corpus, DataSet, Row, read_sets, sample
from benchmarks.running import Part, Results, parser_for, run, size
from benchmarks.systems.driver import System
from benchmarks.turns import derive_turns

_SYSTEMS = ("graphmem", "cognee", "mem0")
_WARM_UP = ["What happened last week?", "Who likes to travel?", "Where did they meet?"]
_USER_MEMORIES = 10


def bulk(sets: Sequence[DataSet], options: Namespace) -> Results:
    """The same turns into an empty store. Start-up runs from launch until the first turn can be found."""
    corpus = _conversation(sets, options)
    results: Results = {"memories": len(corpus.memories)}
    for name in _SYSTEMS:
        with System(options.work, name, corpus.scope, empty=True) as system:
            system.build(corpus.scope, corpus.memories[:1])
            start_up = time.perf_counter() - system.started
            seconds = system.build(corpus.scope, corpus.memories[1:])
        system.mark_complete()
        results[name] = {"start-up": start_up, "seconds": seconds, "disk": system.disk()}
    with System.for_corpus(options.work, "graphmem", corpus) as system:
        system.search(corpus.scope, _WARM_UP[:1], query_type="CHUNKS")  # Starts the builder.
        (first,) = system.search(corpus.scope, _WARM_UP[:1], query_type="GRAPH_COMPLETION")
    return results | {"deferred": {"seconds": first["seconds"], "disk": system.disk()}}


def search(sets: Sequence[DataSet], options: Namespace) -> Results:
    """Warm searches of those turns."""
    corpus = _conversation(sets, options)
    results: Results = {"memories": len(corpus.memories)}
    for name in _SYSTEMS:
        with _filled(name, corpus, options) as system:
            results[name] = _latency(system, corpus.scope, corpus.queries)
    return results


def cold(sets: Sequence[DataSet], options: Namespace) -> Results:
    """A whole `graphmem search` process against one that only imports Cognee, in turns."""
    corpus = _conversation(sets, options)
    ours, theirs = _filled("graphmem", corpus, options), System(options.work, "cognee", "import")
    pairs = [
        (_command(ours, corpus.scope, query), theirs.time_python("-c", "import cognee"))
        for query in itertools.islice(itertools.cycle(corpus.queries), options.repeats)
    ]
    return {"graphmem": median(pair[0] for pair in pairs), "cognee": median(pair[1] for pair in pairs)}


def scale(sets: Sequence[DataSet], options: Namespace) -> Results:
    """One scope as it grows from the small size to the large."""
    small, large, scope = options.small, options.large, "growing"
    turns = derive_turns(_chats(sets), large + 2 * options.repeats + 1, options.seed)
    spare, queries = iter(turns[large:]), _queries(sets, options)

    def measure(memories: int, seconds: float) -> Results:
        one_more = median(writer.build(scope, [next(spare)]) for _ in range(options.repeats))
        with System(options.work, "graphmem", scope) as reader:
            latency, memory = _latency(reader, scope, queries), reader.peak_memory()
        return latency | {
            "memories": memories,
            "build per memory": seconds / small,
            "one more": one_more,
            "cold": median(_command(reader, scope, query) for query in queries[: options.repeats]),
            "searcher memory": memory,
            "builder memory": max(builders.values()),
            "disk per memory": writer.disk() / memories,
        }

    writer = System(options.work, "graphmem", scope, empty=True)
    with writer, writer.watching_children() as builders:
        writer.build(scope, [next(spare)])
        first = writer.build(scope, turns[:small])
        before = measure(small, first)
        between = writer.build(scope, turns[small : large - small])
        last = writer.build(scope, turns[large - small : large])
        after = measure(large, last)
    return {"small": before, "large": after, "seconds": first + between + last, "builders": len(builders)}


def users(sets: Sequence[DataSet], options: Namespace) -> Results:
    """Many private scopes in one store. The peers get only the first few."""
    turns = derive_turns(_chats(sets), options.users * _USER_MEMORIES, options.seed)
    everyone = [
        (f"user_{number}", turns[number * _USER_MEMORIES : (number + 1) * _USER_MEMORIES])
        for number in range(options.users)
    ]
    few, queries = options.repeats, _queries(sets, options)

    def measure(system: System, newcomers: Sequence[tuple[str, list[Row]]]) -> Results:
        first_saves = []
        for user, rows in newcomers:
            first_saves.append(system.build(user, rows[:1], user=True))
            system.build(user, rows[1:], user=True)
        return {"first save": median(first_saves)} | _latency(system, everyone[0][0], queries, user=True)

    columns = []
    for name in _SYSTEMS:
        with System(options.work, name, "users", empty=True) as system:
            system.build(*everyone[0], user=True)
            columns.append({"system": name, "users": few + 1} | measure(system, everyone[1 : few + 1]))
            if name == "graphmem":
                columns[-1]["disk per user"] = system.disk() / (few + 1)
                for user, rows in everyone[few + 1 : -few]:
                    system.build(user, rows, user=True)
                columns.append({"system": name, "users": options.users} | measure(system, everyone[-few:]))
        columns[-1]["disk per user"] = system.disk() / columns[-1]["users"]
    return {"memories each": _USER_MEMORIES, "columns": columns}


def _chats(sets: Sequence[DataSet]) -> DataSet:
    if not sets[0].is_chat:
        raise BenchmarkError("The speed benchmark needs a set of chat turns: memories that have a thread.")
    return sets[0]


def _conversation(sets: Sequence[DataSet], options: Namespace) -> Corpus:
    """The turns that the recall benchmark samples too, so that it can reuse the stores."""
    return sample(_chats(sets), options.turns, options.searches, options.seed)


def _queries(sets: Sequence[DataSet], options: Namespace) -> list[str]:
    texts = sorted({question.text for question in _chats(sets).questions})
    return random.Random(options.seed).sample(texts, min(options.searches, len(texts)))


def _filled(name: str, corpus: Corpus, options: Namespace) -> System:
    """A system whose store holds the corpus. Another process does any building."""
    system = System.for_corpus(options.work, name, corpus)
    if not system.is_complete:
        with system:
            system.fill(corpus)
    return system


def _latency(system: System, scope: str, queries: Sequence[str], **options: Any) -> Results:
    system.search(scope, _WARM_UP, **options)
    seconds = [result["seconds"] for result in system.search(scope, queries, **options)]
    p95 = quantiles(seconds, n=20, method="inclusive")[-1] if len(seconds) > 1 else seconds[0]
    return {"p50": median(seconds), "p95": p95}


def _command(system: System, scope: str, query: str) -> float:
    return system.time_python("-m", "graphmem", "search", "--scope", scope, "--", query)


PARTS: dict[str, Part] = {"bulk": bulk, "search": search, "cold": cold, "scale": scale, "users": users}


def main() -> None:
    parser = parser_for("speed", __doc__, PARTS)
    parser.add_argument("--searches", type=size, default=100, help="different questions per latency")
    parser.add_argument("--repeats", type=size, default=5, help="trials of each slower measure")
    parser.add_argument("--small", type=size, default=3000, help="memories in the small scope")
    parser.add_argument("--large", type=size, default=30000, help="memories in the large scope")
    parser.add_argument("--users", type=size, default=1000, help="user scopes")
    options = parser.parse_args()
    if options.large < 2 * options.small or options.users <= 2 * options.repeats:
        parser.error("--large must be at least twice --small, and --users more than twice --repeats")
    run("speed", options, PARTS, speed_report.report, lambda _: read_sets(options.data, options.sets))


if __name__ == "__main__":
    main()
