"""Finds the files in a folder, and names each for good."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from graphmem import privacy
from graphmem.errors import InvalidInputError
from graphmem.files.readers import FORMATS, printable

_NOT_NOTES = ("node_modules", "__pycache__", "__MACOSX")
_REDACT_ALL = privacy.policy_for(True, {})


@dataclass
class Listing:
    files: list[Path] = field(default_factory=list)
    """A folder's own files come before those of its subfolders."""
    skipped: list[Path] = field(default_factory=list)
    unreadable: list[OSError] = field(default_factory=list)


def absolute(path: object) -> Path:
    if not isinstance(path, str | os.PathLike) or not str(path) or "\0" in str(path):
        raise InvalidInputError(f"Give the path of a file or folder, not {repr(path)[:60]}.")
    return Path(os.path.realpath(os.path.expanduser(path)))  # noqa: PTH111 (Path's raises on "~$lock.docx")


def walk(folder: Path, store_root: Path) -> Listing:
    """Hidden files, Office's lock files, the store itself and links that lead outside are passed over."""
    listing = Listing()
    for parent, folders, names in os.walk(folder, onerror=listing.unreadable.append):
        here = Path(parent)
        folders[:] = sorted(
            name
            for name in folders
            if name[0] != "." and name not in _NOT_NOTES and here / name != store_root
        )
        listing.skipped += [here / name for name in folders if (here / name).is_symlink()]
        for path in (here / name for name in sorted(names) if not name.startswith((".", "~$"))):
            readable = path.suffix.lower() in FORMATS and Path(os.path.realpath(path)).is_relative_to(folder)
            (listing.files if readable else listing.skipped).append(path)
    return listing


def origin_of(path: Path) -> str:
    """The absolute path as the ledger keeps it: screened, since a file may be named after an email."""
    return Path(*(privacy.screen_key(printable(part), _REDACT_ALL).text for part in path.parts)).as_posix()


def has_gone(origin: str) -> bool:
    """False where that cannot be told, as in a folder that may not be read."""
    try:
        Path(origin).lstat()
    except (FileNotFoundError, NotADirectoryError):
        return True
    except (OSError, ValueError):
        return False
    return False
