import logging
import traceback

import pytest

from graphmem import GraphMemory
from graphmem.azure_sign_in import load_credential
from graphmem.errors import ConfigurationError, ModelError
from graphmem.models import load_chat, load_embedder
from graphmem.models.endpoints import endpoint_of
from tests.model_server import CONTENT_FILTERED, SERVER_ERROR, UNAUTHORIZED, Fault
from tests.models.azure_fakes import audience
from tests.support import files_holding, texts

FAKES = "tests.models.azure_fakes"
RESOURCE, PROJECT = "https://cognitiveservices.azure.com", "https://ai.azure.com"


@pytest.fixture
def azure(settings, server):
    def make(credential="Lasting", **changes):
        given = {"llm": "azure", "llm_endpoint": server.origin, "llm_api_key": None}
        given |= {"embedding_provider": "azure", "embedding_model": "vectors"}
        return settings(azure_credential=f"{FAKES}:{credential}", **given | changes)

    return make


def chat_and_embed(settings):
    load_chat(settings).check("answer")
    load_embedder(settings).embed(["note"])


def tokens(server):
    return [request.headers["authorization"].removeprefix("Bearer ") for request in server.requests]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("default", "DefaultAzureCredential"),
        ("cli", "AzureCliCredential"),
        ("managed-identity", "ManagedIdentityCredential"),
    ],
)
def test_each_built_in_choice_makes_its_credential(name, kind):
    assert type(load_credential(name, 60)).__name__ == kind  # Made, and never asked for a token.


@pytest.mark.parametrize("name", ["no_such_module:make", f"{FAKES}:Asynchronous", "builtins:object"])
def test_an_unusable_credential_is_a_wrong_setting(name):
    with pytest.raises(ConfigurationError, match="GRAPHMEM_AZURE_CREDENTIAL"):
        load_credential(name, 60)


@pytest.mark.parametrize(
    ("path", "chat_path", "chat_audience"),
    [
        ("/", "", RESOURCE),
        ("/openai/v1/", "", RESOURCE),
        ("/models", "", RESOURCE),
        ("/models/chat/completions?api-version=2024-05-01-preview", "", RESOURCE),
        ("/api/projects/models/openai/v1/responses", "/api/projects/models", PROJECT),
        ("/openai/deployments/chat/chat/completions?api-version=2024-10-21", "", RESOURCE),
        ("/api/projects/demo", "/api/projects/demo", PROJECT),
    ],
)
def test_endpoints_work_as_the_portal_shows_them(azure, server, path, chat_path, chat_audience):
    chat_and_embed(azure(llm_endpoint=server.origin + path))
    assert [(request.path, audience(request)) for request in server.requests] == [
        (f"{chat_path}/openai/v1/chat/completions", chat_audience),
        ("/openai/v1/embeddings", RESOURCE),
    ]


def test_a_key_and_a_dated_api_need_no_sign_in(azure, server, caplog):
    caplog.set_level(logging.DEBUG)
    chat_and_embed(azure("Failing", llm_api_key="azure-key", azure_api_version="2024-10-21"))
    assert [(r.path, r.headers["api-key"], r.headers.get("authorization")) for r in server.requests] == [
        ("/openai/deployments/chat/chat/completions?api-version=2024-10-21", "azure-key", None),
        ("/openai/deployments/vectors/embeddings?api-version=2024-10-21", "azure-key", None),
    ]
    assert "azure-key" not in caplog.text


@pytest.mark.parametrize(("credential", "distinct"), [("Lasting", 2), ("Expiring", 4)])
def test_a_token_is_kept_until_it_nears_its_end(azure, server, caplog, credential, distinct):
    caplog.set_level(logging.DEBUG)
    settings = azure(credential)
    embedder = load_embedder(settings)
    for _ in range(2):
        load_chat(settings).check("answer")
        embedder.embed(["note"])
    assert len(set(tokens(server))) == distinct
    assert not any(token in caplog.text for token in tokens(server))


def test_a_refused_token_is_renewed_once(azure, server):
    server.always(UNAUTHORIZED)
    with pytest.raises(ModelError, match=r"refused the sign-in.*role"):
        load_chat(azure()).check("answer")
    assert len(set(tokens(server))) == len(server.requests) == 2


@pytest.mark.parametrize(
    ("credential", "words", "limit"), [("Failing", "failed", 60), ("Silent", "timed", 0.2)]
)
def test_a_failed_sign_in_is_reported_as_that(azure, server, credential, words, limit):
    with pytest.raises(ModelError, match=f"embedding.*sign-in.*{words}") as caught:
        load_embedder(azure(credential, llm_timeout=limit)).embed(["note"])
    assert "hunter2" not in "".join(traceback.format_exception(caught.value))
    assert not server.requests


async def test_a_store_on_foundry_outlives_its_tokens(server, scope, tmp_path, monkeypatch, capfd):
    variables = {
        "GRAPHMEM_LLM": "azure",
        "GRAPHMEM_EMBEDDING_PROVIDER": "azure",
        "GRAPHMEM_EMBEDDING_MODEL": "vectors",
        "GRAPHMEM_AZURE_CREDENTIAL": f"{FAKES}:Lasting",
        "GRAPHMEM_DEBUG": "1",
        "AZURE_AI_PROJECT_ENDPOINT": server.foundry_url,
        "AZURE_AI_MODEL_DEPLOYMENT_NAME": "course-model",
    }
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    async with GraphMemory(tmp_path / "store") as memory:
        await memory.add("The kiln fires on Tuesdays", scope=scope)
        assert (await memory.build()).usage.embedding_tokens == 1
        assert (await memory.ask("when is the kiln fired?", scope=scope)).answer
        expired = set(tokens(server))

        def rule(request):
            if request.headers["authorization"].removeprefix("Bearer ") in expired:
                return UNAUTHORIZED
            return CONTENT_FILTERED if "forbidden" in request.text else None

        server.rule = rule
        await memory.add_many(["The glaze is cobalt blue", "A forbidden word"], scope=scope)
        reply = await memory.ask("what colour is the glaze?", scope=scope)
        assert reply.answer and texts(reply.sources)[0] == "The glaze is cobalt blue"
        (failure,) = (await memory.status()).failures
        assert "embedding failed" in failure.cause and "forbidden" not in failure.cause

        server.rule = lambda request: SERVER_ERROR if request.kind == "embeddings" else None
        await memory.add("The wheel is new", scope=scope)
        with pytest.raises(ModelError, match="embedding failed"):
            await memory.search("wheel", scope=scope)
        assert (await memory.status()).pending == 1
    chats = [request for request in server.requests if request.kind == "completions"]
    assert {request.body["model"] for request in chats} == {"course-model"}
    assert not any("wheel is new" in request.text for request in chats)
    logged = "".join(capfd.readouterr())
    assert not any(token in logged or files_holding(memory.root, token) for token in set(tokens(server)))


@pytest.mark.parametrize(
    ("url", "wanted"),
    [
        ("https://r.openai.azure.us", "https://cognitiveservices.azure.us"),
        ("https://r.openai.azure.cn", "https://cognitiveservices.azure.cn"),
        ("https://r.services.ai.azure.us/api/projects/p", "https://ai.azure.us"),
        ("https://azure.us.openai.azure.com", RESOURCE),
    ],
)
def test_a_token_is_for_the_endpoints_own_cloud(azure, url, wanted):
    assert endpoint_of(azure(llm_endpoint=url), "llm").audience == f"{wanted}/.default"  # Nothing is sent.


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        (Fault(400, "Tenant provided in token does not match resource token"), "another tenant.*--tenant"),
        (Fault(403, "AuthenticationTypeDisabled"), "keys disabled.*Remove GRAPHMEM_LLM_API_KEY"),
    ],
)
def test_azures_own_refusals_name_their_cause(azure, server, fault, cause):
    server.always(fault)
    with pytest.raises(ModelError, match=cause):
        load_chat(azure()).check("answer")
    assert len(server.requests) == 1


def test_the_cli_gets_as_long_as_the_timeout():
    assert load_credential("cli", 45)._process_timeout >= 45
