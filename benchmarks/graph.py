"""Measures how much of the extracted graph is true: relations that their sentence supports, and people.

It draws relations and people at random from chats, a folder of Markdown and Chinese text, and looks each up
among the labels. Those that have no label yet are printed, to be judged and added.
"""

from __future__ import annotations

import random
import re
from argparse import ArgumentParser
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from benchmarks.data import fingerprint, read_sets
from graphmem.extraction.layout import as_said
from graphmem.extraction.local import extract
from graphmem.graph import Said
from graphmem.recall.splitter import split

LABELS = Path(__file__).with_name("graph_labels.txt")
_CHATS = ("locomo", "realtalk", "beam", "prefeval")
_SHARES = {"chats": 0.5, "docs": 0.25, "Chinese": 0.25}
_SENTENCE = re.compile(r"(?<=[.!?])\s+|(?<=[。！？])|\n\s*\n|\n(?=\s*[-*#|\d])")


class Claim(NamedTuple):
    """Something that the graph says, with the name by which to find it in its text."""

    says: str
    name: str
    said: Said

    @property
    def id(self) -> str:
        return fingerprint([self.says, self.said.text])

    def __str__(self) -> str:
        sentences = (" ".join(each.split()) for each in _SENTENCE.split(self.said.text))
        found = [each for each in sentences if self.name.lower() in re.sub(r"[*`]", "", each).lower()]
        return f"{self.id} {self.says} <= {' // '.join(found[:2]) or ' '.join(self.said.text.split())}"


def texts(data: Path, docs: Path, half: str) -> dict[str, list[Said]]:
    """Each kind's parts. Whole conversations and files belong to one half."""
    groups: dict[str, list[list[dict[str, str]]]] = {kind: [] for kind in _SHARES}
    for each in read_sets(data):
        kind = "chats" if each.name.startswith(_CHATS) else "Chinese" if "memdaily" in each.name else ""
        if kind:
            groups[kind] += [list(corpus.memories) for corpus in each.corpora]
    groups["docs"] = [[{"text": file.read_text(encoding="utf-8")}] for file in sorted(docs.rglob("*.md"))]
    return {
        kind: [
            said
            for rows in of_kind[half == "held-out" :: 2]
            for row in rows
            for said in as_said(row["text"], row.get("speaker"), split(row["text"]))
        ]
        for kind, of_kind in groups.items()
    }


def claims(parts: Sequence[Said]) -> tuple[list[Claim], list[Claim]]:
    """The distinct relations and people, each with the first text that has it."""
    relations: dict[str, Claim] = {}
    people: dict[str, Claim] = {}
    for said in parts:
        graph = extract(said.text, said.speaker)
        for each in graph.relations:
            says = f"{each.source} -{each.label}-> {each.target}"
            relations.setdefault(says.lower(), Claim(says, each.target, said))
        for name in (entity.name for entity in graph.entities if entity.type == "person"):
            people.setdefault(name.lower(), Claim(f"{name} (person)", name, said))
    return list(relations.values()), list(people.values())


def report(name: str, found: dict[str, list[Claim]], size: int, seed: int) -> Iterator[str]:
    lines = LABELS.read_text(encoding="utf-8").splitlines()
    labels = {id: line.startswith("right") for line in lines if line[:1] != "#" for id in line.split()[1:]}
    for kind, share in _SHARES.items():
        drawn = sorted(found[kind], key=lambda claim: random.Random(f"{seed}{claim.id}").random())
        drawn = drawn[: round(size * share)]
        yield from (str(claim) for claim in drawn if claim.id not in labels)
        judged = [labels[claim.id] for claim in drawn if claim.id in labels]
        score = f"{sum(judged)} right of {len(judged)} labelled"
        yield f"{name}, {kind}: {score}; {len(drawn)} drawn of {len(found[kind])}"


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.graph", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recall data")
    parser.add_argument("docs", type=Path, help="a folder of Markdown files")
    parser.add_argument("--half", choices=("tuning", "held-out"), default="tuning")
    parser.add_argument("--size", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    found = {kind: claims(parts) for kind, parts in texts(options.data, options.docs, options.half).items()}
    for place, name in enumerate(("Relations", "People")):
        of_kind = {kind: both[place] for kind, both in found.items()}
        print(*report(name, of_kind, options.size, options.seed), sep="\n")


if __name__ == "__main__":
    main()
