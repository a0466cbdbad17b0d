"""When a version of a memory is current, or was. Each rule is here once for Python and once for SQL.

The stored state "current" only means "the latest version": it may have expired.
"""

from __future__ import annotations

import math
import time
from datetime import datetime
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from sqlalchemy import ColumnElement


def current_until(version: Any) -> float:
    """Of a `Memory` or a row of the ledger. It is past for one that is superseded, merged or forgotten."""
    return _seconds(version.expires_at) if version.state == "current" else -math.inf


def is_current(version: Any) -> bool:
    return current_until(version) > time.time()


def state_of(version: Any) -> str:
    """The ledger stores no "expired", since time alone brings that about."""
    return "expired" if version.state == "current" and not is_current(version) else str(version.state)


def held_until(version: Any) -> float:
    """A search with `as_of` sees it from its `at` until then. It never sees what is forgotten."""
    if version.state == "current":
        return current_until(version)
    if version.state == "forgotten" or version.closed_at is None:
        return -math.inf
    return min(_seconds(version.closed_at), _seconds(version.expires_at))


def where_current(columns: Any, now: Any) -> ColumnElement[bool]:
    condition: ColumnElement[bool] = (columns.state == "current") & where_unexpired(columns, now)
    return condition


def where_held(columns: Any, moment: Any) -> ColumnElement[bool]:
    is_open = (columns.state == "current") | ((columns.state != "forgotten") & (columns.closed_at > moment))
    condition: ColumnElement[bool] = (columns.at <= moment) & is_open & where_unexpired(columns, moment)
    return condition


def where_unexpired(columns: Any, moment: Any) -> Any:
    return columns.expires_at.is_(None) | (columns.expires_at > moment)


def _seconds(end: datetime | float | None) -> float:
    return math.inf if end is None else end.timestamp() if isinstance(end, datetime) else end
