"""Divides a labelled message into stretches, and decides which of them are statements."""

from __future__ import annotations

import itertools
import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.recall.splitter import PART_SIZE, weight
from graphmem.recall.terms import terms
from graphmem.statements import clauses
from graphmem.statements.leads import PERSON, lead_of
from graphmem.statements.message import LASTS, Message
from graphmem.statements.network import (
    CHANGES,
    CONSTRAINT,
    CONTINUES,
    FACT,
    FOREIGN,
    FORGET,
    HEALTH,
    INSTRUCTION,
    LIFTS,
    OTHER,
    PRETEND,
    SECRET,
    STATEMENT,
)
from graphmem.statements.subjects import unit
from graphmem.stretches import KINDS, Stretch, mark
from graphmem.voices import Span


class _Least(NamedTuple):
    """The probabilities from which words enter the profile.

    A false statement is shown in many turns, but a missed allergy costs more.
    """

    statement: float = LASTS
    health: float = 0.35
    instruction: float = LASTS


_USUAL = _Least()
_IN_A_NOTE = _Least(0.03)  # Someone chose to save it, so only plain small talk is left out.
_IN_AN_ANSWER = _Least(0.06)  # A few words mostly tell what the assistant asked for.
_IN_A_WORDY_ANSWER = _Least(0.65)
_WITHOUT_A_SUBJECT = _Least(0.68, 0.65)
_IN_A_QUESTION = _Least(0.8, instruction=0.8)
_IN_A_LONG_MESSAGE = _Least(0.8, 0.7, 0.8)  # It has more clauses to be wrong about.
_STANDS, _SURELY_FOREIGN, _DOUBTED = 0.6, 0.8, 0.15
_LESS_THAN_HEALTH = 0.85  # The chance that a health matter is only a constraint still makes it stand.
_VOTE = 0.7  # The share of a block's vote in deciding whose words a clause is.
_FEW_WORDS, _CLAUSE, _ONE_NOTE, _LONG, _PASTE = 45, 120, 240, 400, 2000  # Characters.
_LONGEST = 500  # A stretch's `weight`.
_NEW_BLOCK = re.compile(r'\n\s*\n|[:："“”「」«»<>?？\]]')


def divide(
    message: Message,
    vectors: Vectors,
    multilingual: bool,
    pretending: bool = False,
    earlier: Sequence[tuple[Stretch, str]] = (),
) -> list[tuple[Stretch, Vectors]]:
    """`vectors` are those of `to_embed`, and `earlier` has the stretches of the writer's last message."""
    text, spans = message.text, message.spans
    labels = np.zeros((len(spans), CONTINUES + 1), np.float32)
    labels[:, FOREIGN] = 1
    if own := clauses.unwrapped(text, spans):  # They are judged as if they stood alone.
        bare = replace(message, spans=[spans[row] for row in own])
        labels[own] = _by_block(bare, bare.labels(vectors[[0, *np.add(own, 1)]], multilingual, pretending))
    found = []
    for rows in _runs(message, labels):
        span = Span(spans[rows[0]].start, spans[rows[-1]].end)
        shares = np.array([spans[row].end - spans[row].start for row in rows], np.float32)
        shares /= shares.sum()
        least = _least(message, span, shares @ labels[rows], multilingual)
        stretch, vector = _judged(message, span, labels[rows], shares, least), shares @ vectors[1:][rows]
        said, before = stretch.span.of(text), text[spans[0].start : stretch.start]
        if stretch.kind != "foreign" and (lead := lead_of(said, before, message.question, earlier)):
            stretch = replace(stretch, lead=mark(lead))
            vector += vectors[0] * (lead == message.question)
        found.append((stretch, unit(vector)))
        earlier = [*earlier, (stretch, said)]
    return found


def as_one(note: Message, labels: Vectors) -> Stretch:
    """A whole note as one stretch."""
    shares = np.full(len(labels), 1 / len(labels), np.float32)
    return _judged(note, Span(0, len(note.text)), labels, shares, _IN_A_NOTE)


def _by_block(message: Message, labels: Vectors) -> Vectors:
    """Whose words they are seldom changes within a paragraph or a quotation, so its clauses vote."""
    spans = message.spans
    gaps = (message.text[one.end - 1 : other.start + 1] for one, other in itertools.pairwise(spans))
    blocks = np.cumsum([0, *(bool(_NEW_BLOCK.search(gap)) for gap in gaps)])
    told, foreign = labels[:, STATEMENT].sum(axis=1), labels[:, FOREIGN]
    voted = (np.bincount(blocks, told) / np.bincount(blocks, told + foreign + 1e-6))[blocks]
    # A clause that is surely another's says little of what it would be as the writer's own.
    own = np.minimum(_VOTE * voted * (told + foreign) + (1 - _VOTE) * told, 3 * told)
    if len(message.said) > _PASTE and message.is_framed:  # What is typed beside a long paste is at one end.
        starts = np.array([span.start for span in spans]) - spans[0].start
        own *= np.where(np.minimum(starts, len(message.said) - starts) > _ONE_NOTE, 0.3, 1)
    if _rambles(message):
        own = np.where(labels[:, HEALTH] >= _USUAL.health, told, own)
    labels[:, STATEMENT] *= (own / (told + 1e-6))[:, None]
    labels[:, FOREIGN] = told + foreign - own
    return labels


def _rambles(message: Message) -> bool:
    """It is long, and yet nothing in its layout suggests that it was pasted."""
    return len(message.said) > _LONG and not message.is_framed


def _runs(message: Message, labels: Vectors) -> list[list[int]]:
    """The clauses that belong together: a statement, another's text, or the rest of a sentence."""
    text, spans = message.text, message.spans
    told, foreign = labels[:, STATEMENT].sum(axis=1), labels[:, FOREIGN]
    if message.is_note and len(text) <= _ONE_NOTE and (told > LASTS).sum() < 2 and foreign.min() < 0.5:
        return [list(range(len(labels)))]
    is_foreign = (foreign > 0.4) & (foreign > told) & (labels[:, HEALTH] < _USUAL.health)
    tells, kinds = (told > 0.2) & ~is_foreign, labels[:, :CHANGES].argmax(axis=1)
    runs = [[0]]
    for last, row in itertools.pairwise(range(len(labels))):
        pair = [last, row]
        one_sentence = not speech.SENTENCE_END.search(text, spans[last].end - 2, spans[row].start)
        if tells[pair].any():
            instructs = one_sentence and labels[pair, INSTRUCTION].min() >= _USUAL.instruction
            joins = instructs or (labels[row, CONTINUES] > 0.5 and tells[pair].all())
        else:
            joins = one_sentence and kinds[last] == kinds[row] and not is_foreign[pair].any()
        fits = weight(text[spans[runs[-1][0]].start : spans[row].end]) <= _LONGEST
        if is_foreign[pair].all() or (joins and fits):
            runs[-1].append(row)
        else:
            runs.append([row])
    return runs


def _least(message: Message, span: Span, chances: Vectors, multilingual: bool) -> _Least:
    text, said = message.text, span.of(message.text)
    if message.is_note and len(text) <= PART_SIZE:
        return _IN_A_NOTE
    if len(message.said) > _LONG:
        is_own = _rambles(message) and speech.FIRST_PERSON.search(said)
        return _IN_A_LONG_MESSAGE._replace(health=_USUAL.health) if is_own else _IN_A_LONG_MESSAGE
    restricts = chances[HEALTH] + chances[CONSTRAINT] >= chances[STATEMENT].sum() / 2
    if message.is_answer and (restricts or len(message.said) <= _FEW_WORDS):
        return _IN_AN_ANSWER
    if said.endswith(("?", "？")):
        return _IN_A_QUESTION
    # Other languages often drop "I", and "and want a job" has it in the clause before.
    is_carried = said[:1].islower() and clauses.trimmed(text, span).start > span.start
    subject = text[max(message.spans[0].start, span.start - _CLAUSE * is_carried) : span.end]
    if not (multilingual or speech.FIRST_PERSON.search(subject) or PERSON.match(said)):
        return _WITHOUT_A_SUBJECT
    return _IN_A_WORDY_ANSWER if message.is_answer else _USUAL


def _judged(message: Message, span: Span, labels: Vectors, shares: Vectors, least: _Least) -> Stretch:
    """`labels` are those of the span's clauses, and `shares` their weights."""
    said, chances = span.of(message.text), shares @ labels
    told, health = float(chances[STATEMENT].sum()), float(labels[:, HEALTH].max())
    # A private matter looks a little like a request to keep it private, which is no doubt of it.
    unwanted = float(chances[SECRET] + chances[FORGET])
    sure = told / (1 - unwanted) if unwanted < 0.4 else told
    is_own = sure >= chances[FOREIGN]
    if least is _IN_A_NOTE:  # Only a lead-in makes a note another's words.
        is_own = chances[FOREIGN] < _SURELY_FOREIGN or span.start == message.spans[0].start
        has_substance = len(terms(said)) > 2 or any(map(str.isdigit, said))
        sure = max(sure, 0.5 * (is_own and has_substance and not said.endswith(("?", "？"))))
    if health >= least.health and (told >= chances[[FOREIGN, FORGET]].max() or _rambles(message)):
        kind, sure = HEALTH, health + _LESS_THAN_HEALTH * min(1 - health, float(chances[CONSTRAINT]))
    elif chances[INSTRUCTION] >= least.instruction:
        kind = INSTRUCTION
    elif sure >= least.statement and is_own and unwanted < 0.4:
        stands = told - chances[FACT] >= _STANDS
        kind = max(CONSTRAINT, INSTRUCTION, key=chances.item) if stands else FACT
    else:
        kind = max(OTHER, *range(FOREIGN, CHANGES), key=chances.item)
        is_doubted = chances[FOREIGN] + chances[PRETEND] < _SURELY_FOREIGN and chances[PRETEND] <= 0.5
        if kind in (FOREIGN, PRETEND) and is_doubted and not message.is_framed:
            kind, sure = OTHER, min(sure, _DOUBTED)  # It stays out of the profile, and can still be found.
        change = round(float(chances[CHANGES]) * sure, 2)
        return Stretch(*span, KINDS[kind], round(sure, 2), change, name=mark(said))
    span = clauses.trimmed(message.text, span)
    change, lifts = round(float(labels[:, CHANGES].max()), 2), bool(chances[LIFTS] > 0.5)
    return Stretch(*span, KINDS[kind], round(sure, 2), change, lifts, mark(span.of(message.text)))
