DROP TABLE statements;
ALTER TABLE versions DROP COLUMN stated;
ALTER TABLE versions ADD COLUMN settled TEXT;
ALTER TABLE versions ADD COLUMN heard TEXT;
CREATE INDEX versions_by_heard ON versions (heard, scope_id) WHERE heard IS NOT NULL;
CREATE TABLE readings (
    seq ${reference} NOT NULL, stretches TEXT NOT NULL, vectors ${bytes} NOT NULL, multilingual BOOLEAN NOT NULL,
    PRIMARY KEY (seq), FOREIGN KEY (seq) REFERENCES versions (seq) ON DELETE CASCADE
);
CREATE TABLE passed_over (
    scope_id ${reference} NOT NULL, heard TEXT NOT NULL, PRIMARY KEY (scope_id, heard),
    FOREIGN KEY (scope_id) REFERENCES scopes (id) ON DELETE CASCADE
);
