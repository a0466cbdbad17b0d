"""The ledger's tables. Times are seconds since 1970, UTC; JSON is stored as text."""

from __future__ import annotations

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    event,
)

tables = MetaData()
# Numbers are never reused, so a cache or a build in flight cannot mistake a new row for a deleted one.
_SERIAL = BigInteger().with_variant(Integer, "sqlite")

meta = Table(
    "meta",
    tables,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

scopes = Table(
    "scopes",
    tables,
    Column("id", _SERIAL, primary_key=True),
    Column("key", Text, nullable=False, unique=True),
    Column("caseless_key", Text, nullable=False, index=True),
    Column("name", Text, nullable=False),
    Column("private", Boolean, nullable=False, index=True),
    Column("tenant", Text),
    Column("app", Text),
    Column("privacy", Text, nullable=False, default="{}"),
    # A reader catches up by fetching the versions with a higher `revision` than it has seen.
    # `epoch` rises when that is not enough, because rows were deleted or indexed anew.
    Column("revision", BigInteger, nullable=False, default=0),
    Column("epoch", BigInteger, nullable=False, default=0),
    sqlite_autoincrement=True,
)

versions = Table(
    "versions",
    tables,
    Column("seq", _SERIAL, primary_key=True),
    Column("uid", Text, nullable=False),  # The version's identity in snapshots and exports.
    Column("memory_id", Text, nullable=False, index=True),
    Column("scope_id", ForeignKey("scopes.id", ondelete="CASCADE"), nullable=False),
    Column("revision", BigInteger, nullable=False),
    Column("state", Text, nullable=False),  # current, superseded, merged or forgotten
    Column("build", Text, nullable=False),  # pending, ready or failed
    Column("in_dataset", Boolean, nullable=False, default=False),  # Cognee's dataset holds it now.
    Column("fingerprint", Text, nullable=False),
    Column("key", Text),
    Column("kind", Text, nullable=False),
    Column("at", Double, nullable=False),
    Column("dated", Boolean, nullable=False),  # The caller gave `at`.
    Column("recorded_at", Double, nullable=False),
    Column("closed_at", Double),
    Column("expires_at", Double),
    Column("merged_into", Text, index=True),
    Column("thread", Text),
    Column("speaker", Text),
    Column("pinned", Boolean, nullable=False),
    Column("source", Text),
    Column("origin", Text),  # The imported file that it came from.
    Column("error", Text),
    Column("metadata", Text, nullable=False),
    Column("text", Text, nullable=False),
    Index("versions_by_uid", "scope_id", "uid", unique=True),
    Index("versions_by_revision", "scope_id", "revision"),
    Index("versions_by_key", "scope_id", "key"),
    Index("versions_by_fingerprint", "scope_id", "fingerprint"),
    Index("versions_by_build", "build", "scope_id", "seq"),
    Index("versions_by_origin", "origin").ddl_if(dialect="sqlite"),
    sqlite_autoincrement=True,
)


@event.listens_for(versions, "after_create")
def _index_origins(table: Table, connection: Connection, **_: object) -> None:
    """A path can be too long for PostgreSQL's B-tree. (`postgresql_using=` would slow every import.)"""
    if connection.dialect.name == "postgresql":
        connection.exec_driver_sql("CREATE INDEX versions_by_origin ON versions USING hash (origin)")


# The index: what was read back from Cognee, one row for each chunk.
parts = Table(
    "parts",
    tables,
    Column("id", _SERIAL, primary_key=True),
    Column("seq", ForeignKey("versions.seq", ondelete="CASCADE"), nullable=False, index=True),
    Column("chunk_id", Text, nullable=False, index=True),
    Column("text", Text, nullable=False),
    Column("terms", Text, nullable=False),
    Column("graph", Text, nullable=False),
    Column("vector", LargeBinary),  # Little-endian float32. NULL while it awaits a new embedder.
    sqlite_autoincrement=True,
)

# Cognee's datasets. A row outlives its scope until the dataset is really gone.
datasets = Table(
    "datasets",
    tables,
    Column("scope_key", Text, primary_key=True),
    Column("pack", Text),  # The pack in flight. One left by a dead builder makes the dataset unsound.
    Column("condemned", Boolean, nullable=False, default=False),
)

sessions = Table(
    "sessions",
    tables,
    Column("scope_key", Text, primary_key=True),
    Column("session_id", Text, primary_key=True),
    Column("expires_at", Double, nullable=False, index=True),
    Column("state", Text, nullable=False),
)

snapshots = Table(
    "snapshots",
    tables,
    Column("id", Text, primary_key=True),
    Column("at", Double, nullable=False),
    Column("scope_key", Text),
)

snapshot_records = Table(
    "snapshot_records",
    tables,
    Column("id", _SERIAL, primary_key=True),
    Column("snapshot_id", ForeignKey("snapshots.id", ondelete="CASCADE"), nullable=False, index=True),
    Column("scope_key", Text, nullable=False, index=True),
    Column("memory_id", Text, index=True),
    Column("record", Text, nullable=False),
)

audit = Table(
    "audit",
    tables,
    Column("id", _SERIAL, primary_key=True),
    Column("at", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("scope_key", Text),
    Column("memories", Integer, nullable=False),
    Column("subject", Text),
)
