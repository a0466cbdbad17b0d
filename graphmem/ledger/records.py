"""The ledger as JSON records: the one format of exports, snapshots and backups.

A `{"type": "scope"}` record comes before the `{"type": "memory"}` records of that scope, one for each
version. Snapshots and backups add each version's `index`, so that restoring needs no model.
"""

from __future__ import annotations

import base64
import hashlib
import json
import re
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Protocol, TypeAlias

from sqlalchemy import Connection, Row, select

from graphmem import privacy
from graphmem.errors import InvalidInputError
from graphmem.graph import BuiltPart
from graphmem.ledger import inputs, meta, parts, queries, readings, scopes, seen_exchanges
from graphmem.ledger.migrations import upgraded
from graphmem.ledger.saving import ID_PATTERN, Writer, fingerprint
from graphmem.ledger.schema import versions
from graphmem.ledger.scopes import ScopeLike, StoredScope
from graphmem.scope import Scope

Record: TypeAlias = dict[str, Any]
FORMAT = 1
_TIMES = ("at", "recorded_at", "closed_at", "expires_at", "forgotten_at")
_OPTIONAL = ("heard", "author", "author_key", "copy_path", "cut_for", "listed_as")
_CONTENT = ("text", "key", "kind", "thread", "speaker", "pinned", "source")
_STATES = ("current", "superseded", "merged", "forgotten")


def dump(connection: Connection, covered: Sequence[StoredScope], *, index: bool = False) -> Iterator[Record]:
    built_with = {name: meta.get(connection, name) for name in ("embedder", "ontology", "recipe")}
    for stored in covered:
        head = {"type": "scope", "format": FORMAT, "scope": stored.scope.to_json(), "privacy": stored.privacy}
        passed_over = seen_exchanges.entries(connection, stored.id)
        yield head | ({"passed_over": passed_over} if passed_over else {})
        in_order = select(versions.c.seq).where(versions.c.scope_id == stored.id).order_by(versions.c.seq)
        for seqs in queries.batches(connection.scalars(in_order).all(), 100):
            rows = queries.by_seq(connection, seqs)
            chunks = parts.built_parts(connection, seqs) if index else {}
            for seq in seqs:
                record = _memory_record(rows[seq], stored.scope)
                if seq in chunks:
                    record["index"] = {**built_with, "parts": [_part_record(c) for c in chunks[seq]]}
                yield record


def _memory_record(row: Row[Any], scope: Scope) -> Record:
    times = {name: getattr(row, name) for name in _TIMES}
    return {
        "type": "memory",
        "scope": scope.to_json(),
        "id": row.memory_id,
        "version": row.uid,
        **{name: getattr(row, name) for name in (*_CONTENT, "origin", "dated", "state", "merged_into")},
        **{name: None if at is None else inputs.moment(at).isoformat() for name, at in times.items()},
        "at": inputs.moment(row.at, row.utc_offset).isoformat(),
        "metadata": json.loads(row.metadata),
        **{name: json.loads(text) for name in ("facts", "settled") if (text := getattr(row, name))},
        **{name: value for name in _OPTIONAL if (value := getattr(row, name)) is not None},
    }


def _part_record(chunk: BuiltPart) -> Record:
    vector = base64.b64encode(parts.to_bytes(chunk.vector)).decode()
    return {
        "text": chunk.text,
        "graph": chunk.graph.to_json(),
        "vector": vector,
        "multilingual": chunk.multilingual,
    }


def scope_of(record: Mapping[str, Any]) -> Scope:
    fields = record["scope"]
    private = inputs.flag(fields["private"], "private")
    return Scope(fields["name"], private=private, tenant=fields["tenant"], app=fields["app"], exact=private)


def moved(record: Record, new: Scope) -> Record:
    """Under its scope's new name. The rename has settled the policy, which a restore must not loosen."""
    return record | {"scope": new.to_json()} | ({"privacy": {}} if "privacy" in record else {})


class RestoredIndex(Protocol):
    def parts_of(self, recorded: Mapping[str, Any]) -> list[BuiltPart]:
        """From a record's `index`. Their vectors are empty if they have to be built again."""

    def write(self, built: Mapping[int, Sequence[BuiltPart]]) -> None: ...


@dataclass
class Loaded:
    """How many versions were added, and how many the store already had."""

    added: int = 0
    unchanged: int = 0
    redacted: set[str] = field(default_factory=set)
    memory_ids: set[str] = field(default_factory=set)
    """The memories that gained a version."""


def load(
    connection: Connection,
    records: Iterable[Mapping[str, Any]],
    *,
    into: ScopeLike | None = None,
    index: RestoredIndex | None = None,
) -> Loaded:
    """Add the versions that the store lacks, and discard nothing. Needs a store-wide write.

    Records from a snapshot or backup come with an `index`, which takes their parts, and are
    not screened a second time.
    """
    loader = _Loader(connection, into, index)
    for number, record in enumerate(records, 1):
        try:
            loader.load(record)
        except InvalidInputError as error:
            raise type(error)(f"Record {number}: {error} Nothing was stored.") from None
        except RecursionError:
            raise InvalidInputError(f"Record {number} is nested too deep. Nothing was stored.") from None
        except (KeyError, TypeError) as error:
            cause = f"it lacks {error}" if isinstance(error, KeyError) else "a field has the wrong type"
            raise InvalidInputError(
                f"Record {number} is not as graphmem writes it: {cause}. Export again. Nothing was stored."
            ) from None
    loader.finish()
    return loader.result


class _Loader:
    def __init__(self, connection: Connection, into: ScopeLike | None, index: RestoredIndex | None) -> None:
        self._connection = connection
        self._into = into
        self._index = index
        self._writers: dict[Scope, Writer] = {}
        self._ids: dict[tuple[int, str], str] = {}
        self._merges: list[tuple[int, int, str]] = []
        self._to_order: dict[str, Writer] = {}
        self._unstored: dict[int, list[BuiltPart]] = {}
        self.result = Loaded()

    def load(self, record: Mapping[str, Any]) -> None:
        if record.get("format", FORMAT) > FORMAT:
            raise InvalidInputError("It was written by a newer graphmem. Upgrade graphmem to read it.")
        kind = inputs.choice(record["type"], "type", ("scope", "memory"))
        writer = self._writer(record)
        marks = (inputs.label(each, "passed_over") for each in record.get("passed_over", ()))
        seen_exchanges.keep(self._connection, writer.stored.id, marks)
        if kind == "memory":
            self._load_version(writer, upgraded(record, writer.now))
        elif record.get("privacy") and writer.stored.scope == scope_of(record):
            self._load_policy(writer, record["privacy"])

    def _load_policy(self, writer: Writer, recorded: Mapping[str, str]) -> None:
        """Take the recorded choices where the scope has made none. Its own stay, and the caller is told."""
        stored = writer.stored
        privacy.policy_for(stored.scope.private, recorded)
        chosen = {**recorded, **stored.privacy}
        scopes.set_privacy(self._connection, stored.id, chosen)
        writer.stored = replace(stored, privacy=chosen)
        if differing := [name for name in recorded if recorded[name] != chosen[name]]:
            kept, dropped = (", ".join(f"{n}={each[n]}" for n in differing) for each in (chosen, recorded))
            warnings.warn(
                f"{stored.scope} keeps its privacy policy {kept}; the saved copy has {dropped}. "
                "`graphmem privacy` changes it.",
                stacklevel=1,
            )

    def _store_parts(self) -> None:
        if self._index:
            self._index.write(self._unstored)
        self._unstored = {}

    def finish(self) -> None:
        self._store_parts()
        for seq, scope_id, keeper in self._merges:
            row = versions.update().where(versions.c.seq == seq)
            self._connection.execute(row.values(merged_into=self._ids.get((scope_id, keeper))))
        for memory_id, writer in self._to_order.items():
            writer.put_in_order(memory_id)

    def _writer(self, record: Mapping[str, Any]) -> Writer:
        target = scope_of(record) if self._into is None else self._into
        scope = scopes.named(target)
        if scope not in self._writers:
            self._writers[scope] = Writer(self._connection, scopes.to_write(self._connection, target))
        return self._writers[scope]

    def _load_version(self, writer: Writer, record: Mapping[str, Any]) -> None:
        stored, uid = writer.stored, inputs.label(record["version"], "version")
        present = select(versions.c.memory_id).where(versions.c.scope_id == stored.id, versions.c.uid == uid)
        if memory_id := self._connection.scalar(present):
            self._ids[stored.id, record["id"]] = memory_id
            self.result.unchanged += 1
            return
        draft = writer.with_stored_key(self._draft(stored, record))
        memory_id = self._memory_id(writer, record, draft)
        chunks = self._index.parts_of(record["index"]) if self._index and "index" in record else []
        times = {name: record[name] for name in _TIMES}
        values = {
            **{name: getattr(draft, name) for name in _CONTENT},
            **{name: None if at is None else inputs.timestamp(at, name) for name, at in times.items()},
            "uid": uid,
            "utc_offset": inputs.utc_offset(record["at"]) or 0,
            **{
                name: record[name] and inputs.text(record[name], name) for name in _OPTIONAL if name in record
            },
            "memory_id": memory_id,
            "scope_id": stored.id,
            "revision": writer.revision,
            "state": inputs.choice(record["state"], "state", _STATES),
            "build": "ready" if chunks and len(chunks[0].vector) else "pending",
            "fingerprint": fingerprint(draft),
            "dated": draft.at is not None,
            "origin": record["origin"] and inputs.text(record["origin"], "origin"),
            "metadata": json.dumps(draft.metadata or {}, ensure_ascii=False),
        }
        if "facts" in record:
            values["facts"] = readings.checked_facts(record["facts"], draft.text, stored)
        if "settled" in record and draft.text == record["text"]:  # Else redaction has moved its offsets.
            values["settled"] = readings.checked(record["settled"], draft.text, stored)
        for required in ("at", "recorded_at", "kind", "pinned"):
            if values[required] is None:
                raise KeyError(required)
        seq = self._connection.execute(versions.insert().returning(versions.c.seq), values).scalar_one()
        if chunks:
            self._unstored[seq] = chunks
        if len(self._unstored) >= 200:
            self._store_parts()
        if record["merged_into"]:
            self._merges.append((seq, stored.id, inputs.label(record["merged_into"], "merged_into")))
        self.result.added += 1
        self.result.redacted.update(draft.redacted)
        self.result.memory_ids.add(memory_id)

    def _draft(self, stored: StoredScope, record: Mapping[str, Any]) -> inputs.Draft:
        row = {name: record[name] for name in (*_CONTENT, "metadata")}
        if self._index:
            return inputs.Draft(**row, at=inputs.timestamp(record["at"], "at") if record["dated"] else None)
        given = row.pop("metadata")  # Unlike a new memory's, it may have any depth.
        metadata = {} if given is None else inputs.metadata(given, any_depth=True)
        screened, found = privacy.screen_data(metadata, stored.policy)
        draft = inputs.draft(
            row | {"at": record["at"] if record["dated"] else None}, stored.scope, stored.policy
        )
        return replace(draft, metadata=screened, redacted=(*draft.redacted, *found))

    def _memory_id(self, writer: Writer, record: Mapping[str, Any], draft: inputs.Draft) -> str:
        """The record's own id, unless the scope has this memory under another or another scope has the id."""
        scope_id, memory_id = writer.stored.id, record["id"]
        if not re.fullmatch(ID_PATTERN, memory_id):
            raise InvalidInputError("Its id is not one that graphmem made.")
        if (scope_id, memory_id) in self._ids:
            return self._ids[scope_id, memory_id]
        owner = select(versions.c.scope_id).where(versions.c.memory_id == memory_id).limit(1)
        owner_id = self._connection.scalar(owner)
        if owner_id not in (None, scope_id):
            digest = hashlib.sha256(f"{writer.stored.scope.node_set} {memory_id}".encode()).hexdigest()
            memory_id = f"m_{digest[:16]}"
        # Two texts that were redacted alike may have been different ones.
        by_content = record["state"] == "current" and "[redacted " not in draft.text
        may_join = owner_id != scope_id and (draft.key is not None or by_content)
        same = writer.same_memory(draft) if may_join else []
        if same and (draft.key is not None or same[0].memory_id not in self.result.memory_ids):
            memory_id = same[0].memory_id
        if same or owner_id is not None:
            self._to_order[memory_id] = writer
        self._ids[scope_id, record["id"]] = memory_id
        return str(memory_id)
