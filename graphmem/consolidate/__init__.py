"""Tidying a scope: merging near-duplicates, finding rules and, with an LLM, flagging contradictions."""

from __future__ import annotations

from graphmem.consolidate.merging import merge_duplicates
from graphmem.consolidate.quoting import quoted_rules
from graphmem.consolidate.values import Consolidation, Contradiction, Merge, Rule, Skipped
from graphmem.ledger import scopes
from graphmem.ledger.scopes import Scopes, StoredScope
from graphmem.ledger.store import Store
from graphmem.models import load_chat
from graphmem.models.usage import metered
from graphmem.scheduling.runtime import Runtime

__all__ = ["Consolidation", "Contradiction", "Merge", "Rule", "Skipped", "run"]


async def run(runtime: Runtime, wanted: Scopes, *, dry_run: bool) -> Consolidation:
    chat = None if runtime.settings.llm == "none" else await runtime.in_thread(load_chat, runtime.settings)
    covered = await runtime.call(_covered, wanted)
    merges = tuple(await runtime.call(merge_duplicates, covered, dry_run=dry_run))
    if chat is None:
        return Consolidation(merges, dry_run, rules=await runtime.call(quoted_rules, covered, runtime.index))
    from graphmem.consolidate.contradictions import find_contradictions
    from graphmem.consolidate.distilling import distil_rules
    from graphmem.consolidate.review import Review

    contradictions: list[Contradiction] = []
    rules: list[Rule] = []
    skipped: list[Skipped] = []
    merged_away = {memory.id for merge in merges for memory in merge.merged}  # In a dry run, still current.
    with metered() as meter:
        for stored in covered:
            review = Review(runtime, chat, stored, merged_away, skipped)
            rules += await distil_rules(review, dry_run=dry_run)
            contradictions += await find_contradictions(review)
    return Consolidation(merges, dry_run, tuple(contradictions), tuple(rules), tuple(skipped), meter.usage)


def _covered(store: Store, wanted: Scopes) -> list[StoredScope]:
    with store.database.read() as connection:
        return list(scopes.every(connection, wanted))
