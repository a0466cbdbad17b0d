"""Clearing the place of a lost ledger, so that a backup can be restored into it."""

from __future__ import annotations

import re
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path

from sqlalchemy import Connection, inspect
from sqlalchemy.schema import DropSchema

_PREFIX = "damaged-"


def set_aside(root: Path, files: Iterable[Path]) -> None:
    """Keep what is left of a ledger in a folder of its own, for whoever wants to salvage it."""
    if found := [path for path in files if path.exists()]:
        folder = Path(tempfile.mkdtemp(prefix=time.strftime(f"{_PREFIX}%Y%m%d-", time.gmtime()), dir=root))
        for path in found:
            path.rename(folder / path.name)


def set_aside_earlier(root: Path) -> list[Path]:
    """The folders of damaged ledgers that may still hold text."""
    return sorted({path.parent for path in root.glob(f"{_PREFIX}*/*") if path.stat().st_size})


def drop_cognee_schemas(connection: Connection, schema: str) -> None:
    """A new ledger knows nothing of the old one's datasets, so no erasure would reach them."""
    ours = re.compile(rf"{re.escape(schema)}_(cognee|[0-9a-f]{{32}})")
    for name in filter(ours.fullmatch, inspect(connection).get_schema_names()):
        connection.execute(DropSchema(name, cascade=True))
