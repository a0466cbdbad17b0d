"""The scopes that a process holds in memory: one view for each user, and one for the shared scopes read."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

from sqlalchemy import Connection

from graphmem.index import packing
from graphmem.index.loaded import LoadedScopes
from graphmem.ledger.scopes import StoredScope

_CACHED_PARTS = 50_000
_CACHED_VIEWS = 256


class Overtaken(Exception):
    """Another thread has brought a view past what this transaction sees."""


class _Slot:
    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.view: LoadedScopes | None = None
        self.parts = 0


class Views:
    """Each view has its own lock, so loading one user's delays no other user."""

    def __init__(self) -> None:
        self._slots: dict[tuple[int, ...], _Slot] = {}
        self._lock = threading.Lock()

    @contextmanager
    def of(
        self, connection: Connection, covered: Sequence[StoredScope], *, insist: bool
    ) -> Iterator[list[LoadedScopes]]:
        """The scopes' views, as the transaction sees them. With `insist`, one that is ahead loads anew."""
        ordered = sorted(covered, key=lambda stored: stored.id)
        shared = [stored for stored in ordered if not stored.scope.private]
        groups = [[stored] for stored in ordered if stored.scope.private] + ([shared] if shared else [])
        with ExitStack() as held:
            views = []
            for group, slot in zip(groups, slots := self._take(groups), strict=True):
                held.enter_context(slot.lock)
                if slot.view and slot.view.is_ahead_of(group) and not insist:
                    raise Overtaken
                view, slot.view = slot.view, None  # One that fails half way is not kept.
                if view is None or not view.can_reach(group):
                    view = packing.load(connection, group)
                view.catch_up(connection, group)
                slot.view, slot.parts = view, len(view.corpus)
                views.append(view)
            self._make_room(slots)
            yield views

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
        """The views used longest ago go first."""
        with self._lock:
            parts = sum(slot.parts for slot in self._slots.values())
            for key, slot in list(self._slots.items()):
                if parts <= _CACHED_PARTS and len(self._slots) <= _CACHED_VIEWS:
                    break
                if slot not in in_use:
                    parts -= self._slots.pop(key).parts
