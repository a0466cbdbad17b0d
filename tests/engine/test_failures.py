import errno
import os

import pytest

from graphmem.builder.causes import as_graphmem_error
from graphmem.engine.failures import plain_errors
from graphmem.errors import BuildError, StorageError

FULL = os.strerror(errno.ENOSPC)


@pytest.mark.parametrize(
    ("cause", "raised", "words"),
    [
        (OSError(errno.ENOSPC, "my secret"), StorageError, FULL),
        (RuntimeError(f"lance error: my secret (os error {errno.ENOSPC})"), StorageError, FULL),
        (KeyError("my secret"), BuildError, "KeyError"),
    ],
)
def test_a_fault_of_the_disk_is_told_from_a_memorys_and_neither_quotes_text(cause, raised, words):
    with pytest.raises(raised, match=words) as caught, plain_errors():
        raise RuntimeError("my secret") from cause
    assert "secret" not in str(caught.value)
    assert caught.value.__suppress_context__


def test_a_library_that_does_not_load_is_named():
    assert "needs numpy 2" in str(as_graphmem_error(ImportError("pyarrow needs numpy 2.")))
