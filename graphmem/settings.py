"""Settings, from arguments, the environment and `.env`."""

from __future__ import annotations

import difflib
import io
import math
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, NamedTuple, TypedDict

from dotenv import dotenv_values
from platformdirs import user_data_path

from graphmem.errors import ConfigurationError

DEFAULT_EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
AZURE_CREDENTIALS = ("default", "cli", "managed-identity")

_FACTORY = re.compile(r"[\w.]+:[\w.]+")
_CHOICES = {
    "llm": ("none", "openai", "azure"),
    "embedding_provider": ("local", "openai", "azure"),
}
_RANGES = {"llm_retries": range(11), "llm_concurrency": range(1, 65), "llm_max_tokens": range(16, 200_001)}
# Other tools' variables. They fill in details once GRAPHMEM_LLM or GRAPHMEM_EMBEDDING_PROVIDER
# has chosen that provider, and never switch a hosted model on. An endpoint stands with its own key.
_BORROWED_ENDPOINTS = {
    "openai": {"OPENAI_BASE_URL": "OPENAI_API_KEY"},
    "azure": {
        "FOUNDRY_PROJECT_ENDPOINT": "",
        "AZURE_AI_PROJECT_ENDPOINT": "",
        "AZURE_OPENAI_ENDPOINT": "AZURE_OPENAI_API_KEY",
    },
}
_BORROWED_MODELS = {
    ("llm", "openai"): ("OPENAI_CHAT_MODEL", "OPENAI_MODEL"),
    ("llm", "azure"): (
        "FOUNDRY_MODEL",
        "AZURE_AI_MODEL_DEPLOYMENT_NAME",
        "AZURE_OPENAI_CHAT_DEPLOYMENT_NAME",
    ),
    ("embedding", "openai"): ("OPENAI_EMBEDDING_MODEL",),
    ("embedding", "azure"): ("FOUNDRY_EMBEDDING_MODEL", "AZURE_OPENAI_EMBEDDING_DEPLOYMENT_NAME"),
}
_PROVIDERS = {"llm": "llm", "embedding": "embedding_provider"}
_OTHERS = _BORROWED_ENDPOINTS["openai"] | _BORROWED_ENDPOINTS["azure"]
_ENDPOINTS = {"GRAPHMEM_LLM_ENDPOINT", "GRAPHMEM_EMBEDDING_ENDPOINT", *_OTHERS}
_KEYS = {"GRAPHMEM_LLM_API_KEY", "GRAPHMEM_EMBEDDING_API_KEY", *filter(None, _OTHERS.values())}


@dataclass(frozen=True)
class Settings:
    """Each field is an argument of `GraphMemory` and, as `GRAPHMEM_<FIELD>`, a variable or `.env` line."""

    root: Path
    root_source: str = "the root argument (--root)"
    embedding_provider: str = "local"
    embedding_model: str = DEFAULT_EMBEDDING_MODEL
    embedding_endpoint: str = field(default="", repr=False)
    embedding_api_key: str = field(default="", repr=False)
    extractor: str = "auto"
    ontology: str = ""
    extraction_prompt: str = ""
    entity_types: str = ""
    llm: str = "none"
    llm_model: str = ""
    llm_endpoint: str = field(default="", repr=False)
    llm_api_key: str = field(default="", repr=False)
    llm_timeout: float = 60.0
    llm_max_tokens: int = 8192
    llm_retries: int = 2
    llm_concurrency: int = 4
    azure_credential: str = "default"
    azure_api_version: str = ""
    blob_connection_string: str = field(default="", repr=False)
    database_url: str = field(default="", repr=False)
    database_schema: str = "graphmem"
    redis_url: str = field(default="", repr=False)
    session_ttl: float = 30 * 86400.0
    builder_idle: float = 300.0
    hook_idle: float = 1800.0
    tool_wait: float = 30.0
    stall_timeout: float = 30.0

    @property
    def embedder_name(self) -> str:
        """What the store records, to notice a change of model."""
        hosted = self.embedding_provider != "local"
        return f"{self.embedding_provider}:{self.embedding_model}" if hosted else self.embedding_model

    @property
    def extractor_name(self) -> str:
        """The extractor, with `auto` decided."""
        if self.extractor != "auto":
            return self.extractor
        return "local" if self.llm == "none" else "llm"


class SettingsArguments(TypedDict, total=False):
    """The settings as keyword arguments. None leaves one to the environment."""

    embedding_provider: str | None
    embedding_model: str | None
    embedding_endpoint: str | None
    embedding_api_key: str | None
    extractor: str | None
    ontology: str | os.PathLike[str] | None
    extraction_prompt: str | None
    entity_types: str | Sequence[str] | None
    llm: str | None
    llm_model: str | None
    llm_endpoint: str | None
    llm_api_key: str | None
    llm_timeout: float | None
    llm_max_tokens: int | None
    llm_retries: int | None
    llm_concurrency: int | None
    azure_credential: str | None
    azure_api_version: str | None
    blob_connection_string: str | None
    database_url: str | None
    database_schema: str | None
    redis_url: str | None
    session_ttl: float | None
    builder_idle: float | None
    hook_idle: float | None
    tool_wait: float | None
    stall_timeout: float | None


_DEFAULTS = {f.name: f.default for f in fields(Settings) if not f.name.startswith("root")}


class EnvFile(NamedTuple):
    path: Path
    variables: dict[str, str]


def read_values(overrides: Mapping[str, Any], files: Sequence[EnvFile]) -> dict[str, Any]:
    """All but the root: from the arguments, else the environment, else the nearest `.env` that has it."""
    for name in overrides.keys() - _DEFAULTS.keys():
        nearest = difflib.get_close_matches(name, _DEFAULTS, n=1, cutoff=0)
        raise ConfigurationError(f"There is no setting {name!r}. Did you mean {nearest[0]!r}?")
    variables = _variables(files)
    blob = {"blob_connection_string": variables.get("AZURE_STORAGE_CONNECTION_STRING", "")}
    values = _DEFAULTS | blob | _given(overrides, variables)
    # A schema belongs to its database, and a model to its provider. Files beyond those do not count.
    on_server = _DEFAULTS | _given(overrides, _variables(_up_to(files, "GRAPHMEM_DATABASE_URL")))
    values["database_schema"] = on_server["database_schema"]
    for role, provider in _PROVIDERS.items():
        own = _up_to(files, f"GRAPHMEM_{provider.upper()}")
        is_hosted = values[provider] != _DEFAULTS[provider]
        variables = _variables(_with_keys_of_one(role, own) if is_hosted else own)
        given = _given(overrides, variables)
        model = _DEFAULTS | (_borrowed(role, given, variables) if is_hosted else given)
        values |= {name: model[name] for name in (f"{role}_model", f"{role}_endpoint", f"{role}_api_key")}
    return values


def local_embedding_model() -> str | None:
    """The embedder that the settings choose, or None if it is a hosted one."""
    values = read_values({}, list(env_files()))
    return values["embedding_model"] if values["embedding_provider"] == "local" else None


def kept_local() -> dict[str, Any]:
    """Settings for a demo or a lesson, which builds on this machine and touches no server of the user's.

    The user's own local embedder is kept, since they may be unable to download the default.
    """
    model = local_embedding_model() or DEFAULT_EMBEDDING_MODEL
    blank = dict.fromkeys(("ontology", "extraction_prompt", "entity_types", "database_url", "redis_url"), "")
    return {"embedding_provider": "local", "embedding_model": model, "extractor": "local", **blank}


def _variables(files: Sequence[EnvFile]) -> dict[str, str]:
    """The environment's, else the nearest file's."""
    sources = [*(file.variables for file in reversed(files)), os.environ]
    return {name: value for source in sources for name, value in source.items() if value}


def _given(overrides: Mapping[str, Any], variables: Mapping[str, str]) -> dict[str, Any]:
    """The settings that an argument or a variable sets, checked."""
    found = {name: variables.get(f"GRAPHMEM_{name.upper()}") for name in _DEFAULTS}
    found |= {name: value for name, value in overrides.items() if value is not None}
    return {name: _checked(name, value) for name, value in found.items() if value is not None}


def _up_to(files: Sequence[EnvFile], variable: str) -> Sequence[EnvFile]:
    return next((files[: n + 1] for n, file in enumerate(files) if variable in file.variables), files)


def _with_keys_of_one(role: str, files: Sequence[EnvFile]) -> Sequence[EnvFile]:
    """The files, with endpoints and keys left in one only, so that no key goes to another's endpoint."""

    def having(*names: str) -> list[EnvFile]:
        return [file for file in files if file.variables.keys() & names]

    endpoint, key = f"GRAPHMEM_{role.upper()}_ENDPOINT", f"GRAPHMEM_{role.upper()}_API_KEY"
    own, with_endpoint = having(f"GRAPHMEM_{_PROVIDERS[role].upper()}", endpoint, key), having(*_ENDPOINTS)
    if not (chosen := next(iter(own + with_endpoint + having(*_KEYS)), None)):
        return files
    if key in chosen.variables and with_endpoint and chosen not in with_endpoint:
        other = min(with_endpoint, key=lambda file: file not in own)
        raise ConfigurationError(
            f"{key} is in {chosen.path}, but the endpoint is in {other.path}, and one file's key "
            f"is not sent to another's endpoint. Put {endpoint} beside the key, or remove the key."
        )
    rest = [
        EnvFile(path, {name: lines[name] for name in lines.keys() - _ENDPOINTS - _KEYS})
        for path, lines in files
    ]
    return [*rest, chosen]


def _borrowed(role: str, given: Mapping[str, Any], variables: Mapping[str, str]) -> dict[str, Any]:
    """A hosted model's settings, filled in from the chat model's and from other tools' variables."""
    values, provider = dict(given), given[_PROVIDERS[role]]
    model = next(filter(None, map(variables.get, _BORROWED_MODELS[role, provider])), "")
    values.setdefault(f"{role}_model", model)
    endpoint, key = f"{role}_endpoint", f"{role}_api_key"
    if not given.get(endpoint) and given.get("llm", "none") in (provider, "none"):
        values[endpoint] = given.get("llm_endpoint", "")
        if given.get("llm_api_key"):
            values.setdefault(key, given["llm_api_key"])
    keys = _BORROWED_ENDPOINTS[provider]
    name = next((name for name in keys if name in variables), "OPENAI_BASE_URL")
    # Another tool's key is for its endpoint, not for whichever server speaks the protocol.
    if name in keys and not values.get(endpoint):
        values[endpoint] = variables.get(name, "")
        if provider != "azure" or "azure_credential" not in given:
            values.setdefault(key, variables.get(keys[name], ""))
    return values


def data_folder() -> Path:
    """The per-user folder that holds the default store."""
    return user_data_path("graphmem", appauthor=False)


def env_files() -> Iterator[EnvFile]:
    """Each `.env` with a graphmem setting, from the working folder up to the one that sets the root."""
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return
    for path in (folder / ".env" for folder in (here, *here.parents)):
        try:
            content = path.read_bytes() if path.is_file() else b""
            if b"GRAPHMEM_" not in content.replace(b"\0", b""):  # Another tool's file, in any encoding.
                continue
            lines = dotenv_values(stream=io.StringIO(content.decode("utf-8-sig"), newline=None))
        except (OSError, UnicodeError) as error:
            raise ConfigurationError(
                f"Cannot read {path} ({type(error).__name__}). Make it a readable UTF-8 file."
            ) from error
        if any(name.startswith("GRAPHMEM_") for name in lines):
            if ontology := lines.get("GRAPHMEM_ONTOLOGY"):
                lines["GRAPHMEM_ONTOLOGY"] = str(path.parent / Path(ontology).expanduser())
            yield EnvFile(path, {name: value for name, value in lines.items() if value})
        if lines.get("GRAPHMEM_ROOT"):
            return


def _checked(name: str, value: Any) -> str | float:
    variable = f"GRAPHMEM_{name.upper()}"
    if allowed := _RANGES.get(name):
        if not str(value).strip().isdecimal() or int(value) not in allowed:
            raise ConfigurationError(
                f"{variable} must be a whole number from {allowed[0]} to {allowed[-1]}, not {value!r}."
            )
        return int(value)
    if isinstance(_DEFAULTS[name], float):
        try:
            seconds = float(value)
        except (TypeError, ValueError):
            seconds = math.nan
        if not 0 < seconds < math.inf:
            raise ConfigurationError(f"{variable} must be a positive number of seconds, not {value!r}.")
        return seconds
    if name == "ontology" and isinstance(value, str | os.PathLike) and "\0" not in str(value):
        return str(Path(value).expanduser().absolute()) if value else ""
    if name == "entity_types" and isinstance(value, list | tuple) and all(isinstance(v, str) for v in value):
        return ", ".join(value)
    if not isinstance(value, str):
        raise ConfigurationError(f"The setting {name} must be text, not {type(value).__name__}.")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise ConfigurationError(f"{variable} must be one of {', '.join(_CHOICES[name])}, not {value!r}.")
    if name == "azure_credential" and value not in AZURE_CREDENTIALS and not _FACTORY.fullmatch(value):
        # The value stays out of the message: a key is easily put here by mistake.
        raise ConfigurationError(f"{variable} must be {', '.join(AZURE_CREDENTIALS)} or module:factory.")
    return MULTILINGUAL_MODEL if (name, value) == ("embedding_model", "multilingual") else value
