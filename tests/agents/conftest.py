import pytest
from agent_framework.openai import OpenAIChatCompletionClient

from graphmem import GraphMemory
from tests.model_server import ModelServer


@pytest.fixture
def model():
    with ModelServer() as server:
        yield server


@pytest.fixture
def client(model):
    return OpenAIChatCompletionClient(model="stand-in", base_url=model.url, api_key="unused")


@pytest.fixture
async def unreachable(tmp_path):
    """A store whose ledger cannot be opened."""
    (tmp_path / "graphmem.store").touch()
    (tmp_path / "ledger.sqlite").write_text("not a database " * 100)
    async with GraphMemory(tmp_path) as memory:
        yield memory


def last_result(model):
    """What the latest tool call gave the model."""
    return model.requests[-1].body["messages"][-1]["content"]
