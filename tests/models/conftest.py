import asyncio
import uuid

import pytest

from graphmem import GraphMemory
from graphmem.guards.root import load_settings
from tests.model_server import ModelServer

KEY = "sk-stand-in-key"


@pytest.fixture(scope="package")
def model_server():
    with ModelServer() as server:
        yield server


@pytest.fixture
def server(model_server):
    model_server.reset()
    return model_server


@pytest.fixture
def settings(server, tmp_path):
    """Makes settings for the stand-in. Each has a root of its own, and so a client of its own."""

    def make(**changes):
        given = {"llm": "openai", "llm_model": "chat", "llm_endpoint": server.url, "llm_api_key": KEY}
        return load_settings(tmp_path / uuid.uuid4().hex, **given | changes)

    return make


@pytest.fixture(scope="package")
def chat_store(model_server, tmp_path_factory):
    chat = {"llm": "openai", "llm_model": "chat", "llm_endpoint": model_server.url, "llm_api_key": KEY}
    memory = GraphMemory(tmp_path_factory.mktemp("llm"), allow_reset=True, **chat)
    yield memory
    asyncio.run(memory.close())


@pytest.fixture
def with_llm(chat_store, server):
    """One store with a chat model and no embedder configured. Keep to new scopes."""
    return chat_store
