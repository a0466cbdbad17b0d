"""Measures whether the profile is true of the user: what is wrongly in it, and what is missing."""

from __future__ import annotations

import json
import random
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

from benchmarks.data import BenchmarkError, fingerprint
from benchmarks.running import Results, common_parser, run, table
from graphmem import Scope, Statement
from graphmem.sync import GraphMemory

Sitting = dict[str, Any]
_TO_READ = 100


def graphmem(files: dict[str, list[Sitting]], options: Namespace) -> Results:
    with GraphMemory(options.work / "stores" / "profile") as memory:
        return {
            name: score(sittings, _profiles(memory, sittings), options.seed)
            for name, sittings in files.items()
        }


def _profiles(memory: GraphMemory, sittings: Sequence[Sitting]) -> list[list[Statement]]:
    """Each sitting is a thread. A labelled one has a user of its own, since a profile shows a repeat once."""
    saved = []
    for sitting in sittings:
        user = Scope.user(fingerprint(sitting if "mine" in sitting else sittings[0]))
        messages = [
            {"role": role, "content": text}
            for exchange in sitting["exchanges"]
            for role, text in zip(("user", "assistant"), exchange, strict=True)
        ]
        memory.remember(messages, scope=user, thread=fingerprint(sitting))
        saved.append((user, fingerprint(sitting)))
    found: dict[str | None, list[Statement]] = {}
    for user in dict(saved):
        for each in memory.profile(user):
            found.setdefault(memory.get(each.memory_id).thread, []).append(each)
    return [found.get(thread, []) for _, thread in saved]


def score(sittings: Sequence[Sitting], profiles: Sequence[Sequence[Statement]], seed: int = 0) -> Results:
    def found(field: str, standing: bool = False) -> list[list[bool]]:
        return [
            [
                _plain(words) in _plain(" ".join(s.text for s in profile if s.standing or not standing))
                for words in sitting[field]
            ]
            for sitting, profile in zip(sittings, profiles, strict=True)
            if sitting.get(field)
        ]

    lines = [each.text for profile in profiles for each in profile]
    shares: dict[str, Sequence[float]] = {
        "Lines a sitting": [len(profile) for profile in profiles],
        "Standing lines": [sum(each.standing for each in profile) for profile in profiles],
        "Others' words": list(map(any, found("not_mine"))),
        "One-offs that stand": list(map(any, found("not_standing", standing=True))),
        "Own kept, by sitting": list(map(all, found("mine"))),
        "Own kept, by item": [each for some in found("mine") for each in some],
    }
    figures = {name: fmean(values) if values else None for name, values in shares.items()}
    return {"figures": figures, "lines to read": random.Random(seed).sample(lines, min(_TO_READ, len(lines)))}


def _plain(text: str) -> str:
    return "".join(text.casefold().split())


def report(results: Results) -> dict[str, str]:
    if not (files := results.get("graphmem")):
        return {}
    rows = [
        [name, *("" if v is None else f"{v:.2f}" for v in each["figures"].values())]
        for name, each in files.items()
    ]
    return {"profile.md": table(["File", *next(iter(files.values()))["figures"]], rows)}


def _read(options: Namespace) -> dict[str, list[Sitting]]:
    try:
        files = {path.stem: list(map(json.loads, path.read_bytes().splitlines())) for path in options.files}
        if not all(some and all(each["exchanges"] for each in some) for some in files.values()):
            raise ValueError("no exchanges")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise BenchmarkError(
            f"A file is not of sittings ({error!r}). docs/benchmarks.md gives the format."
        ) from error
    return files


def main() -> None:
    parser = common_parser("profile", __doc__, ["graphmem"])
    parser.add_argument("files", type=Path, nargs="+", help="JSON Lines of sittings, each reported apart")
    run("profile", parser.parse_args(), {"graphmem": graphmem}, report, _read)


if __name__ == "__main__":
    main()
