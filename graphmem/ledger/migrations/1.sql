CREATE TABLE meta (name TEXT NOT NULL PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE scopes (
    id ${serial}, "key" TEXT NOT NULL UNIQUE, caseless_key TEXT NOT NULL, name TEXT NOT NULL,
    private BOOLEAN NOT NULL, tenant TEXT, app TEXT, privacy TEXT NOT NULL, revision BIGINT NOT NULL,
    epoch BIGINT NOT NULL
);
CREATE TABLE versions (
    seq ${serial}, uid TEXT NOT NULL, memory_id TEXT NOT NULL, scope_id ${reference} NOT NULL,
    revision BIGINT NOT NULL, state TEXT NOT NULL, build TEXT NOT NULL, in_dataset BOOLEAN NOT NULL,
    fingerprint TEXT NOT NULL, "key" TEXT, kind TEXT NOT NULL, at ${double} NOT NULL, dated BOOLEAN NOT NULL,
    recorded_at ${double} NOT NULL, closed_at ${double}, expires_at ${double}, merged_into TEXT, thread TEXT,
    speaker TEXT, pinned BOOLEAN NOT NULL, source TEXT, origin TEXT, error TEXT, metadata TEXT NOT NULL,
    text TEXT NOT NULL, FOREIGN KEY (scope_id) REFERENCES scopes (id) ON DELETE CASCADE
);
CREATE TABLE parts (
    id ${serial}, seq ${reference} NOT NULL, chunk_id TEXT NOT NULL, text TEXT NOT NULL, terms TEXT NOT NULL,
    graph TEXT NOT NULL, vector ${bytes}, FOREIGN KEY (seq) REFERENCES versions (seq) ON DELETE CASCADE
);
CREATE TABLE datasets (scope_key TEXT NOT NULL PRIMARY KEY, pack TEXT, condemned BOOLEAN NOT NULL);
CREATE TABLE sessions (
    scope_key TEXT NOT NULL, session_id TEXT NOT NULL, expires_at ${double} NOT NULL, state TEXT NOT NULL,
    PRIMARY KEY (scope_key, session_id)
);
CREATE TABLE snapshots (id TEXT NOT NULL PRIMARY KEY, at ${double} NOT NULL, scope_key TEXT);
CREATE TABLE snapshot_records (
    id ${row_id}, snapshot_id TEXT NOT NULL, scope_key TEXT NOT NULL, memory_id TEXT, record TEXT NOT NULL,
    FOREIGN KEY (snapshot_id) REFERENCES snapshots (id) ON DELETE CASCADE
);
CREATE TABLE audit (
    id ${row_id}, at ${double} NOT NULL, action TEXT NOT NULL, scope_key TEXT, memories INTEGER NOT NULL,
    subject TEXT
);
CREATE INDEX ix_scopes_caseless_key ON scopes (caseless_key);
CREATE INDEX ix_scopes_private ON scopes (private);
CREATE INDEX ix_versions_memory_id ON versions (memory_id);
CREATE INDEX ix_versions_merged_into ON versions (merged_into);
CREATE INDEX ix_parts_seq ON parts (seq);
CREATE INDEX ix_parts_chunk_id ON parts (chunk_id);
CREATE INDEX ix_sessions_expires_at ON sessions (expires_at);
CREATE INDEX ix_snapshot_records_snapshot_id ON snapshot_records (snapshot_id);
CREATE INDEX ix_snapshot_records_scope_key ON snapshot_records (scope_key);
CREATE INDEX ix_snapshot_records_memory_id ON snapshot_records (memory_id);
CREATE UNIQUE INDEX versions_by_uid ON versions (scope_id, uid);
CREATE INDEX versions_by_revision ON versions (scope_id, revision);
CREATE INDEX versions_by_key ON versions (scope_id, "key");
CREATE INDEX versions_by_fingerprint ON versions (scope_id, fingerprint);
CREATE INDEX versions_by_build ON versions (build, scope_id, seq);
-- A path can be too long for PostgreSQL's B-tree.
CREATE INDEX versions_by_origin ON versions ${hashed} (origin);
