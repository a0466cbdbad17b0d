"""Fills large stores cheaply: rows go straight into the ledger, with made-up texts and vectors."""

from __future__ import annotations

import random
import secrets
import uuid
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
from sqlalchemy import Connection, select

from graphmem import Entity, Extraction, Scope
from graphmem.graph import BuiltPart
from graphmem.index import part_rows
from graphmem.ledger import parts, scopes
from graphmem.ledger.queries import batches
from graphmem.ledger.schema import readings, versions
from graphmem.ledger.store import Store
from graphmem.models.local import OnnxEmbedder, load_local_embedder
from graphmem.settings import DEFAULT_EMBEDDING_MODEL

_WORDS, _TOPICS, _TOPIC_WORDS, _AT_ONCE = 5000, 500, 60, 2000
_MESSAGES = (
    "I moved to {place} last spring, and I still have not unpacked the boxes that are in the back room.",
    "My sister {person} is coming to stay for {number} days, so I need some ideas for things to do together.",
    "I started a new job at a bakery in {place}. The early shifts are hard, but the people are kind.",
    "Can you suggest a dinner for {number} people that I can cook ahead? I am allergic to walnuts.",
    "{person} and I walked {number} kilometres along the coast on Sunday, and my knee is still sore.",
    "I have been learning the cello for {number} weeks now. What should I practise before my next lesson?",
    "We are saving for a trip to {place}, and I would like to keep the whole budget under {number} hundred.",
    "My neighbour {person} lent me a ladder, and I finally cleared the gutters before the rain came.",
    "I prefer short answers with one example, since I mostly read them on the train to {place}.",
    "The vet says that our dog should lose {number} pounds. How much should I cut his meals by?",
)
_PEOPLE = ("Marta", "Ivo", "Priya", "Tomas", "Wen", "Leila", "Oskar", "Nadia")
_PLACES = ("Porto", "Leeds", "Tartu", "Ghent", "Osaka", "Cork", "Graz", "Quito")


def messages(rng: random.Random) -> list[str]:
    """Ten of one user's."""
    return [
        each.format(person=rng.choice(_PEOPLE), place=rng.choice(_PLACES), number=rng.randrange(2, 40))
        for each in _MESSAGES
    ]


class Notes:
    """Notes on two topics each, among common words in Zipf's proportions, with a name.

    The real model embeds each word once, and a note's vector is the weighted sum of its words'. So notes
    cluster by topic, and a query that the real model embeds lands near the notes with its words.
    """

    def __init__(self, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        embedder = load_local_embedder(DEFAULT_EMBEDDING_MODEL)
        assert isinstance(embedder, OnnxEmbedder)
        by_frequency = sorted(vocabulary := embedder.tokenizer.get_vocab(), key=vocabulary.__getitem__)
        self._words = [w for w in by_frequency if w.isascii() and w.isalpha() and len(w) > 2][:_WORDS]
        self._vectors = embedder.embed(self._words)
        self._vectors -= self._vectors.mean(axis=0)
        centres = self._vectors[self._rng.choice(np.arange(300, _WORDS), _TOPICS, replace=False)]
        self._topics = np.argsort(-centres @ self._vectors.T)[:, :_TOPIC_WORDS]

    def make(self, count: int, names: int) -> list[BuiltPart]:
        rng, zipf = self._rng, 1 / np.arange(1, _WORDS + 1)
        topics = rng.integers(_TOPICS, size=(count, 2)).repeat([7, 3], axis=1)
        topical = self._topics[topics, rng.integers(_TOPIC_WORDS, size=(count, 10))]
        chosen = np.hstack([topical, rng.choice(_WORDS, (count, 12), p=zipf / zipf.sum())])
        vectors = np.einsum("w,nwd->nd", np.repeat(np.float32([1, 0.3]), [10, 12]), self._vectors[chosen])
        vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
        made = []
        for words, vector, number in zip(
            chosen.tolist(), vectors, rng.integers(names, size=count), strict=True
        ):
            name = f"{_PEOPLE[number % 8]} {self._words[number // 8 % _WORDS].title()}son"
            text = " ".join(self._words[word] for word in words) + f", says {name}."
            made.append(BuiltPart(uuid.uuid4(), text, vector, Extraction((Entity(name, "person"),))))
        return made


def add_notes(store: Store, scope: Scope, notes: Notes, count: int) -> list[str]:
    """To a scope that has one built memory. Returns their texts."""
    texts = []
    with store.database.read() as connection:
        ours = select(versions).filter_by(scope_id=scopes.to_write(connection, scope).id)
        like = connection.execute(ours).one()._asdict()
    with _without_search_indexes(store):
        for start in range(0, count, _AT_ONCE):
            made = notes.make(min(_AT_ONCE, count - start), names=count // 20 + 1)
            rows = [
                like
                | {"text": part.text, "at": like["at"] - 60 * n}
                | dict.fromkeys(("uid", "fingerprint"), part.id.hex)
                for n, part in enumerate(made, start)
            ]
            with store.database.write() as connection:
                seqs = _insert_versions(connection, rows)
                part_rows.write(connection, {seq: [part] for seq, part in zip(seqs, made, strict=True)})
            texts += [part.text for part in made]
    return texts


def copy_user(store: Store, model: Scope, users: list[Scope]) -> None:
    """Give each user the built memories of one, with noise in the vectors."""
    rng = np.random.default_rng(0)
    with store.database.read() as connection:
        theirs = select(versions).filter_by(scope_id=scopes.to_write(connection, model).id)
        rows = connection.execute(theirs).all()
        built = parts.built_parts(connection, [row.seq for row in rows])
        read = {row.seq: row for row in connection.execute(select(readings).where(readings.c.seq.in_(built)))}
    with _without_search_indexes(store):
        for some in batches(users, _AT_ONCE // len(rows)):
            with store.database.write() as connection:
                ids = [scopes.to_write(connection, user).id for user in some]
                copies = [row._asdict() | {"scope_id": id, "revision": 0} for id in ids for row in rows]
                pairs = list(zip(_insert_versions(connection, copies), rows * len(ids), strict=True))
                part_rows.write(
                    connection, {seq: [_blurred(p, rng) for p in built[row.seq]] for seq, row in pairs}
                )
                connection.execute(
                    readings.insert(), [read[row.seq]._asdict() | {"seq": seq} for seq, row in pairs]
                )


def _blurred(part: BuiltPart, rng: np.random.Generator) -> BuiltPart:
    vector = part.vector + rng.normal(0, 0.03, len(part.vector)).astype(np.float32)
    return BuiltPart(uuid.uuid4(), part.text, vector / np.linalg.norm(vector), part.graph)


def _insert_versions(connection: Connection, rows: list[dict[str, object]]) -> list[int]:
    for row in rows:
        del row["seq"]
        row["memory_id"] = f"m_{secrets.token_hex(8)}"
    return list(
        connection.scalars(versions.insert().returning(versions.c.seq, sort_by_parameter_order=True), rows)
    )


@contextmanager
def _without_search_indexes(store: Store) -> Iterator[None]:
    """PostgreSQL builds HNSW and GIN indexes several times faster than it adds to them."""
    if not store.settings.database_url:
        yield
        return
    with store.database.write() as connection:
        indexes = connection.exec_driver_sql(
            "SELECT indexname, indexdef FROM pg_indexes "
            "WHERE schemaname = current_schema AND indexdef ~ 'USING (hnsw|gin)'"
        ).all()
        for name, _ in indexes:
            connection.exec_driver_sql(f"DROP INDEX {name}")
            connection.exec_driver_sql(f"CREATE SEQUENCE {name}")  # Or the next write would make it again.
    yield
    with store.database.write() as connection:
        connection.exec_driver_sql("SET LOCAL maintenance_work_mem = '1GB'")
        for name, definition in indexes:
            connection.exec_driver_sql(f"DROP SEQUENCE {name}")
            connection.exec_driver_sql(definition)
        connection.exec_driver_sql("ANALYZE")
