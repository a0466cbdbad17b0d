-- Before format 5, a process checked the format only on opening. Each change to a memory updates its scope.
CREATE TRIGGER older_writer BEFORE UPDATE ON scopes WHEN NEW.writes = OLD.writes BEGIN
    SELECT RAISE(ABORT, 'a newer graphmem has migrated this store, so upgrade graphmem here too');
END;
