"""What an agent's tools read, beside a user's context."""

from __future__ import annotations

from graphmem import prompt
from graphmem.answers.draft import Draft, Item
from graphmem.index import Index, Request
from graphmem.index.coverage import LookUp, Unbuilt
from graphmem.index.unbuilt_hits import in_turns, unbuilt_hits
from graphmem.ledger import inputs
from graphmem.ledger.queries import Filter, page
from graphmem.ledger.store import Store
from graphmem.recall.columns import best_rows
from graphmem.stretches import LASTING, memory_id_of
from graphmem.values import Saved, counted

_LISTED = 100
_RIVALS = 3
_MAY_REPLACE = 0.35  # The least cosine. The model decides, so this errs toward showing.
_UNBUILT_READ = 20
_SHOWN = 300  # Characters.


def relevant(store: Store, look_up: LookUp, index: Index, request: Request) -> str:
    with index.searching(store, look_up, request) as (found, hits, users, unbuilt):
        built = [(seq, hit) for seq, hit in hits.items() if hit.relevant]
        shown = [hit for _, hit in in_turns(unbuilt_hits(unbuilt, index, request, users), built)]
    entries = prompt.entries(shown[: request.limit], with_id=True, excerpt=True)
    notes, has_any = unbuilt.notes(found), bool(hits or unbuilt.memories)
    if not entries and (has_any or not notes):
        notes.insert(0, "Nothing relevant is stored." if has_any else "Nothing is stored here yet.")
    return prompt.frame(entries, notes)


def listing(store: Store, look_up: LookUp, max_tokens: int) -> str:
    """What is pinned and the latest others that fit, oldest first."""
    with store.database.read() as connection:
        found = look_up(connection)
        unbuilt = Unbuilt(found)
        pinned = page(connection, found.scopes, Filter(built=True, pinned=True), _LISTED, 0)
        latest = page(connection, found.scopes, Filter(built=True), _LISTED, 0)
    notes = unbuilt.notes(found)
    draft = Draft(max_tokens, notes, prompt.estimate_tokens, with_ids=True, with_user=False)
    for memory in (*pinned, *unbuilt.memories, *latest):
        draft.offer([Item(memory.id, memory, memory.text)])
    if left := latest.total + len(unbuilt.memories) - len(draft.items()):
        notes.append(f"Not listed: {counted(left)}. A query finds them.")
    shown = sorted((item.memory for item in draft.items()), key=lambda memory: memory.at, reverse=True)[::-1]
    return prompt.frame(prompt.entries(shown, with_id=True), notes) or "Nothing is stored here yet."


def rivals(store: Store, look_up: LookUp, index: Index, saved: Saved) -> dict[str, str]:
    """By id, what the memories that a new one may replace say on its subject. Unbuilt ones count too."""
    request = Request(saved.text[: inputs.MAX_QUERY], [saved.scope], 2 * _RIVALS)
    with index.searching(store, look_up, request) as (_, hits, users, unbuilt):
        said = [
            (line.id, line.words)
            for asked in users.values()
            for row in best_rows(asked.bearing * asked.history.are(*LASTING), 2 * _RIVALS + 1).tolist()
            if asked.live[row]
            and not asked.is_closed(row)
            and (line := asked.history.lines[row]).stretch.is_statement
        ]
    if not users:
        said = [(memory.id, memory.text) for memory in unbuilt.memories[:_UNBUILT_READ]]
        said += [(hit.id, hit.excerpt) for hit in hits.values()]
    said = [(id, words[:_SHOWN]) for id, words in said if memory_id_of(id) != saved.id]
    texts = [saved.text[:_SHOWN], *(words for _, words in said)]
    flag = any(index.reader.is_multilingual(text, download=True) for text in texts)
    vectors = index.reader.subjects(texts, flag)
    alike = vectors[1:] @ vectors[0]
    return dict(said[row] for row in (-alike).argsort()[:_RIVALS] if alike[row] >= _MAY_REPLACE)
