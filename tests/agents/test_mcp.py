import sys

import pytest
from mcp import Client, StdioServerParameters

from graphmem import GraphMemory, Scope
from graphmem.agents.mcp_server import make_server
from tests.support import PROJECT, builders, cli, texts

WRITING = ["save_memory", "search_memory", "forget_memory"]


@pytest.fixture
async def store(tmp_path):
    """It holds memories that are not built."""
    async with GraphMemory(tmp_path) as memory:
        for scope in (Scope("handbook"), Scope("ferries"), Scope.user("someone-else")):
            await memory.add("The Heron ferry is painted green.", scope=scope)
        yield memory


def served(root, *flags, **options):
    command = ["-m", "graphmem", "--root", str(root), "mcp", *flags]
    return Client(StdioServerParameters(command=sys.executable, args=command, cwd=PROJECT), **options)


async def names(client):
    return [tool.name for tool in (await client.list_tools()).tools]


async def text_of(client, name, **arguments):
    return (await client.call_tool(name, arguments)).content[0].text


async def test_a_client_searches_saves_and_forgets_over_stdio(embedded, user, scope):
    await embedded.add("The Heron ferry is painted green.", scope=scope)
    await embedded.build(scope=scope)
    async with served(embedded.root, "--scope", scope.name, "--user", user.name) as client:
        assert await names(client) == [f"search_{scope.name}", *WRITING]
        assert "green" in await text_of(client, f"search_{scope.name}", query="ferry colour")
        assert "phone" in await text_of(client, "save_memory", text="Keeps bees. Call +1 415 555 0132")
        [saved] = await embedded.search("bees", scope=user)
        assert saved.id in await text_of(client, "search_memory", query="hobbies")
        await text_of(client, "forget_memory", id=saved.id)
    assert not await embedded.list(scope=user)


async def test_a_read_only_server_answers_with_nothing_built_and_cannot_write(store):
    async with served(store.root, "--user", "me", "--read-only", mode="legacy") as client:
        assert await names(client) == [
            "search_handbook",
            "search_ferries",
            "search_knowledge",
            "search_memory",
        ]
        assert "save_memory" not in client.instructions and "someone-else" not in client.instructions
        assert (await client.call_tool("save_memory", {"text": "Keeps bees."})).is_error
        assert not builders(store.root)
    assert (await store.status()).pending == 3


async def test_a_shared_scope_is_written_only_when_named_for_it(store, monkeypatch):
    monkeypatch.setattr(store.background, "start", lambda scopes: None)  # Saves starting a builder.
    async with Client(await make_server(store, scopes=["handbook"])) as client:
        assert await names(client) == ["search_handbook"]
    async with Client(await make_server(store, scopes=["handbook"], write_to="ferries")) as client:
        await text_of(client, "save_memory", text="The Egret sails at six.")
    assert "The Egret sails at six." in texts(await store.list(scope="ferries"))


async def test_a_fault_reaches_the_client_as_an_error_with_its_cause(store):
    async with Client(await make_server(store, write_to=Scope.user("ME"))) as client:
        await store.add("A note", scope=Scope.user("me"))
        result = await client.call_tool("save_memory", {"text": "Keeps bees."})
    assert result.is_error and "letter case" in result.content[0].text


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--scope", "handbok"], "Did you mean 'handbook'?"),
        (["--write-to", "x", "--read-only"], "--write-to"),
    ],
)
async def test_wrong_flags_are_a_clear_error(store, flags, message):
    done = cli("--root", store.root, "mcp", *flags, cwd=PROJECT)
    assert (done.returncode, done.stdout) == (2, "") and message in done.stderr


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [({"text": "Keeps bees.", "key": "hobby"}, "no argument 'key'"), ({"text": " "}, "empty")],
)
async def test_an_unknown_argument_and_a_refused_save_are_errors(store, arguments, cause):
    async with Client(await make_server(store, write_to=Scope.user("me"))) as client:
        result = await client.call_tool("save_memory", arguments)
    assert result.is_error and cause in result.content[0].text
    assert not await store.list(scope=Scope.user("me"))


async def test_tools_have_titles_and_true_hints_and_take_null_as_left_out(store):
    async with Client(await make_server(store, scopes=["handbook"], write_to=Scope.user("me"))) as client:
        tools = (await client.list_tools()).tools
        assert await text_of(client, "search_memory", query=None) == await text_of(client, "search_memory")
    assert [(t.title, t.annotations.read_only_hint, t.annotations.destructive_hint) for t in tools] == [
        ("Search handbook", True, False),
        ("Save memory", False, True),
        ("Search memory", True, False),
        ("Forget memory", False, True),
    ]
    assert all(each["description"] for tool in tools for each in tool.input_schema["properties"].values())
