"""What one question is told about one user."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from graphmem import voices
from graphmem.answers.budget import MOST_MISSES, Budget, Item
from graphmem.answers.excerpts import best_excerpt, sentences_of
from graphmem.extraction import speech
from graphmem.extraction.dates import RELATIVE_DATE
from graphmem.recall.columns import best_rows
from graphmem.recall.splitter import PART_SIZE, weight
from graphmem.recall.terms import terms
from graphmem.statements.history import Entry
from graphmem.statements.leads import last_words
from graphmem.statements.matches import Matches
from graphmem.stretches import LASTING, OWN, is_note
from graphmem.values import Hit
from graphmem.voices import Span

# So many of the best hits show their day, are given whole, and bring along even a doubtful later statement.
DATED, WHOLE, FOLLOWED = 3, 3, 3
# So many may bring their reply: any, a short one, and one that asks something which the user then answered.
REPLIES, SHORT_REPLIES, DIALOGUES = 3, 5, 16
# The relevance from which a message is given: if it may tell something lasting, if it only speaks of its
# writer, if it only asks, and if it is another's words or a reply.
SAID, ON_SELF, REQUESTED, PLAINLY_SAID = 0.18, 0.28, 0.36, 0.45
BY_CHANCE = 0.03  # More, for each doubling of its clauses.
FOLLOWS = 0.15  # Less, after a relevant message.
BESIDE_THE_BEST = 0.15  # How far behind a message's best clause another may be.
CHANCE_TERMS = 2  # So many of the question's terms are in a long text by chance.
# How likely a clause must be to last: to come with its message, to make that easier to find, to come by
# itself from a message of few clauses, and to come before all that is relevant.
TELLS, MAY_TELL, NEARLY, SURELY = 0.04, 0.1, 0.3, 0.99
FEW = 4
NEWS = 0.2  # From this chance a clause tells of a change.
BY_RELEVANCE = 2
# The more a request needs a standing line, the more of the room that line may take.
BY_NEED, USUAL_NEED, FULL_NEED = 0.7, 0.2, 0.5
LIKELY_LATER, SURELY_LATER = 0.55, 0.75
SHORT, ANSWER = 200, 45  # By `weight`.
REPLY_TOKENS, REPLY_SHARE = 110, 0.4


def _by_chance(entry: Entry) -> float:
    """The more clauses a message has, the better one of them matches by chance."""
    return BY_CHANCE * math.log2(len(entry.rows) or 1)


class AboutUser:
    """Offers a user's words to a budget. None is offered without the later ones that surely replace it."""

    def __init__(self, budget: Budget, matches: Matches, query: str) -> None:
        self._budget, self._matches, self._history, self._relevance = (
            budget,
            matches,
            matches.history,
            matches.relevance,
        )
        self._terms, self._asks_assistant = set(terms(query)), bool(speech.ASKS_ASSISTANT.search(query))
        self._is_own = matches.live & self._history.is_own.values
        self._replies = 0
        self._relevant: set[int] = set()

    def offer_pinned(self) -> None:
        """A pinned statement brings only itself. A pinned memory comes whole if it can."""
        for entry in (self._history.entries[seq] for seq in sorted(self._history.pinned, reverse=True)):
            rows, memory = [row for row in entry.rows if self._matches.live[row]], entry.source.memory
            whole = Item(memory.id, memory, memory.text, (entry.source.at, entry.source.seq, 0))
            if memory.pinned and self._matches.sees(entry) and self._budget.offer([whole]):
                rows = [later for row in rows for later in self._matches.successors(row, LIKELY_LATER)]
            else:
                rows = [
                    r
                    for r in rows
                    if self._matches.is_pinned(r) and self._history.lines[r].stretch.is_statement
                ]
            for row in rows:
                self._offer([row], least=LIKELY_LATER if memory.pinned else math.inf)

    def offer_standing(self, kinds: Sequence[str], keep: float, *, surely: bool = False) -> None:
        """What says nothing new waits, so that one allergy told ten times does not crowd out another."""
        history, said, misses = self._history, set[str](), 0
        among = (self._is_own & history.are(*kinds) & (history.sure.values >= SURELY * surely)).nonzero()[0]
        needed = self._relevance[among] + self._matches.governing(among)
        order = best_rows(history.sure.values[among] + BY_RELEVANCE * needed, len(among))
        keeps = keep * (1 + (not surely) * BY_NEED * (USUAL_NEED - needed.clip(0, FULL_NEED)))
        for row, its_keep in zip(among[order].tolist(), keeps[order].tolist(), strict=True):
            if self._matches.stands(row) and not (its := set(terms(history.text(row)))) <= said:
                said, misses = said | its, 0 if self._offer([row], its_keep) else misses + 1
            if misses == MOST_MISSES:
                return

    def offer_profile(self, keep: float) -> None:
        """With room to spare, also what only may last."""
        history, misses = self._history, 0
        may_last = history.are(*LASTING) | (history.are("other") & (history.sure.values >= NEARLY))
        among = (self._is_own & may_last).nonzero()[0]
        worth = (self._relevance + 0.3 * history.sure.values + 0.3 * history.are(*LASTING[1:]))[among]
        for row in filter(self._may_last, among[best_rows(worth, int(self._budget.room) // 4 + 1)].tolist()):
            if (misses := 0 if self._offer([row], keep) else misses + 1) == MOST_MISSES:
                return

    def offer_hit(self, hit: Hit, seq: int, place: int) -> None:
        """The user's words in it that bear on the question, and then the assistant's if those answer."""
        entry = self._history.entries.get(seq)
        if hit.id in self._budget:
            return
        if entry is None or (is_note(hit) and len(hit.text) > PART_SIZE):
            return self._offer_excerpt(hit, seq, None, self._budget.room / 2)
        rows = self._rows_to_give(entry, hit, place)
        self._offer(rows, with_day=place < DATED, least=LIKELY_LATER if place < FOLLOWED else SURELY_LATER)
        if any(self._history.lines[row].stretch.kind in ("foreign", "pretend") for row in entry.rows):
            if not (hit.relevant and self._is_about(entry)):
                return
            self._offer_excerpt(hit, seq, "user", 2 * REPLY_TOKENS)
        elif rows and place < DIALOGUES:
            self._offer_dialogue(next(self._history.before(entry.source), None), entry)
            self._offer_dialogue(entry, self._history.after(entry.source))
        self._offer_reply(entry, hit, place)

    def show_notes_in_full(self) -> None:
        """With room to spare, a note shows its date and source."""
        for item in self._budget.items():
            if item.is_line and item.text == item.memory.text.strip() and is_note(item.memory):
                self._budget.restyle(replace(item, is_line=False))

    def _rows_to_give(self, entry: Entry, hit: Hit, place: int) -> list[int]:
        """What may last, and if the message is relevant, the sentences that make it so."""
        history, relevance, lasts = self._history, self._relevance, self._history.sure.values
        rows = [row for row in entry.rows if history.lines[row].stretch.kind in OWN]
        if not rows or not (history.is_the_users(hit) or self._is_about(entry)):
            return []
        best, size = relevance[rows].max(), sum(weight(history.lines[row].words) for row in entry.rows)
        last = next(history.before(entry.source), None)
        is_brief = size <= SHORT and len(rows) == len(entry.rows)
        if is_brief and lasts[rows].max() >= MAY_TELL:
            least = SAID
        elif is_brief and any(map(self._is_on_self, rows)):
            least = ON_SELF
        else:
            least = REQUESTED + _by_chance(entry)
        if best >= least:
            self._relevant.add(entry.source.seq)
        elif not (is_brief and last and last.source.seq in self._relevant and best >= least - FOLLOWS):
            return list(filter(self._may_last, rows))
        if is_brief and place < WHOLE and not any(history.lines[row].stretch.is_statement for row in rows):
            return rows
        found = {row for row in rows if relevance[row] >= best - BESIDE_THE_BEST}
        found |= {row for row in rows if (is_brief and lasts[row] >= TELLS) or self._may_last(row)}
        return sorted({each for row in found for each in self._sentence(row)}.intersection(rows))

    def _sentence(self, row: int) -> list[int]:
        """A statement can be read alone. Any other clause needs the rest of its sentence."""
        entry, stretch = self._history.lines[row]
        if stretch.is_statement:
            return [row]
        near = [each for each in entry.rows if abs(each - row) <= 3]
        spans = {each: self._history.lines[each].stretch.span for each in near}
        found = speech.sentences(entry.source.memory.text, Span(spans[near[0]].start, spans[near[-1]].end))
        return [
            each for each in near if any(s.overlaps(stretch.span) and s.overlaps(spans[each]) for s in found)
        ]

    def _is_on_self(self, row: int) -> bool:
        """It tells of the writer, as against asking something of the assistant."""
        words = self._history.lines[row].words
        return bool(speech.FIRST_PERSON.search(words)) and not speech.addresses(words)

    def _may_last(self, row: int) -> bool:
        """A statement, or what is nearly one in a short message and opens with "I" or "my"."""
        line = self._history.lines[row]
        is_near = line.stretch.kind == "other" and line.stretch.sure >= NEARLY and len(line.entry.rows) <= FEW
        return line.stretch.is_statement or bool(is_near and speech.FIRST_PERSON.match(line.words))

    def _is_about(self, entry: Entry) -> bool:
        """Whether the question is plainly about a message, as it must be for words of someone else."""
        memory, best = entry.source.memory, self._relevance[entry.rows].max(initial=0)
        said = " ".join(
            [memory.speaker or "", *(s.of(memory.text) for s in entry.source.said_by(assistant=False))]
        )
        return bool(best >= PLAINLY_SAID + _by_chance(entry) or self._has_terms(said[: 20 * PART_SIZE], 0.5))

    def _has_terms(self, text: str, share: float) -> bool:
        """A long text has one or two of the question's terms by chance."""
        found = len(self._terms.intersection(terms(text)))
        is_chance = weight(text) > SHORT and found <= CHANCE_TERMS and not self._asks_assistant
        return found >= max(1, share * len(self._terms)) and not is_chance

    def _offer_dialogue(self, asking: Entry | None, answer: Entry | None) -> None:
        """A few words that answer the assistant mean little without what it said, and the reverse."""
        if not (asking and answer and answer.rows and self._is_own[answer.rows].all()):
            return
        lines, reply = (
            [self._history.lines[row] for row in answer.rows],
            self._history.replies(answer.source)[0].strip(),
        )
        is_own = all(line.stretch.kind in OWN for line in lines)
        if is_own and weight(lines[0].words) <= ANSWER and weight(reply) <= SHORT and last_words(reply):
            source, is_led = asking.source, self._history.lead(answer.rows[0])
            said = Item(
                (source.memory.id, "assistant"),
                source.memory,
                f"Assistant: {reply}",
                (source.at, source.seq, math.inf),
                True,
            )
            if not self._matches.repeats_corrected(reply) and (is_led or self._budget.offer([said])):
                self._offer(answer.rows[:2])

    def _offer_reply(self, entry: Entry, hit: Hit, place: int) -> None:
        if not hit.relevant or entry.pretending or (place >= SHORT_REPLIES and self._replies == REPLIES):
            return
        reply = " ".join(span.of(hit.text) for span in entry.source.said_by(assistant=True))[: 20 * PART_SIZE]
        if not reply:
            return
        if len(terms(reply[:SHORT])) < 3 and any(
            self._history.lines[r].stretch.is_statement for r in entry.rows
        ):
            return  # "Noted."
        requests = [row for row in entry.rows if not self._history.lines[row].stretch.is_statement]
        if (
            weight(reply) <= SHORT
            and place < SHORT_REPLIES
            and requests
            and entry.source.seq in self._relevant
        ):
            return self._offer_excerpt(hit, entry.source.seq, "assistant", REPLY_TOKENS)
        was_asked = self._relevance[requests].max(initial=0) >= PLAINLY_SAID + _by_chance(entry) or (
            not place and (not entry.rows or entry.source.seq in self._relevant)
        )
        if self._replies < REPLIES and (was_asked or self._has_terms(reply, REPLY_SHARE)):
            room = self._budget.room / 2 if self._asks_assistant and not self._replies else REPLY_TOKENS
            self._replies += 1
            self._offer_excerpt(hit, entry.source.seq, "assistant", room)

    def _offer_excerpt(self, hit: Hit, seq: int, role: voices.Role | None, room: float) -> None:
        sentences = [
            each
            for each in (sentences_of(hit, role) if hit.relevant else ())
            if each.role != "assistant" or not self._matches.repeats_corrected(each.span.of(hit.text))
        ]
        item = Item((hit.id, role), hit, "", (hit.at.timestamp(), seq, math.inf), is_line=role == "assistant")
        if text := best_excerpt(hit, sentences, self._terms, self._budget.fits(item, room)):
            self._budget.offer([replace(item, text=text)])

    def _offer(
        self, rows: Iterable[int], keep: float = 0, *, with_day: bool = False, least: float = SURELY_LATER
    ) -> bool:
        if not (rows := self._new(rows)):
            return True
        found = (later for row in rows for later in self._matches.successors(row, least, 2))
        later = self._new(each for row in found for each in self._with_news(row))
        items = [*(self._item(row, False) for row in later), *(self._item(row, with_day) for row in rows)]
        return self._budget.offer(items, keep=keep)

    def _with_news(self, row: int) -> list[int]:
        """One clause names the old thing, and its neighbour the new: "Jo is leaving. Al takes over." """
        entry, change = self._history.lines[row].entry, self._history.change.values
        near = (each for each in (row - 1, row + 1) if each in entry.rows and len(entry.rows) <= FEW)
        return [row, *(each for each in near if change[each] >= NEWS)]

    def _new(self, rows: Iterable[int]) -> list[int]:
        history, budget = self._history, self._budget
        latest = (
            self._matches.last_said(r) if self._may_last(r) or len(history.lines[r].entry.rows) == 1 else r
            for r in rows
        )
        given = (row for row in latest if (history, row) not in budget)
        return [
            r
            for r in given
            if self._matches.live[r]
            and history.lines[r].memory.id not in budget
            and not self._matches.is_closed(r)
        ]

    def _item(self, row: int, with_day: bool) -> Item:
        line, text = self._history.lines[row], self._history.text(row)
        speaker, before = line.memory.speaker, self._history.lines[row - 1].stretch
        is_joined = row - 1 in line.entry.rows and line.stretch.lead in ("", before.lead, before.name)
        if (
            speaker
            and not voices.role_of(speaker)
            and speaker.casefold() != line.memory.scope.name.casefold()
        ):
            text, is_joined = f"{speaker}: {text}", False
        return Item(
            (self._history, row),
            replace(line.memory, id=line.id if line.stretch.is_statement else line.memory.id, at=line.at),
            text,
            self._matches.order(row),
            is_line=True,
            with_day=with_day or bool(RELATIVE_DATE.search(text)),
            follows=(self._history, row - 1) if is_joined else None,
            rest=line.memory.text[before.end : line.stretch.start] + line.words if is_joined else "",
        )
