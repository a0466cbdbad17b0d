"""Which exchanges of a conversation a scope has heard before, so that a history can be sent again.

A saved exchange has a digest of its words in `heard`. One that is erased, or kept out on purpose, leaves
only that digest, in `passed_over`. It holds no words, but can confirm an exact guess at the exchange.
"""

from __future__ import annotations

import hashlib
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from sqlalchemy import Connection, Row, select

from graphmem.ledger.inputs import Draft
from graphmem.ledger.queries import batches
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import passed_over, versions
from graphmem.values import Saved
from graphmem.voices import REPLY


def digest(text: str, speaker: str | None) -> str:
    return hashlib.sha256(f"{speaker or ''}\0{''.join(text.split())}".encode()).hexdigest()[:24]


def known(connection: Connection, scope_id: int, digests: Sequence[str]) -> dict[str, list[Row[Any]]]:
    """The saved exchanges with each digest, oldest first. One that was passed over has an entry and none."""
    found: dict[str, list[Row[Any]]] = {}
    saved = select(*versions.c["heard", "seq", "state", "thread", "at", "dated"]).order_by(versions.c.seq)
    gone = select(passed_over.c.heard).where(passed_over.c.scope_id == scope_id)
    for some in batches(list(set(digests))):
        for row in connection.execute(
            saved.where(versions.c.heard.in_(some), versions.c.scope_id == scope_id)
        ):
            found.setdefault(row.heard, []).append(row)
        for each in connection.scalars(gone.where(passed_over.c.heard.in_(some))):
            found.setdefault(each, [])
    return found


def pass_over(connection: Connection, scope_id: int, digests: Iterable[str | None]) -> None:
    for each in set(filter(None, digests)):
        connection.execute(passed_over.delete().filter_by(scope_id=scope_id, heard=each))
        connection.execute(passed_over.insert().values(scope_id=scope_id, heard=each))


def save_new(writer: Writer, drafts: Sequence[Draft], thread: str | None) -> tuple[list[Saved], int]:
    """Save a conversation, less its opening exchanges that repeat saved ones in order. Counts those too.

    With no `thread`, it goes on in the thread that it repeats, or else starts one.
    """
    unanswered = [digest(draft.text.partition(REPLY)[0], draft.speaker) for draft in drafts]
    wanted = [*unanswered, *(draft.heard for draft in drafts if draft.heard)]
    before = known(writer.connection, writer.stored.id, wanted)
    # A history that was cut to a window may open with a reply, whose exchange is saved whole.
    opening = int(len(drafts) > 1 and drafts[0].text.startswith(REPLY.lstrip()))
    new, last, old = list(drafts), None, 0
    for place, draft in list(enumerate(drafts))[opening:]:
        is_alone = len(drafts) == 1
        whole, part = (
            [
                row
                for row in before.get(each or "", ())
                if row.seq > (last.seq if last else 0)
                and not (row.dated and draft.at not in (None, row.at))
                and (not is_alone or _is_latest(writer, row, thread))
            ]
            for each in (draft.heard, unanswered[place])
        )
        if whole or (before.get(draft.heard or "") == [] and not is_alone):
            here = [row for row in whole if row.thread == (last.thread if last else thread)]
            last, old, new = next(iter(here or whole[-1:]), last), place + 1, list(drafts[place + 1 :])
            continue
        if part:  # It was saved before it had its reply.
            reply = replace(draft, text=REPLY.lstrip() + draft.text.partition(REPLY)[2], speaker=None)
            last, new = part[-1], [reply, *drafts[place + 1 :]]
        break
    thread = thread or (last and last.thread) or f"talk-{secrets.token_hex(6)}"
    return [writer.append(replace(draft, thread=thread)) for draft in new], old


def _is_latest(writer: Writer, row: Row[Any], thread: str | None) -> bool:
    """One exchange by itself is old only as a retry. After a different one, it is said again."""
    later = select(versions.c.seq).where(
        versions.c.seq > row.seq, versions.c.scope_id + 0 == writer.stored.id, versions.c.heard.is_not(None)
    )
    later = later.where(versions.c.thread == thread) if thread else later
    is_here = row.state == "current" and thread in (None, row.thread)
    return is_here and writer.connection.scalar(later.limit(1)) is None
