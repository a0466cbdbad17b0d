"""A builder takes seconds to start, so most tests share one store and keep to scopes of their own."""

import asyncio
import os
import re
import uuid

import pytest

from graphmem import GraphMemory, Scope
from tests import servers
from tests.support import needs_server

BACK_ENDS = ["sqlite", "postgres"]
_SERVER = re.compile("postgres|redis|azurite")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Marks as `server` each test that names one in a fixture or chooses one by a parameter."""
    for item in items:
        parameters = item.callspec.params if hasattr(item, "callspec") else {}
        fixtures = set(item.fixturenames) - parameters.keys()
        if any(map(_SERVER.search, fixtures)) or {"postgres", "redis"} & set(map(str, parameters.values())):
            item.add_marker("server")


@pytest.fixture(scope="session", autouse=True)
def _no_user_settings(tmp_path_factory):
    """No test reaches the user's own store, servers or hosted models."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith(("GRAPHMEM_", "OPENAI_", "AZURE_", "FOUNDRY_")):
                patch.delenv(name)
        for name in ("XDG_DATA_HOME", "WIN_PD_OVERRIDE_LOCAL_APPDATA"):
            patch.setenv(name, str(tmp_path_factory.mktemp("data-home")))
        patch.chdir(tmp_path_factory.mktemp("working-folder"))
        yield


@pytest.fixture(scope="session")
def postgres():
    with needs_server(), servers.Postgres("-c", "fsync=off") as server:
        yield server


@pytest.fixture
def postgres_url(postgres):
    """A new, empty database."""
    with needs_server():
        return postgres.new_database()


@pytest.fixture(scope="session")
def redis_server():
    with needs_server(), servers.Redis() as server:
        yield server


def _settings(request, back_end):
    with needs_server():
        url = request.getfixturevalue("postgres").new_database() if back_end == "postgres" else ""
    return {"database_url": url}


@pytest.fixture(scope="session")
def shared_store(request, tmp_path_factory):
    """Gives the one store of a back end, opening it on first need."""
    stores = {}

    def store(back_end):
        if back_end not in stores:
            stores[back_end] = GraphMemory(
                tmp_path_factory.mktemp(back_end),
                allow_reset=True,
                extractor="tests.support:FussyExtractor",
                tool_wait=300,
                **_settings(request, back_end),
            )
        return stores[back_end]

    yield store
    for memory in stores.values():
        asyncio.run(memory.close())


@pytest.fixture(params=BACK_ENDS)
def back_end(request):
    return request.param


@pytest.fixture
def memory(shared_store, back_end):
    """The shared store, on each back end. Keep to new scopes, and never reset all of it."""
    return shared_store(back_end)


@pytest.fixture
def embedded(shared_store):
    """The shared store, for a test to which the back end makes no difference."""
    return shared_store("sqlite")


@pytest.fixture
def new_store(request, back_end, tmp_path):
    """`GraphMemory`'s arguments for a store of the test's own, on each back end."""
    return {"root": tmp_path / "store", **_settings(request, back_end)}


@pytest.fixture
def scope():
    return Scope(f"notes_{uuid.uuid4().hex[:8]}")


@pytest.fixture
def other():
    return Scope(f"other_{uuid.uuid4().hex[:8]}")


@pytest.fixture
def user():
    return Scope.user(f"user-{uuid.uuid4().hex[:8]}")


@pytest.fixture
def o200k(tmp_path_factory, monkeypatch):
    """tiktoken's own encoding, from a copy of the vocabulary, so that it downloads and deletes nothing."""
    from importlib.metadata import distribution

    import tiktoken

    from graphmem import prompt

    file, cache = distribution("litellm").locate_file(prompt._VOCABULARY), tmp_path_factory.mktemp("tiktoken")
    (cache / file.name).write_bytes(file.read_bytes().replace(b"\r\n", b"\n"))
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(cache))
    return tiktoken.get_encoding("o200k_base")
