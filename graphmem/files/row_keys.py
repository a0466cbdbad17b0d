"""Gives a file's rows the keys that they had at the last import.

A key made from a row's position would shift at every insertion, and one made from its text would change at
every edit. So keys are random, and a row finds its key by being compared with what the scope holds.
"""

from __future__ import annotations

import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any, TypeAlias

from sqlalchemy import Row

from graphmem import validity
from graphmem.files.cancellation import stoppable
from graphmem.ledger.inputs import Draft
from graphmem.ledger.removed_rows import KEY_PREFIX, identity

Version: TypeAlias = Row[Any]
_LEAST_OVERLAP = 0.5
# A word that is in more memories than this says little about which one was edited, and is slow to follow.
_COMMON = 50


def with_keys(drafts: Sequence[Draft], before: Sequence[Version]) -> list[Draft]:
    """These distinct drafts, each with a key, but for those that were merged into another memory."""
    # The last version under each key, so that a row which returns to its file is the same memory again.
    ours = {
        row.key: row
        for row in sorted(before, key=validity.is_current)
        if (row.key or "").startswith(KEY_PREFIX)
    }
    usable = (row for row in ours.values() if row.state != "forgotten" or not row.merged_into)
    known = defaultdict(list)  # Several, where the privacy screen left the same of different texts.
    for row in sorted(usable, key=lambda row: row.state == "forgotten"):
        known[identity(row)].append(row)
    matched = {n: rows.pop(0) for n, draft in enumerate(drafts) if (rows := known.get(identity(draft)))}
    changed = {n: draft for n, draft in enumerate(drafts) if n not in matched}
    gone = [row for rows in known.values() for row in rows if row.state == "current"]
    taken = set()
    for _, n, old in sorted(_candidates(changed, gone), key=lambda candidate: -candidate[0]):
        at = changed[n].at
        # A version dated before the current one would not take its place.
        if n not in matched and old not in taken and (at is None or at >= gone[old].at):
            matched[n] = gone[old]
            taken.add(old)
    return [
        replace(draft, key=matched[n].key if n in matched else KEY_PREFIX + secrets.token_hex(8))
        for n, draft in enumerate(drafts)
        if n not in matched or matched[n].state != "merged"
    ]


def _candidates(changed: dict[int, Draft], gone: Sequence[Version]) -> list[tuple[float, int, int]]:
    """(Likeness, draft, version) for the pairs that may be edits: much alike, or else in the same place."""
    words = [_words(row.text) for row in gone]
    holders, by_source = defaultdict(list), defaultdict(list)
    for old, row in enumerate(gone):
        by_source[row.source].append(old)
        for word in words[old]:
            holders[word].append(old)
    found = []
    for n, draft in stoppable(changed.items() if gone else ()):
        own = _words(draft.text)
        votes = Counter(old for word in own if len(holders[word]) <= _COMMON for old in holders[word])
        for old, _ in votes.most_common(5):
            if (overlap := 2 * len(own & words[old]) / (len(own) + len(words[old]))) >= _LEAST_OVERLAP:
                found.append((overlap, n, old))
        if len(by_source[draft.source]) == 1:
            found.append((0, n, by_source[draft.source][0]))
    return found


def _words(text: str) -> set[str]:
    """Words, and single characters in the scripts that set no spaces."""
    return set(re.findall(r"[\u2e80-\u9fff]|[^\W\u2e80-\u9fff]+", text.casefold()))
