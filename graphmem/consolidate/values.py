"""What `consolidate` returns."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from graphmem.scope import Scope
from graphmem.values import Memory, Usage


@dataclass(frozen=True)
class Merge:
    kept: Memory
    merged: tuple[Memory, ...]


@dataclass(frozen=True)
class Contradiction:
    """Two current memories that, in the model's view, cannot both be true. Neither was changed."""

    earlier: Memory
    later: Memory
    reason: str


@dataclass(frozen=True)
class Rule:
    """A lasting instruction, learned from conversations. `id` is its memory's, if one was saved."""

    text: str
    scope: Scope
    sources: tuple[Memory, ...]
    id: str | None = None
    quoted: bool = False
    """It is in its source's own words, where contexts already find it, so nothing is saved."""


@dataclass(frozen=True)
class Skipped:
    """Memories whose review came to nothing, and why."""

    ids: tuple[str, ...]
    cause: str


@dataclass(frozen=True)
class Consolidation:
    """What `consolidate` did, or in a dry run would do."""

    merges: tuple[Merge, ...]
    dry_run: bool
    contradictions: tuple[Contradiction, ...] = ()
    rules: tuple[Rule, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    usage: Usage = field(default_factory=Usage)

    @property
    def merged(self) -> int:
        return sum(len(merge.merged) for merge in self.merges)

    def __str__(self) -> str:
        return "\n".join(self._lines())

    def _lines(self) -> Iterator[str]:
        for merge in self.merges:
            yield f"{merge.kept.id}  {merge.kept.text}"
            yield from (f"  = {memory.id}  {memory.text}" for memory in merge.merged)
        yield f"{'Would merge' if self.dry_run else 'Merged'} {self.merged:,}."
        if self.merges and not self.dry_run:
            yield 'To undo a merge, unmerge the id that follows "=".'
        for rule in self.rules:
            verb = "A rule" if rule.quoted else f"Learned {rule.id}" if rule.id else "Would learn"
            yield f"{verb} in {rule.scope}: {rule.text}"
            yield f"  from {', '.join(source.id for source in rule.sources)}"
        for flag in self.contradictions:
            yield f"Contradiction in {flag.later.scope}: {flag.reason}"
            yield from (f"  {m.id}  {m.at.date()}  {m.text}" for m in (flag.earlier, flag.later))
        if self.contradictions:
            yield "Nothing contradictory was changed: correct or forget the memory that is wrong."
        yield from (f"Skipped {', '.join(each.ids)}: {each.cause}" for each in self.skipped)
