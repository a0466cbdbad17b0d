import errno
import os
import sqlite3

import pytest
from sqlalchemy.exc import DBAPIError

from graphmem.engine.failures import as_graphmem_error, plain_errors, storage_fault
from graphmem.errors import BuildError, ModelError, StorageError
from graphmem.models.base import BadReply

FULL = os.strerror(errno.ENOSPC)


def sqlite_error(name, message="my secret"):
    reason = sqlite3.Error(message)
    reason.sqlite_errorname = name
    return DBAPIError("INSERT", None, reason)


@pytest.mark.parametrize(
    ("cause", "raised", "words"),
    [
        (OSError(errno.ENOSPC, "my secret"), StorageError, FULL),
        (RuntimeError(f"lance error: my secret (os error {errno.ENOSPC})"), StorageError, FULL),
        (OSError(errno.EIO, "my secret"), StorageError, os.strerror(errno.EIO)),
        (RuntimeError("IO exception: my secret: No space left on device"), StorageError, "No space left"),
        (sqlite_error("SQLITE_BUSY"), StorageError, "SQLITE_BUSY"),
        (sqlite_error("SQLITE_CONSTRAINT_UNIQUE"), BuildError, "DBAPIError"),
        (sqlite_error("SQLITE_ERROR", "too many SQL variables"), BuildError, "DBAPIError"),
        (KeyError("my secret"), BuildError, "KeyError"),
    ],
)
def test_a_fault_of_the_disk_is_told_from_a_memorys_and_neither_quotes_text(cause, raised, words):
    with pytest.raises(raised, match=words) as caught, plain_errors():
        raise RuntimeError("my secret") from cause
    assert "secret" not in str(caught.value)
    assert caught.value.__suppress_context__
    # A build blames no memory for it, and the builder reports it alike from outside Cognee.
    assert bool(storage_fault(caught.value)) == (raised is StorageError)
    assert type(as_graphmem_error(cause)) is raised


def test_a_refused_text_leaves_the_builder_as_an_error_that_its_caller_knows():
    error = as_graphmem_error(BadReply("It refused this text."))
    assert (type(error), str(error)) == (ModelError, "It refused this text.")


def test_a_library_that_does_not_load_is_named():
    assert "needs numpy 2" in str(as_graphmem_error(ImportError("pyarrow needs numpy 2.")))


def test_a_missing_file_of_the_installation_is_not_blamed_on_the_disk():
    assert type(as_graphmem_error(FileNotFoundError(errno.ENOENT, "weights"))) is BuildError
