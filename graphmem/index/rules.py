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
from graphmem.statements.message import INSTRUCTS, Message
from graphmem.statements.reader import Reader
from graphmem.stretches import KINDS
from graphmem.values import Memory
from graphmem.voices import Span

STANDS, CHANGES, SURELY_CHANGES = 0.3, 0.08, 0.4
"""The least chance of a rule; of a change that may replace one; and of a change in talk that stands itself,
since no likeness shows that "we moved to bun" ends "always use pnpm"."""
REPLACES, TERMS, CHANGE = 0.58, 0.3, 0.35
"""The least sum of two sayings' cosine, their share of terms and the later one's change; and two weights."""
_COMPARED, _MOST_LATER = 40, 2  # Later sayings that are embedded for a rule, and that come with it.
_MOST_NOTES = 2000  # A process starts with so many of the latest.
_DOUBTFUL, _PASTED = 0.05, 0.7  # From these chances the reader is asked about a rule, and calls it pasted.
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
    is_multilingual: bool
    vectors: dict[bool, Vectors] = field(default_factory=dict)
    """Of its subject, by whether the multilingual model made it. One is made when it is first needed."""

    @property
    def order(self) -> tuple[float, int]:
        return self.memory.at.timestamp(), self.seq


class Rules:
    """Of one scope, as one read sees them."""

    def __init__(self, sayings: Sequence[Saying], reader: Reader) -> None:
        self.sayings, self.standing = sayings, [each for each in sayings if each.stands >= STANDS]
        self._reader, self._in_order = reader, sorted(sayings, key=lambda each: each.order)
        self._change = np.array([each.change for each in self._in_order])
        self._later: dict[Saying, list[Saying]] = {}
        self._holders: defaultdict[str, list[int]] = defaultdict(list)
        for row, each in enumerate(self._in_order):
            for term in each.terms:
                self._holders[term].append(row)

    def with_later(self, rule: Saying) -> list[Saying]:
        """A rule, what may replace it, and what may replace those in turn. A model may run."""
        found = [rule]
        for each in found:
            if each not in self._later:
                self._later[each] = self._replacing(each)
            found += [later for later in self._later[each] if later not in found]
        return found

    def _replacing(self, rule: Saying) -> list[Saying]:
        shared, start = np.zeros(len(self._in_order)), self._in_order.index(rule) + 1
        rarities = {term: len(self._holders[term]) ** -0.5 for term in rule.terms}
        for term, rarity in rarities.items():
            shared[self._holders[term]] += rarity / max(1.5, sum(rarities.values()) / 2)
        by_words = TERMS * shared.clip(max=1) + CHANGE * self._change
        rows = start + (-by_words[start:]).argsort(kind="stable")[:_COMPARED]
        later = [self._in_order[row] for row in rows]
        sure = dict(zip(later, by_words[rows] + self._cosines(rule, later), strict=True))
        later.sort(key=lambda each: -sure[each])
        found = [each for each in later if sure[each] >= REPLACES][:_MOST_LATER]
        # The nearest of the changes that stand comes in any case.
        changes = [each for each in later if each.stands >= STANDS and each.change >= SURELY_CHANGES]
        return list(dict.fromkeys(found + changes[: rule.change < SURELY_CHANGES]))

    def _cosines(self, rule: Saying, others: Sequence[Saying]) -> list[float]:
        """By the English model where both texts are English, since it is the better one."""
        flags = [rule.is_multilingual or each.is_multilingual for each in others]
        for flag in set(flags):
            needed = [rule, *(each for each, its in zip(others, flags, strict=True) if its == flag)]
            if new := [each for each in needed if flag not in each.vectors]:
                vectors = self._reader.subjects([each.text[:_LONGEST] for each in new], flag)
                for each, vector in zip(new, vectors, strict=True):
                    each.vectors[flag] = vector
        return [float(rule.vectors[f] @ each.vectors[f]) for each, f in zip(others, flags, strict=True)]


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
        found: list[tuple[str, float, float]] = []
        if row.state != "current":
            return []
        if row.pinned or (row.kind == "procedural" and is_short):
            found = [(row.text, 1.0, chances(row.text)[1])]
        elif row._mapping.get("is_talk", row.heard and is_saved):
            sides = voices.sides(row.text, row.speaker, is_turn=True)
            found = [
                each for role, side in sides if role != "assistant" for each in self._said(side.of(row.text))
            ]
        elif is_short and is_saved:  # A note that is worded as a rule may replace one, and does not stand.
            rule, change = chances(row.text)
            found = [(row.text, 0, max(change, CHANGES * (rule >= STANDS)))]
        return [
            Saying(
                row.seq,
                Memory(**memory_fields(row, stored.scope)),
                text,
                stands,
                change,
                frozenset(terms(text[:PART_SIZE])),
                self._reader.is_multilingual(text[:_LONGEST]),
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
        if (sure and _FRAMED.search(said)) or any(_DOUBTFUL <= rule < STANDS for rule, _ in judged.values()):
            judged = self._reread(said, judged)
        rules = [(span.of(said), *pair) for span, pair in judged.items() if pair[0] >= STANDS]
        others = [(span.of(said), change) for span, (rule, change) in judged.items() if rule < STANDS]
        if others and not rules and len(said) <= _SHORT:  # "It is too slow. Drop it." is read as a whole.
            others = [(said, max(change for _, change in others))]
        return [*rules, *((text, change * (change >= SURELY_CHANGES), change) for text, change in others)]

    def _reread(self, said: str, judged: dict[Span, tuple[float, float]]) -> dict[Span, tuple[float, float]]:
        """The slower reader drops what the writer only handed over, and settles the doubtful rules."""
        message, found = Message.of(said), {}
        if not message.spans:
            return judged
        labels = self._reader.labels(message, ("foreign", "instruction"))
        for span, (rule, change) in judged.items():
            own = labels[[clause.overlaps(span) for clause in message.spans]].max(axis=0, initial=0)
            foreign, instructs = (float(own[KINDS.index(kind)]) for kind in ("foreign", "instruction"))
            if foreign < _PASTED or not _FRAMED.search(said):
                found[span] = max(rule, STANDS * (rule >= _DOUBTFUL and instructs >= INSTRUCTS)), change
        return found


@dataclass
class _Cached:
    identity: object
    revision: int = -1
    built: dict[int, list[Saying]] = field(default_factory=dict)
    unbuilt: dict[object, list[Saying]] = field(default_factory=dict)
    rules: Rules | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)
