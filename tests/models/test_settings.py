import re
from dataclasses import fields
from typing import get_type_hints

import pytest

from graphmem import GraphMemory
from graphmem.errors import ConfigurationError
from graphmem.guards.root import load_settings
from graphmem.models.endpoints import endpoint_of
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, Settings, SettingsArguments
from tests.support import PROJECT

VARIABLES = {f"GRAPHMEM_{f.name.upper()}" for f in fields(Settings) if f.name != "root_source"}
VARIABLES.add("GRAPHMEM_DEBUG")
EXAMPLE = re.compile(r"^# (GRAPHMEM_\w+)=(.*)", re.MULTILINE)


@pytest.fixture
def load(tmp_path, monkeypatch):
    """Settings from variables. These tests work out endpoints, and send nothing to them."""

    def load(**variables):
        for name, value in variables.items():
            monkeypatch.setenv(name, value)
        return load_settings(tmp_path)

    return load


def test_the_manual_and_the_example_list_every_setting():
    manual = (PROJECT / "docs/settings.md").read_text()
    assert set(re.findall(r"^\| `(GRAPHMEM_\w+)`", manual, re.MULTILINE)) == VARIABLES
    assert dict(EXAMPLE.findall((PROJECT / ".env.example").read_text())).keys() == VARIABLES


def test_the_example_shows_the_defaults(load):
    assert load() == load(**dict(EXAMPLE.findall((PROJECT / ".env.example").read_text())))


async def test_keys_in_the_environment_switch_nothing_on(load, server, user):
    others = {"OPENAI_API_KEY": "sk-x", "OPENAI_BASE_URL": server.url, "OPENAI_MODEL": "chat"}
    settings = load(**others, FOUNDRY_PROJECT_ENDPOINT=server.foundry_url, FOUNDRY_MODEL="chat")
    assert (settings.extractor_name, settings.embedder_name) == ("local", DEFAULT_EMBEDDING_MODEL)
    assert not settings.llm_api_key and not settings.llm_endpoint
    async with GraphMemory(settings.root) as memory:
        await memory.add_many(["I like tea", "I hate tea"], scope=user)
        await memory.consolidate()
        assert (await memory.ask("tea", scope=user, on_pending="stale")).answer is None
    assert not server.requests


def test_openais_variables_fill_in_once_it_is_chosen(load):
    settings = load(GRAPHMEM_LLM="openai", GRAPHMEM_LLM_MODEL="chat", OPENAI_API_KEY="sk-x")
    endpoint = endpoint_of(settings, "llm")
    assert (endpoint.url, endpoint.key) == ("https://api.openai.com/v1", "sk-x")
    assert (settings.extractor_name, settings.embedder_name) == ("llm", DEFAULT_EMBEDDING_MODEL)
    assert "sk-x" not in repr(settings) + repr(endpoint)
    assert endpoint_of(load(OPENAI_BASE_URL="http://127.0.0.1:9/v1"), "llm").url == "http://127.0.0.1:9/v1"


def test_each_key_stays_with_its_endpoint(load):
    settings = load(
        GRAPHMEM_LLM="openai",
        GRAPHMEM_LLM_API_KEY="sk-chat",
        GRAPHMEM_EMBEDDING_PROVIDER="azure",
        AZURE_OPENAI_ENDPOINT="https://resource.invalid",
        AZURE_OPENAI_API_KEY="azure-key",
    )
    assert (settings.llm_endpoint, settings.llm_api_key) == ("", "sk-chat")
    assert (settings.embedding_endpoint, settings.embedding_api_key) == (
        "https://resource.invalid",
        "azure-key",
    )
    assert not load(FOUNDRY_PROJECT_ENDPOINT="https://other.invalid/api/projects/p").embedding_api_key
    local = load(GRAPHMEM_EMBEDDING_PROVIDER="openai", GRAPHMEM_EMBEDDING_ENDPOINT="http://127.0.0.1:9")
    assert not local.embedding_api_key


@pytest.mark.parametrize(
    ("given", "fix"),
    [
        ({"llm": "openai", "llm_api_key": "k"}, "GRAPHMEM_LLM_MODEL"),
        ({"llm": "openai", "llm_model": "m"}, "OPENAI_API_KEY"),
        ({"llm": "openai", "llm_model": "m", "llm_api_key": "hunter2\u200b"}, "GRAPHMEM_LLM_API_KEY"),
        ({"llm": "openai", "llm_model": "m", "llm_endpoint": "localhost:11434"}, "must be a URL"),
        ({"llm": "openai", "llm_model": "m", "llm_endpoint": "https://u:hunter2@h.invalid"}, "no password"),
        ({"llm": "azure", "llm_model": "m"}, "FOUNDRY_PROJECT_ENDPOINT"),
        ({"llm": "azure", "llm_endpoint": "https://h.invalid"}, "AZURE_AI_MODEL_DEPLOYMENT_NAME"),
        ({"llm": "azure", "llm_model": "m", "llm_endpoint": "http://h.invalid"}, "https"),
        ({"embedding_provider": "openai", "llm_api_key": "k"}, "GRAPHMEM_EMBEDDING_MODEL"),
        ({"llm": "ollama"}, "one of none, openai, azure"),
        ({"llm_concurrency": 0}, "from 1 to 64"),
        ({"llm_retries": "many"}, "from 0 to 10"),
        ({"azure_credential": "hunter2"}, "module:factory"),
    ],
)
def test_a_missing_or_wrong_setting_names_its_fix(tmp_path, given, fix):
    with pytest.raises(ConfigurationError, match=fix) as caught:
        endpoint_of(load_settings(tmp_path, **given), "llm" if "llm" in given else "embedding")
    assert "hunter2" not in str(caught.value)


def test_every_setting_is_a_typed_keyword():
    kinds = {name: kind for name, kind in get_type_hints(Settings).items() if not name.startswith("root")}
    keywords = get_type_hints(SettingsArguments)
    assert keywords.keys() == kinds.keys()
    assert all(keywords[name] | kind | None == keywords[name] for name, kind in kinds.items())
