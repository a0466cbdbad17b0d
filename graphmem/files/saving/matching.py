"""Matches a file's rows and paragraphs with the memories from its last import, whose keys they then keep.

A key made from a row's position would shift at every insertion, and one made from its text would change at
every edit. So a key is arbitrary, and a row finds its key by being compared with what the scope holds.
"""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from sqlalchemy import Connection

from graphmem import validity
from graphmem.files.progress import stoppable
from graphmem.files.saving.changes import Version
from graphmem.ledger import queries
from graphmem.ledger.inputs import Draft
from graphmem.ledger.removed_rows import KEY_PREFIX, identity, mark

_LEAST_OVERLAP = 0.5
# A word that is in more memories than this says little about which one was edited, and is slow to follow.
_COMMON = 50


class Earlier(NamedTuple):
    """A stored version without its text, since a long history's texts would not fit in memory."""

    seq: int
    memory_id: str
    key: str | None
    state: str
    merged_into: str | None
    expires_at: float | None
    identity: int
    mark: str

    @classmethod
    def of(cls, row: Version) -> Earlier:
        stored = row.seq, row.memory_id, row.key, row.state, row.merged_into, row.expires_at
        return cls(*stored, hash(identity(row)), mark(row))


def matches(
    connection: Connection, drafts: Iterable[Draft], wanted: Mapping[int, int], before: Sequence[Earlier]
) -> dict[int, Earlier]:
    """The version that each draft continues. `wanted` has the hash of each one's identity, by its number."""
    # The last version under each key, so that a row which returns to its file is the same memory again.
    in_order = sorted(before, key=validity.is_current)
    ours = {row.key: row for row in in_order if (row.key or "").startswith(KEY_PREFIX)}
    usable = (row for row in ours.values() if row.state != "forgotten" or not row.merged_into)
    known = defaultdict(list)  # Several, where the privacy screen left the same of different texts.
    for row in sorted(usable, key=lambda row: row.state == "forgotten"):
        known[row.identity].append(row)
    matched = {n: rows.pop(0) for n, hashed in wanted.items() if (rows := known.get(hashed))}
    gone = {row.seq: row for rows in known.values() for row in rows if row.state == "current"}
    if gone and len(matched) < len(wanted):
        changed = ((n, draft) for n, draft in enumerate(drafts) if n in wanted and n not in matched)
        found = _candidates(changed, queries.by_seq(connection, list(gone)))
        for _, n, seq in sorted(found, key=lambda candidate: -candidate[0]):
            if n not in matched and seq in gone:
                matched[n] = gone.pop(seq)
    return matched


def _candidates(
    changed: Iterable[tuple[int, Draft]], gone: Mapping[int, Version]
) -> Iterator[tuple[float, int, int]]:
    """(Likeness, draft, version) for the pairs that may be edits: much alike, or else in the same place."""
    words = {seq: _words(row.text) for seq, row in gone.items()}
    holders, by_source = defaultdict(list), defaultdict(list)
    for old, row in gone.items():
        by_source[row.source].append(old)
        for word in words[old]:
            holders[word].append(old)
    for n, draft in stoppable(changed):
        own = _words(draft.text)
        votes = Counter(old for word in own if len(holders[word]) <= _COMMON for old in holders[word])
        near = [(2 * len(own & words[o]) / (len(own) + len(words[o])), o) for o, _ in votes.most_common(5)]
        near = [pair for pair in near if pair[0] >= _LEAST_OVERLAP]
        near += [(0, old) for old in by_source[draft.source] if len(by_source[draft.source]) == 1]
        # A version dated before the current one would not take its place.
        yield from ((alike, n, old) for alike, old in near if draft.at is None or draft.at >= gone[old].at)


def _words(text: str) -> set[str]:
    """Words, and single characters in the scripts that set no spaces."""
    return set(re.findall(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+", text.casefold()))
