"""What the client raises. Where the library has an error for the same cause, the name is the same."""

from __future__ import annotations

import httpx


class GraphMemoryError(Exception):
    """The base of every error."""


class UsageError(GraphMemoryError):
    """The caller's mistake: the same call fails again until it is changed."""


class InvalidInputError(UsageError, ValueError):
    """An argument cannot be stored or searched. Nothing was changed."""


class PrivacyError(InvalidInputError):
    """The text holds something that the scope's privacy policy refuses."""


class UnknownScopeError(UsageError):
    """The scope no longer has this name."""


class AmbiguousScopeError(UsageError):
    """A new user id differs from an existing one only by letter case."""


class UnknownMemoryError(UsageError):
    """No memory in the token's scopes has this id."""


class UnknownEntityError(UsageError):
    """No entity has this name, or several have."""


class KeyExistsError(UsageError):
    """The key is taken, and the caller chose `overwrite=False`."""


class StaleVersionError(UsageError):
    """The memory has changed since the version that was given as `if_version`."""


class ConfigurationError(UsageError):
    """The address or the token is missing or wrong."""


class NotAllowedError(UsageError):
    """The token does not allow this."""


class NotReadyError(GraphMemoryError):
    """Memories are saved but not built, and the caller chose `on_pending="raise"`."""


class BuildError(GraphMemoryError):
    """A build did not finish. The next tries again."""


class ModelError(BuildError):
    """The server could not load or reach a model."""


class StorageError(GraphMemoryError):
    """The server cannot be reached, or it failed. What it acknowledged before is intact."""


class RateLimitError(GraphMemoryError):
    """Too many requests. `retry_after` is in seconds."""

    retry_after: float = 60


_BY_NAME = {name: kind for name, kind in dict(globals()).items() if name.endswith("Error")}
_BY_STATUS = {
    **dict.fromkeys((400, 413, 422), InvalidInputError),
    401: ConfigurationError,
    403: NotAllowedError,
    429: RateLimitError,
}


def error_of(reply: httpx.Response) -> GraphMemoryError:
    """For a reply that is not the expected one. It may be a proxy's, or another program's."""
    status = reply.status_code
    try:
        body = reply.json()
        name, detail = body.get("error"), str(body["detail"])
    except (ValueError, KeyError, AttributeError):
        name, detail = None, ""
    kind = _BY_STATUS.get(status) or (StorageError if status >= 500 or status == 408 else None)
    if not (detail and (name or kind)):
        where = reply.url.netloc.decode()
        detail = f"{where} answered {status}, and not as graphmem does. Check the address."
    kind = kind or (UsageError if name else ConfigurationError)
    error: GraphMemoryError = _BY_NAME.get(str(name), kind)(detail)
    if isinstance(error, RateLimitError) and reply.headers.get("retry-after", "").isdigit():
        error.retry_after = float(reply.headers["retry-after"])
    return error
