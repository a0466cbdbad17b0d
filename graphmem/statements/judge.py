"""Judges a sentence by the examples that it is like: kernel ridge regression on its vector and cues."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.recall.terms import terms, words
from graphmem.statements.examples import Example

_PASSING = re.compile(
    r"\b(?:today|tonight|tomorrow|this (?:morning|evening|week|weekend)|right now|just|once|if|maybe"
    r"|trying)\b"
    r"|今天|今晚|明天|刚才|一会|这周|这几天|要是|假如|想",
    re.IGNORECASE,
)
_CONDITION = re.compile(
    r"\b(?:allerg|intoleran|anaphyla|pregnan|breastfeed|diabet|asthma|epilep|seizure|co?eliac|migraine|vertigo"
    r"|vegan|vegetarian|halal|kosher|wheelchair|deaf|blind|colou?rblind|dyslexi|disab|chronic|diagnos|phobi"
    r"|budget|diet\b|arthrit|sober|(?:car|sea|motion) ?sick|blood (?:pressure|thinner))"
    r"|过敏|不耐受|怀孕|哺乳|糖尿病|哮喘|癫痫|痛风|高血压|心脏病|吃素|素食|清真|轮椅|色盲|恐高|晕[车船机]|忌口|确诊|预算",
    re.IGNORECASE,
)
_DESCRIBES_SELF = re.compile(
    r"\b(?:i(?: am|'?m) an?|(?:i|we) (?:live|work|own|study|speak|teach|play|drive|use|keep|run)|my \w+ is)\b"
    r"|我(?:是|叫|住|养|在.{1,10}(?:上班|工作|读|当))",
    re.IGNORECASE,
)
_CUES = (
    speech.FIRST_PERSON,
    speech.SECOND_PERSON,
    speech.CHANGE,
    speech.STANDING,
    speech.PREFERENCE,
    _PASSING,
    _CONDITION,
    _DESCRIBES_SELF,
    re.compile(r"\d"),
)
_CUE_WEIGHT = 0.3
_SHARPNESS = 0.4
_FEW = 32
_RIDGE = 0.1
# What is plainly on one of the subjects, tells of a change or binds is likelier to last.
_ON_A_SUBJECT = 0.3
_CHANGES = 0.15
_STANDS = 0.1
_BINDING_SUBJECTS, _BINDS = ("health", "answers"), 0.3
_NAMED_CONDITION = 0.6
_LASTING = ("fact", "change", "standing")


@dataclass(frozen=True)
class Judged:
    """Each figure is near 1 for yes and near 0 for no. `subject` has one for each subject of the examples."""

    text: str
    vector: Vectors
    """Measured from the examples' mean, so that unrelated texts have a cosine near 0 under any model."""
    multilingual: bool
    lasting: float
    standing: float
    change: float
    subject: Vectors

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text))


class Judge:
    def __init__(self, examples: Sequence[Example], vectors: Vectors) -> None:
        # Some models put all texts close together. About their mean, they spread as other models' do.
        self._centre = vectors.mean(axis=0)
        self._features = self._describe([example.text for example in examples], vectors)
        subjects, labels = np.array([example[:2] for example in examples]).T
        lasting = np.isin(labels, _LASTING)
        self._kinds = _fit(
            _likeness(self._features, self._features),
            np.c_[lasting, labels == "standing", labels == "change"],
        )
        # A subject is the same whether it is asked about or told, so cues have no part in it.
        self._on_a_subject = self._centred(vectors[subjects != "other"])
        names = np.unique(subjects[subjects != "other"])
        members = subjects[subjects != "other", None] == names
        self._binding = np.isin(names, _BINDING_SUBJECTS)
        self._subjects = _fit(_likeness(self._on_a_subject, self._on_a_subject), members)

    def judge(self, texts: Sequence[str], vectors: Vectors, multilingual: bool) -> list[Judged]:
        kinds = (_likeness(self._describe(texts, vectors), self._features) @ self._kinds).clip(0, 1)
        subjects = (_likeness(self._centred(vectors), self._on_a_subject) @ self._subjects).clip(0, 1)
        kinds[:, 0] += _ON_A_SUBJECT * subjects.max(axis=1) + _CHANGES * kinds[:, 2]
        kinds[:, 1] += _BINDS * subjects[:, self._binding].max(axis=1)
        # To miss an allergy is the worst mistake, so a sentence that tells of a condition is always heeded.
        kinds[:, 1] = np.maximum(
            kinds[:, 1], [_NAMED_CONDITION * bool(_CONDITION.search(text)) for text in texts]
        )
        kinds[:, 0] += _STANDS * kinds[:, 1]
        rows = zip(texts, self._centred(vectors), kinds.tolist(), subjects, strict=True)
        return [
            Judged(text, vector, multilingual, a, b, c, subject) for text, vector, (a, b, c), subject in rows
        ]

    def _centred(self, vectors: Vectors) -> Vectors:
        centred: Vectors = vectors - self._centre
        centred /= np.linalg.norm(centred, axis=1, keepdims=True)
        return centred

    def _describe(self, texts: Sequence[str], vectors: Vectors) -> Vectors:
        cues = np.array([_cues(text) for text in texts], dtype=np.float32)
        return np.hstack([self._centred(vectors), _CUE_WEIGHT * cues])


def _cues(text: str) -> list[float]:
    only_asks = speech.telling(text, speech.Span(0, len(text))) is None
    return [
        *(bool(cue.search(text)) for cue in _CUES),
        only_asks,
        math.log(1 + min(20, len(words(text)))) / 2,
    ]


def _likeness(these: Vectors, those: Vectors) -> Vectors:
    # A turn judges a few texts. For those, BLAS's threads would mostly wait for a core that the builder has.
    products = np.einsum("ik,jk->ij", these, those) if len(these) <= _FEW else these @ those.T
    distances = (these**2).sum(axis=1)[:, None] + np.einsum("ij,ij->i", those, those) - 2 * products
    return np.asarray(np.exp(-_SHARPNESS * distances), dtype=np.float32)


def _fit(likeness: Vectors, targets: np.typing.ArrayLike) -> Vectors:
    ridge = _RIDGE * np.eye(len(likeness), dtype=np.float32)
    return np.asarray(np.linalg.solve(likeness + ridge, np.asarray(targets, np.float32)), dtype=np.float32)
