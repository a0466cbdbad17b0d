"""With an LLM, facts are distilled from a user's conversations and replaced ones are closed."""

from collections import defaultdict
from types import SimpleNamespace

import pytest

from graphmem import ModelError, Scope
from graphmem.builder.statements import StatementBuilder
from graphmem.ledger import builds, scopes
from graphmem.statements.history import History
from tests.answers.talk import exchange
from tests.model_server import INPUT_TOKENS, SERVER_ERROR
from tests.support import files_holding, texts

OLD, NEW = "got a flat in Trondheim these days, whats the bus fare", "we packed up and moved to Zaragoza"


def fact(text, quote, replaces=(), standing=False):
    return {"fact": text, "quote": quote, "standing": standing, "replaces": list(replaces)}


def distils(server, **by_word):
    """The stand-in gives these facts for a message with that word."""

    def rule(request):
        if request.schema and request.schema["title"] == "Facts":
            message = request.text.rpartition("Message: ")[2]
            return {"facts": [each for word, facts in by_word.items() if word in message for each in facts]}

    server.rule = rule


def requests(server):
    return [each for each in server.requests if each.schema and each.schema["title"] == "Facts"]


@pytest.fixture
async def moved(with_llm, server, user):
    distils(
        server,
        Trondheim=[fact("I live in Trondheim.", "got a flat in Trondheim")],
        Zaragoza=[fact("I live in Zaragoza.", NEW, [1])],
    )
    return await with_llm.add_many(
        [exchange(OLD, "About 40 kroner."), exchange("thanks!"), exchange(NEW)], scope=user
    )


async def standing(memory, user):
    return [(each.text, each.current) for each in await memory.profile(user)]


async def test_a_replaced_fact_is_closed_and_forgetting_the_change_undoes_that(with_llm, server, user, moved):
    report = await with_llm.build(scope=user)
    assert len(requests(server)) == 2 and "kroner" not in requests(server)[0].text
    assert report.usage.input_tokens == len(server.requests) * INPUT_TOKENS
    new, old = await with_llm.profile(user)
    assert (new.text, new.current, new.memory_id, new.quote) == (
        "I live in Zaragoza.",
        True,
        moved[2].id,
        NEW,
    )
    assert (old.text, old.current, old.memory_id) == ("I live in Trondheim.", False, moved[0].id)
    assert "Trondheim" not in await with_llm.context("Do I have a flat in Trondheim?", scope=user)
    await with_llm.forget(moved[2].id)
    assert await standing(with_llm, user) == [("I live in Trondheim.", True)]


async def test_facts_survive_a_reset_and_an_export_and_go_with_an_erased_source(
    with_llm, server, user, moved, tmp_path
):
    before = await standing(with_llm, user)
    await with_llm.export(tmp_path / "user.jsonl", scope=user)
    await with_llm.restore(await with_llm.reset(scope=user))
    copy = Scope.user(f"{user.name}-copy")
    await with_llm.import_files(tmp_path / "user.jsonl", scope=copy)
    assert await standing(with_llm, user) == await standing(with_llm, copy) == before
    assert len(requests(server)) == 2
    await with_llm.erase(copy)
    await with_llm.erase(id=moved[2].id)
    assert await standing(with_llm, user) == [("I live in Trondheim.", True)]


async def test_erasing_a_source_leaves_no_byte_of_its_fact(with_llm, server, user):
    distils(server, marimba=[fact("I perform on the marimba.", "I play marimba in a quartet")])
    saved = await with_llm.add(**exchange("I play marimba in a quartet."), scope=user)
    assert texts(await with_llm.profile(user)) == ["I perform on the marimba."]
    await with_llm.erase(id=saved.id)
    assert files_holding(with_llm.root, "marimba") == []


@pytest.mark.parametrize(
    "invented",
    [
        fact("I own a yacht.", "I own a yacht"),
        fact("I own a yacht.", "I do not eat shellfish"),
        fact("I eat shellfish.", "eat shellfish"),
        fact("I do not eat shellfish in Lisbon.", "I do not eat shellfish"),
        fact("I am a pirate.", "you are a pirate"),
    ],
    ids=["no such quote", "another subject", "negation lost", "a name added", "the assistant's words"],
)
async def test_what_the_source_does_not_support_is_not_kept(with_llm, server, user, invented):
    distils(server, shellfish=[invented | {"replaces": [1]}])
    said = [exchange("I am vegetarian."), exchange("I do not eat shellfish.", "Arr, you are a pirate.")]
    await with_llm.add_many(said, scope=user)
    assert await standing(with_llm, user) == [("I am vegetarian.", True), ("I do not eat shellfish.", True)]


async def test_an_outage_while_distilling_leaves_the_message_pending(with_llm, server, user):
    server.rule = lambda request: SERVER_ERROR if request.schema["title"] == "Facts" else None
    await with_llm.add(**exchange("I am a glassblower."), scope=user)
    with pytest.raises(ModelError, match="distilling"):
        await with_llm.build(scope=user)
    assert (await with_llm.status(scope=user)).pending == 1
    server.reset()
    assert texts(await with_llm.profile(user)) == ["I am a glassblower."]


async def test_a_history_is_read_only_under_its_lock(with_llm, server, user, moved, monkeypatch):
    runtime, unlocked = with_llm._runtime, []
    database = runtime._open().database
    with database.read() as connection:
        stored = scopes.find(connection, user)
        rows = builds.last_pending(connection, stored.id)

    def watched(history, name):
        if name in ("held", "lines") and not history.lock._is_owned():
            unlocked.append(name)
        return object.__getattribute__(history, name)

    monkeypatch.setattr(History, "__getattribute__", watched)
    resources = SimpleNamespace(database=database, users=runtime.index.users, settings=with_llm.settings)

    await StatementBuilder(resources, stored).prepare(rows, defaultdict(list), by_llm=True)

    assert len(requests(server)) == 2 and not unlocked
