"""What an agent's tools read, beside a user's context."""

from __future__ import annotations

from graphmem import prompt
from graphmem.answers.budget import Budget, Item
from graphmem.answers.rules import StandingRules
from graphmem.index import Index, Request
from graphmem.index.coverage import LookUp, Unbuilt
from graphmem.index.unbuilt_hits import in_turns, unbuilt_hits
from graphmem.ledger import inputs
from graphmem.ledger.queries import Filter, page
from graphmem.ledger.store import Store
from graphmem.recall.columns import best_rows
from graphmem.statements.linking import Timeline
from graphmem.stretches import LASTING, memory_id_of
from graphmem.values import Saved, counted

_LISTED = 100
_RULES = 1000  # Tokens for pins and rules.
_AMPLE = 100_000  # A budget for what is bounded otherwise.
_RIVALS = 3
_MAY_REPLACE = 0.35  # The least cosine. The model decides, so this errs toward showing.
_UNBUILT_READ = 20
_SHOWN = 300  # Characters.


def relevant(store: Store, look_up: LookUp, index: Index, request: Request) -> str:
    """The pins and rules of some shared scopes, and their hits."""
    with index.searching(store, look_up, request) as (found, hits, users, unbuilt):
        built = [(seq, hit) for seq, hit in hits.items() if hit.relevant]
        shown = [hit for _, hit in in_turns(unbuilt_hits(unbuilt, index, request, users), built)]
    notes, has_any = unbuilt.notes(found), bool(hits or unbuilt.memories)
    budget = Budget(_AMPLE, notes, prompt.estimate_tokens, with_ids=True, with_user=True)
    rules = StandingRules(store, index, found, unbuilt, request.query)
    rules.offer(budget, keep=budget.room - _RULES)
    if not shown and (has_any or not notes):
        nothing = "Nothing relevant is stored." if has_any else "Nothing is stored here yet."
        notes.insert(0, "Nothing else bears on this." if budget.items() else nothing)
    for hit in shown[: request.limit]:
        budget.offer([Item(hit.id, hit, prompt.shown(hit)), *rules.after(hit)])
    return budget.text()


def listing(store: Store, look_up: LookUp, index: Index, max_tokens: int) -> str:
    """Pins and rules, and the latest others that fit, oldest first."""
    with store.database.read() as connection:
        found = look_up(connection)
        unbuilt = Unbuilt(found)
        latest = page(connection, found.scopes, Filter(built=True), _LISTED, 0)
    rules, notes = StandingRules(store, index, found, unbuilt), unbuilt.notes(found)
    chosen, budget = (
        Budget(size, notes, prompt.estimate_tokens, with_ids=True, with_user=True)
        for size in (max_tokens, _AMPLE)
    )
    rules.offer(chosen, pinned=True)
    rules.offer(chosen, keep=max_tokens - _RULES)
    for memory in (*unbuilt.memories, *latest):
        chosen.offer([Item(memory.id, memory, memory.text), *rules.after(memory)])
    if left := latest.total + len(unbuilt.memories) - len({item.memory.id for item in chosen.items()}):
        notes.append(f"Not listed: {counted(left)}. A query finds them.")
    budget.offer(sorted(chosen.items(), key=lambda item: item.memory.at, reverse=True)[::-1])
    return budget.text() or "Nothing is stored here yet."


def rivals(store: Store, look_up: LookUp, index: Index, saved: Saved) -> dict[str, str]:
    """By id, what the memories that a new one may replace say on its subject. Unbuilt ones count too."""
    find = _statements_like if saved.scope.private else _memories_like
    found = find(store, look_up, index, saved)
    said = [(id, words[:_SHOWN]) for id, words in found if memory_id_of(id) != saved.id]
    texts = [saved.text[:_SHOWN], *(words for _, words in said)]
    flag = any(index.reader.is_multilingual(text, download=True) for text in texts)
    vectors = index.reader.subjects(texts, flag)
    alike = vectors[1:] @ vectors[0]
    return dict(said[row] for row in (-alike).argsort()[:_RIVALS] if alike[row] >= _MAY_REPLACE)


def _statements_like(store: Store, look_up: LookUp, index: Index, saved: Saved) -> list[tuple[str, str]]:
    with store.database.read() as connection:
        found = look_up(connection)
    if not found.scopes:  # The user was erased meanwhile.
        return []
    with index.users.history(store.database, found.scopes[0], found.unbuilt) as history:
        timeline, text = Timeline(history, [row.seq for row in found.unbuilt]), saved.text[:_SHOWN]
        vectors = {
            flag: index.reader.subjects([text], flag)[0] for flag in set(history.multilingual.values.tolist())
        }
        among = timeline.live & history.are(*LASTING)
        rows = best_rows(history.relevance(text, vectors) * among, 2 * _RIVALS + 1).tolist()
        return [
            (history.lines[r].id, history.lines[r].words)
            for r in rows
            if among[r] and not timeline.is_closed(r)
        ]


def _memories_like(store: Store, look_up: LookUp, index: Index, saved: Saved) -> list[tuple[str, str]]:
    request = Request(saved.text[: inputs.MAX_QUERY], [saved.scope], 2 * _RIVALS)
    with index.searching(store, look_up, request) as (_, hits, _, unbuilt):
        latest = [(memory.id, memory.text) for memory in unbuilt.memories[:_UNBUILT_READ]]
        return latest + [(hit.id, hit.excerpt) for hit in hits.values()]
