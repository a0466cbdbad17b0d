"""What an agent's tools read, beside a user's context."""

from __future__ import annotations

from graphmem import prompt
from graphmem.index import Index, Request
from graphmem.index.fresh import Fresh, in_turns
from graphmem.ledger import inputs
from graphmem.ledger.coverage import LookUp
from graphmem.ledger.reading import Filter, page
from graphmem.ledger.store import Store
from graphmem.recall.language import needs_multilingual
from graphmem.statements.choosing import Timeline
from graphmem.values import Saved, counted, unbuilt_notes

_LISTED = 100
_RIVALS = 3
_MAY_REPLACE = 0.55  # The least bearing. The model decides, so this errs toward showing.
_UNBUILT_READ = 20
_SHOWN = 300  # Characters.


def relevant(store: Store, look_up: LookUp, index: Index, request: Request, *, with_fresh: bool) -> str:
    with index.searching(store, look_up, request) as (found, hits):
        fresh = Fresh(found, wanted=with_fresh)
    shown = in_turns(fresh.hits(index, request), [hit for hit in hits if hit.relevant])
    entries = prompt.entries(shown[: request.limit], with_id=True, excerpt=True)
    notes, has_any = unbuilt_notes(fresh.backlog, hits.failed), bool(hits or fresh.memories)
    if not entries and (has_any or not notes):
        notes.insert(0, "Nothing relevant is stored." if has_any else "Nothing is stored here yet.")
    return prompt.frame(entries, notes)


def listing(store: Store, look_up: LookUp, max_tokens: int, *, with_fresh: bool) -> str:
    """What is pinned and the latest others that fit, oldest first."""
    with store.database.read() as connection:
        found = look_up(connection)
        fresh = Fresh(found, wanted=with_fresh)
        pinned = page(connection, found.scopes, Filter(built=True, pinned=True), _LISTED, 0)
        latest = page(connection, found.scopes, Filter(built=True), _LISTED, 0)
    notes = unbuilt_notes(fresh.backlog, found.failed)
    budget = prompt.Budget(max_tokens, notes, prompt.estimate_tokens, for_tool=True)
    budget.offer([*pinned, *fresh.memories, *latest])
    if left := latest.total + len(fresh.memories) - len(budget.memories):
        notes.append(f"Not listed: {counted(left)}. A query finds them.")
    shown = sorted(budget.memories, key=lambda memory: memory.at, reverse=True)[::-1]
    return prompt.frame(prompt.entries(shown, with_id=True), notes) or "Nothing is stored here yet."


def rivals(store: Store, look_up: LookUp, index: Index, saved: Saved) -> dict[str, str]:
    """By id, what the memories that a new one may replace say on its subject. Unbuilt ones count too."""
    text = saved.text[: inputs.MAX_QUERY]
    with index.searching(store, look_up, Request(text, [saved.scope], 2 * _RIVALS)) as (found, hits):
        unbuilt = page(found.connection, found.scopes, Filter(), min(_UNBUILT_READ, found.pending + 1), 0)
        reads = [index.statements.read(found.connection, s) for s in found.scopes if s.scope.private]
    said = [(memory.id, memory.text) for memory in unbuilt if memory.build == "pending"]
    for known in (finish(store.database) for finish in reads):
        flags = {each.judged.multilingual for each in known.statements}
        bearing = known.bearing(text, index.judged(Request(text, None, 1), flags)) * known.current()
        nearest = (known.statements[row] for row in (-bearing).argsort()[: 2 * _RIVALS] if bearing[row] > 0)
        said += [(each.memory.id, each.judged.text) for each in nearest]
    said += [(hit.id, hit.excerpt) for hit in hits if not reads]
    if not (said := [(id, words[:_SHOWN]) for id, words in said if id != saved.id]):
        return {}
    texts = [text[:_SHOWN], *(words for _, words in said)]
    flags_of_all = [any(map(needs_multilingual, texts)) and index.embedders.has_multilingual()] * len(texts)
    new, *others = index.statements.judges.judge(
        texts, list(index.embedders.embed(texts, flags_of_all)), flags_of_all
    )
    bearing = Timeline(others).bearing_of(new)
    return dict(said[row] for row in (-bearing).argsort()[:_RIVALS] if bearing[row] >= _MAY_REPLACE)
