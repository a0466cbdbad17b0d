"""Which of a project's exchanges stand whatever is asked, and what may have reversed one.

The unit is the exchange: a reversal seldom shares words with its decision, but the two replies name the
same files and things.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.index import Index, Request
from graphmem.ledger import parts
from graphmem.ledger.store import Store
from graphmem.recall.splitter import PART_SIZE
from graphmem.recall.terms import terms
from graphmem.statements.conventions import chances
from graphmem.statements.history import Entry, History
from graphmem.statements.linking import LIFTS, Timeline
from graphmem.stretches import OWN, STANDING
from graphmem.values import Hit
from graphmem.voices import Span

# The least chance: of a rule; of a decision; that an exchange may reverse another; of a change.
_RULE, _DECISION, _MAY_REVERSE, _CHANGE = 0.3, 0.4, 0.07, 0.2
# The least cosine of an exchange and its reversal; what wording and a shared file add to it; and how far
# behind the best another may be.
_REVERSES, _BY_WORDING, _BY_FILE, _BESIDE_THE_BEST = 0.55, 0.2, 0.15, 0.12
# The least cosine of a prompt and a hit; and what lasting and that cosine add to the hit's score.
_CLOSE, _BY_LASTING, _BY_MEANING = 0.2, 0.12, 0.3
# How far the reader is believed: at the least, and how much more for the wording's chances.
_TRUST, _BY_CHANCE = 0.3, 4
_FILE = re.compile(r"\b[\w-]{2,60}\.[a-z]{1,5}\b")


class Judged(NamedTuple):
    """A version's chances, by the reader of statements and by the model of a team's wording."""

    rule: float
    lasts: float
    change: float
    files: frozenset[int]
    """Hashes of the names of files in it."""
    spans: Sequence[Span]
    """The sentences that make it stand."""


class Known:
    """What is worked out once for each version, by its uid."""

    def __init__(self) -> None:
        self.judged: dict[tuple[str, range], Judged] = {}
        self.lessons: dict[str, float] = {}
        self.vectors: dict[str, tuple[Vectors, bool]] = {}
        """With whether the multilingual model made it."""


class Standing:
    def __init__(self, timeline: Timeline, store: Store, index: Index, known: Known) -> None:
        self._timeline, self._store, self._index, self._known = timeline, store, index, known
        self._seen = sorted(filter(timeline.sees, timeline.history.held.values()), key=lambda h: h.source.at)
        signs = [max(self.judged(held)[:3]) for held in self._seen]
        self._later = [held for held, sign in zip(self._seen, signs, strict=True) if sign >= _MAY_REVERSE]
        self._signs = np.array([min(1, sign / _CHANGE) for sign in signs if sign >= _MAY_REVERSE])
        self._files = [self.judged(held).files for held in self._later]
        self._times = np.array([held.source.at for held in self._later])
        found = self._vectors(self._later)
        self._matrix, self._flags = np.array([v for v, _ in found]), np.array([flag for _, flag in found])

    def judged(self, held: Entry) -> Judged:
        if (key := (held.source.uid, held.rows)) not in self._known.judged:
            self._known.judged[key] = _judged(self._timeline.history, held)
        return self._known.judged[key]

    def is_pinned(self, held: Entry) -> bool:
        return held.source.seq in self._timeline.history.pinned or held.source.memory.kind == "procedural"

    def is_rule(self, held: Entry) -> bool:
        return self.judged(held).rule >= _RULE

    def is_change(self, held: Entry) -> bool:
        return self.judged(held).change >= _CHANGE

    def rules(self) -> list[Entry]:
        """Pins first. Then the surest, and of those about as sure the latest."""
        worth = {held.source.seq: round(2 * min(1, sum(self.judged(held)[:2]))) for held in self._seen}
        rules = (held for held in reversed(self._seen) if self.is_rule(held) and self._is_open(held))
        pins = (held for held in reversed(self._seen) if self.is_pinned(held))
        return [*pins, *sorted(rules, key=lambda held: -worth[held.source.seq])]

    def decisions(self) -> list[Entry]:
        """The surest first."""
        found = (held for held in reversed(self._seen) if sum(self.judged(held)[:3]) >= _DECISION)
        return sorted(filter(self._is_open, found), key=lambda held: -sum(self.judged(held)[:3]))

    def bearing(self, hits: Mapping[int, Hit], request: Request) -> list[Entry]:
        """Of hits by their versions, the best first. What lasts needs less of a match than a task."""
        found, asked = [], set(terms(request.query))
        for held, hit in ((held, hits[held.source.seq]) for held in self._seen if held.source.seq in hits):
            lasts = min(1, max(*self.judged(held)[:3], self._lesson(held)) / _DECISION)
            [(vector, flag)] = self._vectors([held])
            alike = self._alike(vector, query) if (query := request.vectors.get(flag)) is not None else 0
            signs = hit.relevant, alike >= _CLOSE, lasts >= 0.5
            if sum(signs) >= 2 or (hit.relevant and not asked.isdisjoint(terms(hit.excerpt))):
                found.append((hit.score + _BY_LASTING * lasts + _BY_MEANING * alike, held))
        return [held for _, held in sorted(found, key=lambda each: -each[0])]

    def reversals(self, held: Entry) -> list[Entry]:
        """The later exchanges most like it, if they may last, and what may reverse those in turn."""
        timeline = self._timeline
        found = [timeline.history.lines[n].held for row in held.rows for n in timeline.successors(row, LIFTS)]
        while self._later:
            [(vector, flag)] = self._vectors([held])
            sure = self._alike(self._matrix, vector) + _BY_WORDING * self._signs
            files = self.judged(held).files
            sure += _BY_FILE * np.array([not files.isdisjoint(each) for each in self._files])
            sure *= (self._times > held.source.at) & (self._flags == flag)
            least = max(_REVERSES, sure.max() - _BESIDE_THE_BEST)
            found += (best := [self._later[n] for n in np.argsort(-sure)[:2] if sure[n] >= least])
            if not (changes := [each for each in best if self.is_change(each)]):
                break
            held = changes[0]
        return found

    def _is_open(self, held: Entry) -> bool:
        return not any(map(self._timeline.is_closed, held.rows))

    def _lesson(self, held: Entry) -> float:
        """The chance that its reply states a rule, as the account of a pitfall does."""
        if (source := held.source).uid not in self._known.lessons:
            text, replies = source.memory.text, source.said_by(assistant=True)
            said = (span.of(text) for side in replies for span in speech.sentences(text, side)[:12])
            self._known.lessons[source.uid] = max((chances(each)[0] for each in said), default=0)
        return self._known.lessons[source.uid]

    def _alike(self, vectors: Vectors, vector: Vectors) -> Any:
        """Cosines, less what any two texts have under this embedder."""
        return (vectors @ vector - self._index.baseline) / (1 - self._index.baseline)

    def _vectors(self, some: Sequence[Entry]) -> list[tuple[Vectors, bool]]:
        known, index = self._known.vectors, self._index
        if new := [held.source for held in some if held.source.uid not in known]:
            with self._store.database.read() as connection:
                built = parts.built_parts(connection, [source.seq for source in new])
            for source in new:
                if (part := next(iter(built.get(source.seq, ())), None)) and len(part.vector):
                    known[source.uid] = part.vector, part.multilingual
                else:
                    text = source.memory.text[:PART_SIZE]
                    flag = index.embedders.is_english and index.reader.is_multilingual(text)
                    known[source.uid] = index.embedders.embed([text], [flag])[0], flag
        return [known[held.source.uid] for held in some]


def _judged(history: History, held: Entry) -> Judged:
    """A question does not stand, nor does a text that the writer only handed over."""
    text, stretches = held.source.memory.text, [history.lines[row].stretch for row in held.rows]
    found = [(0.0, 0.0, 0.0)]
    spans = [each.span for each in stretches if each.pinned]
    for span in (s for side in held.source.said_by(assistant=False) for s in speech.sentences(text, side)):
        own = [each for each in stretches if each.kind in OWN and each.span.overlaps(span)]
        if own and not span.of(text).endswith(("?", "？")):
            rule, change = chances(span.of(text))
            rule = max(rule, *(each.sure * (each.kind in STANDING) for each in own))
            # The reader alone takes many a bug report for a fact, so the wording must not speak against it.
            trust = min(1, _TRUST + _BY_CHANCE * (rule + change))
            lasts, changed = max(each.sure for each in own), max(each.change for each in own)
            found.append((rule, trust * lasts, max(change, trust * changed)))
            spans += [span] * (rule >= _RULE or max(found[-1]) >= _DECISION)
    rule, lasts, change = map(max, zip(*found, strict=True))
    return Judged(rule, lasts, change, frozenset(map(hash, _FILE.findall(text))), spans)
