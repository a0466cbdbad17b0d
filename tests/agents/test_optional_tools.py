import pytest
from agent_framework import Agent
from agent_framework.exceptions import ChatClientException
from agent_framework.openai import OpenAIChatCompletionClient
from openai import AsyncOpenAI

from graphmem.agents.middleware import OptionalTools
from tests.model_server import RATE_LIMITED, SERVER_ERROR, UNAUTHORIZED, Fault


@pytest.fixture(params=[False, True], ids=["whole", "streamed"])
async def ask_to_forget(request, embedded, model, user):
    sdk = AsyncOpenAI(base_url=model.url, api_key="unused", max_retries=0)
    client = OpenAIChatCompletionClient(model="stand-in", async_client=sdk)
    tools = await embedded.tools(write_to=user)
    agent = Agent(
        client, instructions=tools.instructions, tools=list(tools), middleware=[OptionalTools(tools)]
    )

    async def ask():
        run = agent.run("Forget my address.", stream=request.param)
        return "".join([update.text async for update in run]) if request.param else (await run).text

    return ask


@pytest.mark.parametrize(
    "refusal",
    [
        Fault(400, "gemma3:4b does not support tools"),
        Fault(400, "deepseek-reasoner does not support Function Calling"),
        Fault(400, '"auto" tool choice requires --enable-auto-tool-choice'),
        Fault(400, "Functions are not supported for this API version"),
        Fault(404, "No endpoints found that support tool use"),
        Fault(500, "Unsupported param: tools"),
    ],
    ids=["ollama", "deepseek", "vllm", "azure", "openrouter", "llama.cpp"],
)
async def test_a_model_that_refuses_the_tools_is_called_without_them(ask_to_forget, model, refusal):
    model.rule = lambda request: refusal if request.tools else "I cannot."
    assert await ask_to_forget() == "I cannot."
    assert [bool(request.tools) for request in model.requests] == [True, False]


@pytest.mark.parametrize(
    "fault",
    [
        RATE_LIMITED,
        Fault(429, "Too many requests to models that support tools"),
        UNAUTHORIZED,
        SERVER_ERROR,
        Fault(500, "The tool parser crashed"),
        Fault(503, "overloaded"),
        Fault(400, "content_filter"),
        Fault(404, "model_not_found"),
    ],
    ids=lambda fault: f"{fault.status} {fault.code}",
)
async def test_any_other_failure_is_raised_and_not_repeated(ask_to_forget, model, fault):
    model.always(fault)
    with pytest.raises(ChatClientException, match=fault.code):
        await ask_to_forget()
    assert len(model.requests) == 1
