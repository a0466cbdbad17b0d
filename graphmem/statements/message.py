"""Reads a person's message, with its layout and its thread, into stretches."""

from __future__ import annotations

import functools
import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.recall.splitter import PART_SIZE, weight
from graphmem.recall.terms import terms
from graphmem.statements import clauses
from graphmem.statements.leads import PERSON, last_words, lead_of, only_asks
from graphmem.statements.network import CHANGES, CONTINUES, LIFTS, network
from graphmem.statements.subjects import unit
from graphmem.statements.tuned_embedder import tuned, window
from graphmem.stretches import KINDS, LASTING, Stretch, mark
from graphmem.voices import Span

LASTS, IMPERSONAL_LASTS, ADDRESSING_LASTS, LONG_LASTS = 0.55, 0.68, 0.8, 0.8
"""How sure the models must be of a statement, since a false one is told in every turn. A longer message has
more clauses to be wrong about."""
HEALTH, IMPERSONAL_HEALTH, LONG_HEALTH = 0.35, 0.65, 0.7
"""But a missed allergy costs more."""
ANSWER_LASTS, BESIDE_A_CONSTRAINT, FULL_ANSWER_LASTS = 0.06, 0.012, 0.65
"""A short reply to the assistant's question mostly tells what was asked for. A whole sentence that restricts
nothing must speak for itself."""
STANDS, INSTRUCTS = 0.6, 0.55
TUNED, VOTE = 0.6, 0.7  # The shares of the tuned embedder, and of a block's vote on whose words they are.
_NOTE_LASTS = 0.03  # Someone chose to save a note, so only plain small talk is left out.
_SURELY_FOREIGN, _SURE_HEALTH, _DOUBTED = 0.8, 0.95, 0.15
_SECRET, _NO_SECRET, _MAY_FORGET, _SURELY_ASKS, _MAY_TELL = 0.42, 0.1, 0.08, 0.6, 0.3
# How sure a request to forget must be of meaning "this" or "that": to cost its own message, and the last too.
_POINTS, _TAKES_BACK = 0.55, 0.8
_DOUBT, _MOST_WINDOWS, _MOST_EMBEDDED, _PASTED_AROUND = 0.015, 8, 48, 3
_LONG, _ONE_NOTE, _LONGEST = 400, 240, 500  # Characters of a message and of a note; a stretch's `weight`.
_BARE, _BRIEF, _PASTED = 45, 120, 2000  # Characters of a message.
_LESS_THAN_HEALTH = 0.85  # The chance that a health matter is only a constraint still makes it stand.
_NEW_BLOCK = re.compile(r'\n\s*\n|[:："“”「」«»<>?？\]]')
_WATCHED = (*LASTING, "pretend", "resume")
_TOLD = [KINDS.index(kind) for kind in LASTING]


def goes_on(stretches: Sequence[Stretch], pretending: bool) -> bool:
    """Whether pretending goes on after these stretches."""
    marks = [each.kind == "pretend" for each in stretches if each.kind in ("pretend", "resume")]
    return marks[-1] if marks else pretending


@dataclass(frozen=True)
class Message:
    """A stretch of a memory's text that one person wrote, with what came just before."""

    text: str
    spans: Sequence[Span]
    """Its clauses."""
    question: str = ""
    """The assistant's."""
    is_note: bool = False
    is_answer: bool = False
    """The assistant did little but ask."""
    has_tuned: bool = True
    """A built-in embedder reads it, so its tuned form is at hand."""

    @classmethod
    def of(cls, text: str, side: Span | None = None, reply: str = "", *, is_note: bool = False) -> Message:
        spans, question = clauses.clauses(text, side or Span(0, len(text))), last_words(reply)
        return cls(text, spans, question, is_note, is_answer=bool(question) and only_asks(reply))

    def to_embed(self) -> list[str]:
        """The question and each clause. Of a long message, only its ends and what may tell something."""
        texts = [clauses.to_embed(span.of(self.text)) for span in self.spans]
        if len(texts) > _MOST_EMBEDDED:
            labels = self.labels(np.zeros((len(texts) + 1, 384), np.float32), False, False)
            promise = 1 - labels[:, KINDS.index("other")] - labels[:, KINDS.index("foreign")]
            promise[:8] = promise[-8:] = 1
            kept = set(np.argsort(-promise, kind="stable")[:_MOST_EMBEDDED].tolist())
            texts = [text * (row in kept) for row, text in enumerate(texts)]
        return [clauses.to_embed(self.question), *texts]

    def labels(
        self, vectors: Vectors, multilingual: bool, pretending: bool, watched: Sequence[str] = _WATCHED
    ) -> Vectors:
        """Where it may be of a `watched` kind, the tuned embedder has its say too."""
        described = clauses.describe(self.text, self.spans, self.question, pretending)
        first = network().label(described, vectors, multilingual)
        labels, doubt = first.copy(), first[:, [KINDS.index(kind) for kind in watched]].sum(axis=1)
        for _ in range(_MOST_WINDOWS if self.has_tuned and vectors.any() else 0):
            if doubt.max() < _DOUBT:
                break
            rows = window(self.text, self.spans, int(doubt.argmax()))
            second = tuned(multilingual).label(self.text, self.spans, rows, self.question, pretending)
            # With nothing in the layout to make it another's, a sure health matter is hard to overrule.
            is_safety = (first[rows, KINDS.index("health"), None] >= _SURE_HEALTH) & (not self._is_framed)
            share = np.where(is_safety & (second[:, KINDS.index("foreign"), None] > 0.5), 1 - TUNED, TUNED)
            labels[rows], doubt[rows] = first[rows] + share * (second - first[rows]), 0
        return labels

    def read(
        self,
        vectors: Vectors,
        multilingual: bool,
        pretending: bool = False,
        earlier: Sequence[tuple[Stretch, str]] = (),
    ) -> list[tuple[Stretch, Vectors]]:
        """`vectors` are those of `to_embed`, and `earlier` has the stretches of the writer's last message."""
        labels = np.zeros((len(self.spans), CONTINUES + 1), np.float32)
        labels[:, KINDS.index("foreign")] = 1
        if own := clauses.unwrapped(self.text, self.spans):  # They are judged as if they stood alone.
            bare = replace(self, spans=[self.spans[row] for row in own])
            labels[own] = bare._by_block(bare.labels(vectors[[0, *np.add(own, 1)]], multilingual, pretending))
        least = self._least(labels)
        found: list[tuple[Stretch, Vectors]] = []
        for rows in self._runs(labels):
            sizes = np.array([self.spans[row].end - self.spans[row].start for row in rows], np.float32)
            span = Span(self.spans[rows[0]].start, self.spans[rows[-1]].end)
            stretch, vector = (
                self._stretch(span, labels[rows], sizes, least, multilingual),
                sizes @ vectors[1:][rows] / sizes.sum(),
            )
            if stretch.kind != "foreign" and (
                lead := lead_of(
                    stretch.span.of(self.text),
                    self.text[self.spans[0].start : stretch.start],
                    self.question,
                    earlier,
                )
            ):
                stretch = replace(stretch, lead=mark(lead))
                vector = vector + vectors[0] * (lead == self.question)
            found.append((stretch, unit(vector)))
            earlier = [*earlier, (stretch, stretch.span.of(self.text))]
        return found

    def off_the_record(self, labels: Vectors, is_known: bool = False) -> tuple[list[str], list[str]]:
        """If the writer asks not to be remembered, or `is_known` to: those words, and what else lasts."""
        secret, forget = labels[:, KINDS.index("secret")], labels[:, KINDS.index("forget")]
        unwanted = secret + forget
        points = (unwanted * (labels[:, CHANGES] >= _POINTS)).max() >= _SURELY_ASKS
        if not (secret.max() >= _SECRET or points or is_known):
            return [], []
        withheld, kept = [], []
        for sentence in speech.sentences(self.text, Span(0, len(self.text))):
            rows = [row for row, span in enumerate(self.spans) if span.overlaps(sentence)]
            is_clear = rows and unwanted[rows].max() < _NO_SECRET
            # What is to be forgotten may be told again before the request.
            follows = not is_known or (rows and unwanted[: rows[0]].max(initial=0) >= _MAY_FORGET)
            if is_clear and follows and labels[rows][:, _TOLD].sum(axis=1).max() >= LASTS:
                kept.append(sentence.of(self.text))
            elif not is_clear:
                withheld.append(sentence.of(self.text))
        return withheld, kept

    def takes_back(self, labels: Vectors) -> bool:
        """Whether it asks to forget the writer's last message, and not something that it tells itself."""
        asks = labels[:, KINDS.index("forget")]
        tells = labels[:, _TOLD].sum(axis=1).max() >= _MAY_TELL or any(
            len(terms(span.of(self.text))) > 2 and labels[row, KINDS.index("other")] > 0.6
            for row, span in enumerate(self.spans[: int(asks.argmax())])
        )
        points = (asks * (labels[:, CHANGES] >= _TAKES_BACK)).max() >= _SURELY_ASKS
        return bool(points and not tells and labels[:, KINDS.index("secret")].max() < asks.max())

    def may_ask_to_forget(self, labels: Vectors) -> bool:
        """A doubt only costs the tokens of the tools."""
        return bool(
            labels[:, [KINDS.index("forget"), KINDS.index("secret")]].sum(axis=1).max() >= _MAY_FORGET
        )

    def as_one(self, labels: Vectors) -> Stretch:
        """The whole message as one stretch."""
        return self._stretch(Span(0, len(self.text)), labels, np.ones(len(labels), np.float32), _NOTE_LASTS)

    def _by_block(self, labels: Vectors) -> Vectors:
        """Whose words they are seldom changes within a paragraph or a quotation, so its clauses vote."""
        gaps = (self.text[one.end - 1 : other.start + 1] for one, other in itertools.pairwise(self.spans))
        blocks = np.cumsum([0, *(bool(_NEW_BLOCK.search(gap)) for gap in gaps)])
        told, foreign = labels[:, _TOLD].sum(axis=1), labels[:, KINDS.index("foreign")]
        voted = (np.bincount(blocks, told) / np.bincount(blocks, told + foreign + 1e-6))[blocks]
        own = VOTE * voted * (told + foreign) + (1 - VOTE) * told
        # A clause that is surely another's says little of what it would be as the writer's own.
        own = np.minimum(own, 3 * told)
        if self._is_long:  # Nor does a long paste break off in its middle.
            behind, ahead = np.cumsum(foreign > 0.7), np.cumsum((foreign > 0.7)[::-1])[::-1]
            is_inside = np.minimum(behind, ahead) >= _PASTED_AROUND
            if self._length > _PASTED and self._is_framed:  # What was typed beside it is at one end.
                starts = np.array([span.start for span in self.spans]) - self.spans[0].start
                is_inside |= np.minimum(starts, self._length - starts) > _ONE_NOTE
            own *= np.where(is_inside, 0.3, 1)
        if self._rambles:
            own = np.where(labels[:, KINDS.index("health")] >= HEALTH, told, own)
        labels[:, _TOLD] *= (own / (told + 1e-6))[:, None]
        labels[:, KINDS.index("foreign")] = told + foreign - own
        return labels

    def _runs(self, labels: Vectors) -> list[list[int]]:
        """The clauses that belong together: a statement, another's text, or the rest of a sentence."""
        told, foreign = labels[:, _TOLD].sum(axis=1), labels[:, KINDS.index("foreign")]
        sorts = np.where(
            (foreign > 0.4) & (foreign > told) & (labels[:, KINDS.index("health")] < HEALTH),
            -2,
            np.where(told > 0.2, -1, labels[:, :CHANGES].argmax(axis=1)),
        )
        if self.is_note and len(self.text) <= _ONE_NOTE and (told > LASTS).sum() < 2 and foreign.min() < 0.5:
            return [list(range(len(labels)))]
        runs, instructs = [[0]], labels[:, KINDS.index("instruction")]
        for row in range(1, len(labels)):
            last, span = self.spans[row - 1], self.spans[row]
            new_sentence = speech.SENTENCE_END.search(self.text, last.end - 2, span.start)
            continues = labels[row, CONTINUES] > 0.5 and max(told[row], told[row - 1]) > 0.2
            if -1 in sorts[row - 1 : row + 1]:
                joins = continues and (not new_sentence or sorts[row] == sorts[row - 1])
                joins = joins and min(told[row], told[row - 1]) > 0.1
                joins = joins or (not new_sentence and instructs[row - 1 : row + 1].min() >= INSTRUCTS)
            else:
                joins = sorts[row] == sorts[row - 1] and not new_sentence
            fits = weight(self.text[self.spans[runs[-1][0]].start : span.end]) <= _LONGEST
            if sorts[row] == sorts[row - 1] == -2 or (joins and fits):
                runs[-1].append(row)
            else:
                runs.append([row])
        return runs

    @functools.cached_property
    def _is_framed(self) -> bool:
        """Something in its layout may set another's words apart."""
        return any(mark in self.text[self.spans[0].start : self.spans[-1].end] for mark in '\n:："“<[')

    @property
    def _length(self) -> int:
        return self.spans[-1].end - self.spans[0].start

    @property
    def _is_long(self) -> bool:
        return self._length > _LONG

    @property
    def _rambles(self) -> bool:
        return self._is_long and not self._is_framed

    def _least(self, labels: Vectors) -> float:
        if self.is_note and len(self.text) <= PART_SIZE:
            return _NOTE_LASTS
        if self._is_long:
            return LONG_LASTS
        binds = labels[:, [KINDS.index("health"), KINDS.index("constraint")]].sum(axis=1).max() >= STANDS
        return LASTS if not self.is_answer else BESIDE_A_CONSTRAINT if binds else ANSWER_LASTS

    def _stretch(
        self, span: Span, labels: Vectors, sizes: Vectors, least: float, multilingual: bool = False
    ) -> Stretch:
        mean = sizes @ labels / sizes.sum()
        chances = dict(zip(KINDS, mean.tolist(), strict=False))
        sure, health = float(mean[_TOLD].sum()), float(labels[:, KINDS.index("health")].max())
        # A private matter looks a little like a request about it. Short of being one, that is no doubt of it.
        unwanted = chances["secret"] + chances["forget"]
        sure /= 1 - unwanted * (unwanted < 0.4)
        said, is_own = span.of(self.text), sure >= chances["foreign"]
        if least == _NOTE_LASTS:  # Only a lead-in makes a note another's words.
            is_own = chances["foreign"] < 0.8 or span.start == self.spans[0].start
            has_substance = len(terms(said)) > 2 or any(map(str.isdigit, said))
            sure = max(sure, 0.5 * (is_own and has_substance and not said.endswith(("?", "？"))))
        is_safety = health >= (LONG_HEALTH if least == LONG_LASTS else HEALTH) and mean[_TOLD].sum() >= max(
            chances["foreign"], chances["forget"]
        )
        restricts = chances["health"] + chances["constraint"] >= sure / 2
        if self.is_answer and least <= ANSWER_LASTS and not (restricts or self._length <= _BARE):
            least = FULL_ANSWER_LASTS
        # Other languages often drop "I", and "and want a job" has it in the clause before.
        is_carried = said[:1].islower() and clauses.trimmed(self.text, span).start > span.start
        subject = self.text[max(self.spans[0].start, span.start - _BRIEF * is_carried) : span.end]
        is_impersonal = not (multilingual or speech.FIRST_PERSON.search(subject) or PERSON.match(said))
        if least > ANSWER_LASTS and is_impersonal:
            least, is_safety = max(least, IMPERSONAL_LASTS), is_safety and health >= IMPERSONAL_HEALTH
        if least > ANSWER_LASTS and speech.addresses(said):
            least = max(least, ADDRESSING_LASTS)
        if is_safety or (health >= HEALTH and self._rambles and speech.FIRST_PERSON.search(said)):
            kind, sure = "health", health + _LESS_THAN_HEALTH * min(1 - health, chances["constraint"])
        elif chances["instruction"] >= (LONG_LASTS if self._is_long and not self.is_note else INSTRUCTS):
            kind = "instruction"
        elif sure >= least and is_own and unwanted < 0.4:
            kind = max(("constraint", "instruction"), key=chances.__getitem__)
            kind = kind if float(mean[_TOLD].sum()) - chances["fact"] >= STANDS else "fact"
        else:
            kind = max(set(KINDS) - set(LASTING), key=chances.__getitem__)
            if (
                kind in ("foreign", "pretend")
                and chances["foreign"] + chances["pretend"] < _SURELY_FOREIGN
                and chances["pretend"] <= 0.5
                and not self._is_framed
            ):  # It stays out of the profile, and can still be found.
                kind, sure = "other", min(sure, _DOUBTED)
            return Stretch(
                *span, kind, round(sure, 2), round(float(mean[CHANGES]) * sure, 2), name=mark(said)
            )
        span = clauses.trimmed(self.text, span)
        change, lifts = round(float(labels[:, CHANGES].max()), 2), bool(mean[LIFTS] > 0.5)
        return Stretch(*span, kind, round(sure, 2), change, lifts, mark(span.of(self.text)))
