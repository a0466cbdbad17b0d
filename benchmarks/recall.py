"""Measures how much evidence graphmem, Mem0, plain vectors and plain Cognee find, with no LLM."""

from __future__ import annotations

import json
from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks import recall_report
from benchmarks.data import (
    DEFAULT_CUT_OFF,
    Corpus,
    DataSet,
    as_reported,
    fingerprint,
    in_lower_case,
    read_sets,
    sample,
)
from benchmarks.metrics import context_recall, recall_at
from benchmarks.running import Part, Results, parser_for, run, size
from benchmarks.systems import peers
from benchmarks.systems.driver import Result, System
from benchmarks.systems.setups import mem0_description
from benchmarks.weights import leave_one_out
from graphmem.recall.ranking import STAGES

_UNRELATED_QUESTIONS = 100
_CUT_OFFS = (2, 5, 10)  # Reported in the JSON, beside each set's own.


def graphmem(sets: Sequence[DataSet], options: Namespace) -> Results:
    """Default settings on every question, and the relevance threshold."""
    results = {}
    with System(options.work, "graphmem", "recall") as system:
        for data in sets:
            _build(system, data)
            found = _search(system, data)
            results[data.name] = _scores(data, found) | {
                "above the floor": _recall(data, [_above_floor(result, data.k) for result in found]),
                "silent when related": _silent(found, data.k),
                "silent when unrelated": _silent_when_unrelated(system, data, sets),
            }
    return results


def stages(sets: Sequence[DataSet], options: Namespace) -> Results:
    """Each stage switched off in turn."""
    variants = {
        "All stages": [],
        **{f"Without {stage}": [stage] for stage in STAGES if stage != "sentences"},
        "Keywords and vectors only": [stage for stage in STAGES if stage not in ("keywords", "vectors")],
    }
    results = {}
    with System(options.work, "graphmem", "recall") as system:
        for data in sets:
            _build(system, data)
            scores = {
                name: _recall(data, _search(system, data, without=off)) for name, off in variants.items()
            }
            results[data.name] = {"k": data.k, "variants": scores}
            if all("at" in row for corpus in data.corpora for row in corpus.memories):
                results[data.name]["on the last day"] = {
                    "with freshness": _on_the_last_day(system, data, []),
                    "without freshness": _on_the_last_day(system, data, ["freshness"]),
                }
    return results


def weights(sets: Sequence[DataSet], options: Namespace) -> Results:
    """Each chat set, under the weights that the other chat sets choose."""
    chats = [data for data in sets if data.is_chat]
    with System(options.work, "graphmem", "recall") as system:
        for data in chats:
            _build(system, data)
        return (
            leave_one_out(chats, lambda data, changed: _recall(data, _search(system, data, weights=changed)))
            if len(chats) > 1
            else {}
        )


def vectors(sets: Sequence[DataSet], options: Namespace) -> Results:
    """Every question, by cosine alone, with the English embedder whatever the language."""
    return {"sets": _peer(options.work, "vectors", sets)}


def mem0(sets: Sequence[DataSet], options: Namespace) -> Results:
    """Every question, with a store for each scope."""
    return {"description": mem0_description(options.work), "sets": _peer(options.work, "mem0", sets)}


def _peer(work: Path, name: str, sets: Sequence[DataSet]) -> Results:
    corpora = [corpus for data in sets for corpus in data.corpora]
    found = iter(peers.search(work, name, corpora, max(map(_limit, sets))))
    return {data.name: _scores(data, [each for _ in data.corpora for each in next(found)]) for data in sets}


def cognee(sets: Sequence[DataSet], options: Namespace) -> Results:
    """Plain Cognee against graphmem, on a sample of each set."""
    results = {}
    for data in sets:
        memories = options.turns if data.is_chat else options.passages
        corpus = sample(data, memories, options.questions, options.seed)
        ways = [{"query_type": kind, "limit": data.k} for kind in ("CHUNKS", "GRAPH_COMPLETION")]
        chunks, graph = _plain_cognee(options.work, corpus, ways)
        with System.for_corpus(options.work, "graphmem", corpus) as system:
            system.fill(corpus)
            hits = system.search(corpus.scope, corpus.queries, data.k)
            ours = system.search(corpus.scope, corpus.queries, data.k, query_type="GRAPH_COMPLETION")
        texts = {row["key"]: row["text"] for row in corpus.memories}
        contexts = {
            "search": ["\n".join(texts[key] for key in result["keys"]) for result in hits],
            "cognee_search": [result["context"] for result in ours],
            "CHUNKS": [result["context"] for result in chunks],
            "GRAPH_COMPLETION": [result["context"] for result in graph],
        }
        results[data.name] = {
            "k": data.k,
            "memories": len(corpus.memories),
            "questions": len(corpus.questions),
            "recall": {way: context_recall(corpus, each) for way, each in contexts.items()},
            "characters": {way: fmean(map(len, each)) for way, each in contexts.items()},
        }
    return results


def _plain_cognee(work: Path, corpus: Corpus, ways: list[dict[str, Any]]) -> list[list[Result]]:
    """The results for each way of searching. They are kept, since graphmem's code cannot sway them."""
    system = System.for_corpus(work, "cognee", corpus)
    kept = system.folder / f"found-{fingerprint([corpus.queries, ways])}.json"
    if not kept.exists():
        with system:
            system.fill(corpus)
            kept.write_text(json.dumps([system.search(corpus.scope, corpus.queries, **way) for way in ways]))
    results: list[list[Result]] = json.loads(kept.read_text())
    return results


def _build(system: System, data: DataSet) -> None:
    """Saving the same memories again changes nothing, so a second run only searches."""
    for corpus in data.corpora:
        system.build(corpus.scope, corpus.memories)


def _search(system: System, data: DataSet, **options: Any) -> list[Result]:
    return [
        found
        for each in data.corpora
        for found in system.search(each.scope, each.queries, _limit(data), **options)
    ]


def _limit(data: DataSet) -> int:
    return max(data.k, *_CUT_OFFS)


def _on_the_last_day(system: System, data: DataSet, without: list[str]) -> float:
    """Years later all turns are equally stale. Freshness matters most while a conversation is live."""
    found = []
    for corpus in data.corpora:
        end = max((row["at"] for row in corpus.memories), key=datetime.fromisoformat)
        found += system.search(corpus.scope, corpus.queries, _limit(data), as_of=end, without=without)
    return _recall(data, found)


def _recall(data: DataSet, found: Sequence[Result]) -> float:
    return recall_at(data.k, data.questions, [result["keys"] for result in found])


def _scores(data: DataSet, found: Sequence[Result]) -> Results:
    questions, keys = data.questions, [result["keys"] for result in found]
    categories = {}
    for category in sorted({question.category for question in questions}):
        rows = [row for row, question in enumerate(questions) if question.category == category]
        categories[category] = recall_at(
            data.k, [questions[row] for row in rows], [keys[row] for row in rows]
        )
    return {
        "k": data.k,
        "memories": sum(len(corpus.memories) for corpus in data.corpora),
        "questions": len(questions),
        "recall": _recall(data, found),
        "recall at": {str(k): recall_at(k, questions, keys) for k in _CUT_OFFS},
        "by category": categories,
    }


def _above_floor(result: Result, k: int) -> Result:
    hits = zip(result["keys"][:k], result["relevant"][:k], strict=True)
    return {"keys": [key for key, relevant in hits if relevant]}


def _silent(found: Sequence[Result], k: int) -> float:
    """The share of searches in which no hit passes the floor."""
    return fmean(not any(result["relevant"][:k]) for result in found)


def _silent_when_unrelated(system: System, data: DataSet, sets: Sequence[DataSet]) -> float | None:
    """Chats are asked the passages' questions, and passages the chats'."""
    queries = [
        question.text for other in sets if other.is_chat != data.is_chat for question in other.questions
    ]
    queries = queries[:: max(1, len(queries) // _UNRELATED_QUESTIONS)]
    return _silent(system.search(data.corpora[0].scope, queries), data.k) if queries else None


PARTS: dict[str, Part] = {
    "graphmem": graphmem,
    "stages": stages,
    "weights": weights,
    "vectors": vectors,
    "mem0": mem0,
    "cognee": cognee,
}


def _cut_off(text: str) -> tuple[str, int]:
    name, _, k = text.rpartition("=")
    if not name or not k.isdecimal() or int(k) < 1:
        raise ArgumentTypeError("must be a set's name and a cut-off of 1 or more, such as notes=5")
    return name, int(k)


def _read(options: Namespace) -> list[DataSet]:
    sets = read_sets(options.data, options.sets, dict(options.k))
    reported = [part for data in sets for part in as_reported(data)]
    return reported + [in_lower_case(data) for data in sets if data.name in options.lower_case]


def main() -> None:
    parser = parser_for("recall", __doc__, PARTS)
    parser.add_argument("--passages", type=size, default=80, help="passages that plain Cognee gets per set")
    parser.add_argument("--questions", type=size, default=60, help="the most questions in a sample")
    parser.add_argument(
        "--lower-case", nargs="+", default=(), metavar="NAME", help="sets to run in lower case too"
    )
    parser.add_argument(
        "--k",
        type=_cut_off,
        nargs="+",
        default=(),
        metavar="NAME=K",
        help=f"a set's cut-off, in place of its customary one or {DEFAULT_CUT_OFF}",
    )
    run("recall", parser.parse_args(), PARTS, recall_report.report, _read)


if __name__ == "__main__":
    main()
