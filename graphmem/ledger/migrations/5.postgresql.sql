ALTER TABLE versions ALTER author SET STATISTICS 0, ALTER author_key SET STATISTICS 0;
ALTER TABLE audit ALTER author SET STATISTICS 0, ALTER author_key SET STATISTICS 0;
ALTER TABLE former_names ALTER key SET STATISTICS 0;

-- Before format 5, a process checked the format only on opening. Each change to a memory updates its scope.
CREATE FUNCTION refuse_older_writer() RETURNS trigger LANGUAGE plpgsql AS '
BEGIN
    RAISE EXCEPTION ''a newer graphmem has migrated this store, so upgrade graphmem here too'';
END ';
CREATE TRIGGER older_writer BEFORE UPDATE ON scopes
    FOR EACH ROW WHEN (NEW.writes = OLD.writes) EXECUTE FUNCTION refuse_older_writer();
