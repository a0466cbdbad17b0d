"""Facts about the store as a whole."""

from __future__ import annotations

from sqlalchemy import Connection, select

from graphmem.errors import ConfigurationError
from graphmem.ledger.schema import meta


def facts(connection: Connection) -> dict[str, str]:
    return dict(connection.execute(select(meta)).tuples().all())


def get(connection: Connection, name: str) -> str | None:
    return facts(connection).get(name)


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
