"""The one way in for talk: what of it is new, whose it is, and what must not be kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection

from graphmem.ledger import inputs, meta, scopes, seen_exchanges
from graphmem.ledger.saving import Writer
from graphmem.ledger.scopes import ScopeLike
from graphmem.ledger.store import Store
from graphmem.ledger.text_cuts import spliced
from graphmem.scheduling.runtime import Runtime
from graphmem.statements.echoes import Echoes
from graphmem.statements.history import USER
from graphmem.statements.message import Message
from graphmem.statements.reader import Reader
from graphmem.talk.exchanges import Exchange, exchanges
from graphmem.values import Remembered
from graphmem.voices import Span


@dataclass(frozen=True)
class Talk:
    """A conversation, checked, screened and ready to be saved."""

    scope: ScopeLike
    thread: str | None
    drafts: Sequence[inputs.Draft]
    off_the_record: int
    passed_over: Sequence[str]

    def save(self, store: Store, connection: Connection) -> Remembered:
        if not (self.drafts or self.passed_over):
            return Remembered(off_the_record=self.off_the_record)
        meta.check_embedder(connection, store.settings.embedder_name)
        writer = Writer(connection, scopes.to_write(connection, self.scope))
        seen_exchanges.pass_over(connection, writer.stored.id, self.passed_over)
        saved, repeated = seen_exchanges.save_new(writer, self.drafts, self.thread)
        return Remembered(saved, repeated=repeated, off_the_record=self.off_the_record)


def prepare(
    store: Store,
    reader: Reader,
    messages: Any,
    scope: ScopeLike,
    thread: str | None = None,
    user: str | None = None,
    *,
    has_forgotten: bool = False,
) -> Talk:
    """With `has_forgotten`, the last exchange had something forgotten, which it would bring back."""
    named, policy, found = scopes.named(scope), store.policy(scope), exchanges(messages)
    names = {each.name for each in found if each.said}
    user = inputs.label(user, "user") if user is not None else None
    common = {"thread": thread, "metadata": {USER: user} if user else None}

    def draft(exchange: Exchange) -> inputs.Draft:
        made = inputs.draft(
            exchange.row(user or (named.name if len(names) > 1 else None)) | common, named, policy
        )
        return replace(made, heard=seen_exchanges.digest(made.text, made.speaker))

    drafts = [draft(each) for each in found]
    with store.database.read() as connection:
        stored = scopes.find(connection, scope)
        old = (
            seen_exchanges.known(connection, stored.id, [each.heard or "" for each in drafts])
            if stored
            else {}
        )
    kept, secrets, withheld, passed_over = [], list[str](), 0, []
    for place, (exchange, whole) in enumerate(zip(found, drafts, strict=True)):
        is_forgetting = has_forgotten and place == len(found) - 1
        if old.get(whole.heard or "") and not is_forgetting:
            kept.append(whole)
            continue
        message = Message.of(exchange.said)
        secret, rest = (
            message.off_the_record(reader.labels(message), is_forgetting) if message.spans else ([], [])
        )
        if secret or is_forgetting:
            secrets, withheld = [*secrets, *secret], withheld + 1
            kept += [draft(replace(exchange, said=" ".join(rest), reply=""))] if rest else []
            passed_over += [whole.heard or ""] * is_forgetting
        elif secrets:
            [spans] = Echoes(reader, secrets).within([(exchange.reply, Span(0, len(exchange.reply)), True)])
            kept.append(
                replace(
                    draft(replace(exchange, reply=spliced(exchange.reply, (), spans)[0])), heard=whole.heard
                )
            )
        else:
            kept.append(whole)
    return Talk(scope, drafts[0].thread if drafts else None, kept, withheld, passed_over)


class Listener:
    """What `GraphMemory.remember` and an agent's provider hear talk with."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime

    async def remember(
        self,
        messages: Any,
        scope: ScopeLike,
        thread: str | None,
        user: str | None,
        *,
        has_forgotten: bool = False,
    ) -> Remembered:
        def save(store: Store) -> Remembered:
            talk = prepare(
                store, self._runtime.index.reader, messages, scope, thread, user, has_forgotten=has_forgotten
            )
            with store.database.write(scopes.named(scope)) as connection:
                return talk.save(store, connection)

        return await self._runtime.call(save)

    async def asks_to_forget(self, text: str) -> bool:
        message, reader = Message.of(text), self._runtime.index.reader
        return bool(message.spans) and await self._runtime.call(
            lambda _: message.may_ask_to_forget(reader.labels(message))
        )
