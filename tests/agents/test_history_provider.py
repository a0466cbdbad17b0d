import pytest
from agent_framework import Agent, InMemoryHistoryProvider, Message, tool
from agent_framework.openai import OpenAIChatClient

from graphmem import StorageError
from graphmem.agents import GraphMemoryContextProvider, GraphMemoryHistoryProvider
from tests.model_server import call


def weather(city: str) -> str:
    """The weather in a city."""
    return f"Rain in {city}"


async def turn(client, history, text, id="s1", **options):
    """With a new agent and a new session object, as in another process."""
    agent = Agent(client, tools=[weather], context_providers=[history], **options)
    return await agent.run(text, session=agent.create_session(session_id=id))


@pytest.mark.parametrize("per_call", [False, True])
@pytest.mark.parametrize("api", ["messages", "input"])
async def test_the_model_gets_what_the_frameworks_own_history_would_send(
    embedded, client, model, user, api, per_call
):
    if api == "input":
        client = OpenAIChatClient(model="stand-in", base_url=model.url, api_key="unused")
    options = {"default_options": {"store": False}, "require_per_service_call_history_persistence": per_call}
    calls, sent = [call("weather", city="Oslo"), call("weather", city="Lima")], []
    for history in (InMemoryHistoryProvider(), GraphMemoryHistoryProvider(embedded, user=user)):
        model.script(calls, "Wet.", "Yes.")
        agent = Agent(client, tools=[weather], context_providers=[history], **options)
        session = agent.create_session()
        for text in ("Weather?", "Umbrella?"):
            await agent.run(text, session=session)
        # The framework names the author after it has handed a message over, and each reply has a new id.
        sent.append([item | {"id": None, "name": None} for item in model.requests[-1].body[api]])
    assert sent[0] == sent[1] and "Rain in Lima" in str(sent[1])


async def test_history_is_screened_and_belongs_to_one_user_and_session(embedded, client, model, user):
    await turn(client, GraphMemoryHistoryProvider(embedded, user=user), "I keep bees. Call +1 415 555 0132")
    await turn(client, GraphMemoryHistoryProvider(embedded, user=user), "Hello")
    await turn(client, GraphMemoryHistoryProvider(embedded, user=user), "Hello", id="s2")
    await turn(client, GraphMemoryHistoryProvider(embedded, user=f"{user.name}-2"), "Hello")
    assert "I keep bees. Call [redacted phone]" in model.requests[1].text
    assert [request.text for request in model.requests[2:]] == ["Hello", "Hello"]


async def test_trimming_never_sends_a_result_without_its_call(embedded, client, model, user):
    model.script([call("weather", city="Oslo"), call("weather", city="Lima")], "Wet.")
    await turn(client, GraphMemoryHistoryProvider(embedded, user=user), "Weather?")
    kept = set()
    for budget in range(1, 120, 3):
        messages = await GraphMemoryHistoryProvider(embedded, user=user, max_tokens=budget).get_messages("s1")
        kept.add(tuple(part.type for message in messages for part in message.contents))
    group = ("function_call",) * 2 + ("function_result",) * 2
    assert kept == {(), ("text",), (*group, "text"), ("text", *group, "text")}


async def test_a_call_that_awaits_approval_resumes_beside_recalled_context(embedded, client, model, user):
    await embedded.add("Lives in Oslo.", scope=user)
    history = GraphMemoryHistoryProvider(embedded, user=user)
    providers = [history, GraphMemoryContextProvider(embedded, user=user, save="none")]
    agent = Agent(client, tools=[tool(weather, approval_mode="always_require")], context_providers=providers)
    session = agent.create_session()
    model.script(call("weather", city="Oslo"), "Wet.")
    [request] = (await agent.run("Weather?", session=session)).user_input_requests
    await agent.run(Message("user", [request.to_function_approval_response(True)]), session=session)
    await agent.run("Thanks", session=session)
    for sent in (request.body["messages"] for request in model.requests[1:]):
        [called] = [index for index, message in enumerate(sent) if message.get("tool_calls")]
        assert sent[called + 1]["content"] == "Rain in Oslo"


async def test_the_model_keeps_a_working_memory_and_the_session_can_be_saved(embedded, client, model, user):
    history = GraphMemoryHistoryProvider(embedded, user=user, working_memory=True)
    model.script(call("update_working_memory", section="finding", name="sky", text="overcast"), "Grey.")
    await turn(client, history, "Look outside")
    await turn(client, history, "And now?")
    assert "Confirmed findings:\n- sky: overcast" in model.requests[-1].text
    assert (await history.session("s1").end())[0].text == "User: Look outside\nAssistant: Grey."


async def test_with_history_loaded_for_each_model_call_context_is_sent_once(embedded, client, model, user):
    await embedded.add("Lives in Oslo.", scope=user)
    history = GraphMemoryHistoryProvider(embedded, user=user, working_memory=True)
    await history.session("s1").set_goal("Dress well")
    providers = [history, GraphMemoryContextProvider(embedded, user=user, save="none")]
    agent = Agent(client, context_providers=providers, require_per_service_call_history_persistence=True)
    model.script(call("update_working_memory", section="goal", name="", text="Stay dry"), "Wet.")
    await agent.run("Weather?", session=agent.create_session(session_id="s1"))
    first, last = model.requests
    assert [first.text.count(text) for text in ("Dress well", "Lives in Oslo")] == [1, 1]
    assert [last.text.count(text) for text in ("Goal: Stay dry", "Dress well", "Lives in Oslo")] == [1, 0, 1]
    assert [message["role"] for message in last.body["messages"][-2:]] == ["assistant", "tool"]
    assert "Oslo" not in str(await history.session("s1").transcript())


async def test_messages_that_code_appended_reach_the_model_as_they_were(embedded, client, model, user):
    function = {"name": "weather", "arguments": '{"city": "Oslo"}'}
    appended = [
        {"role": "user", "content": "Weather?"},
        {"role": "assistant", "tool_calls": [{"id": "c1", "type": "function", "function": function}]},
        {"role": "tool", "tool_call_id": "c1", "content": "Rain"},
    ]
    await embedded.session("s1", scope=user).append(appended)
    await turn(client, GraphMemoryHistoryProvider(embedded, user=user), "Thanks")
    assert model.requests[0].body["messages"][:3] == appended


async def test_a_broken_store_is_reported_and_the_turn_goes_on(unreachable, client, model, user):
    faults = []
    reply = await turn(
        client, GraphMemoryHistoryProvider(unreachable, user=user, on_error=faults.append), "Hi"
    )
    assert reply.text and [type(fault) for fault in faults] == [StorageError] * 2
    assert "could not be loaded" in model.requests[0].text


async def test_history_that_the_service_keeps_is_not_sent_again(embedded, model, user):
    client = OpenAIChatClient(model="stand-in", base_url=model.url, api_key="unused")
    history = GraphMemoryHistoryProvider(embedded, user=user)
    agent = Agent(client, context_providers=[history], default_options={"store": True})
    session = agent.create_session(session_id="s1")
    for text in ("I keep bees.", "Hello"):
        await agent.run(text, session=session)
    assert model.requests[-1].body["previous_response_id"] and model.requests[-1].text == "Hello"
    await turn(client, history, "Again")
    assert model.requests[-1].text.count("I keep bees.") == 1


@pytest.mark.parametrize("store", [None, True])
async def test_a_service_keeps_the_history_only_if_it_is_asked_to(embedded, model, user, store):
    agent = Agent(
        OpenAIChatClient(model="stand-in", base_url=model.url, api_key="unused"),
        context_providers=[GraphMemoryHistoryProvider(embedded, user=user)],
        default_options={"store": store} if store else {},
    )
    session = agent.create_session()

    for said in ("Name a river.", "Name a lake."):
        await agent.run(said, session=session)

    last = model.requests[-1].body
    assert [request.body.get("store") for request in model.requests] == [bool(store)] * 2
    assert ("previous_response_id" in last, str(last).count("a river")) == (
        (True, 0) if store else (False, 1)
    )
