"""The LLM path against a real server and a very poor model. It tests the protocol, not quality.

Run it on demand, with llama.cpp's `llama-server` on PATH or in GRAPHMEM_TEST_BIN:

    pip install gguf
    pytest tests/models/llama_cpp.py
"""

import json
import urllib.request
from contextlib import suppress

import pytest
from huggingface_hub import snapshot_download

from graphmem import BuildError, GraphMemory, ModelError, Scope
from tests.models.gguf_file import convert
from tests.servers import Server, program
from tests.support import texts

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
NOTES = ["Ada Lovelace works at Globex.", "The kiln is fired on Tuesdays."]
SCOPE = Scope("notes")


class LlamaCpp(Server):
    def __init__(self):
        self.program = program("llama-server")
        super().__init__()
        self.url = f"http://127.0.0.1:{self.port}"
        convert(
            snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]),
            self.folder / "model.gguf",
        )

    def command(self):
        return [
            self.program,
            "-m",
            "model.gguf",
            "--host",
            "127.0.0.1",
            "--port",
            str(self.port),
            "-c",
            "4096",
            "--threads",
            "1",
            "-np",
            "1",
        ]

    def answers(self):
        with suppress(OSError), urllib.request.urlopen(f"{self.url}/health") as reply:
            return json.load(reply)["status"] == "ok"
        return False


@pytest.fixture(scope="module")
def chat():
    with LlamaCpp() as server:
        yield {
            "llm": "openai",
            "llm_model": "smol",
            "llm_endpoint": server.url,
            "llm_concurrency": 1,
            "llm_max_tokens": 120,
        }


async def test_a_poor_model_loses_no_memory_and_its_output_is_bounded(chat, tmp_path):
    async with GraphMemory(tmp_path, **chat, llm_timeout=300) as memory:
        await memory.add_many(NOTES, scope=SCOPE)
        with suppress(BuildError):
            await memory.build()
        status = await memory.status()
        print(status, *status.failures, sep="\n")
        assert (status.ready + status.failed, status.pending) == (len(NOTES), 0)
        assert all("reply" in failure.cause for failure in status.failures)
    async with GraphMemory(tmp_path, **chat, extractor="local", llm_timeout=300) as memory:
        await memory.build()
        assert texts(await memory.search("When is the kiln fired?", limit=1)) == [NOTES[1]]
        reply = await memory.ask("When is the kiln fired?", limit=1)
        print(reply.answer, reply.usage)
        assert reply.answer and 0 < reply.usage.output_tokens <= 120


async def test_doctor_reaches_the_model_and_a_slow_reply_names_the_setting(chat, tmp_path):
    async with GraphMemory(tmp_path, **chat, llm_timeout=300) as memory:
        await memory.add(NOTES[0], scope=SCOPE)
        assert "The chat model openai:smol is not usable" not in str(await memory.doctor())
    async with GraphMemory(tmp_path, **chat, llm_timeout=0.05) as memory:
        with pytest.raises(ModelError, match="raise GRAPHMEM_LLM_TIMEOUT"):
            await memory.build()
