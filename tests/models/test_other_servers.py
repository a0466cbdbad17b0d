"""Servers that speak OpenAI's protocol in their own way."""

import pytest
from pydantic import BaseModel

from graphmem import GraphMemory, Scope
from graphmem.errors import ModelError
from graphmem.models import load_chat, load_embedder
from graphmem.models.base import BadReply
from tests.model_server import Fault, ModelServer

REFUSED = Fault(400, "invalid_request_error")


class Town(BaseModel):
    name: str


async def test_a_server_with_no_json_mode_is_asked_in_words(settings, server):
    server.rule = lambda request: REFUSED if "response_format" in request.body else 'Here: {"name": "York"}'
    chat = load_chat(settings())
    assert await chat.fill("extraction", "Find the town.", "I live in York.", Town) == Town(name="York")
    server.requests.clear()
    await chat.fill("extraction", "Find the town.", "I live in York.", Town)
    (request,) = server.requests
    assert "JSON Schema" in request.text


@pytest.mark.parametrize(
    ("refused", "sent"),
    [
        ((), {"max_tokens": 500}),
        (("max_tokens",), {"max_completion_tokens": 500}),
        (("max_tokens", "max_completion_tokens"), {}),
    ],
)
async def test_a_reply_is_bounded_under_whichever_name_the_server_takes(settings, server, refused, sent):
    server.rule = lambda request: REFUSED if request.body.keys() & refused else "Yes."
    assert await load_chat(settings(llm_max_tokens=500)).reply("answer", "Answer.", "Is it?") == "Yes."
    assert {name: value for name, value in server.requests[-1].body.items() if "max" in name} == sent


async def test_a_limit_beyond_the_models_context_is_dropped_and_the_schema_is_kept(settings, server):
    refusal = Fault(400, "This model's maximum context length is 4096 tokens. However, you requested 8200")
    server.rule = lambda request: refusal if any("max" in name for name in request.body) else {"name": "York"}
    assert await load_chat(settings()).fill("extraction", "Find the town.", "York.", Town) == Town(
        name="York"
    )
    assert all(request.schema for request in server.requests)


@pytest.mark.parametrize("words", ["Bad request", "Unknown field: response_format", "Too many tokens"])
@pytest.mark.parametrize("refused", [{"response_format"}, {"max_tokens"}, {"response_format", "max_tokens"}])
async def test_a_server_works_whatever_words_it_refuses_a_parameter_in(settings, server, words, refused):
    server.rule = lambda request: Fault(400, words) if request.body.keys() & refused else {"name": "York"}
    chat = load_chat(settings())
    assert await chat.fill("extraction", "Find the town.", "York.", Town) == Town(name="York")
    server.requests.clear()
    await chat.fill("extraction", "Find the town.", "York.", Town)
    assert len(server.requests) == 1


async def test_a_server_that_refuses_everything_costs_no_later_request_its_options(settings, server):
    server.rule = lambda request: REFUSED
    chat = load_chat(settings())
    with pytest.raises(ModelError, match="whatever the text"):
        await chat.fill("extraction", "Find the town.", "York.", Town)
    assert len(server.requests) == 6
    server.rule = lambda request: {"name": "York"}
    await chat.fill("extraction", "Find the town.", "York.", Town)
    assert server.requests[-1].schema and "max_tokens" in server.requests[-1].body


async def test_a_refused_text_that_names_a_parameter_changes_no_later_request(settings, server):
    server.rule = lambda request: REFUSED if "max_tokens" in request.text else {"name": "York"}
    chat = load_chat(settings())
    with pytest.raises(BadReply):
        await chat.fill("extraction", "Find the town.", "Set max_tokens and response_format.", Town)
    await chat.fill("extraction", "Find the town.", "York.", Town)
    assert server.requests[-1].schema and "max_tokens" in server.requests[-1].body


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("They want a town.\n</think>\n\nYork.", "York."),
        ("<think>A town.</think>York.", "York."),
        (
            [
                {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]},
                {"type": "text", "text": "York."},
            ],
            "York.",
        ),
        ("Write <think>x</think> around it.", "Write <think>x</think> around it."),
    ],
)
def test_reasoning_stays_out_of_the_answer(settings, content, said):
    assert load_chat(settings())._said("answer", {"choices": [{"message": {"content": content}}]}) == said


async def test_doctor_finds_a_model_that_chats_but_cannot_extract(server, tmp_path):
    server.always("Hello there!")
    async with GraphMemory(tmp_path, llm="openai", llm_model="chat", llm_endpoint=server.url) as memory:
        await memory.add("Tea is at four.", scope=Scope("notes"))
        report = str(await memory.doctor())
    assert "The extractor (llm) is not usable" in report and "wrong shape" in report


def test_batches_shrink_to_what_an_embedding_service_takes(settings, server):
    texts = [f"note {number}" for number in range(70)]
    expected = load_embedder(settings(embedding_provider="openai", embedding_model="vectors")).embed(texts)
    embedder = load_embedder(settings(embedding_provider="openai", embedding_model="vectors"))
    server.rule = lambda request: (
        REFUSED if len(request.body["input"]) > 10 or "bad" in request.text else None
    )
    assert (embedder.embed(texts) == expected).all()
    server.requests.clear()
    embedder.embed(texts)
    assert [len(request.body["input"]) for request in server.requests] == [8] * 8 + [6]
    with pytest.raises(BadReply):
        embedder.embed([*texts, "bad"])


def test_loopback_is_never_proxied(settings, server, monkeypatch):
    with ModelServer() as proxy:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy", "ALL_PROXY"):
            monkeypatch.setenv(name, proxy.origin)
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        load_chat(settings()).check("answer")
    assert (len(server.requests), proxy.requests) == (1, [])


def test_a_reply_cut_off_names_the_setting(settings):
    with pytest.raises(ModelError, match="GRAPHMEM_LLM_MAX_TOKENS"):
        load_chat(settings())._said("answer", {"choices": [{"finish_reason": "length"}]})
