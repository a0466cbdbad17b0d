"""Which memories a prompt gets."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from graphmem import prompt
from graphmem.answers.about_user import AboutUser
from graphmem.answers.budget import Budget, Item
from graphmem.answers.excerpts import best_excerpt, sentences_of
from graphmem.answers.rules import StandingRules
from graphmem.index import Index, Request
from graphmem.index.coverage import LookUp
from graphmem.index.unbuilt_hits import in_turns, unbuilt_hits
from graphmem.ledger import inputs
from graphmem.ledger.queries import Filter, page
from graphmem.ledger.scopes import Scopes
from graphmem.ledger.store import Store
from graphmem.recall.terms import terms
from graphmem.stretches import STANDING
from graphmem.values import Hit, Memory

EVERYTHING = "What do you know?"
_TOO_LONG = "The memories found are too long for the token budget."
_SMALLEST_ENTRY = 10  # In tokens. It bounds how many memories a budget could hold.
_BEST = 3  # So many of a user's matches come before shared knowledge.
# Shares of the room: the most for sure health matters; for all that stands; and, of what is left after the
# first, the least for the others.
SAFETY_SHARE, STANDING_SHARE, LEAST_SHARE = 0.7, 0.3, 0.2
# The most for shared scopes' pins, and then of what is left for their rules.
PINNED_SHARE, RULES_SHARE = 0.7, 0.5
_OVERVIEW = re.compile(
    r"\b(?:what|everything|anything|all)\b.{0,20}\b(?:you (?:know|remember|recall)|stored|saved|remembered)\b"
    r"(?: (?:about|on|of|for) (?:me|us|this|our|the user|the project)\b[\w ]{0,15}| so far| here)?\W*$"
    r"|^\W*(?:list|show)?\W*(?:all|everything)(?: memories)?\W*$"
    r"|你都?(?:知道|记得|了解)[些哪]*(?:什么|些|啥)\W*$",
    re.IGNORECASE,
)


def request_for(query: str, scopes: Scopes, max_tokens: int) -> Request:
    return Request.checked(
        query, scopes, 10 + inputs.count(max_tokens, "max_tokens") // (3 * _SMALLEST_ENTRY)
    )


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
) -> str:
    """What is pinned, constraints and rules, the best matches, and then as much of the profile as fits.

    Similarity alone misses what matters about a person: an allergy is nothing like "book me a table".
    """
    is_overview = wants_overview(request.query)
    with index.searching(store, look_up, request) as (found, hits, users, unbuilt):
        listed = None
        if is_overview:
            with store.database.read() as connection:
                others = [stored for stored in found.scopes if not stored.scope.private]
                listed = page(connection, others, Filter(built=True), request.limit, 0)
        matches = in_turns(unbuilt_hits(unbuilt, index, request, users), list(hits.items()))
        listed_or_found = (
            [hit for _, hit in matches if hit.relevant] if listed is None else [*unbuilt.memories, *listed]
        )
        shared = [memory for memory in listed_or_found if not memory.scope.private]
        rules = StandingRules(store, index, found, unbuilt, request.query)
        notes, with_user = unbuilt.notes(found), bool(users or rules)
        budget = Budget(max_tokens, notes, count, with_ids=for_tool, with_user=with_user)
        about = {scope: AboutUser(budget, asked, request.query) for scope, asked in users.items()}
        for user in about.values():
            user.offer_pinned()
        rules.offer(budget, budget.room * (1 - PINNED_SHARE), pinned=True)
        whole = budget.room
        for user in about.values():
            user.offer_standing(["health"], whole * (1 - SAFETY_SHARE), surely=True)
        keep = min(whole * (1 - STANDING_SHARE), budget.room * (1 - LEAST_SHARE))
        for user in about.values():
            user.offer_standing(STANDING, keep)
        rules.offer(budget, budget.room * (1 - RULES_SHARE))
        own = list(enumerate((seq, hit) for seq, hit in matches if hit.scope in about))
        for place, (seq, hit) in own[:_BEST]:
            about[hit.scope].offer_hit(hit, seq, place)
        _offer(budget, rules, shared[:1], request)
        rules.offer(budget, pinned=True)
        _offer(budget, rules, shared, request, keep=budget.room / 2 if about else 0)
        for place, (seq, hit) in own[_BEST:]:
            if budget.room > _SMALLEST_ENTRY:
                about[hit.scope].offer_hit(hit, seq, place)
        for number, user in enumerate(about.values(), 1):
            user.offer_profile(keep=budget.room * (1 - 1 / (len(about) - number + 1)))
        _offer(budget, rules, shared, request)
        rules.offer(budget)
        for user in about.values():
            user.show_notes_in_full()
    return budget.text() or (_TOO_LONG if budget.has_refused or shared else "")


def _offer(
    budget: Budget, rules: StandingRules, memories: Sequence[Memory], request: Request, keep: float = 0
) -> None:
    """Each whole, or else its matching part. The first may be cut further, to its best sentences."""
    for place, memory in enumerate(memories):
        if memory.id in budget or budget.room - keep < 2 * _SMALLEST_ENTRY:
            continue
        part = memory.excerpt if isinstance(memory, Hit) else memory.text
        # One long memory must not crowd out all others.
        spare = keep if part == memory.text else max(keep, budget.room / 2)
        later = rules.after(memory)
        given = budget.offer([Item(memory.id, memory, memory.text), *later], keep=spare)
        given = given or budget.offer([Item(memory.id, memory, part), *later], keep=keep)
        if not given and not place and isinstance(memory, Hit):
            fits = budget.fits(Item(None, memory, ""), budget.room - keep)
            cut = best_excerpt(memory, sentences_of(memory), set(terms(request.query)), fits)
            budget.offer([Item(memory.id, memory, cut), *later] if cut else [], keep=keep)
