"""Turns a library's exception into graphmem's, naming only the kind: its message can quote the text.

A hosted model's failures arrive as graphmem's already, from `models.service`.
"""

from __future__ import annotations

import os
import re
import textwrap
from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy.exc import DBAPIError

from graphmem.errors import BuildError, GraphMemoryError, ModelError, StorageError
from graphmem.models.base import BadReply

# A bad value, a broken constraint or a value too large, in PostgreSQL and in SQLite: a memory's fault.
_DATA_FAULTS = ("22", "23", "54", "SQLITE_MISMATCH", "SQLITE_CONSTRAINT", "SQLITE_TOOBIG")
# Neither has a code of its own, and fewer memories at a time may fit.
_TOO_MANY_VALUES = re.compile("too many SQL variables|number of query arguments cannot exceed")
_STORAGE_WORDS = re.compile(
    r"no space left|disk is full|disk quota|file too large|read-?only (file system|database)|disk I/O error"
    r"|permission denied|connection (refused|reset|is closed|was closed|failed)|connect call failed"
    r"|terminating connection|server closed the connection|database system is",
    re.IGNORECASE,
)


@contextmanager
def plain_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise as_graphmem_error(error, in_cognee=True) from None


def as_graphmem_error(error: Exception, *, in_cognee: bool = False) -> GraphMemoryError:
    if isinstance(error, BadReply):
        return ModelError(str(error))  # Only the classes in `errors` pass through the builder's pipe.
    if isinstance(error, GraphMemoryError):
        return error
    kept = "Saved memories are kept, and the next build tries again."
    if isinstance(error, ImportError):
        cause = textwrap.shorten(str(error), 300)
        return BuildError(
            f"The builder cannot load a library: {cause} Run `pip check`, then reinstall. {kept}"
        )
    # Outside Cognee, a missing file is one of the installation's.
    if (in_cognee or not isinstance(error, FileNotFoundError)) and (fault := storage_fault(error)):
        return StorageError(f"Cognee's storage failed ({fault}). Check the disk or the database. {kept}")
    if in_cognee:
        kind = type(_chain(error, contexts=False)[-1]).__name__
        return BuildError(f"Cognee failed with {kind}. Saved memories are kept.")
    return BuildError(f"The builder failed with {type(error).__name__}; GRAPHMEM_DEBUG=1 shows more. {kept}")


def storage_fault(error: BaseException) -> str | None:
    """How the disk or the database failed, if that is what led to this error."""
    return next(filter(None, map(_own_fault, reversed(_chain(error, contexts=True)))), None)


def _chain(error: BaseException, *, contexts: bool) -> list[BaseException]:
    chain = [error]
    while (cause := error.__cause__ or (error.__context__ if contexts else None)) and cause not in chain:
        chain.append(error := cause)
    return chain


def _own_fault(error: BaseException) -> str | None:
    if isinstance(error, OSError):
        return os.strerror(error.errno) if error.errno and error.errno > 0 else type(error).__name__
    if isinstance(error, DBAPIError) or type(error).__module__.startswith("asyncpg"):
        reason = getattr(error, "orig", error)
        name: str = getattr(reason, "sqlite_errorname", type(reason).__name__)
        code = str(getattr(reason, "sqlstate", name))
        return None if code.startswith(_DATA_FAULTS) or _TOO_MANY_VALUES.search(str(reason)) else name
    # LanceDB and other native libraries report the system's errors as text.
    if isinstance(error, RuntimeError) and (number := re.search(r"\(os error (\d{1,5})\)", str(error))):
        return os.strerror(int(number[1]))
    words = _STORAGE_WORDS.search(str(error).partition("\n")[0])
    return words[0] if words else None
