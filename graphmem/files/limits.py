"""Size limits for imported files, and the error for a damaged one."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphmem.errors import InvalidInputError

MAX_BYTES = 100_000_000
MAX_STREAMED = 5_000_000_000
"""For a chat history in JSON, and for all that is read of a ZIP file."""


def check_size(size: int, what: str = "It is", limit: int = MAX_BYTES) -> None:
    if size > limit:
        shown = f"{limit // 10**9} GB" if limit >= 10**9 else f"{limit // 10**6} MB"
        raise InvalidInputError(f"{what} over the limit of {shown}. Split it into smaller files.")


def size_of(path: Path) -> int:
    if path.exists() and not path.is_file():
        raise InvalidInputError("It is not a regular file. Save its content to a file and import that.")
    return path.stat().st_size


@contextmanager
def damage_as(message: str, zipped: bytes | None = None) -> Iterator[None]:
    """On a damaged file, pypdf, python-docx and openpyxl raise errors of nearly every built-in type.

    A file that is `zipped`, as Office's are, first has its unpacked size checked.
    """
    try:
        if zipped is not None:
            members = zipfile.ZipFile(io.BytesIO(zipped)).infolist()
            check_size(sum(member.file_size for member in members), "Unpacked, it is")
        yield
    except InvalidInputError:
        raise
    except Exception as error:
        raise InvalidInputError(message) from error
