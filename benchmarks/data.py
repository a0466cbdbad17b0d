"""Reads the benchmark data, and draws seeded samples from it."""

from __future__ import annotations

import hashlib
import json
import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

Row: TypeAlias = dict[str, str]
"""A memory, as `add_many` takes it."""

_MEMORY_FIELDS = ("key", "text", "speaker", "at", "thread")

CUT_OFFS = {
    "locomo": 10,
    "realtalk": 10,
    "beam": 10,
    "prefeval": 5,
    "memdaily": 5,
    "hotpotqa": 5,
    "musique": 5,
    "mquake": 1,
}
"""The k of each known set, by its name up to the first hyphen, in the order of the reports."""
DEFAULT_CUT_OFF = 10
# Unchanged facts catch a false replacement. MQuAKE's four-hop questions cannot be answered by one hit.
_APART = {"mquake": ("updated", "unchanged")}


class BenchmarkError(Exception):
    """The run cannot go on. The message says why."""


@dataclass(frozen=True)
class Question:
    text: str
    evidence: tuple[str, ...]
    category: str = ""


@dataclass(frozen=True)
class Corpus:
    """The memories of one scope, and the questions that are asked of them."""

    memories: tuple[Row, ...]
    questions: tuple[Question, ...]

    @cached_property
    def scope(self) -> str:
        """Named for the content, so that a store is reused for the same memories only."""
        return f"corpus_{fingerprint(self.memories)}"

    @property
    def queries(self) -> list[str]:
        return [question.text for question in self.questions]


@dataclass(frozen=True)
class DataSet:
    name: str
    corpora: tuple[Corpus, ...]
    k: int

    @property
    def is_chat(self) -> bool:
        return all("thread" in row for corpus in self.corpora for row in corpus.memories)

    @property
    def questions(self) -> list[Question]:
        return [question for corpus in self.corpora for question in corpus.questions]


def fingerprint(value: Any) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:12]


def read_sets(
    folder: Path, only: Collection[str] = (), cut_offs: Mapping[str, int] | None = None
) -> list[DataSet]:
    """The sets in the folder, or `only` those: chats first, and known sets before others."""
    names = sorted(path.name.removesuffix(".memories.jsonl") for path in folder.glob("*.memories.jsonl"))
    if not names:
        raise BenchmarkError(f"{folder} holds no *.memories.jsonl. docs/benchmarks.md gives the format.")
    cut_offs = cut_offs or {}
    if unknown := {*only, *cut_offs}.difference(names):
        raise BenchmarkError(f"{folder} has no set {min(unknown)!r}. Its sets are {', '.join(names)}.")
    sets = [
        _read_set(folder, name, cut_offs.get(name, CUT_OFFS.get(_family(name), DEFAULT_CUT_OFF)))
        for name in names
        if not only or name in only
    ]
    order = {family: place for place, family in enumerate(CUT_OFFS)}
    return sorted(sets, key=lambda each: (not each.is_chat, order.get(_family(each.name), len(order))))


def as_reported(data: DataSet) -> list[DataSet]:
    """The set whole, or once for each of its categories that is reported apart, with all the memories."""

    def part(category: str) -> DataSet:
        corpora = (
            replace(corpus, questions=tuple(each for each in corpus.questions if each.category == category))
            for corpus in data.corpora
        )
        return DataSet(f"{data.name} {category}", tuple(corpora), data.k)

    parts = map(part, _APART.get(_family(data.name), ()))
    return [each for each in parts if each.questions] or [data]


def in_lower_case(data: DataSet) -> DataSet:
    """As people type: no capitals, and no title on a line of its own."""
    corpora = (
        Corpus(
            tuple(row | {"text": row["text"].replace("\n", " ", 1).lower()} for row in corpus.memories),
            tuple(replace(question, text=question.text.lower()) for question in corpus.questions),
        )
        for corpus in data.corpora
    )
    return DataSet(f"{data.name} in lower case", tuple(corpora), data.k)


def _family(name: str) -> str:
    return name.partition("-")[0]


def _read_set(folder: Path, name: str, k: int) -> DataSet:
    memories: dict[str, dict[str, Row]] = {}
    for place, line in _lines(folder / f"{name}.memories.jsonl", "scope", "key", "text"):
        rows = memories.setdefault(line["scope"], {})
        if line["key"] in rows:
            raise BenchmarkError(f"{place} repeats the key {line['key']!r} within its scope.")
        rows[line["key"]] = {field: line[field] for field in _MEMORY_FIELDS if line.get(field)}
    questions: dict[str, list[Question]] = {scope: [] for scope in memories}
    for place, line in _lines(folder / f"{name}.questions.jsonl", "scope", "question", "evidence"):
        if unknown := set(line["evidence"]) - memories.get(line["scope"], {}).keys():
            raise BenchmarkError(f"{place} names the evidence {min(unknown)!r}, which its scope lacks.")
        question = Question(line["question"], tuple(line["evidence"]), str(line.get("category", "")))
        questions[line["scope"]].append(question)
    corpora = (Corpus(tuple(rows.values()), tuple(questions[scope])) for scope, rows in memories.items())
    return DataSet(name, tuple(corpora), k)


def _lines(path: Path, *required: str) -> list[tuple[str, dict[str, Any]]]:
    """Each line's object, with its place for error messages."""
    if not path.is_file():
        raise BenchmarkError(f"{path} is missing.")
    found = []
    for number, text in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        if not text.strip():
            continue
        place = f"{path}, line {number},"
        try:
            line = json.loads(text)
        except ValueError as error:
            raise BenchmarkError(f"{place} is not JSON ({error}).") from error
        if not isinstance(line, dict) or not all(line.get(field) for field in required):
            raise BenchmarkError(f"{place} needs {', '.join(required)}.")
        found.append((place, line))
    if not found:
        raise BenchmarkError(f"{path} is empty.")
    return found


def sample(data: DataSet, size: int, questions: int, seed: int) -> Corpus:
    """At most `size` memories of one scope, with at most `questions` whose evidence is all among them.

    A chat keeps its opening turns, unbroken. Passages are the questions' evidence, which takes up to
    half the room, and others at random. The memories do not depend on `questions` for a chat.
    """
    rng = random.Random(seed)
    size = min(size, max(len(corpus.memories) for corpus in data.corpora))
    corpus = rng.choice([corpus for corpus in data.corpora if len(corpus.memories) >= size])
    shuffled = rng.sample(corpus.questions, len(corpus.questions))
    keys = [row["key"] for row in corpus.memories]
    if data.is_chat:
        kept = set(keys[:size])
        asked = [question for question in shuffled if kept.issuperset(question.evidence)][:questions]
    else:
        asked, kept = _fitting(shuffled[:questions], size // 2)
        kept.update(rng.sample([key for key in keys if key not in kept], size - len(kept)))
    if not asked:
        raise BenchmarkError(f"No question of {data.name} fits a sample of {size}. Take a larger one.")
    return Corpus(tuple(row for row in corpus.memories if row["key"] in kept), tuple(asked))


def _fitting(questions: Sequence[Question], room: int) -> tuple[list[Question], set[str]]:
    """The first questions whose evidence fits the room, and that evidence."""
    asked: list[Question] = []
    evidence: set[str] = set()
    for question in questions:
        if len(evidence.union(question.evidence)) > room:
            break
        asked.append(question)
        evidence.update(question.evidence)
    return asked, evidence
