"""Which memories a prompt gets."""

from __future__ import annotations

from collections.abc import Callable

from graphmem import prompt
from graphmem.index import Index, Request
from graphmem.ledger import inputs
from graphmem.ledger.coverage import LookUp
from graphmem.ledger.reading import Filter, page
from graphmem.ledger.scopes import Scopes
from graphmem.ledger.store import Store
from graphmem.values import unbuilt_notes

_SMALLEST_ENTRY = 10  # In tokens. It bounds how many memories a budget could hold.


def request_for(query: str, scopes: Scopes, max_tokens: int) -> Request:
    return Request.checked(query, scopes, 10 + inputs.count(max_tokens, "max_tokens") // _SMALLEST_ENTRY)


def assemble(
    store: Store,
    look_up: LookUp,
    index: Index,
    request: Request,
    max_tokens: int,
    count: Callable[[str], int] = prompt.estimate_tokens,
    *,
    for_tool: bool = False,
) -> str:
    """Pinned memories; a user's whole scope if it fits; then the best hits, without a shared scope's filler.

    Similarity alone misses what matters about a person: an allergy is nothing like "book me a table".
    """
    with index.searching(store, look_up, request) as (found, hits):
        users = [stored for stored in found.scopes if stored.scope.private]
        known = page(found.connection, users, Filter(built=True), request.limit, 0) if users else None
        pinned = page(found.connection, found.scopes, Filter(built=True, pinned=True), request.limit, 0)
    budget = prompt.Budget(max_tokens, unbuilt_notes(hits.pending, hits.failed), count, for_tool=for_tool)
    wanted = [hit for hit in hits if hit.scope.private or hit.relevant]
    if known and known.next_offset is None and budget.fits_all(known):
        ranks = {hit.id: rank for rank, hit in enumerate(hits)}
        budget.offer(sorted(known, key=lambda memory: (not memory.pinned, ranks.get(memory.id, len(ranks)))))
    budget.offer(pinned)
    budget.offer(wanted)
    return budget.text() or ("The memories found are too long for the token budget." if wanted else "")
