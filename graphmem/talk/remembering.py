"""The one way in for talk: what of it is new, whose it is, and what may be kept."""

from __future__ import annotations

import secrets
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from graphmem.index import Index
from graphmem.ledger import forgetting, inputs, meta, scopes, seen_exchanges
from graphmem.ledger.inputs import Draft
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
from graphmem.talk.withholding import Withholding, is_among, lost
from graphmem.values import Remembered

_MOST_DIGESTS = 100_000


@dataclass(frozen=True)
class Talk:
    """A conversation, checked, screened and ready to be saved."""

    scope: ScopeLike
    thread: str | None
    heard: Sequence[Heard]
    new: dict[int, Draft | None]
    """By its place, what may be kept of each exchange that is not old."""
    off_the_record: int

    def save(self, store: Store, connection: Connection) -> Remembered:
        """With no `thread`, it goes on in the thread that it repeats, or else starts one."""
        if not self.new:
            return Remembered(repeated=len(self.heard))
        meta.check_embedder(connection, store.settings.embedder_name)
        writer = Writer(connection, scopes.to_write(connection, self.scope))
        now = Seen(connection, writer.stored.id, self.heard).repeat(self.heard, self.thread)
        thread, saved = self.thread or (now.last and now.last.thread) or f"talk-{secrets.token_hex(6)}", []
        for place, draft in self.new.items():
            if now.is_old(place):  # Another caller has saved it meanwhile.
                continue
            if draft:
                saved.append(writer.append(replace(draft, thread=thread)))
            else:
                seen_exchanges.pass_over(connection, writer.stored.id, self.heard[place].whole, thread)
        return Remembered(saved, repeated=now.old - now.opens_anew, off_the_record=self.off_the_record)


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
) -> Talk:
    """It forgets a saved exchange that these messages take back.

    `earlier` has messages that the assistant saw besides, which are not to be saved.
    """
    named, policy, found = scopes.named(scope), store.policy(scope), exchanges(messages)
    user = inputs.label(user, "user") if user is not None else None
    common = {"thread": thread, "metadata": {USER: user} if user else None}
    user = user or (named.name if len({each.name for each in found if each.said}) > 1 else None)
    thread = inputs.draft(Exchange("…").row(user) | common, named, policy).thread
    history = [*exchanges(earlier), *found]
    all_heard, first = (
        [_heard(each, named, policy, index.heard) for each in history],
        len(history) - len(found),
    )
    heard, repeat, left, gone = all_heard[first:], Repeat(0, None), list[str | None](), list[str]()
    with store.database.read() as connection:
        if stored := scopes.find(connection, scope):
            seen = Seen(connection, stored.id, all_heard)
            repeat = seen.repeat(heard, thread)
            left = [seen.left_of(each) for each in all_heard[: first + repeat.old + bool(repeat.begun)]]
            gone = forgetting.forgotten_words(connection, stored)
    for place, text in enumerate(left):
        if text is not None:
            gone += lost(index.reader, history[place].said, history[place - 1].reply * bool(place), text)
    known = editing.still_known(store, index, stored) if stored and gone else []
    gone = [words for words in gone if not is_among(words, known)]
    withholding, new = (
        Withholding(index.reader, gone, known, lambda: forgetting.has_just_removed(store, scope)),
        {},
    )
    fresh = {place: each for place, each in enumerate(found) if not repeat.is_old(place)}
    for place, exchange in fresh.items():
        withholding.message(exchange.said, is_last=place == len(found) - 1)
        if repeat.begun and place == repeat.old:
            exchange = fresh[place] = exchange.after(repeat.begun)
        withholding.reply(exchange.reply * with_replies)
    for (place, exchange), said, reply in zip(
        fresh.items(), withholding.kept[::2], withholding.kept[1::2], strict=True
    ):
        said *= bool(exchange.said)
        is_whole = (said, reply) == (exchange.said, exchange.reply * with_replies)
        row = replace(exchange, said=said, replies=(reply,)).row(user) | common
        digest = heard[place].whole if is_whole else seen_exchanges.mark(heard[place].whole)
        new[place] = replace(inputs.draft(row, named, policy), heard=digest) if said or reply else None
    if stored and withholding.takes_back_earlier:
        with store.database.read() as connection:
            id = seen_exchanges.last_kept(
                connection, stored.id, (repeat.last and repeat.last.thread) or thread
            )
        if id:
            editing.forget(store, index, id, scope)
            withholding.withheld += 1
    return Talk(scope, thread, heard, new, withholding.withheld)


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
    """What `GraphMemory.remember` and an agent's provider hear talk with."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def remember(
        self, messages: Any, scope: ScopeLike, thread: str | None, user: str | None, **options: Any
    ) -> Remembered:
        """The options are `prepare`'s."""

        def save(store: Store) -> Remembered:
            talk = prepare(store, self._runtime.index, messages, scope, thread, user, **options)
            with store.database.write(scopes.named(scope)) as connection:
                return talk.save(store, connection)

        return await self._runtime.call(save)

    async def asks_to_forget(self, text: str) -> bool:
        message, reader = Message.of(text), self._runtime.index.reader
        return bool(message.spans) and await self._runtime.call(
            lambda _: message.may_ask_to_forget(reader.labels(message))
        )
