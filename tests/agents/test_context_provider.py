import pytest
from agent_framework import Agent, Message, tool

from graphmem import InvalidInputError, StorageError, UnknownScopeError
from graphmem.agents import GraphMemoryContextProvider
from graphmem.prompt import estimate_tokens
from tests.agents.conftest import last_result
from tests.model_server import Fault, call
from tests.support import texts


def agent_for(client, memory, user, **options):
    return Agent(client, context_providers=[GraphMemoryContextProvider(memory, user=user, **options)])


async def test_the_users_and_the_named_shared_memories_arrive_within_the_budget(
    embedded, client, model, user, scope, other
):
    await embedded.add("Is allergic to peanuts.", scope=user)
    await embedded.add_many([f"Book a dinner table on floor {n} by noon." for n in range(12)], scope=scope)
    await embedded.add("The dinner table code is 7194.", scope=other)
    agent = agent_for(client, embedded, user.name, scopes=[scope.name], max_tokens=200, save="none")
    await agent.run("Book me a table for dinner")
    [sent] = model.requests[0].body["messages"]
    recalled, _, asked = sent["content"].rpartition("\n\n")
    assert sent["role"] == "user" and asked == "Book me a table for dinner"
    assert "peanuts" in recalled and "by noon" in recalled
    assert "7194" not in recalled and estimate_tokens(recalled) <= 200
    assert len(await embedded.list(scope=user)) == 1


@pytest.mark.parametrize(
    ("save", "saved"),
    [("exchange", "User: I keep bees.\nAssistant: How many?"), ("user", "User: I keep bees.")],
)
async def test_a_streamed_turn_is_saved_without_the_recalled_text(embedded, client, model, user, save, saved):
    await embedded.add("Lives in Leeds.", scope=user)
    model.script("How many?")
    agent = agent_for(client, embedded, user, save=save)
    assert "".join([update.text async for update in agent.run("I keep bees.", stream=True)]) == "How many?"
    assert texts(await embedded.list(scope=user)) == [saved, "Lives in Leeds."]


async def test_with_the_save_tool_only_what_the_model_chooses_is_saved(embedded, client, model, user):
    model.script(call("save_memory", text="Keeps bees."), "Noted.")
    await agent_for(client, embedded, user, save="tool").run("Nice day. I keep bees.")
    assert "save_memory" in model.requests[0].text and last_result(model).startswith("Saved")
    assert texts(await embedded.list(scope=user)) == ["Keeps bees."]


async def test_a_turn_does_not_wait_for_a_build_and_the_model_is_told_of_it(embedded, client, model, user):
    await embedded.add("Keeps bees.", scope=user)
    with embedded._runtime._open().database.builder_lock(user.node_set) as taken:
        await agent_for(client, embedded, user).run("Hello")
    assert taken and 'state="memory not yet built">Keeps bees.' in model.requests[0].text
    assert len(await embedded.search("bees", scope=user)) == 2


async def test_a_turn_that_is_asked_to_wait_gets_what_is_confirmed(embedded, client, model, user):
    await embedded.add("Keeps bees.", scope=user)
    await agent_for(client, embedded, user, wait=300).run("Hello")
    assert "Keeps bees." in model.requests[0].text and "not yet built" not in model.requests[0].text


async def test_a_broken_store_is_reported_and_the_turn_goes_on(unreachable, client, model, user):
    model.script("Hello to you.")
    faults = []
    reply = await agent_for(client, unreachable, user, on_error=faults.append).run("Hello")
    assert reply.text == "Hello to you." and [type(fault) for fault in faults] == [StorageError] * 2
    assert "could not be read" in model.requests[0].text
    assert str(unreachable.root) not in model.requests[0].text


async def test_a_misspelled_scope_is_logged_or_raised_as_the_caller_chooses(embedded, client, user, caplog):
    def fail(error):
        raise error

    await agent_for(client, embedded, user, scopes="handbok", save="none").run("Hello")
    assert "UnknownScopeError" in caplog.text
    with pytest.raises(UnknownScopeError):
        await agent_for(client, embedded, user, scopes="handbok", on_error=fail).run("Hello")


@pytest.mark.parametrize("options", [{"user": ""}, {"user": None}, {"save": "all"}, {"wait": -1}])
def test_bad_options_are_refused_at_once(embedded, options):
    with pytest.raises(InvalidInputError):
        GraphMemoryContextProvider(embedded, **{"user": "someone"} | options)


async def test_the_model_can_forget_beside_saved_exchanges_and_nothing_comes_back(
    embedded, client, model, user
):
    agent = agent_for(client, embedded, user)
    await agent.run("I have been diagnosed with lupus.")
    assert model.requests[-1].tools == []
    (told,) = await embedded.profile(user)
    model.script(
        call("search_memory", query="lupus"), call("forget_memory", id=told.id), "I forgot the lupus."
    )
    await agent.run("pls forget what i said about lupus. I play the banjo.")
    assert told.id in model.requests[-2].text
    await agent.run("Do I have any conditions?")
    assert "lupus" not in model.requests[-1].text and "banjo" in model.requests[-1].text


@pytest.mark.parametrize("stream", [False, True])
async def test_a_model_that_takes_no_tools_still_answers_a_request_to_forget(
    embedded, client, model, user, stream
):
    model.rule = lambda request: Fault(400, "tools_not_supported") if request.tools else "I cannot."
    run = agent_for(client, embedded, user).run("Forget my address.", stream=stream)
    assert ("".join([update.text async for update in run]) if stream else (await run).text) == "I cannot."
    assert "forget_memory" not in model.requests[-1].text
    assert texts(await embedded.list(scope=user)) == ["User: Forget my address.\nAssistant: I cannot."]


@pytest.mark.parametrize(("tools", "said", "offered"), [(True, "Hello", 3), (False, "Forget it all.", 0)])
async def test_the_program_can_decide_on_the_tools(embedded, client, model, user, tools, said, offered):
    await agent_for(client, embedded, user, tools=tools).run(said)
    assert len(model.requests[0].tools) == offered


async def test_the_answer_after_a_tool_approval_is_saved(embedded, client, model, user):
    @tool(approval_mode="always_require")
    def reserve(place: str) -> str:
        """Reserve a table."""
        return "done"

    agent = Agent(
        client, tools=[reserve], context_providers=[GraphMemoryContextProvider(embedded, user=user)]
    )
    session = agent.create_session()
    model.script(call("reserve", place="Osteria Lupo"), "Reserved. Your confirmation code is KT-41.")
    [request] = (await agent.run("Reserve Osteria Lupo for Sunday.", session=session)).user_input_requests
    await agent.run(Message("user", [request.to_function_approval_response(True)]), session=session)
    assert "KT-41" in await embedded.context("What is my confirmation code?", scope=user)


@pytest.mark.parametrize("save", ["exchange", "tool"])
async def test_the_caller_is_told_of_a_redaction(embedded, client, model, user, save):
    said, told = "Ring me on +1 415 555 0132", []
    model.script(*[call("save_memory", text=said)] * (save == "tool"), "Noted.")
    await agent_for(client, embedded, user, save=save, on_redaction=told.append).run(said)
    assert told == [("phone",)]
