"""What one question is told about one user."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from graphmem import voices
from graphmem.answers.excerpts import best_excerpt, sentences_of, share_of
from graphmem.answers.sheet import Item, Sheet
from graphmem.extraction import speech
from graphmem.extraction.dates import RELATIVE_DATE
from graphmem.recall.columns import best_rows
from graphmem.recall.splitter import PART_SIZE, weight
from graphmem.recall.terms import terms
from graphmem.statements.asking import Asked
from graphmem.statements.known import Held
from graphmem.stretches import LASTING, is_note
from graphmem.values import Hit

DATED = 3  # So many of the best matches show their day.
MISSES = 12  # After so many in a row have not fitted, the sheet is full.
# The bearing on the question from which a stretch is given, by what it is.
SAID, FAINTLY_SAID = 0.25, 0.1
SURELY, STANDING_BEARING = 0.8, 0.5
MAY_LAST = 0.2
WHOLE, TELLS = 5, 0.1
HANDED_OVER = 0.45
BESIDE_THE_BEST = 0.15
SHORT = 200  # By `weight`. A message of this length is given whole.
SURE_LATER = 0.6
BEST_LATER = 0.5
ANSWER, ANSWERS_TO = 45, 15
REPLIES = 3
REPLY_TOKENS = 110
REPLY_SHARE = 0.3


class AboutUser:
    """Offers a user's words to a sheet. None is offered without the later ones on its subject."""

    def __init__(self, sheet: Sheet, asked: Asked, query: str) -> None:
        self._sheet, self._asked, self._known, self._bearing = sheet, asked, asked.known, asked.bearing
        self._terms, self._asks_assistant = set(terms(query)), bool(speech.ASKS_ASSISTANT.search(query))
        self._stated = asked.live & self._known.is_own.values & self._known.are(*LASTING)
        self._replies = 0
        self._relevant: set[int] = set()

    def offer_pinned(self) -> None:
        """A pinned statement brings only itself. A pinned memory comes whole if it can."""
        for held in (self._known.held[seq] for seq in sorted(self._known.pinned, reverse=True)):
            rows, memory = [row for row in held.rows if self._asked.live[row]], held.source.memory
            whole = Item(memory.id, memory, memory.text, (held.source.at, held.source.seq, 0))
            if memory.pinned and self._asked.sees(held) and self._sheet.offer([whole]):
                rows = [later for row in rows for later in self._asked.successors(row, SURE_LATER)]
            else:
                rows = [row for row in rows if self._asked.is_pinned(row) and self._stated[row]]
            for row in rows:
                self._offer([row], least=SURE_LATER if memory.pinned else float("inf"))

    def offer_standing(self, kinds: Sequence[str], keep: float, *, surely: bool = False) -> None:
        """What says nothing new waits, so that one allergy told ten times does not crowd out another."""
        known, said = self._known, set[str]()
        worth = (known.sure.values + STANDING_BEARING * self._bearing) * self._stated * known.are(*kinds)
        worth *= known.sure.values >= SURELY * surely
        rows = (row for row in best_rows(worth, int((worth > 0).sum()) or 1).tolist() if worth[row] > 0)
        misses = 0
        for row in (row for row in rows if self._asked.stands(row)):
            if (its := set(terms(known.text(row)))) <= said:
                continue
            misses = 0 if self._offer([row], keep) else misses + 1
            said |= its
            if misses == MISSES:
                return

    def offer_profile(self, keep: float) -> None:
        known = self._known
        worth = (1 + self._bearing + 0.2 * known.sure.values + 0.3 * known.are(*LASTING[1:])) * self._stated
        misses = 0
        for row in best_rows(worth, int(self._sheet.room) // 4 + 1).tolist():
            misses = 0 if worth[row] > 0 and self._offer([row], keep) else misses + 1
            if misses == MISSES:
                return

    def offer_hit(self, hit: Hit, seq: int, place: int, keep: float) -> None:
        """The user's words in it that bear on the question, and then the assistant's if those answer."""
        held = self._known.held.get(seq)
        if hit.id in self._sheet:
            return
        if held is None or (is_note(hit) and len(hit.text) > PART_SIZE):
            return self._offer_excerpt(hit, seq, None, self._sheet.room / 2, keep)
        rows = self._bearing_rows(held, hit, place)
        if (
            rows
            and sum(weight(self._known.lines[row].words) for row in held.rows) <= ANSWER
            and (place < ANSWERS_TO)
        ):
            self._offer_question(held, keep)
        self._offer(rows, keep, with_day=place < DATED, least=BEST_LATER if place < 2 * DATED else SURE_LATER)
        handed_over = [
            row for row in held.rows if self._known.lines[row].stretch.kind in ("foreign", "pretend")
        ]
        if handed_over and hit.relevant and self._is_about(held, hit):
            self._offer_excerpt(hit, seq, "user", REPLY_TOKENS * 2, keep)
        elif handed_over or held.pretending:
            return
        self._offer_reply(held, hit, place, keep)

    def _bearing_rows(self, held: Held, hit: Hit, place: int) -> list[int]:
        """The stretches to give. A message that tells nothing lasting must be relevant itself."""
        known, bearing = self._known, self._bearing
        rows = [row for row in held.rows if known.lines[row].stretch.kind in (*LASTING, "other")]
        if not rows or not (known.is_the_users(hit) or self._is_about(held, hit)):
            return []
        best, lasts = bearing[rows].max(), known.sure.values[rows].max()
        is_beside = any(each.source.seq in self._relevant for each in islice(known.before(held.source), 1))
        if is_relevant := best >= SAID or (hit.relevant and best >= FAINTLY_SAID):
            self._relevant.add(held.source.seq)
        if not (is_relevant or is_beside or lasts >= MAY_LAST):
            return []
        least = best - BESIDE_THE_BEST if is_relevant or is_beside else float("inf")
        if sum(weight(known.lines[row].words) for row in rows) <= SHORT:
            return [
                row
                for row in rows
                if place < WHOLE or bearing[row] >= least or known.sure.values[row] >= TELLS
            ]
        return [row for row in rows if bearing[row] >= least or known.sure.values[row] >= MAY_LAST]

    def _is_about(self, held: Held, hit: Hit) -> bool:
        said = " ".join(
            [hit.speaker or "", *(span.of(hit.text) for span in held.source.said_by(assistant=False))]
        )
        share = share_of(self._terms, said[: 20 * PART_SIZE]) if self._terms else 0
        return share >= 0.5 or max((self._bearing[row] for row in held.rows), default=0) >= HANDED_OVER

    def _offer_question(self, held: Held, keep: float) -> None:
        """A few words mean little without what the assistant said just before, if that is short too."""
        last = next(self._known.before(held.source), None)
        reply = self._known.replies(held.source)[0].strip()
        if (
            last
            and reply
            and not self._asked.repeats_corrected(reply)
            and weight(reply) <= SHORT
            and not self._known.lines[held.rows[0]].stretch.lead
        ):
            memory, place = (
                last.source.memory,
                (last.source.at, last.source.seq, len(last.source.memory.text)),
            )
            self._sheet.offer(
                [Item((memory.id, "assistant"), memory, f"Assistant: {reply}", place, True)], keep=keep
            )

    def _offer_reply(self, held: Held, hit: Hit, place: int, keep: float) -> None:
        if not hit.relevant or self._replies >= REPLIES:
            return
        reply = " ".join(span.of(hit.text) for span in held.source.said_by(assistant=True))
        asked = max((self._bearing[row] for row in held.rows if not self._stated[row]), default=0)
        if reply and (
            asked >= HANDED_OVER or share_of(self._terms, reply[: 20 * PART_SIZE]) >= REPLY_SHARE or not place
        ):
            room = self._sheet.room / 2 if self._asks_assistant and not self._replies else REPLY_TOKENS
            self._replies += 1
            self._offer_excerpt(hit, held.source.seq, "assistant", room, keep)

    def _offer_excerpt(self, hit: Hit, seq: int, role: voices.Role | None, room: float, keep: float) -> None:
        sentences = [
            each
            for each in (sentences_of(hit, role) if hit.relevant else ())
            if each.role != "assistant" or not self._asked.repeats_corrected(each.span.of(hit.text))
        ]
        item = Item(
            (hit.id, role), hit, "", (hit.at.timestamp(), seq, len(hit.text)), is_line=role == "assistant"
        )
        if text := best_excerpt(
            hit, sentences, self._terms, self._sheet.fits(item, min(room, self._sheet.room - keep))
        ):
            self._sheet.offer([replace(item, text=text)], keep=keep)

    def show_notes_in_full(self) -> None:
        """With room to spare, a note shows its date and source."""
        for item in self._sheet.items():
            if item.is_line and item.text == item.memory.text.strip() and is_note(item.memory):
                self._sheet.restyle(replace(item, is_line=False))

    def _offer(
        self, rows: Iterable[int], keep: float = 0, *, with_day: bool = False, least: float = SURE_LATER
    ) -> bool:
        if not (rows := self._new(map(self._asked.last_said, rows))):
            return True
        later = self._new(
            self._asked.last_said(later) for row in rows for later in self._asked.successors(row, least, 2)
        )
        items = [*(self._item(row, False) for row in later), *(self._item(row, with_day) for row in rows)]
        return self._sheet.offer(items, keep=keep)

    def _new(self, rows: Iterable[int]) -> list[int]:
        known = self._known
        return [
            row
            for row in rows
            if self._asked.live[row]
            and (known, row) not in self._sheet
            and known.lines[row].memory.id not in self._sheet
            and not self._asked.is_closed(row)
        ]

    def _item(self, row: int, with_day: bool) -> Item:
        line, text = self._known.lines[row], self._known.text(row)
        speaker = line.memory.speaker
        if (
            speaker
            and not voices.role_of(speaker)
            and speaker.casefold() != line.memory.scope.name.casefold()
        ):
            text = f"{speaker}: {text}"
        memory = replace(line.memory, id=line.id if line.stretch.is_statement else line.memory.id, at=line.at)
        is_joined = row - 1 in line.held.rows and not line.stretch.lead
        return Item(
            (self._known, row),
            memory,
            text,
            self._asked.order(row),
            is_line=True,
            with_day=with_day or bool(RELATIVE_DATE.search(text)),
            follows=(self._known, row - 1) if is_joined else None,
            joint=line.memory.text[self._known.lines[row - 1].stretch.end : line.stretch.start]
            if is_joined
            else "",
        )
