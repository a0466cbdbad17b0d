"""One request to a hosted model, within bounds.

A service's own error text quotes keys and inputs, so no part of it is passed on.
"""

from __future__ import annotations

import io
import json
import random
import re
import time
import weakref
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import openai

from graphmem.azure_sign_in import SignIn, is_loopback
from graphmem.blocking import detached
from graphmem.errors import ModelError
from graphmem.models.base import BadReply
from graphmem.models.endpoints import Role, endpoint_of
from graphmem.settings import Settings

_CONNECT_SECONDS = 10.0
_FIRST_PAUSE = 0.5
_QUOTA_CODES = ("insufficient_quota", "billing_hard_limit_reached", "billing_not_active")
_TOKENS = re.compile("tokens|context.length", re.IGNORECASE)


@dataclass(frozen=True)
class _Fault:
    what: str
    fix: str
    status: int = 0
    passing: bool = False
    """Whether the same request may work in a moment."""
    pause: float = 0.0
    """How long the service asked to be left alone."""
    refused: bool = False
    """Whether the request itself is at fault."""


class Service:
    def __init__(self, settings: Settings, role: Role) -> None:
        self.endpoint = endpoint = endpoint_of(settings, role)
        self._role = role
        self._timeout, self._retries = settings.llm_timeout, settings.llm_retries
        self._sign_in = SignIn(settings, endpoint.audience) if endpoint.audience else None
        unproxied = {f"all://{endpoint.host}": None} if is_loopback(endpoint.url) else None
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key="unused",  # Or the SDK would take OPENAI_API_KEY to whichever server this is.
            default_query={"api-version": endpoint.api_version} if endpoint.api_version else None,
            timeout=openai.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_SECONDS)),
            max_retries=0,  # The SDK would retry an exhausted quota, and a request that timed out.
            http_client=openai.DefaultHttpxClient(follow_redirects=False, mounts=unproxied),
        )
        weakref.finalize(self, self._client.close)

    def post(self, stage: str, path: str, body: Mapping[str, Any]) -> Any:
        """The reply's JSON. Raises `BadReply` if the request itself is refused, else `ModelError`."""
        payload = json.dumps({"model": self.endpoint.model, **body}).encode()
        refused, retries = None, 0
        while True:
            secret = self._secret(stage, refused)
            try:
                # The SDK's timeout starts anew with each byte, and some servers send blanks while they stall.
                return detached(partial(self._send, path, payload, secret)).result(self._timeout)
            except (openai.OpenAIError, TimeoutError, ValueError) as error:
                fault, names_tokens = self._fault(error), bool(_TOKENS.search(str(error)))
            if fault.status == 401 and self._sign_in and refused is None:
                refused = secret
            elif fault.passing and retries < self._retries and fault.pause <= self._timeout:
                backoff = min(_FIRST_PAUSE * 2**retries * random.uniform(1, 1.5), self._timeout)
                time.sleep(fault.pause or backoff)
                retries += 1
            else:
                message = self.failure(stage, fault.what, fault.fix)
                raise BadReply(message, names_tokens) if fault.refused else ModelError(message)

    def failure(self, stage: str, what: str, fix: str) -> str:
        return f"The {stage} failed: {self.endpoint.model} at {self.endpoint.host} {what}. {fix}"

    def unreadable(self, stage: str) -> ModelError:
        fault = self._fault(ValueError())
        return ModelError(self.failure(stage, fault.what, fault.fix))

    def refuses_everything(self, stage: str) -> ModelError:
        kind = "a chat" if self._role == "llm" else "an embedding"
        fix = f"Check that {self.endpoint.prefix}_MODEL is {kind} model."
        return ModelError(self.failure(stage, "refuses the request, whatever the text", fix))

    def _secret(self, stage: str, refused: str | None) -> str:
        try:
            return self._sign_in.get_token(refused=refused).token if self._sign_in else self.endpoint.key
        except ModelError as error:
            raise ModelError(f"The {stage} could not start. {error}") from None

    def _send(self, path: str, payload: bytes, secret: str) -> Any:
        # At debug level the SDK logs a request's options. A client's headers and a stream do not show there.
        left_out = ["OpenAI-Organization", "OpenAI-Project"]
        if secret and (self._sign_in or not self.endpoint.is_azure):
            client = self._client.with_options(api_key=secret)
        else:
            client = self._client.with_options(default_headers={"api-key": secret} if secret else None)
            left_out.append("Authorization")
        headers = dict.fromkeys(left_out, openai.Omit())
        return client.post(path, cast_to=object, content=io.BytesIO(payload), options={"headers": headers})

    def _fault(self, error: Exception) -> _Fault:
        check_endpoint = f"Check {self.endpoint.prefix}_ENDPOINT"
        if isinstance(error, openai.APITimeoutError | TimeoutError):
            fix = "Check the service, or raise GRAPHMEM_LLM_TIMEOUT."
            return _Fault(f"timed out (the limit is {self._timeout:g} s)", fix)
        if isinstance(error, openai.APIConnectionError):
            fix = f"{check_endpoint}, the network, and that the server is running."
            return _Fault(f"cannot be reached ({type(error.__cause__).__name__})", fix, passing=True)
        if not isinstance(error, openai.APIStatusError):
            return _Fault("did not reply in OpenAI's format", f"{check_endpoint}: most end in /v1.")
        status = error.status_code
        passing = False
        if status == 402 or error.code in _QUOTA_CODES or error.type in _QUOTA_CODES:
            return _Fault("reports that the quota is exhausted", "Check the plan and its billing.")
        if "tenant" in str(error.code).lower():  # Azure sends this as a bad request.
            fix = "Sign in to the resource's tenant: `az login --tenant ID`, or set AZURE_TENANT_ID."
            return _Fault(f"belongs to another tenant than the sign-in (HTTP {status})", fix)
        if error.code == "AuthenticationTypeDisabled":
            fix = f"Remove {self.endpoint.prefix}_API_KEY, set GRAPHMEM_AZURE_CREDENTIAL, and sign in."
            return _Fault(f"has its keys disabled (HTTP {status})", fix)
        if status in (400, 413, 422):
            fix = "It may be too long for the model, or caught by a content filter."
            return _Fault(f"refused this text (HTTP {status})", fix, refused=True)
        if status in (401, 403):
            what = "refused the sign-in"
            role = "Give the signed-in identity a role that may use the model, such as Azure AI User."
            fix = role if self._sign_in else f"Check the key ({self.endpoint.prefix}_API_KEY)."
        elif status == 429:
            what, fix, passing = "is rate-limited", "Try later, or lower GRAPHMEM_LLM_CONCURRENCY.", True
        elif status >= 500 or status in (408, 409):
            what, fix, passing = "is out of order", "Try again later.", True
        else:
            what, fix = "was not found", f"{check_endpoint} and {self.endpoint.prefix}_MODEL."
        return _Fault(f"{what} (HTTP {status})", fix, status, passing, _pause(error.response.headers))


def tokens(reply: Mapping[str, Any], name: str) -> int:
    """A count from a reply's `usage`, which some servers leave out."""
    usage = reply.get("usage")
    count = usage.get(name) if isinstance(usage, dict) else None
    return count if isinstance(count, int) else 0


def _pause(headers: Mapping[str, str]) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if headers.get(name, "").isdecimal():
            return int(headers[name]) * unit
    return 0.0
