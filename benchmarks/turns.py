"""Derives any number of distinct chat turns from a few thousand real ones."""

from __future__ import annotations

import calendar
import itertools
import random
import re
from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta

from benchmarks.data import BenchmarkError, DataSet, Row

_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_NAME = re.compile(r"\b[A-Z][a-z]{2,}\b")
_TRIES = 1000


def derive_turns(chats: DataSet, count: int, seed: int) -> list[Row]:
    """The real turns, then retellings of all the conversations, each a year earlier than the last.

    A retold turn keeps the first half of its sentences and takes the second half of another turn's. In
    each retelling half of the names are new, so that both the entities and their mentions grow.
    """
    return list(itertools.islice(_turns(chats, random.Random(seed)), count))


def _turns(chats: DataSet, rng: random.Random) -> Iterator[Row]:
    real = [row for corpus in chats.corpora for row in corpus.memories]
    names, endings = _names(real), [_halves(row["text"])[1] for row in real]
    seen: set[str] = set()
    for telling in itertools.count():
        renamed = {name: _blend(name, rng.choice(names)) for name in names if telling and rng.random() < 0.5}
        for number, corpus in enumerate(chats.corpora):
            for row in corpus.memories:
                opening = _halves(row["text"])[0]
                retold = (f"{opening} {rng.choice(endings)}".strip() for _ in range(_TRIES))
                choices = retold if telling else itertools.chain([row["text"]], retold)
                texts = (_rename(choice, renamed) for choice in choices)
                text = next((text for text in texts if text not in seen), None)
                if text is None:
                    raise BenchmarkError(f"{chats.name} is too small to give that many distinct turns.")
                seen.add(text)
                turn = {field: f"{telling}/{number}/{row[field]}" for field in ("key", "thread")}
                if "speaker" in row:
                    turn["speaker"] = _rename(row["speaker"], renamed)
                if "at" in row:
                    turn["at"] = (datetime.fromisoformat(row["at"]) - timedelta(365 * telling)).isoformat()
                yield turn | {"text": text}


def _halves(text: str) -> tuple[str, str]:
    sentences = _SENTENCE_END.split(text)
    middle = (len(sentences) + 1) // 2
    return " ".join(sentences[:middle]), " ".join(sentences[middle:])


def _names(rows: Sequence[Row]) -> list[str]:
    """Speakers, and words that are capitalised within a sentence and never in lower case, but for dates."""
    text = "\n".join(row["text"] for row in rows)
    words = set(re.findall(r"\w+", text))
    inner = {name for name in re.findall(rf"(?<=[a-z,] ){_NAME.pattern}", text) if name.lower() not in words}
    speakers = {name for row in rows for name in _NAME.findall(row.get("speaker", ""))}
    return sorted((inner | speakers) - {*calendar.month_name, *calendar.day_name})


def _blend(first: str, second: str) -> str:
    return first[: len(first) // 2 + 1] + second[len(second) // 2 :]


def _rename(text: str, renamed: dict[str, str]) -> str:
    return _NAME.sub(lambda name: renamed.get(name[0], name[0]), text)
