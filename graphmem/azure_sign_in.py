"""Signing in to Azure, for models, Blob Storage and Redis."""

from __future__ import annotations

import functools
import inspect
import math
import os
import pkgutil
import threading
import time
from ipaddress import ip_address
from typing import Any
from urllib.parse import urlsplit

from graphmem.blocking import detached
from graphmem.errors import ConfigurationError, ModelError
from graphmem.settings import AZURE_CREDENTIALS, Settings

_RENEW_BEFORE = 300.0
_FIXES = {
    "default": "Run `az login`, or set the AZURE_* variables of a service principal.",
    "cli": "Run `az login`.",
    "managed-identity": "Check that this host has a managed identity; AZURE_CLIENT_ID picks one of several.",
}


def is_loopback(url: str) -> bool:
    """Whether a URL is this machine's, as an emulator's is. A token may go there too."""
    host = urlsplit(url).hostname or ""
    try:
        return ip_address(host).is_loopback or ip_address(host).is_unspecified
    except ValueError:
        return host == "localhost"


def load_credential(name: str, timeout: float) -> Any:
    """The credential that GRAPHMEM_AZURE_CREDENTIAL names. This asks nobody for a token."""
    try:
        credential = _built_in(name, timeout) if name in AZURE_CREDENTIALS else pkgutil.resolve_name(name)()
        usable = not inspect.iscoroutinefunction(credential.get_token)
        problem = "it is asynchronous"
    except Exception as error:
        usable, problem = False, type(error).__name__
    if not usable:
        raise ConfigurationError(
            f"Cannot load the Azure credential {name!r} ({problem}). GRAPHMEM_AZURE_CREDENTIAL takes "
            f"{', '.join(AZURE_CREDENTIALS)}, or an importable module:factory that returns a synchronous "
            "azure-identity credential."
        )
    return credential


def _built_in(name: str, timeout: float) -> Any:
    from azure import identity

    if name == "managed-identity":
        return identity.ManagedIdentityCredential(client_id=os.environ.get("AZURE_CLIENT_ID") or None)
    # Left alone, they give `az` 10 seconds. A second over ours, so that a slow one is reported as slow.
    kind = identity.AzureCliCredential if name == "cli" else identity.DefaultAzureCredential
    return kind(process_timeout=math.ceil(timeout) + 1)


class SignIn:
    """Tokens for one audience, renewed before they expire. The CLI's credential keeps none by itself."""

    def __init__(self, settings: Settings, audience: str) -> None:
        from azure.core.credentials import AccessToken

        self._name, self._timeout = settings.azure_credential, settings.llm_timeout
        self._ask = functools.partial(load_credential(self._name, self._timeout).get_token, audience)
        self._lock = threading.Lock()
        self._held = AccessToken("", 0)
        self._failures, self._failure = 0, ""

    def get_token(self, *_: str, refused: str | None = None, **__: object) -> Any:
        """Called as Azure's SDK does: a token with time left, or a new one in place of the `refused` one."""
        failures = self._failures
        with self._lock:
            stale = self._held.token == refused or self._held.expires_on - time.time() < _RENEW_BEFORE
            # Those who queued behind a failed sign-in share its failure, instead of each waiting anew.
            if stale and failures == self._failures:
                self._renew()
            if failures == self._failures:
                return self._held
        fix = _FIXES.get(self._name, "Check the credential that it returns.")
        raise ModelError(f"The Azure sign-in with the credential {self._name!r} {self._failure}. {fix}")

    def _renew(self) -> None:
        try:
            granted = detached(self._ask).result(self._timeout)
            self._held = self._held._replace(token=granted.token, expires_on=granted.expires_on)
            return
        except TimeoutError:
            self._failure = (
                f"timed out after {self._timeout:g} s. Raise GRAPHMEM_LLM_TIMEOUT if it is only slow"
            )
        except Exception as error:  # Its message may quote a secret.
            self._failure = f"failed ({type(error).__name__})"
        self._failures += 1
