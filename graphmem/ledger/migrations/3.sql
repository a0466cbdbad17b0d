CREATE TABLE tokens (
    id TEXT NOT NULL, digest TEXT NOT NULL, name TEXT, user_key TEXT, rights TEXT NOT NULL,
    created_at ${double} NOT NULL, expires_at ${double}, PRIMARY KEY (id)
);
