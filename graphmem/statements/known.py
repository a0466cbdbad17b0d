"""All that one user has stated."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import UTC, datetime

import numpy as np

from graphmem.extraction.speech import Span
from graphmem.recall.columns import Mask
from graphmem.statements.choosing import Timeline
from graphmem.statements.facts import Fact
from graphmem.statements.judge import Judged
from graphmem.values import Memory


@dataclass(frozen=True, slots=True)
class Stated:
    """A statement with its source. `memory` has its text only if the statement is all of a note."""

    judged: Judged
    memory: Memory
    seq: int
    uid: str
    span: Span
    fact: Fact | None

    @property
    def is_whole_note(self) -> bool:
        return bool(self.memory.text)


class Known(Timeline):
    """Retired statements are among them, so that an assistant's repetition of one can be recognised."""

    def __init__(self, statements: Iterable[Stated]) -> None:
        self.statements = sorted(statements, key=lambda each: (each.memory.at, each.seq, each.span))
        super().__init__([each.judged for each in self.statements])

    def live(self) -> Mask:
        """Those whose memory is current."""
        now = datetime.now(UTC)
        memories = (each.memory for each in self.statements)
        return np.array(
            [m.state == "current" and (not m.expires_at or m.expires_at > now) for m in memories], np.bool_
        )

    def current(self) -> Mask:
        """Those that are live, and that no live fact has closed. So forgetting a change undoes it."""
        live = self.live()
        closed: dict[str, list[int]] = {}
        for each in (
            each for each, is_live in zip(self.statements, live, strict=True) if is_live and each.fact
        ):
            for uid, start in each.fact.replaces if each.fact else ():
                closed.setdefault(uid, []).append(start)
        is_open = [
            each.memory.pinned or each.span.start not in closed.get(each.uid, ()) for each in self.statements
        ]
        return live & np.array(is_open, np.bool_)

    def without_repeats(self, among: Mask) -> Mask:
        """Of the same words said several times, only the last."""
        last = {
            (each.memory.speaker, each.judged.text.casefold().rstrip(".!。 ")): row
            for row, each in enumerate(self.statements)
            if among[row]
        }
        return np.isin(np.arange(len(among)), list(last.values()))
