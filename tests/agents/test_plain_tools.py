"""`memory.tools()`, handed unchanged to each framework."""

import pytest
from agent_framework import Agent

from tests.agents.conftest import last_result
from tests.model_server import call
from tests.support import texts


async def in_agent_framework(tools, client, model):
    await Agent(client, tools.instructions, tools=tools).run("Go on")


async def in_langgraph(tools, client, model):
    from langchain.agents import create_agent
    from langchain_openai import ChatOpenAI
    from langsmith import tracing_context

    chat = ChatOpenAI(model="stand-in", base_url=model.url, api_key="unused")
    with tracing_context(enabled=False):
        await create_agent(chat, tools, system_prompt=tools.instructions).ainvoke({"messages": "Go on"})


@pytest.mark.parametrize("run", [in_agent_framework, in_langgraph])
async def test_a_model_saves_searches_and_forgets_in_its_own_scope(embedded, client, model, user, scope, run):
    shared = await embedded.add("The Heron ferry is painted green.", scope=scope)
    tools = await embedded.tools(scopes=[scope], write_to=user)

    async def calling(name, **arguments):
        model.script(call(name, **arguments), "Done.")
        await run(tools, client, model)
        return last_result(model)

    assert "green" in await calling(f"search_{scope.name}", query="What colour is the ferry?")
    assert "Saved" in await calling("save_memory", text="Keeps bees.")
    assert "Keeps bees." in await calling("search_memory", query="hobbies")
    assert "Not forgotten" in await calling("forget_memory", id=shared.id)
    await calling("forget_memory", id=(await embedded.list(scope=user))[0].id)
    assert texts(await embedded.list(scope=[scope, user])) == [shared.text]

    offered = [tool["function"] for tool in model.requests[0].body["tools"]]
    assert all(tool["description"] for tool in offered)
    assert {tool["name"]: sorted(tool["parameters"]["properties"]) for tool in offered} == {
        f"search_{scope.name}": ["query"],
        "save_memory": ["pinned", "replaces", "text"],
        "search_memory": ["query"],
        "forget_memory": ["id"],
    }
