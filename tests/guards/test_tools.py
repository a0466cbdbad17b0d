import inspect
import re

from graphmem import GraphMemory, Scope
from tests.support import texts


async def test_tools_are_plain_functions_that_take_no_identity(embedded, scope, user):
    await embedded.add("Readability counts.", scope=scope)
    tools = await embedded.tools(scopes=[scope], whole_graph=True, write_to=user, on_pending="stale")
    parameters = {tool.__name__: list(inspect.signature(tool).parameters) for tool in tools}
    assert parameters == {
        f"search_{scope.name}": ["query"],
        "search_knowledge": ["query"],
        "save_memory": ["text", "replaces", "pinned"],
        "search_memory": ["query"],
        "forget_memory": ["id"],
    }
    assert all(inspect.iscoroutinefunction(tool) and tool.__doc__ for tool in tools)
    assert "one complete, lasting fact" in tools.instructions
    assert user.name not in tools.instructions
    read_only = await embedded.tools(scopes=[scope], on_pending="stale")
    assert re.findall(r"\w+_(?:memory|knowledge)", read_only.instructions) == []


async def test_tool_names_are_ascii_unique_and_short(tmp_path):
    names = ["Team A", "team_a", "团队", "部门", "knowledge", "memory", "x" * 200, "x" * 199, "Café"]
    async with GraphMemory(tmp_path) as memory:
        for name in names:
            await memory.add("A note.", scope=Scope(name))
        covered = [*names, Scope.user("a"), Scope.user("b")]
        tools = await memory.tools(scopes=covered, whole_graph=True, write_to="memory", on_pending="stale")
    made = [tool.__name__ for tool in tools]
    assert len(set(made)) == len(covered) + 4
    assert all(re.fullmatch(r"[a-z0-9_]{1,64}", name) for name in made)
    assert "search_cafe" in made


async def test_a_saved_fact_is_found_and_forgotten_in_the_bound_scope_only(memory, user, scope):
    foreign = await memory.add("Someone else's note.", scope=scope)
    tools = await memory.tools(write_to=user)
    assert "Nothing is stored" in await tools["search_memory"]("anything")
    id = re.search(r"m_\w+", await tools["save_memory"]("The user has a peanut allergy."))[0]
    found = await tools["search_memory"]("Book me a table for dinner")
    assert "peanut allergy" in found
    assert id in found
    assert (await tools["forget_memory"](foreign.id)).startswith("Not forgotten")
    assert texts(await memory.list(scope=scope)) == ["Someone else's note."]
    await tools["forget_memory"](id)
    assert "peanut" not in await tools["search_memory"]("peanut")
    assert (await tools["save_memory"]("")).startswith("Not saved")


async def test_a_search_tool_waits_only_so_long_then_says_what_is_pending(tmp_path, scope):
    async with GraphMemory(tmp_path, tool_wait=0.01) as memory:
        tools = await memory.tools(write_to=scope)
        await tools["save_memory"]("The van is diesel.")
        (search,) = await memory.tools(scopes=[scope], on_pending="stale")
        answer, own = await search("van"), await tools["search_memory"]("van")
    assert answer == "Not searched: 1 saved memory still being built."
    assert 'state="memory not yet built">The van is diesel.' in own and "Not searched" not in own


async def test_a_shared_scopes_tool_gives_only_relevant_hits(embedded, scope):
    recipes = [
        "Rye bread: mix rye flour, water and starter, and bake for an hour.",
        "Focaccia needs olive oil, rosemary and a slow rise.",
        "Soda bread uses buttermilk and no yeast.",
    ]
    await embedded.add_many(recipes, scope=scope)
    (search,) = await embedded.tools(scopes=[scope])
    assert await search("orbit of Neptune") == "Nothing relevant is stored."
    assert recipes[2] in await search("a loaf without yeast")
    assert len(await embedded.search("orbit of Neptune", scope=scope)) == 3
