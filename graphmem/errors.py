"""What graphmem raises. Each message says what happened and names the fix."""

from __future__ import annotations

import importlib
from collections.abc import Sequence
from types import ModuleType
from typing import Any


class GraphMemoryError(Exception):
    """The base of every graphmem error."""


class UsageError(GraphMemoryError):
    """The caller's mistake: the same call fails again until it is changed."""


class InvalidInputError(UsageError, ValueError):
    """An argument cannot be stored or searched. Nothing was changed."""


class UnknownScopeError(UsageError):
    """No shared scope has this name."""


class RenamedScopeError(UnknownScopeError):
    """The scope or user has another name now: `new`, a `Scope`."""

    def __init__(self, message: str, new: Any = None) -> None:
        super().__init__(message)
        self.new = new


class AmbiguousScopeError(UsageError):
    """A new user id differs from an existing one only by letter case."""


class UnknownMemoryError(UsageError):
    """No memory has this id."""


class UnknownEntityError(UsageError):
    """No entity has this name, or several have. The message gives the nearest."""


class KeyExistsError(UsageError):
    """The key is taken, and the caller chose `overwrite=False`."""


class StaleVersionError(UsageError):
    """The memory has changed since the caller saw the version that it gave as `if_version`."""


class ResetNotAllowedError(UsageError):
    """A reset, a purge or the erasure of a shared scope, was asked for without `allow_reset=True`."""


class ConfigurationError(UsageError):
    """A setting is missing or wrong, or does not fit the store."""


class PrivacyError(InvalidInputError):
    """The text holds something that the scope's privacy policy refuses."""


class NotReadyError(GraphMemoryError):
    """Memories are saved but not built, and the caller chose `on_pending="raise"`."""


class BuildError(GraphMemoryError):
    """A build did not finish. The next tries again. `failures` has a `Failure` for each memory at fault."""

    def __init__(self, message: str, failures: Sequence[Any] = ()) -> None:
        super().__init__(message)
        self.failures = tuple(failures)


class ModelError(BuildError):
    """A model could not be loaded or reached. No single memory is at fault, so all stay pending."""


class StorageError(GraphMemoryError):
    """The disk, the database or Redis failed. What was acknowledged before is intact."""


class LanguageHint(UserWarning):
    """Given once for a store in which text that is not English had to do with the English embedder."""


def require_extra(module: str, extra: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise ConfigurationError(
            f"This needs graphmem's '{extra}' extra ({error.name} is missing). "
            f'In your clone of graphmem, run: pip install ".[{extra}]"'
        ) from error
