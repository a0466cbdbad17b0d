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
