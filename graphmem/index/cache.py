"""The scopes that a process holds in memory: each user's alone, and shared ones in the groups searched."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from sqlalchemy import Connection

from graphmem.index.loaded import LoadedScopes
from graphmem.ledger.scopes import StoredScope

_CACHED_PARTS = 50_000
_CACHED_GROUPS = 256


class Overtaken(Exception):
    """Another thread has brought the loaded scopes past what this transaction sees."""


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.loaded: LoadedScopes | None = None
        self.parts = 0


class ScopeCache:
    """Each group of scopes has its own lock, so loading one user's delays no other user."""

    def __init__(self) -> None:
        self._slots: dict[tuple[int, ...], _Slot] = {}
        self._lock = threading.Lock()

    @contextmanager
    def of(
        self, connection: Connection, covered: Sequence[StoredScope], *, insist: bool
    ) -> Iterator[list[LoadedScopes]]:
        """The scopes as the transaction sees them. With `insist`, those that are ahead load anew."""
        ordered = sorted(covered, key=lambda stored: stored.id)
        shared = [stored for stored in ordered if not stored.scope.private]
        groups = [[stored] for stored in ordered if stored.scope.private] + ([shared] if shared else [])
        with ExitStack() as held:
            taken = []
            for group, slot in zip(groups, slots := self._take(groups), strict=True):
                held.enter_context(slot.lock)
                if slot.loaded and slot.loaded.is_ahead_of(group) and not insist:
                    raise Overtaken
                loaded, slot.loaded = slot.loaded, None  # One that fails half way is not kept.
                if loaded is None or not loaded.can_reach(group):
                    loaded = LoadedScopes(connection, group)
                loaded.catch_up(connection, group)
                slot.loaded, slot.parts = loaded, len(loaded.corpus)
                taken.append(loaded)
            self._make_room(slots)
            yield taken

    def drop(self, scope_id: int) -> None:
        with self._lock:
            self._slots = {key: slot for key, slot in self._slots.items() if scope_id not in key}

    def _take(self, groups: Sequence[Sequence[StoredScope]]) -> list[_Slot]:
        keys = [tuple(stored.id for stored in group) for group in groups]
        with self._lock:
            for key in keys:
                self._slots[key] = self._slots.pop(key, _Slot())
            return [self._slots[key] for key in keys]

    def _make_room(self, in_use: Sequence[_Slot]) -> None:
        """The groups used longest ago go first."""
        with self._lock:
            parts = sum(slot.parts for slot in self._slots.values())
            for key, slot in list(self._slots.items()):
                if parts <= _CACHED_PARTS and len(self._slots) <= _CACHED_GROUPS:
                    break
                if slot not in in_use:
                    parts -= self._slots.pop(key).parts
