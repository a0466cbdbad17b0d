"""What stands in shared scopes whatever is asked: pins, procedural memories, and rules said in talk.

A document is never read for rules. A message or a short note may replace one.
"""

from __future__ import annotations

import re
import threading
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sqlalchemy import Row, exists, func, select

from graphmem import validity, voices
from graphmem.extraction import speech
from graphmem.graph import Vectors
from graphmem.ledger.database import Database
from graphmem.ledger.queries import BUILT, memory_fields
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import StoredScope
from graphmem.recall.splitter import PART_SIZE
from graphmem.recall.terms import terms
from graphmem.statements.conventions import chances
from graphmem.statements.message import Message
from graphmem.statements.reader import Reader
from graphmem.stretches import KINDS
from graphmem.values import Memory
from graphmem.voices import Span

STANDS, CHANGES, SURELY_CHANGES = 0.3, 0.08, 0.4
"""The least chance of a rule; of a change that may replace one; and of a change in talk that stands itself,
since no likeness shows that "we moved to bun" ends "always use pnpm"."""
REPLACES, TERMS, CHANGE = 0.58, 0.3, 0.35
"""The least sum of two sayings' cosine, their share of terms and the later one's change; and two weights."""
_MOST_LATER = 2
_MOST_NOTES = 2000  # A process starts with so many of the latest.
_PASTED = 0.7
_SHORT, _LONGEST = 240, 500  # Characters of a message that is given whole, and of a sentence that is a rule.
_FRAMED = re.compile(r'[\n:："“「<]')
_CODE_OR_QUOTED = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)

_OTHER = versions.alias()
_IS_SHORT = func.length(versions.c.text) <= PART_SIZE
_IS_SAVED = versions.c.origin.is_(None)  # As against imported from a file.
# Only the first version of an exchange has `heard`, and its corrections are talk too.
_WAS_HEARD = exists().where(_OTHER.c.memory_id == versions.c.memory_id, _OTHER.c.heard.is_not(None))
_IS_TALK = _IS_SAVED & versions.c.thread.is_not(None) & _WAS_HEARD
_MAY_STAND = versions.c.pinned | _IS_TALK | ((versions.c.kind == "procedural") & _IS_SHORT)


@dataclass(frozen=True, eq=False)
class Saying:
    """A rule, or words that may replace one."""

    seq: int
    memory: Memory
    text: str
    stands: float
    """How likely it is a rule. It is 1 for a whole memory that was saved as one."""
    change: float
    terms: frozenset[str]
    vectors: dict[bool, Vectors] = field(default_factory=dict)
    """Of its subject, by whether the multilingual model made it. One is made when it is first needed."""

    @property
    def order(self) -> tuple[float, int]:
        return self.memory.at.timestamp(), self.seq


class Rules:
    """Of one scope, as one read sees them."""

    def __init__(self, sayings: Sequence[Saying], reader: Reader) -> None:
        self.sayings, self.standing = sayings, [each for each in sayings if each.stands >= STANDS]
        first = min((each.order for each in self.standing), default=None)
        self._linked = sorted((s for s in sayings if first and s.order >= first), key=lambda s: s.order)
        self._later: dict[Saying, list[Saying]] = {}
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for row, each in enumerate(self._linked):
            for term in each.terms:
                self._holders[term].append(row)
        self._is_other = np.array([reader.is_multilingual(each.text[:_LONGEST]) for each in self._linked])
        self._vectors = {flag: self._embedded(reader, flag) for flag in set(self._is_other.tolist())}
        self._change = np.array([each.change for each in self._linked])

    def _embedded(self, reader: Reader, flag: bool) -> Vectors:
        new = [each for each in self._linked if flag not in each.vectors]
        for each, vector in zip(new, reader.subjects([s.text[:_LONGEST] for s in new], flag), strict=True):
            each.vectors[flag] = vector
        return np.array([each.vectors[flag] for each in self._linked])

    def with_later(self, rule: Saying) -> list[Saying]:
        """A rule, what may replace it, and what may replace those in turn."""
        found = [rule]
        for each in found:
            if each not in self._later:
                self._later[each] = self._replacing(each)
            found += [later for later in self._later[each] if later not in found]
        return found

    def _replacing(self, rule: Saying) -> list[Saying]:
        shared = np.zeros(len(self._linked))
        rarities = {term: len(self._holders[term]) ** -0.5 for term in rule.terms}
        for term, rarity in rarities.items():
            shared[self._holders[term]] += rarity / max(1.5, sum(rarities.values()) / 2)
        sure = TERMS * shared.clip(max=1) + CHANGE * self._change
        # The English model is the better one, where both texts are English.
        flags = self._is_other | self._is_other[self._linked.index(rule)]
        for flag, vectors in self._vectors.items():
            sure += (vectors @ rule.vectors[flag]) * (flags == flag)
        rows = np.flatnonzero(sure >= REPLACES)
        found = (self._linked[row] for row in rows[(-sure[rows]).argsort()])
        return [each for each in found if each.order > rule.order][:_MOST_LATER]


class SharedRules:
    """Those of the scopes that a process has read, kept in step with the ledger."""

    def __init__(self, reader: Reader) -> None:
        self._reader, self._lock = reader, threading.Lock()
        self._scopes: dict[int, _Cached] = {}

    def of(self, database: Database, stored: StoredScope, unbuilt: Sequence[Row[Any]]) -> Rules:
        """With those `unbuilt` versions that are the scope's. Hold no transaction: a model may run."""
        with self._lock:
            cached = self._scopes.get(stored.id)
            if cached is None or cached.identity != (stored.scope, stored.epoch):
                cached = self._scopes[stored.id] = _Cached((stored.scope, stored.epoch))
        with cached.lock:
            if cached.revision < stored.revision:
                self._catch_up(cached, database, stored)
            cached.unbuilt = {
                key: cached.unbuilt[key] if key in cached.unbuilt else self._read(row, stored)
                for row in unbuilt
                if row.scope_id == stored.id and row.seq not in cached.built
                for key in [(row.uid, row.state, row.pinned)]
            }
            held = (each for some in (*cached.built.values(), *cached.unbuilt.values()) for each in some)
            sayings = [each for each in held if validity.is_current(each.memory)]
            if cached.rules is None or cached.rules.sayings != sayings:
                cached.rules = Rules(sayings, self._reader)
            return cached.rules

    def drop(self, erased: StoredScope) -> None:
        self._scopes.pop(erased.id, None)

    def _catch_up(self, cached: _Cached, database: Database, stored: StoredScope) -> None:
        """Until something may stand, a scope's notes are not read."""
        own = select(versions, _IS_TALK.label("is_talk")).where(versions.c.scope_id == stored.id)
        changed = own.where(versions.c.revision > cached.revision)
        with database.read() as connection:
            if cached.built:
                rows = [*connection.execute(changed)]
            elif rows := [*connection.execute(changed.where(_MAY_STAND, BUILT))]:
                notes = own.where(BUILT, _IS_SAVED, _IS_SHORT, ~_MAY_STAND).order_by(versions.c.seq.desc())
                rows += connection.execute(notes.limit(_MOST_NOTES))
        cached.built |= {row.seq: self._read(row, stored) for row in rows if row.build == "ready"}
        cached.built = {seq: some for seq, some in cached.built.items() if some}
        cached.revision = stored.revision

    def _read(self, row: Row[Any], stored: StoredScope) -> list[Saying]:
        is_short, is_saved = len(row.text) <= PART_SIZE, row.origin is None
        if row.state != "current":
            found = []
        elif row.pinned or (row.kind == "procedural" and is_short):
            found = [(row.text, 1.0, chances(row.text)[1])]
        elif row._mapping.get("is_talk", row.heard and is_saved):
            sides = voices.sides(row.text, row.speaker, is_turn=True)
            found = [
                each for role, side in sides if role != "assistant" for each in self._said(side.of(row.text))
            ]
        else:
            found = [(row.text, 0, max(chances(row.text)))] if is_short and is_saved else []
        return [
            Saying(
                row.seq,
                Memory(**memory_fields(row, stored.scope)),
                text,
                stands,
                change,
                frozenset(terms(text[:PART_SIZE])),
            )
            for text, stands, change in found
            if stands >= STANDS or change >= CHANGES
        ]

    def _said(self, message: str) -> list[tuple[str, float, float]]:
        """A message's rules and its other words, each with its two chances. A question is neither."""
        said = _CODE_OR_QUOTED.sub("", message).strip()
        judged = {
            span: chances(span.of(said))
            for span in speech.sentences(said, Span(0, len(said)))
            if span.end - span.start <= _LONGEST and not span.of(said).endswith(("?", "？"))
        }
        sure = [s for s, (rule, change) in judged.items() if rule >= STANDS or change >= SURELY_CHANGES]
        if sure and not sure[0].start and sure[0].of(said).endswith((":", "：")):  # "Our house rules:"
            return [(span.of(said), max(judged[sure[0]]), judged[span][1]) for span in judged if span.start]
        if sure and _FRAMED.search(said):
            judged = {span: judged[span] for span in self._own(said, list(judged))}
        rules = [(span.of(said), *pair) for span, pair in judged.items() if pair[0] >= STANDS]
        others = [(span.of(said), change) for span, (rule, change) in judged.items() if rule < STANDS]
        if others and not rules and len(said) <= _SHORT:  # "It is too slow. Drop it." is read as a whole.
            others = [(said, max(change for _, change in others))]
        return [*rules, *((text, change * (change >= SURELY_CHANGES), change) for text, change in others)]

    def _own(self, said: str, spans: Sequence[Span]) -> list[Span]:
        """Less those in a text that the writer only handed over."""
        message = Message.of(said)
        foreign = self._reader.labels(message, ("foreign",))[:, KINDS.index("foreign")]
        pasted = [clause for clause, chance in zip(message.spans, foreign, strict=True) if chance >= _PASTED]
        return [span for span in spans if not any(map(span.overlaps, pasted))]


@dataclass
class _Cached:
    identity: object
    revision: int = -1
    built: dict[int, list[Saying]] = field(default_factory=dict)
    unbuilt: dict[object, list[Saying]] = field(default_factory=dict)
    rules: Rules | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
