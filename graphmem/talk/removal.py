"""Cuts a memory's or a statement's words, and the assistant's repetitions, from all that a scope holds."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from itertools import compress
from typing import Any

from sqlalchemy import Connection, select

from graphmem import voices
from graphmem.ledger import forgetting, queries, readings, removed_rows, text_cuts
from graphmem.ledger.inputs import as_json
from graphmem.ledger.saving import Writer
from graphmem.ledger.schema import snapshot_records, versions
from graphmem.ledger.seen_exchanges import mark
from graphmem.ledger.sessions.entries import Entries, Entry, from_json
from graphmem.recall.splitter import weight
from graphmem.statements.echoes import Echoes, is_small_talk
from graphmem.stretches import Source, Stretch
from graphmem.talk.target import Target, profile_of
from graphmem.talk.withholding import not_among
from graphmem.voices import Span

_DISTINCT = 10  # By `weight`. Fewer letters, such as "44", mean something else in another memory.
_SHORT_MESSAGE = 60  # Characters. In a session, a user's message this short may be the source.
_PROTOCOL = ("role", "type", "name", "id", "call_id", "tool_call_id", "section")


class Removal:
    def __init__(self, target: Target, correction: str = "") -> None:
        """A `correction` has replaced the statement, so only the assistant's repetitions are left to cut."""
        self._target, history, words = target, target.history, target.words()
        if not (words or target.is_whole):
            target.current()  # Raises.
        with history.lock:
            kept = [line.words for line in profile_of(history) if target.id not in (line.id, line.memory.id)]
            requests = [line.words for line in compress(history.lines, history.are("forget"))]
        if not target.is_whole:  # A statement goes with its repeats. A whole memory leaves others alone.
            kept = [each for each in kept if not_among(words, [each]) == words]
        self._echoes = Echoes(target.reader, words, [*kept, correction])
        # What is cut wherever a person said it. A request to forget it gives it away too.
        self._words = [] if correction else list(compress(requests, self._echoes.within(requests)))
        self._replies: list[str] = []  # The memory's own, which go whole.
        self._copies: list[str] = []  # Cut only from sessions: another memory may have the same words.
        if target.is_whole:
            messages = [
                side.of(each.memory.text).strip() for each in target.versions for _, side in each.sides()
            ]
            self._copies = [*words, *messages]
        elif not correction:
            self._words += words
            self._replies = [reply for pair in target.statements() for reply in self._replies_to(*pair)]
        # Without statements there is nothing to look for in other memories, so a large scope is not read.
        self._cuts_memories = bool(words)

    def from_ledger(self, connection: Connection, keep: str | None) -> None:
        """Each text that is cut stays in its history, in the state `keep`. With None, nothing stays."""
        if not self._cuts_memories:
            return
        stored = self._target.stored
        query = select(versions).filter_by(scope_id=stored.id)
        rows = connection.execute(query.where(versions.c.state != "forgotten") if keep else query).all()
        texts = [(row.text, row.speaker, row.thread, row.memory_id) for row in rows]
        for number, spans in self._spans(texts).items():
            row = rows[number]
            if keep != "superseded":
                removed_rows.note(connection, [row])
            source = readings.of_version(connection, stored, row.seq)
            is_users = any(side.overlaps(span) for side in source.said_by(assistant=False) for span in spans)
            before = self._target.stretches(source) if is_users else source.settled
            text, left = text_cuts.spliced(row.text, before or (), spans)
            text_cuts.rewrite(connection, stored, row, text, None if before is None else left, keep, before)
            if row.state == "current" and forgetting.is_empty(queries.by_seq(connection, [row.seq])[row.seq]):
                Writer(connection, stored).forget([row.memory_id])

    def from_snapshots(self, connection: Connection) -> None:
        query = select(snapshot_records).filter_by(scope_key=self._target.stored.scope.node_set)
        query = query if self._cuts_memories else query.filter_by(memory_id=None)
        records = [(row.id, json.loads(row.record)) for row in connection.execute(query)]
        memories = [(id, record) for id, record in records if record["type"] == "memory"]
        texts = [(r["text"], r["speaker"], r["thread"], r["id"]) for _, r in memories]
        changed = {}
        for number, spans in self._spans(texts).items():
            id, record = memories[number]
            settled = readings.from_text(json.dumps(record.get("settled", [])))
            record["text"], left = text_cuts.spliced(record["text"], settled, spans)
            if "settled" in record:
                record["settled"] = json.loads(readings.to_text(left))
            if "heard" in record:
                record["heard"] = mark(record["heard"])
            changed[id] = {name: value for name, value in record.items() if name not in ("index", "facts")}
        for id, record in records:
            if record["type"] == "session" and (entries := self.from_session(from_json(record["entries"]))):
                changed[id] = record | {"entries": record["entries"] | entries}
        for id, record in changed.items():
            encoded = json.dumps(record, ensure_ascii=False)
            connection.execute(snapshot_records.update().filter_by(id=id).values(record=encoded))

    def from_session(self, entries: Entries) -> Entries:
        """The entries that change."""
        texts: dict[tuple[str, bool], str] = {}
        for entry in entries.values():
            _each_text(entry.value, lambda text, by_user: texts.setdefault((text, by_user), text))
        echoes = self._echoes.within(["" if by_user else text for text, by_user in texts])
        words = [*self._words, *self._copies, *self._replies]
        for (text, by_user), spans in zip(texts, echoes, strict=True):
            spans += _occurrences(words, text, is_source=by_user and len(text) < _SHORT_MESSAGE)
            texts[text, by_user] = text_cuts.spliced(text, (), spans)[0]
        cut = {
            name: Entry(at, _each_text(value, lambda *key: texts[key]))
            for name, (at, value) in entries.items()
        }
        return {name: entry for name, entry in cut.items() if entry != entries[name]}

    def _spans(self, memories: Sequence[tuple[str, str | None, str | None, str]]) -> dict[int, list[Span]]:
        """Given each memory's text, speaker, thread and id: what to cut, by the memory's place."""
        sides = [
            (number, side.start, side.of(text), role == "assistant", id == self._target.memory_id)
            for number, (text, speaker, thread, id) in enumerate(memories)
            for role, side in voices.sides(text, speaker, is_turn=thread is not None)
        ]
        replies = [text if is_reply else "" for _, _, text, is_reply, _ in sides]
        echoes = self._echoes.within(
            replies, {place for place, (*_, is_source) in enumerate(sides) if is_source}
        )
        found: dict[int, list[Span]] = {}
        for (number, offset, text, is_reply, is_source), spans in zip(sides, echoes, strict=True):
            if not is_reply:
                spans = _occurrences(self._words, text, is_source=is_source)
            elif is_source and text.strip() in self._replies:
                spans = _occurrences([text.strip()], text, is_source=True)
            for start, end in spans:
                found.setdefault(number, []).append(Span(offset + start, offset + end))
        return found

    def _replies_to(self, source: Source, statement: Stretch) -> list[str]:
        """The assistant's side of an exchange in which the user told and asked nothing else."""
        text = source.memory.text
        rest = " ".join(side.of(text) for side in source.said_by(assistant=False))
        tells_more = any(each.is_statement and each != statement for each in self._target.stretches(source))
        if tells_more or not is_small_talk(rest.replace(statement.span.of(text), "\n")):
            return []
        return [side.of(text).strip() for side in source.said_by(assistant=True)]


def _occurrences(said: Sequence[str], text: str, *, is_source: bool) -> list[Span]:
    cores = {words.rstrip(".!。！ ") for words in said}
    return [
        Span(*match.span())
        for core in cores
        if core and (is_source or weight(core) >= _DISTINCT)
        for match in re.finditer(rf"(?i)(?<![a-z0-9]){re.escape(core)}(?![a-z0-9])[.!。！]?", text)
    ]


def _each_text(value: Any, change: Callable[[str, bool], str], by_user: bool = False) -> Any:
    """A copy of some messages with each text changed. Arguments and results that were JSON stay JSON."""
    if isinstance(value, list):
        return [_each_text(each, change, by_user) for each in value]
    if isinstance(value, dict):
        by_user = by_user or value.get("role") == "user"
        return {
            name: each if name in _PROTOCOL and isinstance(each, str) else _each_text(each, change, by_user)
            for name, each in value.items()
        }
    if (parsed := as_json(value)) is None:
        return change(value, by_user) if isinstance(value, str) else value
    changed = _each_text(parsed, change, by_user)
    return value if changed == parsed else json.dumps(changed, ensure_ascii=False)
