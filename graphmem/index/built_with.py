"""The embedder and the ontology that a store's index is built with."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager

from sqlalchemy import Connection

from graphmem.errors import ConfigurationError
from graphmem.ledger import meta
from graphmem.models.recipes import Recipe, own_recipe
from graphmem.ontology import ontology_digest
from graphmem.settings import Settings


def recipe_of(read: Callable[[], AbstractContextManager[Connection]], settings: Settings) -> Recipe:
    """The one that the store's vectors were made by, or with none yet the model's own."""
    with read() as connection:
        facts = meta.facts(connection)
    is_settled = facts.get("embedder") == settings.embedder_name
    return Recipe.parse(facts.get("recipe")) if is_settled else own_recipe(settings)


def check(connection: Connection, settings: Settings, *, building: bool) -> bool:
    """Refuse another embedder or ontology. Returns whether the store has built anything yet."""
    has_built = meta.check_embedder(connection, settings.embedder_name)
    if has_built and (settings.ontology or building):  # A process with no ontology may still search.
        _check_ontology(meta.get(connection, "ontology"), settings)
    return has_built


def _check_ontology(stored: str | None, settings: Settings) -> None:
    if stored == ontology_digest(settings):
        return
    rebuild = "`graphmem build --rebuild` (in code: build(rebuild=True)), which calls no LLM"
    if not settings.ontology:
        raise ConfigurationError(
            "This store was built with an ontology, but none is configured. "
            f"Set GRAPHMEM_ONTOLOGY, or do without it after {rebuild}."
        )
    was = "with an ontology that differs from" if stored else "without the ontology"
    raise ConfigurationError(f"This store was built {was} {settings.ontology}. To apply it, run {rebuild}.")


def settle(connection: Connection, settings: Settings, dimensions: int, recipe: Recipe) -> None:
    """Record what the store's parts are built with."""
    meta.put(connection, "embedder", settings.embedder_name)
    meta.put(connection, "recipe", recipe.stored)
    meta.put(connection, "dimensions", str(dimensions))
    meta.put(connection, "ontology", ontology_digest(settings))
