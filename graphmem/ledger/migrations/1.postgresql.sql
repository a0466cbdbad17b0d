CREATE TABLE search_parts (
    id bigint PRIMARY KEY REFERENCES parts ON DELETE CASCADE,
    seq bigint NOT NULL,
    scope_id bigint NOT NULL,
    at double precision NOT NULL,
    thread bigint,
    length integer NOT NULL,
    dimensions integer NOT NULL,
    keys bigint[] NOT NULL,
    embedding ${pgvector}.halfvec NOT NULL
) WITH (toast_tuple_target = 8160);
CREATE INDEX search_parts_by_time ON search_parts (scope_id, at);
CREATE INDEX search_parts_by_thread ON search_parts (thread, at, seq, id) WHERE thread IS NOT NULL;
-- With fastupdate, each of a search's hundreds of look-ups would read through the list of recent rows.
CREATE INDEX search_parts_by_key ON search_parts USING gin (keys) WITH (fastupdate = off);

CREATE TABLE search_counts (
    scope_id bigint,
    key bigint,
    parts bigint NOT NULL,
    length bigint NOT NULL,
    PRIMARY KEY (scope_id, key)
) WITH (fillfactor = 80);

-- The planner copies sample values to its catalogue, where they would outlive an erasure.
ALTER TABLE meta ALTER name SET STATISTICS 0, ALTER value SET STATISTICS 0;
ALTER TABLE scopes ALTER key SET STATISTICS 0, ALTER caseless_key SET STATISTICS 0,
    ALTER name SET STATISTICS 0, ALTER tenant SET STATISTICS 0, ALTER app SET STATISTICS 0,
    ALTER privacy SET STATISTICS 0;
ALTER TABLE versions ALTER fingerprint SET STATISTICS 0, ALTER key SET STATISTICS 0,
    ALTER thread SET STATISTICS 0, ALTER speaker SET STATISTICS 0, ALTER source SET STATISTICS 0,
    ALTER origin SET STATISTICS 0, ALTER error SET STATISTICS 0, ALTER metadata SET STATISTICS 0,
    ALTER text SET STATISTICS 0;
ALTER TABLE parts ALTER text SET STATISTICS 0, ALTER terms SET STATISTICS 0, ALTER graph SET STATISTICS 0,
    ALTER vector SET STATISTICS 0;
ALTER TABLE datasets ALTER scope_key SET STATISTICS 0, ALTER pack SET STATISTICS 0;
ALTER TABLE sessions ALTER scope_key SET STATISTICS 0, ALTER session_id SET STATISTICS 0,
    ALTER state SET STATISTICS 0;
ALTER TABLE snapshots ALTER id SET STATISTICS 0, ALTER scope_key SET STATISTICS 0;
ALTER TABLE snapshot_records ALTER record SET STATISTICS 0;
ALTER TABLE audit ALTER action SET STATISTICS 0, ALTER scope_key SET STATISTICS 0,
    ALTER subject SET STATISTICS 0;
ALTER TABLE search_parts ALTER keys SET STATISTICS 0, ALTER embedding SET STATISTICS 0;
ALTER TABLE search_counts ALTER key SET STATISTICS 0;

CREATE FUNCTION count_added_parts() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS '
BEGIN
    INSERT INTO search_counts AS counts
    SELECT scope_id, key, count(*), sum(length) FROM changed, unnest(keys) AS key GROUP BY 1, 2
    ON CONFLICT (scope_id, key)
    DO UPDATE SET parts = counts.parts + excluded.parts, length = counts.length + excluded.length;
    RETURN NULL;
END ';
CREATE FUNCTION count_removed_parts() RETURNS trigger LANGUAGE plpgsql SET search_path FROM CURRENT AS '
BEGIN
    MERGE INTO search_counts AS counts
    USING (
        SELECT scope_id, key, count(*) AS parts, sum(length) AS length
        FROM changed, unnest(keys) AS key GROUP BY 1, 2
    ) AS gone ON (counts.scope_id, counts.key) = (gone.scope_id, gone.key)
    WHEN MATCHED AND counts.parts <= gone.parts THEN DELETE
    WHEN MATCHED THEN UPDATE SET parts = counts.parts - gone.parts, length = counts.length - gone.length;
    RETURN NULL;
END ';
CREATE TRIGGER added AFTER INSERT ON search_parts REFERENCING NEW TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION count_added_parts();
CREATE TRIGGER removed AFTER DELETE ON search_parts REFERENCING OLD TABLE AS changed
    FOR EACH STATEMENT EXECUTE FUNCTION count_removed_parts();
