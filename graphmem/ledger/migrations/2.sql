ALTER TABLE scopes ADD COLUMN multilingual BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE parts ADD COLUMN multilingual BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE versions ADD COLUMN utc_offset INTEGER NOT NULL DEFAULT 0;
ALTER TABLE versions ADD COLUMN facts TEXT;
ALTER TABLE versions ADD COLUMN stated BOOLEAN NOT NULL DEFAULT false;
CREATE TABLE statements (
    id ${row_id}, seq ${reference} NOT NULL, start INTEGER NOT NULL, text TEXT NOT NULL, vector ${bytes} NOT NULL,
    multilingual BOOLEAN NOT NULL, FOREIGN KEY (seq) REFERENCES versions (seq) ON DELETE CASCADE
);
CREATE INDEX ix_statements_seq ON statements (seq);
DROP INDEX versions_by_key;
CREATE INDEX versions_by_key ON versions (scope_id, "key", state);
DROP INDEX ix_versions_memory_id;
CREATE INDEX versions_by_memory ON versions (memory_id, state);
CREATE TABLE packed_scopes (
    scope_id ${reference} NOT NULL, made_by TEXT NOT NULL, revision BIGINT NOT NULL, parts INTEGER NOT NULL,
    data ${bytes} NOT NULL, PRIMARY KEY (scope_id), FOREIGN KEY (scope_id) REFERENCES scopes (id) ON DELETE CASCADE
);
