"""Takes in a snapshot or a backup with its index, so that restoring needs no model."""

from __future__ import annotations

import base64
import uuid
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from sqlalchemy import Connection

from graphmem.graph import BuiltPart, Extraction
from graphmem.index import built_with, part_rows
from graphmem.ledger import meta, parts, records
from graphmem.ledger.sessions.rows import SessionRows
from graphmem.ledger.store import Store
from graphmem.models.recipes import Recipe
from graphmem.ontology import ontology_digest
from graphmem.settings import Settings


def restore(store: Store, connection: Connection, saved: Iterable[Mapping[str, Any]]) -> int:
    """Add the sessions and versions that the store lacks. Returns how many memories gained one."""
    memories = SessionRows(store, connection).load(saved)
    return len(records.load(connection, memories, index=_Index(connection, store.settings)).memory_ids)


class _Index:
    def __init__(self, connection: Connection, settings: Settings) -> None:
        self._connection, self._settings = connection, settings
        facts = meta.facts(connection)
        self._builds_with: dict[str, str | None] = {"embedder": settings.embedder_name}
        if "embedder" in facts:
            self._builds_with |= {name: facts.get(name) for name in ("ontology", "recipe")}
        else:
            self._builds_with["ontology"] = ontology_digest(settings)

    def parts_of(self, recorded: Mapping[str, Any]) -> list[BuiltPart]:
        usable = self._builds_with.items() <= recorded.items()
        found = [
            BuiltPart(
                uuid.uuid4(),
                part["text"],
                parts.to_vector(base64.b64decode(part["vector"]) if usable else None),
                Extraction.from_json(part["graph"]),
                usable and part["multilingual"],
            )
            for part in recorded["parts"]
        ]
        dimensions = len(found[0].vector)
        if dimensions and not meta.check_embedder(self._connection, self._settings.embedder_name):
            built_with.settle(self._connection, self._settings, dimensions, Recipe.parse(recorded["recipe"]))
            self._builds_with["recipe"] = recorded["recipe"]
        return found

    def write(self, built: Mapping[int, Sequence[BuiltPart]]) -> None:
        part_rows.write(self._connection, built)
