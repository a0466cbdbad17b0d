"""Turns Cognee's exceptions into graphmem's, naming only the kind: their messages can quote the text."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from graphmem.errors import BuildError, GraphMemoryError, StorageError

# PostgreSQL's classes for a bad value, a broken constraint and a value too large: a memory's fault.
_DATA_FAULTS = ("22", "23", "54")


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except GraphMemoryError:
        raise
    except Exception as error:
        chain: list[BaseException] = [error]
        while (cause := chain[-1].__cause__) and cause not in chain:
            chain.append(cause)
        if fault := next(filter(None, map(_storage_fault, reversed(chain))), None):
            raise StorageError(
                f"Cognee's storage failed ({fault}). Check the disk or the database, "
                "then build again. Saved memories are kept."
            ) from None
        raise BuildError(f"Cognee failed with {type(chain[-1]).__name__}. Saved memories are kept.") from None


def _storage_fault(error: BaseException) -> str | None:
    """How the disk or the database failed, if it did."""
    if isinstance(error, OSError):
        return os.strerror(error.errno) if error.errno and error.errno > 0 else type(error).__name__
    if isinstance(error, DBAPIError) or type(error).__module__.startswith("asyncpg"):
        reason = getattr(error, "orig", error)
        if str(getattr(reason, "sqlstate", "")).startswith(_DATA_FAULTS):
            return None
        return getattr(reason, "sqlite_errorname", type(reason).__name__)
    # LanceDB reports the system's errors as text.
    if isinstance(error, RuntimeError) and (code := re.search(r"\(os error (\d{1,5})\)", str(error))):
        return os.strerror(int(code[1]))
    return None
