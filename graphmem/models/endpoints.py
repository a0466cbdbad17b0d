"""Where the settings say that a hosted model is. Anything missing is reported here, before a request."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from typing import Literal
from urllib.parse import SplitResult, quote, urlsplit

from graphmem.azure_sign_in import is_loopback
from graphmem.errors import ConfigurationError
from graphmem.settings import Settings

Role = Literal["llm", "embedding"]

_OPENAI = "https://api.openai.com/v1"
# The portal shows an endpoint with or without the path of one of its APIs.
_API_PATH = re.compile(r"/(openai|models)(/.*)?$")


@dataclass(frozen=True)
class Endpoint:
    prefix: str
    """What the names of its settings start with, for messages."""
    url: str
    model: str
    key: str = field(repr=False)
    is_azure: bool = False
    api_version: str = ""
    audience: str = ""
    """What to ask an Azure token for, when there is no key."""

    @property
    def host(self) -> str:
        return urlsplit(self.url).netloc

    @property
    def is_openai_or_azure(self) -> bool:
        return self.is_azure or self.url == _OPENAI


def endpoint_of(settings: Settings, role: Role) -> Endpoint:
    provider = settings.llm if role == "llm" else settings.embedding_provider
    url, model, key = (
        getattr(settings, f"{role}_{part}").strip() for part in ("endpoint", "model", "api_key")
    )
    prefix, is_azure = f"GRAPHMEM_{role.upper()}", provider == "azure"
    if is_azure and not url:
        raise ConfigurationError(
            f"Azure is chosen but has no endpoint. Set {prefix}_ENDPOINT, FOUNDRY_PROJECT_ENDPOINT, "
            "AZURE_AI_PROJECT_ENDPOINT or AZURE_OPENAI_ENDPOINT."
        )
    if not model:
        others = ", FOUNDRY_MODEL or AZURE_AI_MODEL_DEPLOYMENT_NAME" if is_azure and role == "llm" else ""
        what = "deployment" if is_azure else "model"
        raise ConfigurationError(f"{provider} is chosen but has no {what}. Set {prefix}_MODEL{others}.")
    if not url and not key:
        raise ConfigurationError(
            f"OpenAI needs a key: set OPENAI_API_KEY or {prefix}_API_KEY. For a server that needs none, "
            f"such as Ollama, set {prefix}_ENDPOINT."
        )
    if not (key.isascii() and key.isprintable()):
        raise ConfigurationError(f"The key holds a character that no key has. Check {prefix}_API_KEY.")
    address = _address(url or _OPENAI, prefix, is_azure)
    endpoint = Endpoint(prefix, f"{address.scheme}://{address.netloc}", model, key, is_azure)
    if is_azure:
        return _on_azure(endpoint, address.path, role, settings.azure_api_version)
    return replace(endpoint, url=endpoint.url + (address.path.rstrip("/") or "/v1"))


def _on_azure(endpoint: Endpoint, path: str, role: Role, api_version: str) -> Endpoint:
    resource, in_project, rest = path.partition("/api/projects/")
    resource, project = _API_PATH.sub("", resource).rstrip("/"), rest.partition("/")[0]
    # A token of the public cloud is of no use in the American government's or the Chinese one.
    host = urlsplit(endpoint.url).hostname or ""
    cloud = next((name for name in ("azure.us", "azure.cn") if host.endswith(f".{name}")), "azure.com")
    # A project serves chat to a signed-in caller. The rest is served by the resource that holds it.
    if in_project and role == "llm" and not endpoint.key and not api_version:
        url = f"{endpoint.url}{resource}{in_project}{project}/openai/v1"
        return replace(endpoint, url=url, audience=f"https://ai.{cloud}/.default")
    api = f"deployments/{quote(endpoint.model, safe='')}" if api_version else "v1"
    return replace(
        endpoint,
        url=f"{endpoint.url}{resource}/openai/{api}",
        api_version=api_version,
        audience="" if endpoint.key else f"https://cognitiveservices.{cloud}/.default",
    )


def _address(url: str, prefix: str, is_azure: bool) -> SplitResult:
    """The URL stays out of the messages, since it may hold a secret."""
    try:
        address = urlsplit(url)
        sound = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
    except ValueError:
        sound = False
    if not sound or not url.isprintable() or "@" in address.netloc or (address.query and not is_azure):
        raise ConfigurationError(
            f"{prefix}_ENDPOINT must be a URL such as https://host/v1, with no password or query in it. "
            f"A key goes in {prefix}_API_KEY."
        )
    if is_azure and address.scheme == "http" and not is_loopback(url):
        raise ConfigurationError(f"An Azure endpoint must start with https://. Check {prefix}_ENDPOINT.")
    return address
