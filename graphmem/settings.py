"""Settings, from arguments, the environment and `.env`, with one absolute root."""

from __future__ import annotations

import difflib
import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypedDict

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
_RANGES = {"llm_retries": range(11), "llm_concurrency": range(1, 65)}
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
    llm: str = "none"
    llm_model: str = ""
    llm_endpoint: str = field(default="", repr=False)
    llm_api_key: str = field(default="", repr=False)
    llm_timeout: float = 60.0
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
    tool_wait: float = 30.0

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
    llm: str | None
    llm_model: str | None
    llm_endpoint: str | None
    llm_api_key: str | None
    llm_timeout: float | None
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
    tool_wait: float | None


_DEFAULTS = {f.name: f.default for f in fields(Settings) if not f.name.startswith("root")}


def load_settings(root: str | os.PathLike[str] | None = None, **overrides: Any) -> Settings:
    """Take each setting from the arguments, else the environment, else the nearest `.env`."""
    for name in overrides.keys() - _DEFAULTS.keys():
        nearest = difflib.get_close_matches(name, _DEFAULTS, n=1, cutoff=0)
        raise ConfigurationError(f"There is no setting {name!r}. Did you mean {nearest[0]!r}?")
    env_file, from_file = _nearest_env_file()
    variables = {name: value for name, value in [*from_file.items(), *os.environ.items()] if value}
    values: dict[str, Any] = {}
    for name in _DEFAULTS:
        given = overrides.get(name)
        value = variables.get(f"GRAPHMEM_{name.upper()}") if given is None else given
        if value is not None:
            values[name] = _checked(name, value)
    _fill_in(values, variables)
    return Settings(*_pin_root(root, env_file, from_file), **values)


def _pin_root(
    argument: str | os.PathLike[str] | None, env_file: Path | None, from_file: Mapping[str, str]
) -> tuple[Path, str]:
    if argument is not None:
        return _absolute(argument, "the root argument (--root)")
    if os.environ.get("GRAPHMEM_ROOT"):
        return _absolute(os.environ["GRAPHMEM_ROOT"], "GRAPHMEM_ROOT in the environment")
    if env_file and from_file.get("GRAPHMEM_ROOT"):
        beside_file = env_file.parent / Path(from_file["GRAPHMEM_ROOT"]).expanduser()
        return _absolute(beside_file, f"GRAPHMEM_ROOT in {env_file}")
    return _absolute(data_folder() / "store", "the default, your user data folder")


def data_folder() -> Path:
    """The per-user folder that holds the default store."""
    return user_data_path("graphmem", appauthor=False)


def _absolute(value: str | os.PathLike[str], source: str) -> tuple[Path, str]:
    if not isinstance(value, str | os.PathLike) or "\0" in str(value):
        raise ConfigurationError(f"The root must be a folder's path, but {source} is {value!r}.")
    path = Path(value).expanduser()
    if not path.is_absolute():
        raise ConfigurationError(
            f"The root {str(value)!r} ({source}) is relative, so the store would follow the working "
            f"folder. Give an absolute path, such as {str(path.absolute())!r}, or put GRAPHMEM_ROOT in a "
            ".env file, where it is read relative to that file."
        )
    return path.resolve(), source


def _nearest_env_file() -> tuple[Path | None, dict[str, str]]:
    """The closest `.env` at or above the working folder that has a graphmem setting."""
    try:
        here = Path.cwd()
    except FileNotFoundError:
        return None, {}
    for path in (folder / ".env" for folder in (here, *here.parents)):
        try:
            lines = dotenv_values(path, encoding="utf-8-sig") if path.is_file() else {}
        except (OSError, UnicodeError) as error:
            raise ConfigurationError(
                f"Cannot read {path} ({type(error).__name__}). Make it a readable UTF-8 file."
            ) from error
        if any(name.startswith("GRAPHMEM_") for name in lines):
            return path, {name: value for name, value in lines.items() if value}
    return None, {}


def _fill_in(values: dict[str, Any], variables: Mapping[str, str]) -> None:
    chat, embedder = values.get("llm", "none"), values.get("embedding_provider", "local")
    if embedder != "local":
        if chat in (embedder, "none") and not values.get("embedding_endpoint"):
            values["embedding_endpoint"] = values.get("llm_endpoint", "")
            if values.get("llm_api_key"):
                values.setdefault("embedding_api_key", values["llm_api_key"])
        _borrow(values, variables, "embedding", embedder)
    if chat != "none":
        _borrow(values, variables, "llm", chat)
    values.setdefault("blob_connection_string", variables.get("AZURE_STORAGE_CONNECTION_STRING", ""))


def _borrow(values: dict[str, Any], variables: Mapping[str, str], role: str, provider: str) -> None:
    model = next(filter(None, map(variables.get, _BORROWED_MODELS[role, provider])), "")
    values.setdefault(f"{role}_model", model)
    if values.get(f"{role}_endpoint"):
        return  # Another tool's key is for its endpoint, not for whichever server speaks the protocol.
    endpoints = _BORROWED_ENDPOINTS[provider]
    name = next((name for name in endpoints if name in variables), "OPENAI_BASE_URL")
    if name in endpoints:
        values[f"{role}_endpoint"] = variables.get(name, "")
        if provider != "azure" or "azure_credential" not in values:
            values.setdefault(f"{role}_api_key", variables.get(endpoints[name], ""))


def _checked(name: str, value: Any) -> str | float:
    variable = f"GRAPHMEM_{name.upper()}"
    if allowed := _RANGES.get(name):
        if str(value).strip() not in map(str, allowed):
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
    if not isinstance(value, str):
        raise ConfigurationError(f"The setting {name} must be text, not {type(value).__name__}.")
    if name in _CHOICES and value not in _CHOICES[name]:
        raise ConfigurationError(f"{variable} must be one of {', '.join(_CHOICES[name])}, not {value!r}.")
    if name == "azure_credential" and value not in AZURE_CREDENTIALS and not _FACTORY.fullmatch(value):
        # The value stays out of the message: a key is easily put here by mistake.
        raise ConfigurationError(f"{variable} must be {', '.join(AZURE_CREDENTIALS)} or module:factory.")
    return MULTILINGUAL_MODEL if (name, value) == ("embedding_model", "multilingual") else value
