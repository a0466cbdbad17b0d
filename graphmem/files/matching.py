"""Gives a file's rows the keys that they had at the last import.

A key made from a row's position would shift at every insertion, and one made from its text would change at
every edit. So keys are random, and a row finds its key by being compared with what the scope holds.
"""

from __future__ import annotations

import re
import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence

from graphmem.files.held import Record, identity, seconds
from graphmem.ledger.inputs import Draft

KEY_PREFIX = "file:"
_LEAST_OVERLAP = 0.5
# A word that is in more memories than this says little about which one was edited, and is slow to follow.
_COMMON = 50


def keys_for(drafts: Sequence[Draft], before: Sequence[Record]) -> list[str | None]:
    """A key for each of these distinct drafts, or None for one that was merged into another memory."""
    known = {identity(record): record for record in before if (record["key"] or "").startswith(KEY_PREFIX)}
    matched = {n: known.pop(identity(draft)) for n, draft in enumerate(drafts) if identity(draft) in known}
    changed = {n: draft for n, draft in enumerate(drafts) if n not in matched}
    gone = [record for record in known.values() if record["state"] == "current"]
    taken = set()
    for _, n, old in sorted(_candidates(changed, gone), key=lambda candidate: -candidate[0]):
        at = changed[n].at
        # A version dated before the current one would not take its place.
        if n not in matched and old not in taken and (at is None or at >= seconds(gone[old]["at"])):
            matched[n] = gone[old]
            taken.add(old)
    return [_key(matched.get(n)) for n in range(len(drafts))]


def _key(record: Record | None) -> str | None:
    if record is None:
        return f"{KEY_PREFIX}{secrets.token_hex(8)}"
    return record["key"] if record["state"] == "current" else None


def _candidates(changed: dict[int, Draft], gone: Sequence[Record]) -> list[tuple[float, int, int]]:
    """(Likeness, draft, record) for the pairs that may be edits: much alike, or else in the same place."""
    words = [_words(record["text"]) for record in gone]
    holders, by_source = defaultdict(list), defaultdict(list)
    for old, record in enumerate(gone):
        by_source[record["source"]].append(old)
        for word in words[old]:
            holders[word].append(old)
    found = []
    for n, draft in changed.items() if gone else ():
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
