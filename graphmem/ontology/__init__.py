"""The user's ontology: reading its file, finding its terms in a text, and what each term leads to."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from graphmem.settings import Settings

if TYPE_CHECKING:
    from graphmem.ontology.terms import Ontology


def load_ontology(settings: Settings) -> Ontology | None:
    """As the file stands now. It is parsed again only when it has changed."""
    if not settings.ontology:
        return None
    from graphmem.ontology.reading import read  # rdflib is slow to import.

    return read(Path(settings.ontology))


def ontology_digest(settings: Settings) -> str | None:
    """What the store records, to notice a change. Comments and the order of statements do not count."""
    ontology = load_ontology(settings)
    return ontology.digest if ontology else None
