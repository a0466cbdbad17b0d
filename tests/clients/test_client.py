"""The light client, against the real server."""

import dataclasses
import inspect
import socket
from datetime import UTC, date, datetime, timedelta

import graphmem_client as client
import pytest
from graphmem_client import Scope, methods, sync, values

import graphmem
from graphmem.answers.graph import values as graph_values
from tests.support import texts

BEES = "I keep bees in my garden."


@pytest.fixture
def ann(served, user, scope):
    with sync.GraphMemory(served.url, served.token(user=user, writes=(scope,))) as memory:
        yield memory


def test_a_memory_from_saving_to_erasing(ann, user):
    saved = ann.add(BEES, key="hobby", at=date(2025, 3, 18), ttl=timedelta(days=9000), metadata={"名": 1})
    assert (saved.outcome, saved.at, saved.metadata) == (
        "added",
        datetime(2025, 3, 18, tzinfo=UTC),
        {"名": 1},
    )
    hits = ann.search("Which animals do I have?", kind=["semantic"], since=date(2025, 1, 1))
    assert (texts(hits), hits.pending) == ([BEES], 0)
    assert BEES in ann.context("animals") and texts(ann.profile()) == [BEES]
    assert ann.pin(saved.id).pinned
    with pytest.raises(client.StaleVersionError):
        ann.update(saved.id, "I keep hens.", if_version=saved.version)
    ann.update(saved.id, "I keep hens.", if_version=ann.get(saved.id).version)
    assert texts(ann.history(saved.id)) == [BEES, "I keep hens."]
    with pytest.raises(client.StaleVersionError):
        ann.forget(saved.id, if_version=saved.version)
    ann.forget(saved.id)
    assert (ann.list().total, len(ann.list(state="all"))) == (0, 2)
    assert ann.unforget(saved.id).text == "I keep hens." and "hens" in ann.export_text()
    assert ann.erase(Scope.user(ann.me().user)) == 1


def test_a_shared_memory_that_was_corrected_meanwhile_is_not_forgotten(ann, scope):
    seen = ann.add("Pier 4 is shut.", scope=scope.name)
    now = ann.update(seen.id, "Pier 4 is open.")
    with pytest.raises(client.StaleVersionError):
        ann.forget(seen.id, if_version=seen.version)
    assert texts(ann.list(scope=scope.name)) == [now.text]
    ann.forget(seen.id, if_version=now.version)
    assert ann.list(scope=scope.name) == []


async def test_one_back_end_awaits_for_many_users(served, user, scope):
    ann, bo = Scope.user(f"安/{user.name}%41", app="shop"), Scope.user(user.name, app="shop")
    await served.memory.add("Ada Quill works at Veltrix. Veltrix is based in Oslo.", scope=scope)
    async with client.GraphMemory(
        served.url + "/", served.token(backend=True, tenant="t", reads=(scope,))
    ) as memory:
        talk = [{"role": "user", "content": BEES, "at": datetime.now(UTC)}]
        [saved], again = [await memory.remember(iter(talk), scope=ann) for _ in range(2)]
        assert (again, again.repeated) == ([], 1)
        told = await memory.context("Who works at Veltrix?", scope=[ann, scope.name])
        assert "bees" in told and "Ada Quill" in told
        assert await memory.list(scope=bo) == []
        with pytest.raises(client.UnknownMemoryError):
            await memory.get(saved.id, scope=bo)
        with pytest.raises(client.InvalidInputError, match="at most one"):
            await memory.search("bees", scope=[ann, bo])
        assert "Veltrix" in [edge.target for edge in (await memory.entity("Ada Quill")).relations]
        assert (await memory.path("Ada Quill", "Oslo"))[-1].memories[0].scope == scope.name
        assert (await memory.entities(limit=1)).next_offset == 1
        assert "Oslo" in str((await memory.graph())["nodes"])
        assert (await memory.get(saved.id, scope=await memory.rename(ann, bo))).author == bo.name
    assert await served.memory.list(scope=graphmem.Scope.user(bo.name, tenant="t", app="shop"))


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda m: [m.add(text, key="k", overwrite=False) for text in "ab"], client.KeyExistsError),
        (lambda m: m.add(" "), client.InvalidInputError),
        (lambda m: m.add("x", metadata={"a": object()}), client.InvalidInputError),
        (lambda m: m.add("x", user_id="bo"), client.InvalidInputError),
        (lambda m: m.list(metadata={"a": 1}), client.InvalidInputError),
        (lambda m: m.list(scope=[]), client.InvalidInputError),
        (lambda m: m.erase("handbook"), client.InvalidInputError),
        (lambda m: m.erase(Scope.user("someone else")), client.NotAllowedError),
        (lambda m: m.search("x", scope="not-mine"), client.NotAllowedError),
        (lambda m: m.get("m_0123456789abcdef"), client.UnknownMemoryError),
        (lambda m: m.forget("../me"), client.UnknownMemoryError),
        (lambda m: m.entity("Nobody"), client.UnknownEntityError),
    ],
)
def test_a_mistake_has_its_own_error(ann, call, error):
    with pytest.raises(error):
        call(ann)


def test_a_wrong_token_or_address_names_the_fix(served, serve, user):
    with pytest.raises(client.ConfigurationError, match="GRAPHMEM_TOKEN"):
        sync.GraphMemory(served.url)
    with pytest.raises(client.ConfigurationError, match="address"):
        sync.GraphMemory("localhost:8765", "token")
    for url, token, fix in [
        (served.url, "wrong", "token create"),
        (f"{served.url}/v1", served.token(user=user), "address"),
    ]:
        with sync.GraphMemory(url, token) as memory, pytest.raises(client.ConfigurationError, match=fix):
            memory.list()
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        with (
            sync.GraphMemory(f"http://127.0.0.1:{closed.getsockname()[1]}", "t") as memory,
            pytest.raises(client.StorageError, match="graphmem serve"),
        ):
            memory.list()
    with (
        sync.GraphMemory(serve(rate=1).url, served.token(user=user)) as memory,
        pytest.raises(client.RateLimitError) as caught,
    ):
        [memory.me() for _ in range(3)]
    assert 1 <= caught.value.retry_after <= 60


def test_its_names_are_the_librarys():
    assert {name for name in vars(methods.Methods) if not hasattr(graphmem.GraphMemory, name)} == {"me"}
    assert inspect.iscoroutinefunction(client.GraphMemory.search)
    for name in set(client.__all__) - {"NotAllowedError", "RateLimitError"}:
        if name.endswith("Error"):
            bases = (
                [base.__name__ for base in getattr(each, name).__mro__] for each in (client, graphmem.errors)
            )
            assert next(bases) == next(bases)
    for name in ("Memory", "Saved", "Hit", "Statement", "Edge", "Node"):
        own = getattr(graphmem.values, name, None) or getattr(graph_values, name)
        assert set(getattr(values, name).model_fields) == {field.name for field in dataclasses.fields(own)}
