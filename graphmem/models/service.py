"""One request to a hosted model, with its timeout and retries.

A service's own error text quotes keys and inputs, so no part of it is passed on. The OpenAI SDK is not
used: it logs requests' text, takes keys from the environment, and retries a timeout or an exhausted quota.
"""

from __future__ import annotations

import json
import random
import re
import time
import weakref
from collections.abc import Mapping
from functools import partial
from typing import Any

import httpx

from graphmem.azure_sign_in import SignIn, is_loopback
from graphmem.blocking import detached
from graphmem.errors import ModelError
from graphmem.models.base import BadReply
from graphmem.models.endpoints import Role, endpoint_of
from graphmem.models.usage import record
from graphmem.settings import Settings
from graphmem.values import Usage

_CONNECT_SECONDS = 10.0
_FIRST_PAUSE = 0.5
_QUOTA_CODES = ("insufficient_quota", "billing_hard_limit_reached", "billing_not_active")
_TOKENS = re.compile("tokens|context.length", re.IGNORECASE)


class Refused(BadReply):
    """The service rejected the request itself: its text, or one of its parameters."""

    def __init__(self, message: str, *, is_about_tokens: bool) -> None:
        super().__init__(message)
        self.is_about_tokens = is_about_tokens


class _Transient(ModelError):
    """The same request may work in a moment: after `pause` seconds, if the service has said so."""

    def __init__(self, message: str, pause: float = 0.0) -> None:
        super().__init__(message)
        self.pause = pause


class Service:
    def __init__(self, settings: Settings, role: Role) -> None:
        self.endpoint = endpoint = endpoint_of(settings, role)
        self._role = role
        self._timeout, self._retries = settings.llm_timeout, settings.llm_retries
        self._sign_in = SignIn(settings, endpoint.audience) if endpoint.audience else None
        self._client = httpx.Client(
            base_url=endpoint.url,
            params={"api-version": endpoint.api_version} if endpoint.api_version else None,
            headers={"Content-Type": "application/json"},
            timeout=httpx.Timeout(self._timeout, connect=min(self._timeout, _CONNECT_SECONDS)),
            limits=httpx.Limits(max_connections=None),
            mounts={f"all://{endpoint.host}": None} if is_loopback(endpoint.url) else None,  # No proxy.
        )
        weakref.finalize(self, self._client.close)

    def post(self, stage: str, path: str, body: Mapping[str, Any]) -> dict[str, Any]:
        """The reply's JSON object, which is empty if it has none. `stage` names the work in errors."""
        content, retries = json.dumps({"model": self.endpoint.model, **body}), 0
        while True:
            try:
                response = self._send(stage, path, content)
                if response.is_success:
                    return self._metered(_json_object(response))
                raise self._error(stage, response)
            except _Transient as error:
                if retries == self._retries or error.pause > self._timeout:
                    raise ModelError(str(error)) from None
                backoff = min(_FIRST_PAUSE * 2**retries * random.uniform(1, 1.5), self._timeout)
                time.sleep(error.pause or backoff)
                retries += 1

    def failure(self, stage: str, what: str, fix: str) -> str:
        return f"The {stage} failed: {self.endpoint.model} at {self.endpoint.host} {what}. {fix}"

    def unreadable(self, stage: str) -> ModelError:
        fix = f"Check {self.endpoint.prefix}_ENDPOINT: most end in /v1."
        return ModelError(self.failure(stage, "did not reply in OpenAI's format", fix))

    def refuses_everything(self, stage: str) -> ModelError:
        kind = "a chat" if self._role == "llm" else "an embedding"
        fix = f"Check that {self.endpoint.prefix}_MODEL is {kind} model."
        return ModelError(self.failure(stage, "refuses the request, whatever the text", fix))

    def _send(self, stage: str, path: str, content: str, refused: str | None = None) -> httpx.Response:
        """A token that is refused is renewed once."""
        try:
            secret = self._sign_in.get_token(refused=refused).token if self._sign_in else self.endpoint.key
        except ModelError as error:
            raise ModelError(f"The {stage} could not start. {error}") from None
        is_azure_key = self.endpoint.is_azure and not self._sign_in
        header = {"api-key": secret} if is_azure_key else {"Authorization": f"Bearer {secret}"}
        request = partial(self._client.post, path, content=content, headers=header if secret else None)
        try:
            # httpx's timeout starts anew with each byte, and some servers send blanks while they stall.
            response = detached(request).result(self._timeout)
        except (httpx.TimeoutException, TimeoutError):
            fix = "Check the service, or raise GRAPHMEM_LLM_TIMEOUT."
            raise ModelError(
                self.failure(stage, f"timed out (the limit is {self._timeout:g} s)", fix)
            ) from None
        except httpx.HTTPError as error:
            fix = f"Check {self.endpoint.prefix}_ENDPOINT, the network, and that the server is running."
            raise _Transient(
                self.failure(stage, f"cannot be reached ({type(error).__name__})", fix)
            ) from None
        if response.status_code == 401 and self._sign_in and refused is None:
            return self._send(stage, path, content, secret)
        return response

    def _error(self, stage: str, response: httpx.Response) -> ModelError:
        status, prefix, body = response.status_code, self.endpoint.prefix, _json_object(response)
        error = body["error"] if isinstance(body.get("error"), dict) else body
        code = str(error.get("code"))

        def message(what: str, fix: str) -> str:
            return self.failure(stage, f"{what} (HTTP {status})", fix)

        if status == 402 or code in _QUOTA_CODES or error.get("type") in _QUOTA_CODES:
            return ModelError(
                message("reports that the quota is exhausted", "Check the plan and its billing.")
            )
        if "tenant" in code.lower():  # Azure sends this as a bad request.
            fix = "Sign in to the resource's tenant: `az login --tenant ID`, or set AZURE_TENANT_ID."
            return ModelError(message("belongs to another tenant than the sign-in", fix))
        if code == "AuthenticationTypeDisabled":
            fix = f"Remove {prefix}_API_KEY, set GRAPHMEM_AZURE_CREDENTIAL, and sign in."
            return ModelError(message("has its keys disabled", fix))
        if status in (400, 413, 422):
            fix = "It may be too long for the model, or caught by a content filter."
            return Refused(
                message("refused this text", fix), is_about_tokens=bool(_TOKENS.search(response.text))
            )
        if status in (401, 403):
            role = "Give the signed-in identity a role that may use the model, such as Azure AI User."
            fix = role if self._sign_in else f"Check the key ({prefix}_API_KEY)."
            return ModelError(message("refused the sign-in", fix))
        if status == 429:
            fix = "Try later, or lower GRAPHMEM_LLM_CONCURRENCY."
            return _Transient(message("is rate-limited", fix), _retry_after(response))
        if status >= 500 or status in (408, 409):
            return _Transient(message("is out of order", "Try again later."), _retry_after(response))
        return ModelError(message("was not found", f"Check {prefix}_ENDPOINT and {prefix}_MODEL."))

    def _metered(self, reply: dict[str, Any]) -> dict[str, Any]:
        """Some servers leave out `usage`, or a part of it."""
        if isinstance(usage := reply.get("usage"), dict):
            counts = (usage.get(name) for name in ("prompt_tokens", "completion_tokens"))
            read, written = (count if isinstance(count, int) else 0 for count in counts)
            record(Usage(read, written) if self._role == "llm" else Usage(embedding_tokens=read))
        return reply


def _json_object(response: httpx.Response) -> dict[str, Any]:
    try:
        body = response.json()
    except ValueError:
        return {}
    return body if isinstance(body, dict) else {}


def _retry_after(response: httpx.Response) -> float:
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1.0)):
        if response.headers.get(name, "").isdecimal():
            return int(response.headers[name]) * unit
    return 0.0
