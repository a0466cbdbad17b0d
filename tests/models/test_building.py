import sys
import threading

import pytest

from graphmem import GraphMemory
from graphmem.answers.ask import NOTHING_STORED
from graphmem.errors import BuildError, ConfigurationError, ModelError
from graphmem.values import Usage
from tests import model_server as stand_in
from tests.graph_view.test_page import data_of
from tests.model_server import INPUT_TOKENS, OUTPUT_TOKENS
from tests.support import texts


def sent(server):
    return [request.body["messages"][-1]["content"] for request in server.requests]


def notes(count):
    return [f"Shelf {number} holds jars" for number in range(count)]


def graph(*facts):
    names = {name for source, _, target in facts for name in (source, target)}
    return {
        "nodes": [{"id": f"id {name}", "name": name, "type": "Thing", "description": ""} for name in names],
        "edges": [
            {"source_node_id": f"id {source}", "relationship_name": label, "target_node_id": target}
            for source, label, target in facts
        ],
    }


async def test_only_new_text_is_sent_and_only_to_the_chat_model(with_llm, server, scope):
    await with_llm.add_many(notes(20), scope=scope)
    steps = []
    report = await with_llm.build(scope=scope, progress=lambda step: steps.append(step.done))
    assert (report.built, report.usage) == (20, Usage(20 * INPUT_TOKENS, 20 * OUTPUT_TOKENS))
    assert steps == [0, 16, 20]
    assert sorted(sent(server)) == sorted(notes(20))
    assert server.requests[0].schema["title"] == "KnowledgeGraph"
    assert "knowledge graph" in server.requests[0].text
    server.reset()
    added = await with_llm.add("The cellar is damp", scope=scope)
    assert texts(await with_llm.search("wet basement", scope=scope))[0] == "The cellar is damp"
    await with_llm.forget(added.id)
    assert (await with_llm.cognee_search("jars", scope=scope)).hits  # Cognee's dataset is made anew.
    assert sent(server) == ["The cellar is damp"]


async def test_a_correction_sends_only_the_part_that_changed(with_llm, server, scope):
    paragraphs = [f"Chapter {number} goes on and on. " * 25 for number in range(4)]
    await with_llm.add("\n\n".join(paragraphs), scope=scope, key="book")
    await with_llm.build(scope=scope)
    assert len(sent(server)) == 4
    server.reset()
    await with_llm.add("\n\n".join(paragraphs) + "The end.", scope=scope, key="book")
    assert "The end." in (await with_llm.search("the end", scope=scope))[0].text
    (part,) = sent(server)
    assert part.endswith("The end.")


async def test_the_models_relations_show_in_search(with_llm, server, scope):
    graphs = {
        "Odile runs Crumb House": graph(("Odile", "Manages", "Crumb House"), ("Odile", "is", "Odile")),
        "the house gets its ovens from Norfund": graph(("Crumb House", "buys_from", "Norfund")),
    }
    graphs["Odile runs Crumb House"]["edges"] += graph(("Odile", "knows", "Nobody"))["edges"]
    server.rule = lambda request: graphs.get(request.body["messages"][-1]["content"])
    await with_llm.add_many([*graphs, *notes(6)], scope=scope)
    first, second, *_ = await with_llm.search("What does Odile manage?", scope=scope)
    assert texts([first, second]) == list(graphs)
    assert any("manages" in reason for reason in first.via)
    assert "Crumb House" in second.path
    assert "manages" in (await with_llm.cognee_search("What does Odile manage?", scope=scope)).context


async def test_what_a_model_invents_is_dropped_and_i_is_the_speaker(with_llm, server, scope):
    reply = graph(("I", "met", "Ivan Roth"), ("I", "knows", "Alice"), ("Assistant", "greets", "I"))
    for node in reply["nodes"]:
        node["type"] = "Person"
    server.always(reply)
    await with_llm.add("I met Ivan.", scope=scope, speaker="Nora")
    data = data_of(await with_llm.visualize(scope=scope))
    names = [entity["name"] for entity in data["entities"]]
    assert [(names[a], label, names[b]) for a, label, b in data["parts"][0]["relations"]] == [
        ("Nora", "met", "Ivan")
    ]
    assert len(names) == 2 and sent(server) == ["Nora: I met Ivan."]


async def test_the_users_own_prompt_and_entity_types_are_used(server, tmp_path, scope):
    own = {"extraction_prompt": "Find {{ machines }}.", "entity_types": ["Machine", "site"]}
    with pytest.raises(ConfigurationError, match="is for an LLM"):
        GraphMemory(tmp_path, **own)
    reply = graph(("Bertha", "parked_at", "Bay 3"), ("Ivan", "drives", "Bertha"))
    for node in reply["nodes"]:
        node["type"] = {"Bertha": "machine", "Bay 3": "Site", "Ivan": "Person"}[node["name"]]
    server.always(reply)
    async with GraphMemory(
        tmp_path, llm="openai", llm_model="chat", llm_endpoint=server.url, **own
    ) as memory:
        await memory.add("Ivan left Bertha at Bay 3.", scope=scope)
        entities = data_of(await memory.visualize(scope=scope))["entities"]
    assert {each["name"]: each["type"] for each in entities} == {"Bertha": "machine", "Bay 3": "site"}
    instructions = server.requests[0].body["messages"][0]["content"]
    assert instructions.startswith("Find {{ machines }}.") and "machine, site" in instructions


async def test_extraction_is_concurrent_within_its_bound(with_llm, server, scope):
    together, room, faults = threading.Barrier(4, timeout=60), threading.Semaphore(4), []

    def rule(_):
        if not room.acquire(blocking=False):
            faults.append("a fifth request")
        together.wait()
        room.release()

    server.rule = rule
    await with_llm.add_many(notes(8), scope=scope)
    assert (await with_llm.build(scope=scope)).built == 8
    assert not faults and len(server.requests) == 8


async def test_a_bad_reply_fails_only_its_memory(with_llm, server, scope):
    bad = {"Riddle one": "I would rather not.", "Riddle two": {}, "Riddle three": stand_in.CONTENT_FILTERED}
    server.rule = lambda request: bad.get(request.body["messages"][-1]["content"])
    await with_llm.add_many([*bad, *notes(2)], scope=scope)
    with pytest.raises(BuildError, match="extraction failed") as caught:
        await with_llm.build(scope=scope)
    assert len(caught.value.failures) == 3 and "Riddle" not in str(caught.value)
    assert sorted(texts(await with_llm.search("jars", scope=scope))) == notes(2)
    server.reset()
    assert (await with_llm.build(scope=scope)).built == 3


async def test_an_exhausted_quota_keeps_what_was_paid_for_and_leaves_the_rest_pending(
    with_llm, server, scope
):
    paid = notes(2)
    server.rule = lambda request: None if request.text.endswith(tuple(paid)) else stand_in.QUOTA_EXHAUSTED
    await with_llm.add_many(notes(30), scope=scope)
    with pytest.raises(ModelError, match=r"extraction failed.*quota"):
        await with_llm.search("jars", scope=scope)
    status = await with_llm.status(scope=scope)
    assert (status.ready, status.pending, status.failed) == (2, 28, 0)
    assert len(server.requests) <= 6
    with pytest.raises(ModelError, match="quota"):
        await with_llm.build(reextract=True)
    assert (await with_llm.status(scope=scope)).ready == 2
    server.reset()
    await with_llm.build(scope=scope)
    assert sorted(sent(server)) == sorted(notes(30)[2:])


async def test_a_silent_endpoint_times_out_and_the_note_stays_pending(server, scope, tmp_path):
    server.always(stand_in.HANG)
    chat = {"llm": "openai", "llm_model": "chat", "llm_endpoint": server.url, "llm_timeout": 1}
    async with GraphMemory(tmp_path / "store", **chat) as memory:
        await memory.add("The cellar is damp", scope=scope)
        with pytest.raises(ModelError, match=r"extraction failed.*timed out"):
            await memory.build()
        assert (await memory.status()).pending == 1
    assert len(server.requests) == 1


async def test_an_answer_rests_on_its_sources_alone(with_llm, server, scope, user):
    await with_llm.add("The cellar is damp", scope=scope)
    await with_llm.add("My cellar hides a safe", scope=user)
    await with_llm.build(scope=[scope, user])
    server.script("It is damp.", stand_in.UNAUTHORIZED)
    reply = await with_llm.ask("How is the cellar?", scope=scope)
    assert (reply.answer, texts(reply.sources)) == ("It is damp.", ["The cellar is damp"])
    assert reply.usage == Usage(INPUT_TOKENS, OUTPUT_TOKENS)
    assert sent(server)[-1] == f"{reply.context}\n\nQuestion: How is the cellar?"
    with pytest.raises(ModelError, match=r"answer failed.*sign-in"):
        await with_llm.ask("How is the cellar?", scope=scope)


async def test_with_no_memories_the_model_is_not_asked(with_llm, server, user):
    assert (await with_llm.ask("How is the cellar?", scope=user)).answer == NOTHING_STORED
    assert not server.requests


async def test_a_missing_setting_is_not_reported_as_no_memories(tmp_path, user):
    async with GraphMemory(tmp_path / "store", llm="azure") as memory:
        with pytest.raises(ConfigurationError, match="AZURE_AI_PROJECT_ENDPOINT"):
            await memory.ask("How is the cellar?", scope=user)


async def test_the_doctor_checks_the_llm_without_loading_cognee(with_llm, server):
    server.always(stand_in.QUOTA_EXHAUSTED)
    assert "quota is exhausted" in str(await with_llm.doctor())
    assert "cognee" not in sys.modules
