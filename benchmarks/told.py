"""Measures what a context tells when more is known than fits, beside vectors on the user's messages."""

from __future__ import annotations

import json
import time
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean, median

import numpy as np

from benchmarks.data import Corpus, DataSet, Row, read_sets
from benchmarks.lives.life import Ask
from benchmarks.lives.scores import within
from benchmarks.metrics import recall_at
from benchmarks.running import Results, common_parser, run, table
from graphmem import Scope
from graphmem.models.local import load_local_embedder
from graphmem.recall.language import needs_multilingual
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL
from graphmem.sync import GraphMemory

_BUDGET, _IN_A_ROW, _HITS, _SESSIONS = 1000, 40, 100, 5
_ONE_SITTING = timedelta(minutes=30)
_SIZES = (300, 3000)

Answer = tuple[str, list[str]]
"""A context, and the keys of the hits."""
System = Callable[[str, Sequence[Row], Sequence[str]], list[Answer]]


@dataclass(frozen=True)
class Data:
    sets: Sequence[DataSet]
    lives: dict[str, tuple[list[Row], list[Ask]]]


def _with_graphmem(memory: GraphMemory) -> System:
    def answers(name: str, rows: Sequence[Row], queries: Sequence[str]) -> list[Answer]:
        memory.add_many(rows, scope=(user := Scope.user(name)))
        return [
            (
                memory.context(query, scope=user),
                [hit.key or "" for hit in memory.search(query, scope=user, limit=_HITS)],
            )
            for query in queries
        ]

    return answers


def _with_vectors(name: str, rows: Sequence[Row], queries: Sequence[str]) -> list[Answer]:
    """The user's messages by cosine, with the multilingual model where most of them need it."""
    own = [row for row in rows if row["text"].startswith("User: ")]
    said = [row["text"].removeprefix("User: ").partition("\nAssistant: ")[0] for row in own]
    model = MULTILINGUAL_MODEL if fmean(map(needs_multilingual, said)) > 0.5 else DEFAULT_EMBEDDING_MODEL
    embed = load_local_embedder(model).embed
    orders = np.argsort(-embed(queries) @ embed(said).T)[:, :_HITS]
    return [
        (within(_BUDGET, (said[n] for n in order)), [own[n].get("key", "") for n in order])
        for order in orders
    ]


def _measure(system: System, data: Data) -> Results:
    results = {each.name: _of_set(system, each) for each in data.sets}
    asked = [
        (ask, context, any("一" <= c <= "鿿" for c in ask.text))
        for name, (rows, asks) in data.lives.items()
        for ask, (context, _) in zip(asks, system(name, rows, [ask.text for ask in asks]), strict=True)
    ]
    shares = {
        "covered": [ask.is_covered(context) for ask, context, _ in asked],
        "constraints": [ask.is_covered(context) for ask, context, _ in asked if ask.kind == "constraint"],
        "Chinese": [ask.is_covered(context) for ask, context, is_chinese in asked if is_chinese],
        "only the outdated": [
            ask.is_only_outdated(context) for ask, context, _ in asked if ask.kind == "changed"
        ],
    }
    return results | {"dense lives": {name: fmean(some) for name, some in shares.items() if some}}


def _of_set(system: System, data: DataSet) -> Results:
    told, found, sessions = [], [], []
    for corpus in data.corpora:
        rows = {row["key"]: row for row in corpus.memories}
        for question, (context, keys) in zip(
            corpus.questions, system(corpus.scope, corpus.memories, corpus.queries), strict=True
        ):
            told.append(all(shows(context, rows[key]["text"]) for key in question.evidence))
            best = list(dict.fromkeys(rows[key]["thread"] for key in keys))[:_SESSIONS]
            sessions.append([rows[key]["thread"] in best for key in question.evidence])
            found.append(keys)
    return {
        "told": fmean(told),
        "Recall@10": recall_at(10, data.questions, found),
        "any evidence in five sessions": fmean(map(any, sessions)),
        "all of it": fmean(map(all, sessions)),
    }


def shows(context: str, turn: str) -> bool:
    context, said = " ".join(context.split()), " ".join(turn.partition(": ")[2].split())
    return any(said[at : at + _IN_A_ROW] in context for at in range(max(1, len(said) - _IN_A_ROW + 1)))


def graphmem(data: Data, options: Namespace) -> Results:
    with GraphMemory(options.work / "stores" / "told") as memory:
        return _measure(_with_graphmem(memory), data)


def growth(data: Data, options: Namespace) -> Results:
    """A context's median time at two lengths of history, taken in turns. The talk is the sets' own."""
    exchanges = [row for each in data.sets for corpus in each.corpora for row in _exchanges(corpus)]
    queries = [question.text for each in data.sets for question in each.questions][:100]
    users = {Scope.user(f"growth-{size}"): exchanges[:size] for size in _SIZES}
    times: dict[Scope, list[float]] = {user: [] for user in users}
    with GraphMemory(options.work / "stores" / "told") as memory:
        for user, rows in users.items():
            memory.add_many(rows, scope=user)
            memory.build(scope=user)
        for query, user in ((query, user) for query in queries for user in users):
            start = time.perf_counter()
            memory.context(query, scope=user)
            times[user].append(time.perf_counter() - start)
    return {f"{len(users[user]):,} exchanges": 1000 * median(some) for user, some in times.items()}


def _exchanges(corpus: Corpus) -> Iterator[Row]:
    for said, reply in zip(corpus.memories, corpus.memories[1:], strict=False):
        if said["text"].startswith("User: "):
            yield {
                "text": f"{said['text']}\n{reply['text'][:300]}",
                "at": said["at"],
                "thread": said["thread"],
            }


def _life(path: Path) -> tuple[list[Row], list[Ask]]:
    life, rows, last, sitting = json.loads(path.read_bytes()), [], None, 0
    for at, said, reply in life["exchanges"]:
        now = datetime.fromisoformat(at)
        last, sitting = now, sitting + (last is None or now - last > _ONE_SITTING)
        rows.append(
            {
                "text": f"User: {said}\nAssistant: {reply}",
                "at": at,
                "thread": f"t{sitting}",
                "kind": "episodic",
            }
        )
    return rows, [
        Ask(q["ask"], tuple(q["current"]), tuple(q.get("stale", ())), q["kind"]) for q in life["questions"]
    ]


def report(results: Results) -> dict[str, str]:
    systems = [name for name in ("graphmem", "vectors") if name in results]
    rows = [
        [f"{name}: {measure}", *(f"{results[system][name][measure]:.2f}" for system in systems)]
        for name, measures in (results[systems[0]] if systems else {}).items()
        for measure in measures
    ]
    times = "; ".join(f"{ms:.1f} ms at {size}" for size, ms in results.get("growth", {}).items())
    return {"told.md": table(["Measure", *systems], rows) + f"\n\nA context takes {times}." * bool(times)}


def _read(options: Namespace) -> Data:
    lives = {path.stem: _life(path) for path in sorted(options.lives.glob("*.json"))} if options.lives else {}
    return Data(read_sets(options.data, options.sets) if options.data else [], lives)


def main() -> None:
    parts = {"graphmem": graphmem, "vectors": lambda data, _: _measure(_with_vectors, data), "growth": growth}
    parser = common_parser("told", __doc__, parts)
    parser.add_argument("--data", type=Path, help="the folder of *.memories.jsonl and *.questions.jsonl")
    parser.add_argument("--sets", nargs="+", default=(), metavar="NAME", help="its sets of assistant chats")
    parser.add_argument("--lives", type=Path, help="a folder of dense lives")
    run("told", parser.parse_args(), parts, report, _read)


if __name__ == "__main__":
    main()
