"""Searches Mem0 or plain vectors in one process. Each scope has a store, so that none sways another."""

from __future__ import annotations

import json
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from filelock import FileLock

from benchmarks.data import Corpus, fingerprint
from benchmarks.systems.driver import Result, System


def search(work: Path, name: str, corpora: Sequence[Corpus], limit: int = 10) -> list[list[Result]]:
    """The results for each corpus's questions. They are kept, since graphmem's code cannot sway them."""
    system = System(work, name, "scopes")
    kept = [system.folder / f"{each.scope}-{fingerprint([each.queries, limit])}.json" for each in corpora]
    if not all(path.exists() for path in kept):
        with FileLock(system.folder / "lock"), system:  # Runs that share a work folder take turns.
            for number, (corpus, path) in enumerate(zip(corpora, kept, strict=True), 1):
                if not path.exists():
                    print(f"{name}: scope {number} of {len(corpora)}", file=sys.stderr)
                    _open(system, corpus)
                    draft = path.with_suffix(".draft")
                    draft.write_text(json.dumps(system.search(corpus.scope, corpus.queries, limit)))
                    draft.replace(path)
    return [json.loads(path.read_text()) for path in kept]


def _open(system: System, corpus: Corpus) -> None:
    """Turn to the corpus's store, and build it unless an earlier run finished that."""
    store = system.folder / corpus.scope
    complete = store / "complete"
    if store.exists() and not complete.exists():
        shutil.rmtree(store)
    system.ask("open", [{"store": corpus.scope}])
    if not complete.exists():
        system.build(corpus.scope, corpus.memories)
        complete.touch()
