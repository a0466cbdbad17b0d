"""Tells a team's rules, decisions and changes from its tasks and bug reports."""

from __future__ import annotations

import functools
import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.recall.splitter import PART_SIZE
from graphmem.stretches import OWN, STANDING, Source
from graphmem.voices import Span

WEIGHTS = Path(__file__).with_name("conventions.npz")
BUCKETS = 2**16
_TOKEN = re.compile(
    r"[\u3040-\u9fff\uac00-\ud7af]|[^\W\u3040-\u9fff\uac00-\ud7af]+(?:['./-]\w+)*|[,:?]", re.I
)
_CODE = re.compile(r"[\d_./]|[a-z][A-Z]")
_ENDING = re.compile(r"(?:s|ed|ing|ly)?$")
_PLAIN = str.maketrans("’，：？", "',:?")
_MOST_TOKENS = 80
RULE, DECISION, CHANGE = 0.3, 0.4, 0.2  # The least chance of each.
# How far the statement classifier is believed: at the least, and how much more for the wording's chances.
_TRUST, _BY_CHANCE = 0.3, 4


@dataclass(frozen=True)
class Judgement:
    """The chances that a text states a rule, says something lasting, and tells of a change."""

    rule: float = 0
    lasts: float = 0
    change: float = 0
    spans: Sequence[Span] = ()
    """The sentences that do so."""
    is_given: bool = False
    """Someone pinned it, or saved it as a procedure."""

    @property
    def best(self) -> float:
        return max(self.rule, self.lasts, self.change, self.is_given)

    @property
    def total(self) -> float:
        return self.rule + self.lasts + self.change

    @property
    def is_rule(self) -> bool:
        return self.rule >= RULE

    @property
    def is_decision(self) -> bool:
        return self.is_rule or self.total >= DECISION

    @property
    def is_change(self) -> bool:
        return self.change >= CHANGE

    @property
    def stands(self) -> bool:
        """Whether it holds whatever is asked. A sure change does, since it may end any rule."""
        return self.is_given or self.is_rule or self.change >= DECISION


def judge(source: Source) -> Judgement:
    """By its wording, and by its statements if it has a reading. The assistant's words do not count."""
    memory, sides = source.memory, source.said_by(assistant=False)
    sentences = [span for side in sides for span in speech.sentences(memory.text, side)]
    judged = {span: _judge_sentence(source, span) for span in sentences}
    spans = [span for span, each in judged.items() if each.is_rule or each.best >= DECISION]
    if spans and spans[0] == sentences[0] and spans[0].of(memory.text).endswith((":", "：")):
        spans = sentences[1:] if judged[spans[0]].is_rule else spans  # A list under "Our house rules:".
    pins = [each.span for each in source.reading.stretches if each.pinned] if source.reading else []
    is_procedure = memory.kind == "procedural" and len(memory.text) <= PART_SIZE
    return Judgement(
        max((each.rule for each in judged.values()), default=0),
        max((each.lasts for each in judged.values()), default=0),
        max((each.change for each in judged.values()), default=0),
        [*pins, *spans],
        memory.pinned or is_procedure or bool(pins),
    )


def _judge_sentence(source: Source, span: Span) -> Judgement:
    """A question does not count, nor does a text that the writer only handed over."""
    if (sentence := span.of(source.memory.text)).endswith(("?", "？")):
        return Judgement()
    rule, change = chances(sentence)
    if not source.reading:
        return Judgement(rule, 0, change)
    own = [each for each in source.reading.stretches if each.kind in OWN and each.span.overlaps(span)]
    if not own:
        return Judgement()
    rule = max(rule, *(each.sure * (each.kind in STANDING) for each in own))
    # The classifier alone takes many a bug report for a fact, so the wording must not speak against it.
    trust = min(1, _TRUST + _BY_CHANCE * (rule + change))
    lasts, changed = max(each.sure for each in own), max(each.change for each in own)
    return Judgement(rule, trust * lasts, max(change, trust * changed))


def tokens(sentence: str) -> list[str]:
    found = _TOKEN.findall(sentence[: 20 * _MOST_TOKENS].translate(_PLAIN))[:_MOST_TOKENS]
    return ["#" if _CODE.search(token) else token.casefold().replace("'", "") for token in found]


def features(sentence: str, common: frozenset[str]) -> list[int]:
    """Its words, and their pairs and triples. In those a rare word is only its ending, so grammar decides."""
    words = tokens(sentence)
    shapes = [
        "^",
        *(w if w in common or not w.isascii() else "*" + _ENDING.findall(w)[0] for w in words),
        "$",
    ]
    runs = (" ".join(shapes[at : at + size]) for size in (2, 3) for at in range(len(shapes) - size + 1))
    return list({zlib.crc32(each.encode()) % BUCKETS for each in ("", *words, *runs)})


def chances(sentence: str) -> tuple[float, float]:
    """That it states a rule, and that it changes how something is done."""
    weights, common = _model()
    found = features(sentence, common)
    rule, change = (1 / (1 + np.exp(-weights[found].sum(axis=0) / len(found) ** 0.5))).tolist()
    return rule, change


@functools.cache
def _model() -> tuple[Vectors, frozenset[str]]:
    with np.load(WEIGHTS) as stored:
        return stored["weights"].astype(np.float32), frozenset(stored["common"].tolist())
