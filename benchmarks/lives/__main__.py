"""Measures what an agent is told after months of talk, with graphmem, Mem0 and plain vectors, and no LLM."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TypeAlias

from benchmarks.data import BenchmarkError, Corpus
from benchmarks.lives.life import Life, read_lives, with_noise
from benchmarks.lives.scores import report, score, within
from benchmarks.running import Results, common_parser, run, size
from benchmarks.systems import peers
from benchmarks.systems.driver import Result, System

Folders: TypeAlias = Mapping[str, Sequence[Life]]

_HITS = 20  # More than the budget holds.


def graphmem(folders: Folders, options: Namespace) -> Results:
    """Each life is a user of one store."""
    store = "lives-turn-by-turn" if options.turn_by_turn else "lives"
    with System(options.work, "graphmem", store, empty=options.rebuild) as system:
        return {
            name: score(lives, [_told(system, life, options) for life in lives])
            for name, lives in folders.items()
        }


def _told(system: System, life: Life, options: Namespace) -> list[str]:
    user = life.corpus.scope
    lived = system.folder / f"{user}.complete"
    if not lived.exists():
        system.ask(
            "live", [{"user": user, "exchanges": life.exchanges, "turn_by_turn": options.turn_by_turn}]
        )
        lived.touch()
    results = system.ask(
        "told", [{"user": user, "question": ask.text, "budget": options.budget} for ask in life.asks]
    )
    contexts = [result["context"] for result in results]
    for ask, context in zip(life.asks, contexts, strict=True):
        if options.misses and not ask.is_covered(context):
            print(f"{life.name}, {ask.kind}: {ask.text} Needs {ask.current}.\n{context}\n", file=sys.stderr)
    return contexts


def _peer(name: str, folders: Folders, options: Namespace) -> Results:
    corpora = [life.corpus for lives in folders.values() for life in lives]
    contexts = map(
        partial(_filled, options.budget), corpora, peers.search(options.work, name, corpora, _HITS)
    )
    return {folder: score(lives, [next(contexts) for _ in lives]) for folder, lives in folders.items()}


def _filled(budget: int, corpus: Corpus, found: Sequence[Result]) -> list[str]:
    texts = {row["key"]: row["text"] for row in corpus.memories}
    return [within(budget, (texts[key] for key in result["keys"])) for result in found]


def _read(options: Namespace) -> Folders:
    folders = {
        folder.resolve().name: [
            with_noise(life, options.one_offs, options.seed) for life in read_lives(folder)
        ]
        for folder in options.folders
    }
    if len(folders) < len(options.folders):
        raise BenchmarkError("Results go by a folder's name, so each folder needs a name of its own.")
    return folders


PARTS = {"graphmem": graphmem, "vectors": partial(_peer, "vectors"), "mem0": partial(_peer, "mem0")}


def main() -> None:
    parser = common_parser("lives", __doc__, PARTS)
    parser.add_argument("folders", type=Path, nargs="+", help="folders of lives, each reported apart")
    parser.add_argument("--one-offs", type=int, default=100, help="one-off requests mixed into each life")
    parser.add_argument("--budget", type=size, default=1000, help="tokens for each context")
    parser.add_argument("--turn-by-turn", action="store_true", help="recall and build in every turn")
    parser.add_argument("--rebuild", action="store_true", help="empty graphmem's store first")
    parser.add_argument("--misses", action="store_true", help="print graphmem's contexts that fall short")
    options = parser.parse_args()
    if options.one_offs < 0:
        parser.error("--one-offs must be 0 or more")
    run("lives", options, PARTS, report, _read)


if __name__ == "__main__":
    main()
