"""The first guard: one root, whatever the working folder.

`load_settings` pins the root to an absolute path, once. graphmem then writes only into an empty folder or
one that it marked as its own.
"""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from graphmem.errors import ConfigurationError, StorageError
from graphmem.ledger.root_marker import MARKER, UNFINISHED, Marker
from graphmem.settings import EnvFile, Settings, data_folder, env_files, read_values

if TYPE_CHECKING:
    from graphmem.ledger.store import Store

_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", ".gitkeep", UNFINISHED}


def load_settings(root: str | os.PathLike[str] | None = None, **overrides: Any) -> Settings:
    files = list(env_files())
    return Settings(*_pin(root, files), **read_values(overrides, files))


def find_root(root: str | os.PathLike[str] | None = None) -> tuple[Path, str]:
    """The root alone, and what chose it."""
    return _pin(root, env_files())


def _pin(argument: str | os.PathLike[str] | None, files: Iterable[EnvFile]) -> tuple[Path, str]:
    if argument is not None:
        return _absolute(argument, "the root argument (--root)")
    if os.environ.get("GRAPHMEM_ROOT"):
        return _absolute(os.environ["GRAPHMEM_ROOT"], "GRAPHMEM_ROOT in the environment")
    for path, variables in files:
        if root := variables.get("GRAPHMEM_ROOT"):
            if re.search(r"[\0-\x1f]", root):
                raise ConfigurationError(
                    f"GRAPHMEM_ROOT in {path} reads as {root!r}: in double quotes, a backslash starts an "
                    "escape. Use single quotes or forward slashes."
                )
            return _absolute(path.parent / Path(root).expanduser(), f"GRAPHMEM_ROOT in {path}")
    return _absolute(data_folder() / "store", "the default, your user data folder")


def _absolute(value: str | os.PathLike[str], source: str) -> tuple[Path, str]:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise ConfigurationError(f"The root must be a folder's path, but {source} is {value!r}.")
    path = Path(value).expanduser()
    if not path.is_absolute():
        raise ConfigurationError(
            f"The root {str(value)!r} ({source}) is relative, so the store would follow the working "
            f"folder. Give an absolute path, such as {str(path.absolute())!r}, or put GRAPHMEM_ROOT in a "
            ".env file, where it is read relative to that file."
        )
    return path.resolve(), source


def is_store(root: Path) -> bool:
    """Whether a store is there already. Raises if something else is."""
    try:
        names = {entry.name for entry in root.iterdir()} - _CLUTTER
    except FileNotFoundError:
        return False
    except OSError as error:
        if any(map(os.path.isfile, (root, *root.parents))):
            raise ConfigurationError(f"The root {root} is a file or lies under one. Name a folder.") from None
        raise _unusable(root, error) from error
    if names and not (root / MARKER).exists():
        raise ConfigurationError(
            f"The root {root} holds other files and is not a graphmem store. "
            f"Name an empty or new folder, such as {root / 'memory'}."
        )
    return bool(names)


def claim(root: Path) -> None:
    """Mark a new root as a store, readable by its owner alone."""
    if not is_store(root):
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            Marker(root).create()
        except OSError as error:
            raise _unusable(root, error) from error


def open_store(settings: Settings) -> Store:
    # A hook needs this module, and has no time for these.
    from graphmem.index import part_rows
    from graphmem.ledger.store import Store

    claim(settings.root)
    return Store(settings, part_rows.write)


def _unusable(root: Path, error: OSError) -> StorageError:
    return StorageError(
        f"Cannot write to the root {root}: {error.strerror}. "
        "Fix its permissions or free some space, or choose another root."
    )
