"""What the provider takes for the user's words, and how recalled text reaches the model."""

import itertools
import json

import pytest
from agent_framework import (
    Agent,
    AgentExecutor,
    FunctionInvocationLayer,
    Message,
    WorkflowBuilder,
    WorkflowContext,
    executor,
)
from agent_framework.openai import OpenAIChatClient
from agent_framework_openai import RawOpenAIChatCompletionClient

from graphmem.agents import GraphMemoryContextProvider, GraphMemoryHistoryProvider
from graphmem.lessons.model import LessonModel
from tests.model_server import call
from tests.support import texts
from tests.talk.support import statement, stored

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


@pytest.mark.parametrize("stream", [False, True])
async def test_in_a_workflow_only_its_own_input_is_the_users(embedded, client, user, stream):
    @executor(id="relay")
    async def relay(text: str, context: WorkflowContext[Message]) -> None:
        await context.send_message(Message("user", [RELAYED]))

    first, second = (
        AgentExecutor(remembering(client, embedded, user, name=name)) for name in ("first", "second")
    )
    relaying = WorkflowBuilder(start_executor=relay).add_edge(relay, second).build()
    for workflow, said in (
        (relaying, "Go."),
        (WorkflowBuilder(start_executor=first).build(), "I keep bees."),
    ):
        run = workflow.run(said, stream=stream)
        await (run.get_final_response() if stream else run)

    assert texts(await embedded.profile(user)) == ["I keep bees."]
    assert [each.speaker for each in await embedded.list(scope=user)] == [None, "Another agent"]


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

    # The forgotten statement was all that its message said, so the reply went with it.
    kept = sorted(text.partition("\n")[0] for text in texts(await embedded.list(scope=user)))
    assert kept == ["User: And a queen?", "User: I keep bees.", "User: What is a drone?"]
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


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("history_first", [False, True])
@pytest.mark.parametrize("how", ["usual", "no middleware", "stored for each call"])
async def test_roles_alternate_with_working_memory_and_no_history_keeps_what_was_recalled(
    embedded, client, model, user, how, history_first, stream
):
    class Plain(FunctionInvocationLayer, RawOpenAIChatCompletionClient):
        pass

    if how == "no middleware":
        client = Plain(model="stand-in", base_url=model.url, api_key="unused")
    await embedded.add("I keep bees.", scope=user)
    history = GraphMemoryHistoryProvider(embedded, user=user, working_memory=True)
    await history.session("s").set_goal("Name things")
    providers = [GraphMemoryContextProvider(embedded, user=user), history][:: -1 if history_first else 1]
    per_call = how == "stored for each call"
    agent = Agent(client, context_providers=providers, require_per_service_call_history_persistence=per_call)
    model.script(call("update_working_memory", section="finding", name="river", text="Aura"), "The Aura.")

    for said in ("Name a river.", "Name a lake."):
        run = agent.run(said, session=agent.create_session(session_id="s"), stream=stream)
        await (run.get_final_response() if stream else run)

    for request in model.requests:
        sent = request.body["messages"]
        assert all(one["role"] != other["role"] for one, other in itertools.pairwise(sent))
        for words in ("I keep bees.", "Goal: Name things"):
            assert [each["role"] for each in sent if words in json.dumps(each)] == ["user"]
    assert len(model.requests) == 3 and "river: Aura" in model.requests[-1].text
    assert "<memories>" not in f"{await history.session('s').transcript()} {await embedded.export_text(user)}"


async def test_a_service_that_is_asked_to_keep_history_gets_the_same_text_once(embedded, model, user):
    await embedded.add("I take lithium.", scope=user)
    history = GraphMemoryHistoryProvider(embedded, user=user)
    await history.session("s").set_goal("Name things")
    agent = Agent(
        OpenAIChatClient(model="stand-in", base_url=model.url, api_key="unused"),
        context_providers=[history, GraphMemoryContextProvider(embedded, user=user, save="none")],
        default_options={"store": True},
    )
    session = agent.create_session(session_id="s")

    for said in ("Name a river.", "Name a lake.", "Name a sea."):
        if "sea" in said:
            await history.session("s").set_goal("Name waters")
        await agent.run(said, session=session)

    counts = [[each.text.count(words) for each in model.requests] for words in ("lithium", "Goal:")]
    assert counts == [[1, 0, 0], [1, 0, 1]]


@pytest.mark.parametrize("how", ["forget", "erase"])
async def test_what_the_frameworks_history_still_holds_is_not_saved_from_a_later_reply(
    embedded, client, model, user, how
):
    agent = remembering(client, embedded, user)
    session = agent.create_session()
    model.script("Noted.", "Try a stew. Go easy on the salt, since you take lithium.")
    await agent.run("I take lithium and I keep bees.", session=session)
    await getattr(embedded, how)(id=(await statement(embedded, user, "lithium")).id)

    await agent.run("What shall I cook?", session=session)

    assert (await stored(embedded, user))[-1] == "User: What shall I cook?\nAssistant: Try a stew. […]"


async def test_a_new_fact_is_kept_when_the_model_forgets_the_old_one_unasked(embedded, client, model, user):
    old = await embedded.add("I live in Leeds.", scope=user)
    model.script(call("forget_memory", id=old.id), "Enjoy Porto! I no longer have you in Leeds.")
    provider = GraphMemoryContextProvider(embedded, user=user, tools=True)

    await Agent(client, context_providers=[provider]).run("I moved to Porto last week.")

    assert await stored(embedded, user) == ["User: I moved to Porto last week.\nAssistant: Enjoy Porto! […]"]


async def test_with_only_the_users_words_saved_a_resent_history_is_saved_once(embedded, client, model, user):
    agent = Agent(client, context_providers=[GraphMemoryContextProvider(embedded, user=user, save="user")])
    said, history = ["I keep bees.", "I live in Turku.", "What is a drone?", "And a queen?"], []
    for text in said:
        if text.startswith("And"):
            await embedded.erase(id=(await statement(embedded, user, "Turku")).memory_id)
        history.append(Message("user", [text]))
        history += (await agent.run(history)).messages

    assert await stored(embedded, user) == [f"User: {text}" for text in said if "Turku" not in text]
