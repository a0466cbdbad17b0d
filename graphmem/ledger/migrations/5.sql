ALTER TABLE versions ADD COLUMN author TEXT;
ALTER TABLE versions ADD COLUMN author_key TEXT;
ALTER TABLE versions ADD COLUMN forgotten_at ${double};
ALTER TABLE versions ADD COLUMN copy_path TEXT;
ALTER TABLE versions ADD COLUMN cut_for TEXT;
ALTER TABLE versions ADD COLUMN listed_as TEXT;
ALTER TABLE audit ADD COLUMN author TEXT;
ALTER TABLE audit ADD COLUMN author_key TEXT;
ALTER TABLE scopes ADD COLUMN writes BIGINT NOT NULL DEFAULT 0;
ALTER TABLE datasets ADD COLUMN used_at ${double} NOT NULL DEFAULT 0;
CREATE INDEX datasets_by_use ON datasets (used_at);
CREATE TABLE former_names (
    "key" TEXT NOT NULL, scope_id ${reference} NOT NULL, PRIMARY KEY ("key"),
    FOREIGN KEY (scope_id) REFERENCES scopes (id) ON DELETE CASCADE
);
CREATE INDEX former_names_by_scope ON former_names (scope_id);
CREATE INDEX versions_by_author ON versions (author) WHERE author IS NOT NULL;
CREATE INDEX versions_by_expiry ON versions (expires_at) WHERE expires_at IS NOT NULL;
CREATE INDEX versions_by_forgetting ON versions (forgotten_at) WHERE forgotten_at IS NOT NULL;
CREATE INDEX audit_by_author ON audit (author) WHERE author IS NOT NULL;
CREATE INDEX audit_by_scope ON audit (scope_key, action);
UPDATE versions SET forgotten_at = (
    SELECT max(closed_at) FROM versions AS own WHERE own.memory_id = versions.memory_id AND own.state = 'forgotten'
) WHERE state = 'forgotten';
-- Format 4 did not record what a text was cut for, so those cuts cannot be undone.
UPDATE versions SET cut_for = '' WHERE state = 'forgotten' AND "key" IS NULL AND EXISTS (
    SELECT 1 FROM versions AS own WHERE own.memory_id = versions.memory_id AND own.seq < versions.seq
    AND own.at = versions.at AND own.recorded_at >= versions.recorded_at
);
