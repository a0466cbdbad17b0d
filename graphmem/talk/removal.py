"""Takes some words, and the assistant's repetitions of them, out of everything that a scope holds."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, Row, select

from graphmem import voices
from graphmem.ledger import readings, removed_rows, text_cuts
from graphmem.ledger.inputs import as_json
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import snapshot_records, versions
from graphmem.ledger.scopes import StoredScope
from graphmem.ledger.seen_exchanges import mark
from graphmem.ledger.sessions.entries import Entries, Entry, from_json
from graphmem.recall.splitter import weight
from graphmem.statements.echoes import Echoes
from graphmem.stretches import Source, Stretch
from graphmem.voices import Span

_DISTINCT = 10  # By `weight`. Fewer letters, such as "44", mean something else in another memory.
_PROTOCOL = ("role", "type", "name", "id", "call_id", "tool_call_id", "section")


@dataclass(frozen=True)
class Removal:
    stored: StoredScope
    memory_id: str
    words: Sequence[str]
    """As the user wrote them. They are cut wherever they stand."""
    echoes: Echoes
    stretches: Callable[[Source], Sequence[Stretch]]
    messages: Sequence[str] = ()
    """Those of a whole memory. Other memories may have the same words, but a session only holds a copy."""
    replies: Sequence[str] = ()
    """The memory's own, where the words were all that the user said there. They go whole."""

    @property
    def _cuts_memories(self) -> bool:
        """False for a text with no statements. Then a large scope need not be read."""
        return bool(self.words or self.replies or self.echoes.gone)

    def from_ledger(self, connection: Connection, keep: str | None) -> None:
        """Each text that is cut stays in its history, in the state `keep`. With None, nothing stays."""
        if not self._cuts_memories:
            return
        query = select(versions).where(versions.c.scope_id == self.stored.id)
        rows = connection.execute(query.where(versions.c.state != "forgotten") if keep else query).all()
        texts = [(row.text, row.speaker, row.thread, row.memory_id) for row in rows]
        for row, (own, echoed) in zip(rows, self._spans(texts), strict=True):
            if own or echoed:
                self.cut(connection, row, [*own, *echoed], bool(own), keep)

    def cut(
        self, connection: Connection, row: Row[Any], spans: Sequence[Span], is_own: bool, keep: str | None
    ) -> None:
        if keep != "superseded":
            removed_rows.note(connection, [row])
        source = readings.of_version(connection, self.stored, row.seq)
        before = self.stretches(source) if is_own else source.settled
        text, left = text_cuts.spliced(row.text, before or (), spans)
        text_cuts.rewrite(connection, self.stored, row, text, None if before is None else left, keep, before)
        sides = voices.sides(text, row.speaker)
        if row.state == "current" and not any(c.isalnum() for _, side in sides for c in side.of(text)):
            Writer(connection, self.stored).forget([row.memory_id])

    def from_snapshots(self, connection: Connection) -> None:
        own = select(snapshot_records).where(snapshot_records.c.scope_key == self.stored.scope.node_set)
        own = own if self._cuts_memories else own.where(snapshot_records.c.memory_id.is_(None))
        records = {row.id: json.loads(row.record) for row in connection.execute(own)}
        memories = {id: record for id, record in records.items() if record["type"] == "memory"}
        spans = self._spans([(r["text"], r["speaker"], r["thread"], r["id"]) for r in memories.values()])
        changed = {}
        for (id, record), (said, echoed) in zip(memories.items(), spans, strict=True):
            if said or echoed:
                settled = readings.from_text(json.dumps(record.get("settled", [])))
                text, left = text_cuts.spliced(record["text"], settled, [*said, *echoed])
                changed[id] = {k: v for k, v in record.items() if k not in ("index", "facts")} | {
                    "text": text
                }
                changed[id] |= {"settled": json.loads(readings.to_text(left))} if "settled" in record else {}
                changed[id] |= {"heard": mark(record["heard"])} if "heard" in record else {}
        for id, record in records.items():
            if record["type"] == "session" and (entries := self.from_session(from_json(record["entries"]))):
                changed[id] = record | {"entries": record["entries"] | entries}
        for id, record in changed.items():
            row = snapshot_records.update().where(snapshot_records.c.id == id)
            connection.execute(row.values(record=json.dumps(record, ensure_ascii=False)))

    def from_session(self, entries: Entries) -> Entries:
        """The entries that change."""
        texts: dict[tuple[str, bool], str] = {}
        for entry in entries.values():
            _each_text(entry.value, lambda text, by_user: texts.setdefault((text, by_user), text))
        echoed = self.echoes.within(
            [(text, Span(0, len(text) * (not by_user)), False) for text, by_user in texts]
        )
        for (text, by_user), spans in zip(list(texts), echoed, strict=True):
            literal = _literal(
                [*self.words, *self.messages, *self.replies],
                text,
                Span(0, len(text)),
                is_source=len(text) < 60 and by_user,
            )
            texts[text, by_user] = text_cuts.spliced(text, (), [*spans, *literal])[0]
        cut = {name: _each_text(entry.value, lambda *key: texts[key]) for name, entry in entries.items()}
        return {
            name: Entry(entries[name].at, value)
            for name, value in cut.items()
            if value != entries[name].value
        }

    def _spans(
        self, texts: Sequence[tuple[str, str | None, str | None, str]]
    ) -> list[tuple[list[Span], list[Span]]]:
        """For each text, with its speaker, thread and id: where a person says the words, and the echoes."""
        found: list[tuple[list[Span], list[Span]]] = [([], []) for _ in texts]
        replies = []
        for number, (text, speaker, thread, id) in enumerate(texts):
            for role, side in voices.sides(text, speaker, is_turn=thread is not None):
                if role == "assistant" and id == self.memory_id and side.of(text).strip() in self.replies:
                    found[number][1].extend(_literal([side.of(text).strip()], text, side, is_source=True))
                elif role == "assistant":
                    replies.append((number, (text, side, id == self.memory_id)))
                else:
                    found[number][0].extend(_literal(self.words, text, side, is_source=id == self.memory_id))
        for (number, _), spans in zip(
            replies, self.echoes.within([reply for _, reply in replies]), strict=True
        ):
            found[number][1].extend(spans)
        return found


def _literal(said: Sequence[str], text: str, within: Span, *, is_source: bool) -> list[Span]:
    cores = {
        core
        for words in said
        if (core := words.rstrip(".!。！ ")) and (is_source or weight(core) >= _DISTINCT)
    }
    patterns = (
        re.compile(rf"(?<![a-z0-9]){re.escape(core)}(?![a-z0-9])[.!。！]?", re.IGNORECASE) for core in cores
    )
    return [Span(*match.span()) for pattern in patterns for match in pattern.finditer(text, *within)]


def _each_text(value: Any, change: Callable[[str, bool], str], by_user: bool = False) -> Any:
    """A copy of some messages with each text changed. Arguments and results that were JSON stay JSON."""
    if isinstance(value, list):
        return [_each_text(each, change, by_user) for each in value]
    if isinstance(value, dict):
        by_user = by_user or value.get("role") == "user"
        return {
            k: v if k in _PROTOCOL and isinstance(v, str) else _each_text(v, change, by_user)
            for k, v in value.items()
        }
    if not isinstance(value, str):
        return value
    if (parsed := as_json(value)) is None:
        return change(value, by_user)
    return (
        value
        if (clean := _each_text(parsed, change, by_user)) == parsed
        else json.dumps(clean, ensure_ascii=False)
    )
