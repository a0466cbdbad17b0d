"""Reads lives, and makes them as noisy as real chats are."""

from __future__ import annotations

import json
import random
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeAlias

from benchmarks.data import BenchmarkError, Corpus, Question, fingerprint

Exchange: TypeAlias = tuple[str, str]
"""What the user said, and the reply."""

KINDS = ("fact", "changed", "constraint")
_FILLER = Path(__file__).with_name("filler")
_HAN = re.compile(r"[\u4e00-\u9fff]")
_PADDING_WORDS = 90
_HAN_PER_WORD = 1.5


@dataclass(frozen=True)
class Ask:
    """A question, the words that answer it, and the words of outdated statements."""

    text: str
    current: tuple[str, ...]
    stale: tuple[str, ...]
    kind: str

    def is_covered(self, context: str) -> bool:
        return all(words.casefold() in context.casefold() for words in self.current)

    def is_only_outdated(self, context: str) -> bool:
        return not self.is_covered(context) and _has_any(context, self.stale)


@dataclass(frozen=True)
class Life:
    name: str
    exchanges: tuple[Exchange, ...]
    asks: tuple[Ask, ...]

    @property
    def is_chinese(self) -> bool:
        return 2 * sum(bool(_HAN.search(said)) for said, _ in self.exchanges) > len(self.exchanges)

    @property
    def corpus(self) -> Corpus:
        """A memory for each exchange, as the peers get them."""
        rows = (
            {"key": str(number), "text": f"User: {said}\nAssistant: {reply}"}
            for number, (said, reply) in enumerate(self.exchanges)
        )
        return Corpus(tuple(rows), tuple(Question(ask.text, ()) for ask in self.asks))


def read_lives(folder: Path) -> list[Life]:
    paths = sorted(folder.glob("*.json"))
    if not paths:
        raise BenchmarkError(f"{folder} holds no *.json. docs/benchmarks.md gives a life's format.")
    return [_read_life(path) for path in paths]


def _read_life(path: Path) -> Life:
    try:
        data = json.loads(path.read_bytes())
        exchanges = tuple((said, reply) for said, reply in data["exchanges"])
        asks = tuple(
            Ask(each["ask"], _strings(each["current"]), _strings(each.get("stale", [])), each["kind"])
            for each in data["questions"]
        )
        told = "\n".join(said for said, _ in exchanges)
    except (ValueError, KeyError, TypeError) as error:
        raise BenchmarkError(
            f"{path} is not a life ({error!r}). docs/benchmarks.md gives the format."
        ) from error
    if not asks:
        raise BenchmarkError(f"{path} has no questions.")
    for number, ask in enumerate(asks, 1):
        if ask.kind not in KINDS:
            raise BenchmarkError(f"{path}, question {number}, needs a kind among {', '.join(KINDS)}.")
        if not ask.current or not ask.is_covered(told):
            raise BenchmarkError(f"{path}, question {number}, needs `current` words that the user said.")
    return Life(path.stem, exchanges, asks)


def _strings(value: object) -> tuple[str, ...]:
    if not isinstance(value, list) or not all(isinstance(each, str) and each for each in value):
        raise TypeError(f"{value!r} must be a list of strings")
    return tuple(value)


def with_noise(life: Life, one_offs: int, seed: int) -> Life:
    """One-off requests at random places, and every reply padded. No filler holds a question's words."""
    rng = random.Random(fingerprint([seed, life.exchanges]))
    filler = json.loads((_FILLER / ("zh.json" if life.is_chinese else "en.json")).read_bytes())
    scored = [words for ask in life.asks for words in (*ask.current, *ask.stale)]
    requests = [pair for pair in filler["requests"] if not _has_any("\n".join(pair), scored)]
    padding = [sentence for sentence in filler["padding"] if not _has_any(sentence, scored)]
    if one_offs > len(requests):
        raise BenchmarkError(f"The filler has only {len(requests)} one-off requests for {life.name}.")
    total = len(life.exchanges) + one_offs
    places = set(rng.sample(range(total), one_offs))
    own, others = iter(life.exchanges), iter(rng.sample(requests, one_offs))
    mixed = [next(others if place in places else own) for place in range(total)]
    gap = "" if life.is_chinese else " "
    return replace(
        life, exchanges=tuple((said, gap.join([reply, *_pad(padding, rng)])) for said, reply in mixed)
    )


def _pad(sentences: Sequence[str], rng: random.Random) -> list[str]:
    chosen, words = [], 0.0
    for sentence in rng.sample(sentences, len(sentences)):
        length = len(_HAN.findall(sentence)) / _HAN_PER_WORD or len(sentence.split())
        if words + length / 2 > _PADDING_WORDS:
            break
        chosen.append(sentence)
        words += length
    return chosen


def _has_any(text: str, choices: Sequence[str]) -> bool:
    return any(words.casefold() in text.casefold() for words in choices)
