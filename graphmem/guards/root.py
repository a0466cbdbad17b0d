"""The first guard: one root, whatever the working folder.

`load_settings` pins the root to an absolute path, once. graphmem then writes only into an empty folder or
one that it marked as its own.
"""

from __future__ import annotations

import os
from pathlib import Path

from graphmem.errors import ConfigurationError, StorageError
from graphmem.ledger.root_marker import MARKER, UNFINISHED, Marker
from graphmem.ledger.store import Store
from graphmem.settings import Settings

_CLUTTER = {".DS_Store", "Thumbs.db", "desktop.ini", "lost+found", ".gitkeep", UNFINISHED}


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


def open_store(settings: Settings) -> Store:
    """Open the root's store. A new one is readable by its owner alone."""
    root = settings.root
    if not is_store(root):
        try:
            root.mkdir(mode=0o700, parents=True, exist_ok=True)
            Marker(root).create()
        except OSError as error:
            raise _unusable(root, error) from error
    return Store(settings)


def _unusable(root: Path, error: OSError) -> StorageError:
    return StorageError(
        f"Cannot write to the root {root}: {error.strerror}. "
        "Fix its permissions or free some space, or choose another root."
    )
