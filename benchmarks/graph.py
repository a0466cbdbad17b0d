"""Measures the extracted graph: the share of stated relations that it has, and the share of it that is true.

Sentences are drawn at random from chats, documents and Chinese text, and each is extracted alone. A sentence
or an extracted relation that has no label yet is printed, to be judged and added to the labels.
"""

from __future__ import annotations

import re
from argparse import ArgumentParser
from collections import Counter
from collections.abc import Container, Iterator
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt

from benchmarks.data import fingerprint, read_sets
from graphmem.extraction.local import extract
from graphmem.graph import Relation

LABELS = Path(__file__).with_name("graph_labels.txt")
_CHATS = ("locomo-dev", "realtalk-dev", "longmemeval-dev", "prefeval-dev", "memora-dev")
_SIZES = {**dict.fromkeys(_CHATS, 60), "hotpotqa": 50, "Markdown": 100, "memdaily-dev": 100}
_KINDS = {**dict.fromkeys(_CHATS, "chats"), "hotpotqa": "docs", "Markdown": "docs", "memdaily-dev": "Chinese"}
_SENTENCE_END = re.compile(r"(?<=[^A-Z][.!?])\s+(?![a-z])|(?<=[。！？])|\n")


class Sentence(NamedTuple):
    text: str
    speaker: str | None = None
    title: str = ""

    @property
    def id(self) -> str:
        return fingerprint(self)[:7]

    def relations(self) -> tuple[Relation, ...]:
        return extract(f"{self.title}\n{self.text}".strip(), self.speaker).relations


def sentences(data: Path, docs: Path) -> Iterator[tuple[str, Sentence]]:
    """Each with its source. What an assistant says is left out, as it is from the graph."""
    for each in read_sets(data, _SIZES.keys() - {"Markdown"}):
        for row in (row for corpus in each.corpora for row in corpus.memories):
            title, text = row["text"].split("\n", 1) if each.name == "hotpotqa" else ("", row["text"])
            speaker = row.get("speaker") or (None if title else "User")
            text = text.partition("\nAssistant:")[0].removeprefix(f"{row.get('speaker', 'User')}: ")
            for piece in _SENTENCE_END.split(text) if speaker != "Assistant" else ():
                yield each.name, Sentence(piece.strip(), speaker, title)
    markdown = MarkdownIt().enable("table")
    for file in sorted([*docs.rglob("*.md"), *docs.glob("*.dist-info/METADATA")]):
        text = file.read_text(encoding="utf-8", errors="replace")
        tokens = markdown.parse(text.partition("\n\n")[2])
        for before, token in pairwise(tokens):
            if before.type == "paragraph_open":
                pieces = _SENTENCE_END.split(" ".join(token.content.split()))
                yield from (("Markdown", Sentence(piece)) for piece in pieces if piece.endswith("."))


def drawn(data: Path, docs: Path, half: str, labelled: Container[str]) -> Iterator[tuple[str, Sentence]]:
    """Those with the lowest fingerprints, which is a draw at random. The last digit decides the half.

    "later" are the held-out half's next ones, twice as many. They are labelled for precision only.
    """
    found: dict[str, set[Sentence]] = {source: set() for source in _SIZES}
    for source, sentence in sentences(data, docs):
        if 15 <= len(sentence.text.encode()) <= 400 and int(sentence.id, 16) % 2 == (half != "tuning"):
            found[source].add(sentence)
    for source, size in _SIZES.items():
        ordered = sorted(found[source], key=lambda each: (each.id not in labelled, each.id))
        for each in ordered[size : 3 * size] if half == "later" else ordered[:size]:
            yield _KINDS[source], each


def read_labels() -> tuple[dict[str, list[list[str]]], dict[str, bool]]:
    """The ends of the relations that each sentence states, and whether each extracted one is true."""
    stated: dict[str, list[list[str]]] = {}
    is_true: dict[str, bool] = {}
    for line in LABELS.read_text(encoding="utf-8").splitlines():
        first, _, rest = line.partition(" ")
        if first in ("right", "wrong"):
            is_true |= dict.fromkeys(rest.split(), first == "right")
        elif first == "none":
            stated |= {id: [] for id in rest.split()}
        elif first != "#":
            stated[first] = [pair.strip().lower().split(">") for pair in rest.split(";")]
    return stated, is_true


def links(relation: Relation, ends: list[str], speaker: str | None) -> bool:
    one, other = (re.escape((speaker or "user").lower()) + "$" if end == "i" else end for end in ends)
    names = relation.source.lower(), relation.target.lower()
    return any(re.search(one, first) and re.search(other, second) for first, second in (names, names[::-1]))


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.graph", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recall data")
    parser.add_argument("docs", type=Path, help="a folder with Markdown, such as site-packages")
    parser.add_argument("--half", choices=("tuning", "held-out", "later"), default="tuning")
    options = parser.parse_args()
    stated, is_true = read_labels()
    counts = {kind: Counter[str]() for kind in _KINDS.values()}
    for kind, sentence in drawn(options.data, options.docs, options.half, stated):
        if options.half != "later" and sentence.id not in stated:
            print(sentence.id, f"[{sentence.title}]" * bool(sentence.title), sentence.text)
            continue
        true = []
        for relation in sentence.relations():
            says = f"{relation.source} -{relation.label}-> {relation.target}"
            id = fingerprint([says, sentence.id])[:7]
            if id not in is_true:
                print(id, says, "<=", sentence.text)
            counts[kind]["extracted"] += 1
            true += [relation] * is_true.get(id, False)
        found = sum(
            any(links(each, ends, sentence.speaker) for each in true) for ends in stated.get(sentence.id, [])
        )
        counts[kind].update(sentences=1, true=len(true), stated=len(stated.get(sentence.id, [])), found=found)
    for kind, count in (*counts.items(), ("all", sum(counts.values(), Counter()))):
        print(
            f"{kind}: {count['sentences']} sentences; found {count['found']} of {count['stated']} stated;"
            f" {count['true']} of {count['extracted']} extracted are true"
        )


if __name__ == "__main__":
    main()
