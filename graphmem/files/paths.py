"""Finds the files in a folder, and gives each the path by which the ledger knows it."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from graphmem import privacy
from graphmem.errors import InvalidInputError

RECORDS_FILE = "graphmem-records.jsonl"
"""It marks a folder of exported notes."""
FORMATS = {
    **dict.fromkeys((".txt", ".text", ".rst"), "text"),
    **dict.fromkeys((".md", ".markdown", ".mdx"), "markdown"),
    **dict.fromkeys((".html", ".htm", ".xhtml"), "html"),
    **dict.fromkeys((".json", ".jsonl", ".ndjson", ".af"), "json"),
    **dict.fromkeys((".xlsx", ".xlsm"), "xlsx"),
    **{f".{name}": name for name in ("csv", "tsv", "pdf", "docx")},
}
_NOT_NOTES = ("node_modules", "__pycache__", "__MACOSX")
_REDACT_ALL = privacy.policy_for(True, {})


def absolute(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not str(path) or "\0" in str(path):
        raise InvalidInputError(f"Give the path of a file or folder, not {repr(path)[:60]}.")
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's raises on "~$lock.docx")


def walk(folder: Path, store_root: Path, on_error: Callable[[OSError], object]) -> Iterator[Path]:
    """Files and links, but not hidden files, Office's lock files or the store itself."""
    for parent, folders, names in os.walk(folder, onerror=on_error):
        here = Path(parent)
        # In an export, each folder is a scope, whatever it is called.
        passed_over = () if RECORDS_FILE in names else _NOT_NOTES
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "." and name not in passed_over and here / name != store_root
        )
        yield from (here / name for name in folders if (here / name).is_symlink())
        yield from (here / name for name in sorted(names) if not name.startswith((".", "~$")))


def origin_of(path: Path) -> str:
    """The absolute path as the ledger keeps it: screened, since a file may be named after an email."""
    return Path(*map(_screened, path.parts)).as_posix()


def printable(name: str) -> str:
    """A file's name, with any bytes that are not text written as escapes."""
    return name.encode(errors="backslashreplace").decode()


def _screened(name: str) -> str:
    return privacy.fixed_key(printable(name), _REDACT_ALL).text


def has_gone(origin: str) -> bool:
    """Whether the file no longer exists. False if that is unknown, as in an unreadable folder."""
    path, *names = Path(origin).parts
    try:
        for name in names:
            on_disk = os.listdir(path) if "[redacted" in name or "\\" in name else ()  # noqa: PTH208
            path = str(Path(path, next((real for real in on_disk if _screened(real) == name), name)))
        os.lstat(path)
    except (OSError, ValueError) as error:
        return isinstance(error, FileNotFoundError | NotADirectoryError)
    return False
