"""Reads a person's message, with its layout and its thread, into stretches."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.recall.splitter import PART_SIZE, weight
from graphmem.statements import clauses
from graphmem.statements.network import CHANGES, CONTINUES, LIFTS, network
from graphmem.statements.tuned import tuned, window
from graphmem.stretches import KINDS, LASTING, Stretch, mark
from graphmem.voices import Span

LASTS = 0.42
"""How sure the network must be of a statement. A false line is told in every turn, for good."""
HEALTH = 0.35
"""But a missed allergy costs more."""
STANDS = 0.6
_NOTE_LASTS = 0.03  # Someone chose to save a note, so only plain small talk is left out.
_SECRET, _NO_SECRET, _MAY_FORGET = 0.6, 0.1, 0.08
_LONGEST = 500  # A stretch, by `weight`.
_LONGEST_QUESTION, _ONE_NOTE = 200, 240
_SHORT_ANSWER, _BARE_QUESTION = 60, 32
_OPTIONS = re.compile(r"\b(?:or|o|oder|ou)\b|[或、]")
_MOST_EMBEDDED = 48
TUNED, VOTE, ANSWER_LASTS, OWN = 0.55, 0.7, 0.17, 0.5
_NEW_BLOCK = re.compile(r'\n\s*\n|[:："“”「」«»<>?？\]]')
_DOUBT, _MOST_WINDOWS = 0.015, 8
_WATCHED = (*LASTING, "pretend", "resume")
_TOLD = [KINDS.index(kind) for kind in LASTING]
_PERSON = re.compile(r"\b(?:s?he|s?hes|his|her|him|él|ella)\b|(?<!其)[他她]|^它|彼女?[はがの]", re.IGNORECASE)
_THING = re.compile(r"(?:it|its|that|they|their)\b", re.IGNORECASE)
_NAMES_ONE = re.compile(
    r"\b(?i:my|our|mi|mein\w*)\b|(?<=\w )[A-Z][a-z]|^[A-Z][a-z]+(?= is\b|'s )|我|[儿妈爸女老]"
)
_AGREES = re.compile(r"(?:yes|yeah|yep|no|nope)\b", re.IGNORECASE)


def last_words(reply: str) -> str:
    """The last question near the end of an assistant's message, with the options of a bare "Which one?"."""
    found = speech.sentences(reply, Span(max(0, len(reply) - 600), len(reply)))[-3:]
    asked = [n for n, each in enumerate(found) if each.of(reply).rstrip("*\"')”）").endswith(tuple("?？؟"))]
    if not asked:
        return ""
    question = found[asked[-1]].of(reply)
    with_options = reply[found[max(0, asked[-1] - 1)].start : found[asked[-1]].end]
    if (
        weight(question) <= _BARE_QUESTION
        and len(with_options) <= _LONGEST_QUESTION
        and _OPTIONS.search(with_options.removesuffix(question))
    ):
        return with_options
    return question if len(question) <= _LONGEST_QUESTION else ""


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

    @classmethod
    def of(cls, text: str, side: Span | None = None, reply: str = "", *, is_note: bool = False) -> Message:
        return cls(text, clauses.clauses(text, side or Span(0, len(text))), last_words(reply), is_note)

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
        """Where English may be of a `watched` kind, the tuned embedder has its say too."""
        described = clauses.describe(self.text, self.spans, self.question, pretending)
        first = network().label(described, vectors, multilingual)
        labels, doubt = first.copy(), first[:, [KINDS.index(kind) for kind in watched]].sum(axis=1)
        for _ in range(0 if multilingual or not vectors.any() else _MOST_WINDOWS):
            if doubt.max() < _DOUBT:
                break
            rows = window(self.text, self.spans, int(doubt.argmax()))
            second = tuned().label(self.text, self.spans, rows, self.question, pretending)
            labels[rows], doubt[rows] = first[rows] + TUNED * (second - first[rows]), 0
        return labels

    def read(
        self,
        vectors: Vectors,
        multilingual: bool,
        pretending: bool = False,
        earlier: Sequence[tuple[Stretch, str]] = (),
    ) -> list[tuple[Stretch, Vectors]]:
        """`vectors` are those of `to_embed`, and `earlier` has the stretches of the writer's last message."""
        labels = self._by_block(self.labels(vectors, multilingual, pretending))
        found: list[tuple[Stretch, Vectors]] = []
        for rows in self._runs(labels):
            sizes = np.array([self.spans[row].end - self.spans[row].start for row in rows], np.float32)
            span = Span(self.spans[rows[0]].start, self.spans[rows[-1]].end)
            stretch, vector = (
                self._stretch(span, labels[rows], sizes),
                sizes @ vectors[1:][rows] / sizes.sum(),
            )
            if stretch.kind != "foreign" and (lead := self._lead(stretch.span, earlier, len(found))):
                stretch = replace(stretch, lead=mark(lead))
                vector = vector + vectors[0] * (lead == self.question)
            found.append((stretch, vector / max(1e-6, float(np.linalg.norm(vector)))))
            earlier = [*earlier, (stretch, stretch.span.of(self.text))]
        return found

    def off_the_record(self, labels: Vectors, is_known: bool = False) -> tuple[list[str], list[str]]:
        """If the writer asks not to be remembered, or `is_known` to: those words, and what else lasts."""
        secret = labels[:, KINDS.index("secret")]
        if secret.max() < _SECRET and not is_known:
            return [], []
        unwanted = secret + labels[:, KINDS.index("forget")]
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

    def may_ask_to_forget(self, labels: Vectors) -> bool:
        """A doubt only costs the tokens of the tools."""
        return bool(
            labels[:, [KINDS.index("forget"), KINDS.index("secret")]].sum(axis=1).max() >= _MAY_FORGET
        )

    def as_one(self, labels: Vectors) -> Stretch:
        """The whole message as one stretch."""
        return self._stretch(Span(0, len(self.text)), labels, np.ones(len(labels), np.float32))

    def _by_block(self, labels: Vectors) -> Vectors:
        """Whose words they are seldom changes within a paragraph or a quotation, so its clauses vote."""
        gaps = (self.text[one.end - 1 : other.start + 1] for one, other in itertools.pairwise(self.spans))
        blocks = np.cumsum([0, *(bool(_NEW_BLOCK.search(gap)) for gap in gaps)])
        told, foreign = labels[:, _TOLD].sum(axis=1), labels[:, KINDS.index("foreign")]
        voted = (np.bincount(blocks, told) / np.bincount(blocks, told + foreign + 1e-6))[blocks]
        own = VOTE * voted * (told + foreign) + (1 - VOTE) * told
        # A clause that is surely another's says little of what it would be as the writer's own.
        own = np.minimum(own, 3 * told)
        labels[:, _TOLD] *= (own / (told + 1e-6))[:, None]
        labels[:, KINDS.index("foreign")] = told + foreign - own
        return labels

    def _runs(self, labels: Vectors) -> list[list[int]]:
        """The clauses that belong together: a statement, another's text, or the rest of a sentence."""
        told, foreign = labels[:, _TOLD].sum(axis=1), labels[:, KINDS.index("foreign")]
        sorts = np.where(
            (foreign > 0.4) & (foreign > told),
            -2,
            np.where(told > 0.2, -1, labels[:, :CHANGES].argmax(axis=1)),
        )
        if self.is_note and len(self.text) <= _ONE_NOTE and (told > LASTS).sum() < 2 and foreign.min() < 0.5:
            return [list(range(len(labels)))]
        runs = [[0]]
        for row in range(1, len(labels)):
            last, span = self.spans[row - 1], self.spans[row]
            new_sentence = speech.SENTENCE_END.search(self.text, last.end - 2, span.start)
            continues = labels[row, CONTINUES] > 0.5 and max(told[row], told[row - 1]) > 0.2
            if -1 in sorts[row - 1 : row + 1]:
                joins = continues and (not new_sentence or sorts[row] == sorts[row - 1])
                joins = joins and min(told[row], told[row - 1]) > 0.1
            else:
                joins = sorts[row] == sorts[row - 1] and not new_sentence
            fits = weight(self.text[self.spans[runs[-1][0]].start : span.end]) <= _LONGEST
            if sorts[row] == sorts[row - 1] == -2 or (joins and fits):
                runs[-1].append(row)
            else:
                runs.append([row])
        return runs

    def _stretch(self, span: Span, labels: Vectors, sizes: Vectors) -> Stretch:
        mean = sizes @ labels / sizes.sum()
        chances = dict(zip(KINDS, mean.tolist(), strict=False))
        sure, health = float(mean[_TOLD].sum()), float(labels[:, KINDS.index("health")].max())
        is_lenient = self.is_note and len(self.text) <= PART_SIZE and chances["foreign"] < 0.8
        is_own = sure >= OWN * (sure + chances["foreign"])
        least = _NOTE_LASTS if is_lenient else ANSWER_LASTS if self.question else LASTS
        if health >= HEALTH and is_own:
            kind, sure = "health", health
        elif sure >= least and (is_own or is_lenient):
            kind = max(("constraint", "instruction"), key=chances.__getitem__)
            kind = kind if sure - chances["fact"] >= STANDS else "fact"
        else:
            return Stretch(
                *span,
                max(set(KINDS) - set(LASTING), key=chances.__getitem__),
                round(sure, 2),
                round(float(mean[CHANGES]) * sure, 2),
                name=mark(span.of(self.text)),
            )
        span = clauses.trimmed(self.text, span)
        change, lifts = round(float(labels[:, CHANGES].max()), 2), bool(mean[LIFTS] > 0.5)
        return Stretch(*span, kind, round(sure, 2), change, lifts, mark(span.of(self.text)))

    def _lead(self, span: Span, earlier: Sequence[tuple[Stretch, str]], place: int) -> str:
        """The question that a short answer answers, or the sentence that says who "he" is."""
        said = span.of(self.text)
        own = [(each, words) for each, words in earlier[-4:] if each.kind in (*LASTING, "other")]
        if (person := _PERSON.search(said)) and not _NAMES_ONE.search(said, 0, person.start()):
            named = sorted(
                (pair for pair in own if _NAMES_ONE.search(pair[1])), key=lambda pair: pair[0].is_statement
            )
            if named and weight(named[-1][1]) <= _LONGEST_QUESTION:
                return named[-1][1]
        elif place and own and _THING.match(said):
            return own[-1][1]
        stands_alone = speech.FIRST_PERSON.search(said) and weight(said) > 14 and not _AGREES.match(said)
        return self.question if span.end - self.spans[0].start <= _SHORT_ANSWER and not stands_alone else ""
