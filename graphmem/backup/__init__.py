"""Backups of a whole store, to a file or to Azure Blob Storage."""

from __future__ import annotations

import os
import re

from graphmem.backup import archive, blob
from graphmem.errors import InvalidInputError
from graphmem.ledger.store import Store
from graphmem.lifecycle import resetting
from graphmem.values import Snapshot


def write(store: Store, target: str) -> str:
    return blob.backup(store, target) if blob.is_blob(target) else archive.backup(store, target)


def restore(store: Store, source: Snapshot | str | os.PathLike[str] | None) -> int:
    """Restore a snapshot, given as itself or by its id, or else the backup at this path or URL."""
    if source is None or isinstance(source, Snapshot):
        return resetting.restore(store, source.id if source else None)
    if not isinstance(source, str | os.PathLike):
        raise InvalidInputError(f"restore takes a snapshot or a backup's path, not {type(source).__name__}.")
    if isinstance(source, str) and re.fullmatch(resetting.SNAPSHOT_ID, source):
        return resetting.restore(store, source)
    return blob.restore(store, str(source)) if blob.is_blob(source) else archive.restore(store, source)
