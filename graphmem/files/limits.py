"""What a file may do to the process that reads it: how large it may be, and how its damage is reported."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from graphmem.errors import InvalidInputError

MAX_BYTES = 100_000_000


def check_size(size: int, what: str = "It is") -> None:
    if size > MAX_BYTES:
        raise InvalidInputError(f"{what} over the limit of 100 MB. Split it into smaller files.")


def check_unpacked(data: bytes) -> None:
    check_size(
        sum(each.file_size for each in zipfile.ZipFile(io.BytesIO(data)).infolist()), "Unpacked, it is"
    )


def read_bytes(path: Path, unlimited_after: bytes | None = None) -> bytes:
    """A regular file's bytes. Only a file that starts with `unlimited_after` may be over the limit."""
    if path.exists() and not path.is_file():
        raise InvalidInputError("It is not a regular file. Save its content to a file and import that.")
    with path.open("rb") as file:
        if file.read(len(unlimited_after or b"")) != unlimited_after:
            check_size(path.stat().st_size)
    return path.read_bytes()


@contextmanager
def damage_as(message: str) -> Iterator[None]:
    """On a damaged file, pypdf, python-docx and openpyxl raise errors of nearly every built-in type."""
    try:
        yield
    except InvalidInputError:
        raise
    except Exception as error:
        raise InvalidInputError(message) from error
