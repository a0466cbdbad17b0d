import asyncio

import pytest
from agent_framework import Agent, FileMemoryProvider, FileSystemAgentFileStore, InMemoryAgentFileStore

from graphmem import Scope
from graphmem.agents import GraphMemoryFileStore
from tests.agents.conftest import last_result
from tests.model_server import call

pytestmark = pytest.mark.filterwarnings("ignore:.*experimental")
FILES = {"a.md": "one\r\ntwo\n", "dir/b.md": "  Two 钥匙 ", "dir/sub/c%_.txt": "two", "dirt": "", "z": " \n"}
ESCAPES = ["../x", "dir/../../x", "/x", "\\x", "C:/x", "./x", "dir/", "", " "]
OPERATIONS = [
    *(("write", path, content) for path, content in FILES.items()),
    *((name, path) for name in ("read", "file_exists") for path in [*FILES, "dir\\b.md", "dir//b.md", "no"]),
    *(("list_children", path) for path in ("", "dir", "dir/", "no", "..")),
    *(("write", path, "x") for path in ESCAPES),
    *((name, path) for name in ("read", "delete") for path in ESCAPES),
    ("write", "dir", "x"),
    ("create_directory", "a.md"),
    ("search", "", "TWO"),
    ("search", "dir", "two", "*.md"),
    ("write", "z", "no longer blank"),
    ("read", "z"),
    *(("delete", path) for path in ("a.md", "a.md", "dir")),
    ("read", "a.md"),
    ("write", "a.md", "again"),
    ("read", "a.md"),
]
NOTEBOOK = [
    call("file_memory_write", file_name="plan.md", content="Fly to Oslo\nMonday\n", description="The trip"),
    call("file_memory_write", file_name="todo.md", content="Pack"),
    call("file_memory_replace", file_name="plan.md", old_string="Oslo", new_string="Lima"),
    call("file_memory_replace_lines", file_name="plan.md", edits=[{"line_number": 2, "new_line": "Friday"}]),
    call("file_memory_read", file_name="plan.md"),
    call("file_memory_grep", regex_pattern="lima|trip"),
    call("file_memory_write", file_name="../out.md", content="x"),
    call("file_memory_delete", file_name="todo.md"),
    call("file_memory_ls"),
]


@pytest.fixture
def files(embedded, user):
    return GraphMemoryFileStore(embedded, user=user)


async def outcome(store, name, *arguments):
    try:
        result = await getattr(store, name)(*arguments)
    except ValueError:
        return "refused"
    except OSError as error:
        return type(error)
    return sorted(str(item.to_dict()) for item in result) if isinstance(result, list) else result


async def test_it_behaves_as_the_frameworks_own_stores(memory, user, tmp_path):
    ours = GraphMemoryFileStore(memory, user=user)
    theirs = InMemoryAgentFileStore(), FileSystemAgentFileStore(tmp_path)
    for operation in OPERATIONS:
        expected = [await outcome(store, *operation) for store in theirs]
        assert [await outcome(ours, *operation)] * 2 == expected, operation
    found = await ours.search("", "two", recursive=True)
    assert {result.file_name for result in found} == {"dir/b.md", "dir/sub/c%_.txt"}
    with pytest.raises(NotADirectoryError):
        await ours.write("a.md/x", "x")


async def test_an_agents_notebook_works_as_on_the_frameworks_store(files, embedded, client, model, user):
    sent = []
    for store in (InMemoryAgentFileStore(), files):
        model.reset()
        model.script(*NOTEBOOK, "Done.")
        for text in ("Plan my trip", "What did we plan?"):
            await Agent(client, context_providers=[FileMemoryProvider(store, scope="notes")]).run(text)
        sent.append([request.body["messages"] for request in model.requests[-2:]])
    for messages in sent:
        del messages[0][-4]  # Each store words its refusal of "../out.md" in its own way.
    assert sent[0] == sent[1] and "**plan.md**: The trip" in model.requests[-1].text
    hit = (await embedded.search("When do I fly to Lima?", scope=user))[0]
    assert (hit.text, hit.source) == ("Fly to Lima\nFriday", "notes/plan.md")
    assert await files.versions("notes/plan.md") == [
        "Fly to Oslo\nMonday\n",
        "Fly to Lima\nMonday\n",
        hit.text,
    ]


async def test_files_are_isolated_per_app_tenant_and_user(embedded, user):
    owners = [user, Scope.user(user.name, tenant="t"), Scope.user(user.name, app="t"), f"{user.name}-2"]
    first, *others = (GraphMemoryFileStore(embedded, user=owner) for owner in owners)
    await first.write("plan.md", "mine")
    for store in others:
        assert not await store.list_children() and not await store.delete("plan.md")
    assert await first.read("PLAN.md") == "mine"


async def test_content_and_names_are_screened(files):
    await files.write("+14155550132/contact.md", "Call +1 415 555 0132")
    assert await files.read("+14155550132/contact.md") == "Call [redacted phone]"
    assert [entry.name for entry in await files.list_children("+14155550132")] == ["contact.md"]
    with pytest.raises(ValueError, match="private data"):
        await files.write("ada@example.org", "x")


async def test_one_of_many_exclusive_writes_wins(files):
    writes = (files.write("lock", f"writer {n}", overwrite=False) for n in range(6))
    results = await asyncio.gather(*writes, return_exceptions=True)
    assert sum(isinstance(result, FileExistsError) for result in results) == 5
    assert await files.read("lock") == f"writer {results.index(None)}"


async def test_a_broken_store_is_reported_and_the_turn_goes_on(unreachable, client, model, user):
    faults = []
    files = GraphMemoryFileStore(unreachable, user=user, on_error=faults.append)
    model.script(call("file_memory_read", file_name="plan.md"), "Sorry.")
    reply = await Agent(client, context_providers=[FileMemoryProvider(files)]).run("Read the plan")
    assert reply.text == "Sorry." and faults and "not available" in last_result(model)
