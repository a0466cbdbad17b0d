import logging
import traceback

import numpy as np
import pytest
from pydantic import BaseModel

from graphmem.doctor import probes
from graphmem.errors import ConfigurationError, ModelError
from graphmem.models import load_chat, load_embedder
from graphmem.models.base import BadReply
from graphmem.models.usage import metered
from graphmem.values import Usage
from tests import model_server as stand_in
from tests.model_server import Fault
from tests.models.conftest import KEY
from tests.servers import free_port

TEXT = "The vault code is quince"


class Fruit(BaseModel):
    name: str


def hosted(settings):
    return load_embedder(settings(embedding_provider="openai", embedding_model="vectors"))


async def test_a_reply_comes_with_its_tokens(settings, server):
    server.script("<think>Hmm.</think> Plum.")
    with metered() as meter:
        assert await load_chat(settings()).reply("answer", "Be brief.", TEXT) == "Plum."
    (request,) = server.requests
    assert (request.path, request.headers["authorization"]) == ("/v1/chat/completions", f"Bearer {KEY}")
    assert meter.usage == Usage(stand_in.INPUT_TOKENS, stand_in.OUTPUT_TOKENS)


def test_a_compatible_server_needs_no_key_and_never_gets_openais(settings, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-for-openai")
    monkeypatch.setenv("OPENAI_ORG_ID", "org-for-openai")
    load_chat(settings(llm_api_key=None, llm_endpoint=server.origin)).check("answer")
    (request,) = server.requests
    assert request.path == "/v1/chat/completions"
    assert "authorization" not in request.headers
    assert "for-openai" not in str(request.headers)


@pytest.mark.parametrize(
    ("fault", "words", "requests"),
    [
        (stand_in.HANG, "timed out", 1),
        (stand_in.STALL, "timed out", 1),
        (stand_in.QUOTA_EXHAUSTED, "quota is exhausted", 1),
        (stand_in.UNAUTHORIZED, "refused the sign-in", 1),
        (stand_in.RATE_LIMITED, "rate-limited", 3),
        (Fault(429, "slow_down", {"retry-after": "3600"}), "rate-limited", 1),
        (stand_in.SERVER_ERROR, "out of order", 3),
        (Fault(404, "model_not_found"), "was not found", 1),
        (Fault(307, "moved", {"location": "/v1/chat/completions"}), "was not found", 1),
        (Fault(400, "bad_parameter"), "whatever the text", 2),
        (Fault(200, "not_a_reply"), "OpenAI's format", 1),
    ],
)
@pytest.mark.parametrize("stage", ["answer", "embedding"])
async def test_an_outage_is_named_and_bounded(settings, server, stage, fault, words, requests):
    server.always(fault)
    timeout = 2 if words == "timed out" else 60
    chosen = settings(llm_timeout=timeout, embedding_provider="openai", embedding_model="vectors")
    with pytest.raises(ModelError, match=f"The {stage} failed.*{words}") as caught:
        if stage == "embedding":
            load_embedder(chosen).embed([TEXT])
        else:
            await load_chat(chosen).reply(stage, "Be brief.", TEXT)
    assert not isinstance(caught.value, BadReply)
    other_forms = 2 if (stage, words) == ("answer", "whatever the text") else 0
    assert len(server.requests) == requests + other_forms
    shown = "".join(traceback.format_exception(caught.value))
    assert KEY not in shown and "quince" not in shown


def test_a_server_that_is_not_running_is_named(settings):
    chosen = settings(llm_endpoint=f"http://127.0.0.1:{free_port()}/v1", llm_retries=0)
    with pytest.raises(ModelError, match=r"cannot be reached.*GRAPHMEM_LLM_ENDPOINT"):
        load_chat(chosen).check("answer")


async def test_a_passing_fault_is_retried_with_the_whole_request(settings, server):
    server.script(stand_in.RATE_LIMITED, stand_in.SERVER_ERROR, "Plum.")
    assert await load_chat(settings()).reply("answer", "Be brief.", TEXT) == "Plum."
    assert [TEXT in request.text for request in server.requests] == [True] * 3


async def test_debug_logs_hold_neither_text_nor_key(settings, caplog):
    caplog.set_level(logging.DEBUG)
    await load_chat(settings()).reply("answer", "Be brief.", TEXT)
    hosted(settings).embed([TEXT])
    assert "HTTP Request" in caplog.text
    assert KEY not in caplog.text and "quince" not in caplog.text


async def test_a_refusal_of_one_text_blames_that_text(settings, server):
    server.rule = lambda request: stand_in.CONTENT_FILTERED if "quince" in request.text else None
    with pytest.raises(BadReply, match="refused this text"):
        await load_chat(settings()).fill("extraction", "Name the fruit.", TEXT, Fruit)
    with pytest.raises(BadReply, match="refused this text"):
        hosted(settings).embed(["apple", TEXT])


async def test_a_server_without_schemas_is_asked_for_plain_json(settings, server):
    server.rule = lambda request: (
        Fault(400, "unsupported") if request.schema else '```\n{"name": "quince"}\n```'
    )
    chat = load_chat(settings())
    assert await chat.fill("extraction", "Name the fruit.", TEXT, Fruit) == Fruit(name="quince")
    server.requests.clear()
    await chat.fill("extraction", "Name the fruit.", TEXT, Fruit)
    (request,) = server.requests
    assert request.text.count("JSON Schema") == 1


async def test_a_reply_in_the_wrong_shape_gets_one_more_try(settings, server):
    server.script("A quince, I think.", {"name": "quince"}, {"fruit": "quince"}, "quince")
    chat = load_chat(settings())
    assert (await chat.fill("extraction", "Name the fruit.", TEXT, Fruit)).name == "quince"
    with pytest.raises(BadReply, match="wrong shape") as caught:
        await chat.fill("extraction", "Name the fruit.", TEXT, Fruit)
    assert "quince" not in "".join(traceback.format_exception(caught.value))


def test_hosted_vectors_are_unit_rows_in_order(settings, server):
    embedder, texts = hosted(settings), [f"note {number}" for number in range(150)]
    with metered() as meter:
        vectors = embedder.embed(texts)
    assert (len(server.requests), meter.usage.embedding_tokens) == (3, 150)
    assert np.allclose(np.linalg.norm(vectors, axis=1), 1)
    assert np.allclose(vectors[149], embedder.embed(["note 149"])[0])


def test_the_doctors_probes_cover_the_chat_model_and_the_extractor(settings, server):
    assert list(probes(settings(llm="none"))) == ["The extractor (local)"]
    chat, extractor = probes(settings()).values()
    chat(), extractor()
    assert [bool(request.schema) for request in server.requests] == [False, True]
    server.always(stand_in.UNAUTHORIZED)
    with pytest.raises(ModelError, match="GRAPHMEM_LLM_API_KEY"):
        chat()
    with pytest.raises(ConfigurationError, match="GRAPHMEM_LLM"):
        probes(settings(llm="none", extractor="llm"))["The extractor (llm)"]()
