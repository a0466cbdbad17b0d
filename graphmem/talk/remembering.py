"""Saves a conversation: decides which exchanges are new, whose they are, and what may be kept."""

from __future__ import annotations

import secrets
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from itertools import filterfalse
from typing import Any

from sqlalchemy import Connection

from graphmem.index import Index
from graphmem.ledger import forgetting, inputs, meta, scopes, seen_exchanges
from graphmem.ledger.saving import Writer
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.seen_exchanges import Heard, Repeat, Seen
from graphmem.ledger.store import Store
from graphmem.ledger.text_cuts import GAP
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.statements.history import USER
from graphmem.statements.message import Message
from graphmem.talk import editing
from graphmem.talk.exchanges import Exchange, exchanges
from graphmem.talk.target import history_of, profile_of
from graphmem.talk.withholding import Withholding, erased_clauses, may_ask_to_forget
from graphmem.values import Remembered

_MOST_DIGESTS = 100_000


def prepare(
    store: Store,
    index: Index,
    messages: Any,
    scope: ScopeLike,
    thread: str | None = None,
    user: str | None = None,
    *,
    earlier: Any = (),
    with_replies: bool = True,
) -> Callable[[Connection], Remembered]:
    """Check and screen messages, and forget a saved exchange that they take back. The result saves them.

    `earlier` has messages that the assistant saw besides, which are not to be saved.
    """
    named, policy, given = scopes.named(scope), store.policy(scope), exchanges(messages)
    user = None if user is None else inputs.label(user, "user")
    common = {"thread": thread, "metadata": {USER: user} if user else None}
    thread = inputs.change(None, common, named, policy).thread
    if not user and len({each.name for each in given if each.said}) > 1:
        user = named.name
    before = exchanges(earlier)
    history, first = [*before, *given], len(before)
    all_heard = [_heard(each, named, policy, index.heard) for each in history]
    heard, repeat, remains, unwanted = all_heard[first:], Repeat(0, None), list[str | None](), list[str]()
    with store.database.read() as connection:
        if stored := scopes.find(connection, scope):
            seen = Seen(connection, stored.id, all_heard)
            repeat = seen.repeat(heard, thread)
            remains = [seen.left_of(each) for each in all_heard[: first + repeat.old + bool(repeat.begun)]]
            unwanted = forgetting.forgotten_words(connection, stored)
    for place, left in enumerate(remains):
        if left is not None:
            question = history[place - 1].reply if place else ""
            unwanted += erased_clauses(index.reader, history[place].said, question, left)

    def profile() -> list[str]:
        return [line.words for line in profile_of(history_of(store, index, stored))] if stored else []

    after_removal = partial(forgetting.has_just_removed, store, scope)
    withholding = Withholding(index.reader, unwanted, profile, after_removal)
    new = {place: each for place, each in enumerate(given) if not repeat.is_old(place)}
    for place, exchange in new.items():
        withholding.message(exchange.said, is_last=place == len(given) - 1)
        if repeat.begun and place == repeat.old:
            exchange = new[place] = exchange.after(repeat.begun)
        withholding.reply(exchange.reply if with_replies else "")
    drafts, kept = {}, withholding.kept
    for (place, exchange), said, reply in zip(new.items(), kept[::2], kept[1::2], strict=True):
        if (said := exchange.said and said) or reply:
            is_whole = (said, reply) == (exchange.said, exchange.reply if with_replies else "")
            digest = heard[place].whole if is_whole else seen_exchanges.mark(heard[place].whole)
            row = replace(exchange, said=said, replies=(reply,)).row(user) | common
            drafts[place] = replace(inputs.draft(row, named, policy), heard=digest)
    if stored and withholding.takes_back_earlier:
        with store.database.read() as connection:
            id = seen_exchanges.last_kept(connection, stored.id, repeat.thread or thread)
        if id:
            editing.forget(store, index, id, scope)
            withholding.withheld += 1

    def save(connection: Connection) -> Remembered:
        if not new:
            return Remembered(repeated=len(heard))
        meta.check_embedder(connection, store.settings.embedder_name)
        writer = Writer(connection, scopes.to_write(connection, scope))
        # Another caller may have saved some of it meanwhile.
        now = Seen(connection, writer.stored.id, heard).repeat(heard, thread)
        into, saved = thread or now.thread or f"talk-{secrets.token_hex(6)}", []
        for place in filterfalse(now.is_old, new):
            if place in drafts:
                saved.append(writer.append(replace(drafts[place], thread=into)))
            else:
                seen_exchanges.pass_over(connection, writer.stored.id, heard[place].whole, into)
        return Remembered(saved, repeated=now.old - now.opens_anew, off_the_record=withholding.withheld)

    return save


def _heard(exchange: Exchange, scope: Scope, policy: Mapping[str, str], cache: dict[int, Heard]) -> Heard:
    """A digest is of screened text, and screening is slow."""
    if (found := cache.get(key := hash((exchange, *policy.items())))) is None:
        if len(cache) >= _MOST_DIGESTS:
            cache.clear()
        draft = inputs.draft(exchange.row(None), scope, policy)
        digests = tuple(seen_exchanges.digest(text, draft.speaker) for text in exchange.stages(draft.text))
        found = cache[key] = Heard(digests, draft.at, not exchange.said, GAP in draft.text)
    return found


class Listener:
    """Takes conversations from `GraphMemory.remember` and from an agent's context provider."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def remember(
        self, messages: Any, scope: ScopeLike, thread: str | None, user: str | None, **options: Any
    ) -> Remembered:
        """The options are `prepare`'s."""

        def remember(store: Store) -> Remembered:
            save = prepare(store, self._runtime.index, messages, scope, thread, user, **options)
            with store.database.write(scopes.named(scope)) as connection:
                return save(connection)

        return await self._runtime.call(remember)

    async def asks_to_forget(self, text: str) -> bool:
        message, reader = Message.of(text), self._runtime.index.reader
        return bool(message.spans) and await self._runtime.call(
            lambda _: may_ask_to_forget(reader.labels(message))
        )
