"""Runs in each builder, and notes when Cognee confirms a text, apart from anything that the ledger says."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from benchmarks.faults import journal
from benchmarks.faults.workload import TOKEN
from graphmem.engine.cognee_engine import Engine
from graphmem.extraction import LocalExtractor
from graphmem.graph import BuiltPart
from graphmem.ontology.terms import Ontology
from graphmem.scope import Scope

Extractor = LocalExtractor
"""The real one. Naming it as the store's extractor is what brings this module into the builder."""

_build = Engine.build


async def _witnessed_build(
    engine: Engine, scope: Scope, chunks: Sequence[BuiltPart], ontology: Ontology | None = None
) -> list[BuiltPart]:
    confirmed = await _build(engine, scope, chunks, ontology)
    tokens = [token for chunk in confirmed for token in TOKEN.findall(chunk.text)]
    # A builder works in its root, which is <the run's folder>/roots/<name>.
    journal.record(Path.cwd().parents[1], f"builder-{os.getpid()}", "confirmed", tokens=tokens)
    return confirmed


Engine.build = _witnessed_build  # type: ignore[method-assign,assignment]
