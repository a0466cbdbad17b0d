"""The ledger's tables as queries see them. `migrations/` creates them, with their indexes.

Times are seconds since 1970, UTC; JSON is stored as text.
"""

from __future__ import annotations

from sqlalchemy import (
    BigInteger,
    Boolean,
    Column,
    Connection,
    Double,
    ForeignKey,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    text,
)

tables = MetaData()

meta = Table(
    "meta",
    tables,
    Column("name", Text, primary_key=True),
    Column("value", Text, nullable=False),
)

scopes = Table(
    "scopes",
    tables,
    Column("id", BigInteger, primary_key=True),
    Column("key", Text, nullable=False),
    Column("caseless_key", Text, nullable=False),
    Column("name", Text, nullable=False),
    Column("private", Boolean, nullable=False),
    Column("tenant", Text),
    Column("app", Text),
    Column("privacy", Text, nullable=False, default="{}"),
    # A reader catches up by fetching the versions with a higher `revision` than it has seen.
    # `epoch` rises when that is not enough, because rows were deleted or indexed anew.
    Column("revision", BigInteger, nullable=False, default=0),
    Column("epoch", BigInteger, nullable=False, default=0),
    Column("multilingual", Boolean, nullable=False, default=False),  # It has a multilingual part.
    # A trigger refuses an update that does not raise it, which stops older releases from writing.
    Column("writes", BigInteger, nullable=False, default=0, onupdate=text("writes + 1")),
)

# The keys that a scope had before it was renamed. Using one is an error until it is freed.
former_names = Table(
    "former_names",
    tables,
    Column("key", Text, primary_key=True),
    Column("scope_id", ForeignKey("scopes.id"), nullable=False),
)

versions = Table(
    "versions",
    tables,
    Column("seq", BigInteger, primary_key=True),
    Column("uid", Text, nullable=False),  # The version's identity in snapshots and exports.
    Column("memory_id", Text, nullable=False),
    Column("scope_id", ForeignKey("scopes.id"), nullable=False),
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
    Column("merged_into", Text),
    Column("thread", Text),
    Column("speaker", Text),
    Column("pinned", Boolean, nullable=False),
    Column("source", Text),
    Column("origin", Text),  # The imported file that it came from.
    Column("error", Text),
    Column("utc_offset", Integer, nullable=False, default=0),  # In seconds, as `at` was given.
    Column("facts", Text),  # What an LLM distilled from it.
    Column("settled", Text),  # Its statements, as JSON, once a person has edited one.
    Column("heard", Text),  # The digest that recognises an exchange that is sent again.
    Column("author", Text),
    Column("author_key", Text),  # If the author is a user, their scope's key.
    Column("forgotten_at", Double),
    # Cutting words from a version leaves a copy with the old text: see `forgetting`.
    Column("copy_path", Text),  # A copy's is its original's, a slash and a random suffix.
    Column("cut_for", Text),  # On a copy, the id that was forgotten.
    Column("listed_as", Text),  # Its id in the list of what is forgotten, if a statement's. Empty: unlisted.
    Column("metadata", Text, nullable=False),
    Column("text", Text, nullable=False),
)


# The index: what was read back from Cognee, one row for each chunk.
parts = Table(
    "parts",
    tables,
    Column("id", BigInteger, primary_key=True),
    Column("seq", ForeignKey("versions.seq"), nullable=False),
    Column("chunk_id", Text, nullable=False),
    Column("text", Text, nullable=False),
    Column("terms", Text, nullable=False),
    Column("graph", Text, nullable=False),
    Column("vector", LargeBinary),  # Little-endian float32. NULL while it awaits a new embedder.
    Column("multilingual", Boolean, nullable=False, default=False),  # The vector is that model's.
)

# Also part of the index: the statements and other spans of a version in a user's scope.
readings = Table(
    "readings",
    tables,
    Column("seq", ForeignKey("versions.seq"), primary_key=True),
    Column("stretches", Text, nullable=False),
    Column("vectors", LargeBinary, nullable=False),  # Little-endian float16.
    Column("multilingual", Boolean, nullable=False),
)

# The marks of exchanges, and of rows of files, that must not be saved when they are sent or imported again.
passed_over = Table(
    "passed_over",
    tables,
    Column("scope_id", ForeignKey("scopes.id"), primary_key=True),
    Column("heard", Text, primary_key=True),
)

# A large scope's index as a reader holds it, which loads far faster than its parts. A new epoch deletes it.
packed_scopes = Table(
    "packed_scopes",
    tables,
    Column("scope_id", ForeignKey("scopes.id"), primary_key=True),
    Column("made_by", Text, nullable=False),  # Only the same code reads it.
    Column("revision", BigInteger, nullable=False),
    Column("parts", Integer, nullable=False),
    Column("data", LargeBinary, nullable=False),
)

# Cognee's datasets. A row outlives its scope until the dataset is really gone.
datasets = Table(
    "datasets",
    tables,
    Column("scope_key", Text, primary_key=True),
    Column("pack", Text),  # A fill in progress. One left by a dead builder makes the dataset unsound.
    Column("condemned", Boolean, nullable=False, default=False),
    Column("used_at", Double, nullable=False, default=0),  # By a search.
)

sessions = Table(
    "sessions",
    tables,
    Column("scope_key", Text, primary_key=True),
    Column("session_id", Text, primary_key=True),
    Column("expires_at", Double, nullable=False),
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
    Column("id", BigInteger, primary_key=True),
    Column("snapshot_id", ForeignKey("snapshots.id"), nullable=False),
    Column("scope_key", Text, nullable=False),
    Column("memory_id", Text),
    Column("record", Text, nullable=False),
)

audit = Table(
    "audit",
    tables,
    Column("id", BigInteger, primary_key=True),
    Column("at", Double, nullable=False),
    Column("action", Text, nullable=False),
    Column("scope_key", Text),
    Column("memories", Integer, nullable=False),
    Column("subject", Text),
    Column("author", Text),
    Column("author_key", Text),
)

# For `graphmem serve`. They are in no snapshot, backup or export.
tokens = Table(
    "tokens",
    tables,
    Column("id", Text, primary_key=True),
    Column("digest", Text, nullable=False),
    Column("name", Text),
    Column("user_key", Text),
    Column("rights", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("expires_at", Double),
)


def pgvector_schema(connection: Connection) -> str:
    """The extension's schema, quoted for a statement. It is off the search path, where others' tables are."""
    if "pgvector" not in connection.info:
        home = "SELECT extnamespace::regnamespace::text FROM pg_extension WHERE extname = 'vector'"
        connection.info["pgvector"] = connection.exec_driver_sql(home).scalar_one().replace("%", "%%")
    return str(connection.info["pgvector"])
