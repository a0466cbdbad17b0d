"""What one question is told about one user."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from graphmem.answers.excerpts import Sentence, best_excerpt, sentences_of, share_of
from graphmem.answers.sheet import Item, Sheet
from graphmem.extraction import speech
from graphmem.extraction.dates import RELATIVE_DATE
from graphmem.extraction.speech import Span
from graphmem.recall.terms import terms
from graphmem.statements import choosing
from graphmem.statements.finding import has_substance
from graphmem.statements.judge import Judged
from graphmem.statements.known import Known, Stated
from graphmem.values import Hit, Memory

_BEST = 3  # So many of the best matches come before anything but constraints, and show their day.
_MISSES = 25  # After so many statements in a row have not fitted, the sheet is full.
_ANSWERED = 0.7  # With a statement of this bearing, the user's own words answer the question.
_ABOUT_THE_USER = 0.5  # A question so plainly on one of the judge's subjects is not for the assistant.
_ASKED_FOR = 0.5  # The share of the question's terms that puts an excerpt before the profile.
_EXCERPT_TOKENS = 160


class AboutUser:
    """Offers a user's statements to a sheet. None is offered without the later ones on its subject."""

    def __init__(self, sheet: Sheet, known: Known, query: str, asked: Sequence[Judged]) -> None:
        self._sheet, self._known = sheet, known
        self._terms, self._asks_assistant = set(terms(query)), bool(speech.ASKS_ASSISTANT.search(query))
        self._live, self._open = known.live(), known.current()
        self._current = known.without_repeats(self._open)
        self._bearing = known.bearing(query, asked)
        self._best = [
            row for row in self._in_order(self._bearing)[:_BEST] if self._bearing[row] >= choosing.RELEVANT
        ]
        self._is_personal = self._bearing.max(initial=0) >= _ANSWERED or any(
            each.subject.max() >= _ABOUT_THE_USER for each in asked
        )
        self._rows: dict[str, list[int]] = {}
        for row in self._live.nonzero()[0].tolist():
            self._rows.setdefault(known.statements[row].memory.id, []).append(row)

    def offer_pinned(self, memory: Memory) -> None:
        """Whole if it can be, and else its statements."""
        rows = self._rows.get(memory.id, [])
        place = (self._known.statements[rows[0]].seq, 0) if rows else (0, 0)
        if not self._sheet.offer([Item(memory.id, memory, memory.text, place), *self._later(rows, but=rows)]):
            for row in rows:
                self._offer(row)

    def offer_standing(self, keep: float) -> None:
        known = self._known
        order = self._in_order(known.standing * known.lasting + choosing.BEARS_ON_STANDING * self._bearing)
        self._offer_all([row for row in order if known.is_standing[row]], keep)

    def offer_best(self) -> None:
        self._offer_all(self._best)

    def offer_profile(self, keep: float = 0) -> None:
        wanted = self._known.in_profile | (self._bearing >= choosing.RELEVANT)
        self._offer_all(
            [row for row in self._in_order(self._known.worth(self._bearing)) if wanted[row]], keep
        )

    def offer_the_rest(self) -> None:
        """With room to spare, the judge's doubts go the user's way."""
        rows = self._in_order(self._known.worth(self._bearing))
        self._offer_all([row for row in rows if has_substance(self._known.statements[row].judged.text)])

    def offer_excerpt(self, hit: Hit, *, early: bool) -> None:
        """What a hit says beyond its statements. `early`, only if it is plainly what was asked for."""
        rows = self._rows.get(hit.id, [])
        if hit.id in self._sheet or any(self._known.statements[row].is_whole_note for row in rows):
            return
        is_asked_for = early and self._asks_assistant
        if not self._sheet.fits(hit, self._sheet.room)(""):
            return
        if early and not is_asked_for and share_of(self._terms, hit.excerpt) < _ASKED_FOR:
            return  # Then none of its sentences has that share.
        sentences = [piece for each in sentences_of(hit) for piece in self._to_show(hit, each, rows)]
        is_talk = hit.thread is not None or any(each.role for each in sentences)
        room = self._sheet.room / 2 if is_asked_for or not is_talk else _EXCERPT_TOKENS
        if not (excerpt := best_excerpt(hit, sentences, self._terms, self._sheet.fits(hit, room))):
            return
        if is_asked_for or (excerpt.share >= _ASKED_FOR if early else excerpt.share or not is_talk):
            place = (self._known.statements[rows[0]].seq if rows else 0, excerpt.end)
            self._sheet.offer([Item((hit.id, "excerpt"), hit, excerpt.text, place)])

    def show_notes_in_full(self) -> None:
        """With room to spare, a note shows its date and source."""
        for row in self._in_order(self._bearing):
            if (each := self._known.statements[row]).is_whole_note:
                self._sheet.restyle(Item(_key(each), each.memory, each.memory.text, (each.seq, 0)))

    def _to_show(self, hit: Hit, sentence: Sentence, rows: Sequence[int]) -> list[Sentence]:
        """Statements come by themselves, with what they need. The assistant is heard only if asked about."""
        if sentence.role != "assistant":
            is_stated = any(_overlap(self._known.statements[row].span, sentence.span) for row in rows)
            return [] if is_stated else [sentence]
        if self._is_personal and not self._asks_assistant:
            return []
        if not self._repeats_outdated(sentence.text):
            return [sentence]
        clauses = (
            Sentence(sentence.role, span, span.of(hit.text))
            for span in speech.clauses(hit.text, sentence.span)
        )
        return [
            clause
            for clause in clauses
            if clause.text != sentence.text and not self._repeats_outdated(clause.text)
        ]

    def _repeats_outdated(self, said: str) -> bool:
        """Whether the assistant is saying back what was since corrected, forgotten or changed."""
        found, to_user = set(terms(said)), bool(speech.SECOND_PERSON.search(said))
        for row in self._known.sharing(found):
            each = self._known.statements[row]
            if each.memory.state == "merged":
                continue
            later = [
                n for n in self._rows.get(each.memory.id, ()) if self._known.statements[n].seq != each.seq
            ]
            if self._open[row] and not (later := self._known.later_ones(row, self._current)):
                continue
            own = each.judged.terms
            outdated = own.difference(*(self._known.statements[n].judged.terms for n in later))
            if found & outdated and ((to_user and not self._open[row]) or 2 * len(found & own) >= len(own)):
                return True
        return False

    def _in_order(self, scores: np.typing.NDArray[np.float32]) -> list[int]:
        """The current statements, the best first, and of equals the latest."""
        rows = self._current.nonzero()[0][::-1]
        return list(map(int, rows[np.argsort(-scores[rows], kind="stable")]))

    def _offer_all(self, rows: Sequence[int], keep: float = 0) -> None:
        misses = 0
        for row in rows:
            misses = 0 if self._offer(row, keep) else misses + 1
            if misses == _MISSES:
                return

    def _offer(self, row: int, keep: float = 0) -> bool:
        each = self._known.statements[row]
        if _key(each) in self._sheet or each.memory.id in self._sheet:
            return True
        item = self._item(row)
        return self._sheet.has_room_for(item, keep) and self._sheet.offer(
            [item, *self._later([row])], keep=keep
        )

    def _later(self, rows: Sequence[int], but: Sequence[int] = ()) -> list[Item]:
        later = {each for row in rows for each in self._known.later_ones(row, self._current)}.difference(but)
        return [self._item(row) for row in later if self._known.statements[row].memory.id not in self._sheet]

    def _item(self, row: int) -> Item:
        each = self._known.statements[row]
        speaker, text = each.memory.speaker, each.judged.text
        named = (
            speaker
            and not speech.role_of(speaker)
            and speaker.casefold() != each.memory.scope.name.casefold()
        )
        with_day = row in self._best or bool(RELATIVE_DATE.search(text))
        return Item(
            _key(each),
            each.memory,
            f"{speaker}: {text}" if named else text,
            (each.seq, each.span.start),
            True,
            with_day,
        )


def _key(statement: Stated) -> tuple[int, Span, str]:
    return statement.seq, statement.span, statement.judged.text


def _overlap(one: Span, other: Span) -> bool:
    return one.start < other.end and other.start < one.end
