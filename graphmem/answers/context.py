"""Which memories a prompt gets."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

from graphmem import prompt
from graphmem.answers.about_user import AboutUser
from graphmem.answers.excerpts import best_excerpt, sentences_of
from graphmem.answers.sheet import Item, Sheet
from graphmem.index import Index, Request
from graphmem.index.fresh import Fresh, in_turns
from graphmem.ledger import inputs
from graphmem.ledger.coverage import LookUp
from graphmem.ledger.reading import Filter, page
from graphmem.ledger.scopes import Scopes
from graphmem.ledger.store import Store
from graphmem.recall.terms import terms
from graphmem.values import Hit, Memory, unbuilt_notes

EVERYTHING = "What do you know?"
_TOO_LONG = "The memories found are too long for the token budget."
_SMALLEST_ENTRY = 10  # In tokens. It bounds how many memories a budget could hold.
_EARLY_EXCERPTS = 2
_LATE_EXCERPTS = 8
_OWN_HITS = 3 * _LATE_EXCERPTS  # A user's hits give only excerpts, and only the relevant ones do.
_OVERVIEW = re.compile(
    r"\b(?:what|everything|anything|all)\b.{0,20}\b(?:you (?:know|remember|recall)|stored|saved|remembered)\b"
    r"(?: (?:about|on|of|for) (?:me|us|this|our|the user|the project)\b[\w ]{0,15}| so far| here)?\W*$"
    r"|^\W*(?:list|show)?\W*(?:all|everything)(?: memories)?\W*$"
    r"|你都?(?:知道|记得|了解)[些哪]*(?:什么|些|啥)\W*$",
    re.IGNORECASE,
)


def request_for(query: str, scopes: Scopes, max_tokens: int) -> Request:
    return Request.checked(query, scopes, 10 + inputs.count(max_tokens, "max_tokens") // _SMALLEST_ENTRY)


def wants_overview(query: str) -> bool:
    """Whether a query asks for whatever is known, which no search by likeness answers."""
    return bool(_OVERVIEW.search(query))


def assemble(
    store: Store,
    look_up: LookUp,
    index: Index,
    request: Request,
    max_tokens: int,
    count: Callable[[str], int] = prompt.estimate_tokens,
    *,
    for_tool: bool = False,
    with_fresh: bool = False,
) -> str:
    """What is pinned, constraints, the best matches, and then as much of the profile as fits.

    Similarity alone misses what matters about a person: an allergy is nothing like "book me a table".
    `with_fresh` adds what was just saved and is not built yet.
    """
    is_overview = wants_overview(request.query)
    is_private = request.scopes and all(scope.private for scope in request.scopes)
    searched = replace(request, limit=min(request.limit, _OWN_HITS)) if is_private else request
    with index.searching(store, look_up, searched) as (found, hits):
        fresh = Fresh(found, wanted=with_fresh)
        pinned = page(found.connection, found.scopes, Filter(built=True, pinned=True), request.limit, 0)
        reads = {
            stored.scope: index.statements.read(found.connection, stored, fresh.rows)
            for stored in found.scopes
            if stored.scope.private
        }
        others = [stored for stored in found.scopes if not stored.scope.private]
        listed = page(found.connection, others, Filter(built=True), request.limit, 0) if is_overview else None
    new, relevant = fresh.hits(index, searched), [hit for hit in hits if hit.relevant]
    matches = [*fresh.memories, *listed] if listed is not None else in_turns(new, relevant)
    shared = [memory for memory in matches if not memory.scope.private]
    sheet = Sheet(
        max_tokens, unbuilt_notes(fresh.backlog, hits.failed), count, with_ids=for_tool, with_user=bool(reads)
    )
    users = {}
    for scope, finish in reads.items():
        known = finish(store.database)
        asked = index.judged(request, {each.judged.multilingual for each in known.statements})
        users[scope] = AboutUser(sheet, known, request.query, asked)
    own_new, own_built = ([hit for hit in some if hit.scope.private] for some in (new, relevant))

    for memory in [*(each for each in fresh.memories if each.pinned), *pinned]:
        users[memory.scope].offer_pinned(memory) if memory.scope.private else _offer(sheet, [memory], request)
    for user in users.values():
        user.offer_standing(keep=sheet.room / 2)
        user.offer_best()
    for hit in in_turns(own_built[:_EARLY_EXCERPTS], own_new[:_EARLY_EXCERPTS]):
        users[hit.scope].offer_excerpt(hit, early=True)
    _offer(sheet, shared[:1], request)
    _offer(sheet, shared, request, keep=sheet.room / 2 if users else 0)
    for number, user in enumerate(users.values(), 1):
        user.offer_profile(keep=sheet.room * (1 - 1 / (len(users) - number + 1)))
    _offer(sheet, shared, request)
    for hit in in_turns(own_new, own_built)[:_LATE_EXCERPTS]:
        users[hit.scope].offer_excerpt(hit, early=False)
    for user in users.values():
        user.offer_the_rest()
        user.show_notes_in_full()
    return sheet.text() or (_TOO_LONG if sheet.has_refused or shared else "")


def _offer(sheet: Sheet, memories: Sequence[Memory], request: Request, keep: float = 0) -> None:
    """Each whole, or else its matching part. The first may be cut further, to its best sentences."""
    for place, memory in enumerate(memories):
        if memory.id in sheet or sheet.room - keep < 2 * _SMALLEST_ENTRY:
            continue
        part = memory.excerpt if isinstance(memory, Hit) else memory.text
        # One long memory must not crowd out all others.
        spare = keep if part == memory.text else max(keep, sheet.room / 2)
        given = sheet.offer([Item(memory.id, memory, memory.text)], keep=spare)
        given = given or sheet.offer([Item(memory.id, memory, part)], keep=keep)
        if not given and not place and isinstance(memory, Hit):
            cut = best_excerpt(
                memory, sentences_of(memory), set(terms(request.query)), sheet.fits(memory, sheet.room - keep)
            )
            sheet.offer([Item(memory.id, memory, cut.text)] if cut else [], keep=keep)
