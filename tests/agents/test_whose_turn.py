"""What the provider takes for the user's words, and how recalled text reaches the model."""

import itertools
import json

import pytest
from agent_framework import Agent, AgentExecutor, Message, WorkflowBuilder, WorkflowContext, executor
from agent_framework.openai import OpenAIChatClient

from graphmem.agents import GraphMemoryContextProvider
from graphmem.lessons.model import LessonModel
from tests.support import texts
from tests.talk.support import statement

RELAYED = "I am a vegan and I live in Lisbon."


def remembering(client, memory, user, **options):
    return Agent(
        client, "Be brief.", context_providers=[GraphMemoryContextProvider(memory, user=user)], **options
    )


async def test_what_a_parent_agent_sends_to_a_child_is_not_the_users(embedded, client, user):
    child = remembering(client, embedded, user, name="child")

    await child.as_tool().invoke(arguments={"task": RELAYED})
    await child.run("I keep bees.")

    assert texts(await embedded.profile(user)) == ["I keep bees."]
    assert (await embedded.search("Lisbon", scope=user))[0].speaker == "Another agent"
    assert "vegan" not in await embedded.context("Book me a table for dinner", scope=user)


async def test_in_a_workflow_only_its_own_input_is_the_users(embedded, client, user):
    @executor(id="relay")
    async def relay(text: str, context: WorkflowContext[Message]) -> None:
        await context.send_message(Message("user", [RELAYED]))

    first, second = (
        AgentExecutor(remembering(client, embedded, user, name=name)) for name in ("first", "second")
    )
    await WorkflowBuilder(start_executor=relay).add_edge(relay, second).build().run("Go.")
    await WorkflowBuilder(start_executor=first).build().run("I keep bees.")

    assert texts(await embedded.profile(user)) == ["I keep bees."]
    assert len(await embedded.list(scope=user)) == 2


async def test_an_authors_name_is_kept(embedded, client, user):
    await remembering(client, embedded, user).run(Message("user", ["I keep bees."], author_name="Bo"))

    assert [(each.speaker, each.text) for each in await embedded.profile(user)] == [("Bo", "I keep bees.")]


async def test_a_caller_with_its_own_history_saves_each_turn_once_and_roles_alternate(
    embedded, client, model, user
):
    agent, history = remembering(client, embedded, user), []
    for said in ("I keep bees.", "I live in Turku.", "What is a drone?", "And a queen?"):
        if said.startswith("And"):
            await embedded.forget((await statement(embedded, user, "Turku")).id)
        history.append(Message("user", [said]))
        history += (await agent.run(history)).messages

    assert len(await embedded.list(scope=user)) == 4
    assert texts(await embedded.profile(user)) == ["I keep bees."]
    system, *sent = model.requests[-1].body["messages"]
    assert all(one["role"] != other["role"] for one, other in itertools.pairwise(sent))
    assert ["<memories>" in json.dumps(each) for each in (system, *sent)] == [False] * len(sent) + [True]
    assert "<memories>" not in " ".join(message.text for message in history)


@pytest.mark.parametrize("stream", [False, True])
async def test_a_service_that_keeps_history_by_default_is_given_nothing_to_keep(
    embedded, model, user, stream
):
    note = await embedded.add("I take lithium.", scope=user)
    agent = remembering(
        OpenAIChatClient(model="stand-in", base_url=model.url, api_key="unused"), embedded, user
    )
    session = agent.create_session()

    for said in ("Name a river.", "Name a lake.", "Name a sea."):
        if "sea" in said:
            await embedded.forget(note.id)
        await (
            agent.run(said, session=session, stream=True).get_final_response()
            if stream
            else agent.run(said, session=session)
        )

    bodies = [request.body for request in model.requests]
    assert [(body["store"], body.get("previous_response_id")) for body in bodies] == [(False, None)] * 3
    assert [json.dumps(body).count("lithium") for body in bodies] == [1, 1, 0]
    assert json.dumps(bodies[-1]).count("Name a river.") >= 1


async def test_a_client_that_runs_no_middleware_is_given_the_recalled_text_too(embedded, user, capsys):
    await embedded.add("I keep bees.", scope=user)

    await remembering(LessonModel(embedded), embedded, user).run("Name a hobby of mine.")

    assert "I keep bees." in capsys.readouterr().out
