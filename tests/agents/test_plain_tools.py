"""`memory.tools()`, handed unchanged to each framework."""

import openai
import pytest
from agent_framework import Agent

from graphmem import sync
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


async def test_a_loop_with_no_framework(embedded, model, user):
    tools, messages = await embedded.tools(write_to=user, graph=True), [{"role": "user", "content": "Go on"}]
    model.script(call("save_memory", text="Keeps bees.", replaces=None), call("search_memory"), "Done.")
    async with openai.AsyncOpenAI(base_url=model.url, api_key="unused") as llm:
        while True:
            reply = await llm.chat.completions.create(model="any", messages=messages, tools=tools.schemas)
            messages.append(message := reply.choices[0].message)
            for each in message.tool_calls or ():
                answer = await tools.call(each.function.name, each.function.arguments)
                messages.append({"role": "tool", "tool_call_id": each.id, "content": answer})
            if not message.tool_calls:
                break
    assert "Keeps bees." in last_result(model)
    parameters = model.requests[0].body["tools"][0]["function"]["parameters"]
    types = {name: each["type"] for name, each in parameters["properties"].items()}
    assert (types, parameters["required"]) == (
        {"text": "string", "replaces": "string", "pinned": "boolean"},
        ["text"],
    )


@pytest.mark.parametrize(
    ("name", "arguments", "fix"),
    [
        ("erase", "{}", "The tools are: save_memory"),
        ("save_memory", '{"text": "Keeps be', "JSON object"),
        ("save_memory", '["Keeps bees."]', "JSON object"),
        ("save_memory", "", "text: Field required"),
        ("save_memory", {"text": ["Keeps bees."]}, "valid string"),
        ("save_memory", {"text": "Keeps bees.", "user": "bo"}, "no argument 'user'"),
    ],
)
def test_a_models_mistake_is_answered_by_blocking_tools_too(tmp_path, user, name, arguments, fix):
    with sync.GraphMemory(tmp_path) as memory:
        tools = memory.tools(write_to=user)
        answer, found = tools.call(name, arguments), tools.call("search_memory", '{"query": null}')
    assert answer.refused and fix in answer
    assert not found.refused and found.startswith("Nothing is stored")
