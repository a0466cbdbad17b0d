"""Facts about the store as a whole."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import AbstractContextManager

from sqlalchemy import Connection, select

from graphmem.errors import ConfigurationError
from graphmem.ledger.schema import meta
from graphmem.models.recipes import Recipe, own_recipe
from graphmem.ontology import ontology_digest
from graphmem.settings import Settings

_GET = select(meta.c.name, meta.c.value)


def get(connection: Connection, name: str) -> str | None:
    return dict(connection.execute(_GET).tuples().all()).get(name)


def put(connection: Connection, name: str, value: str | None) -> None:
    """Set a fact, or with None remove it. Needs a store-wide write."""
    connection.execute(meta.delete().where(meta.c.name == name))
    if value is not None:
        connection.execute(meta.insert().values(name=name, value=value))


def check_embedder(connection: Connection, configured: str) -> bool:
    """Refuse to mix two models' vectors. Returns whether the store has settled on a model yet."""
    stored = get(connection, "embedder")
    if stored not in (None, configured):
        raise ConfigurationError(
            f"This store was built with the embedding model {stored}, but {configured} is configured, and "
            "their vectors cannot be compared. Set GRAPHMEM_EMBEDDING_MODEL back, or re-embed with "
            "`graphmem build --rebuild` (in code: build(rebuild=True))."
        )
    return stored is not None


def recipe_of(read: Callable[[], AbstractContextManager[Connection]], settings: Settings) -> Recipe:
    """The one that the store's vectors were made by, or with none yet the model's own."""
    with read() as connection:
        facts = dict(connection.execute(_GET).tuples().all())
    is_settled = facts.get("embedder") == settings.embedder_name
    return Recipe.parse(facts.get("recipe")) if is_settled else own_recipe(settings)


def check_ontology(connection: Connection, settings: Settings, *, building: bool) -> None:
    """Refuse to mix what two ontologies imply. A process with none may still search."""
    if not settings.ontology and not building:
        return
    facts = dict(connection.execute(_GET).tuples().all())
    if "embedder" not in facts or facts.get("ontology") == ontology_digest(settings):
        return
    rebuild = "`graphmem build --rebuild` (in code: build(rebuild=True)), which calls no LLM"
    if not settings.ontology:
        raise ConfigurationError(
            "This store was built with an ontology, but none is configured. "
            f"Set GRAPHMEM_ONTOLOGY, or do without it after {rebuild}."
        )
    was = "with an ontology that differs from" if "ontology" in facts else "without the ontology"
    raise ConfigurationError(f"This store was built {was} {settings.ontology}. To apply it, run {rebuild}.")


def settle(connection: Connection, settings: Settings, dimensions: int, recipe: Recipe) -> None:
    """Record what the store's parts are built with."""
    put(connection, "embedder", settings.embedder_name)
    put(connection, "recipe", recipe.stored)
    put(connection, "dimensions", str(dimensions))
    put(connection, "ontology", ontology_digest(settings))
