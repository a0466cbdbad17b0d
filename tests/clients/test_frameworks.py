"""The manual's examples, each in a new environment with the client and its framework's newest release."""

import os
import re
import subprocess
import sys

import pytest

from tests.model_server import ModelServer
from tests.servers import MissingServer
from tests.support import PROJECT, needs_server, texts

EXAMPLES = re.findall(r"^```py\n(.*?)^```", (PROJECT / "docs/client.md").read_text("utf-8"), re.M | re.S)


def uv(*arguments):
    done = subprocess.run(
        [sys.executable, "-m", "uv", "--system-certs", *arguments], capture_output=True, text=True
    )
    with needs_server():
        if "Failed to fetch" in done.stderr:
            raise MissingServer(f"The package index cannot be reached. {done.stderr}")
    assert done.returncode == 0, done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(("package", "module"), [("openai-agents", "agents"), ("pydantic-ai", "pydantic_ai")])
async def test_an_agent_remembers_from_one_run_to_the_next(served, user, tmp_path, package, module):
    [example] = [each for each in EXAMPLES if f"from {module} import" in each]
    python = tmp_path / "env" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    uv("venv", "--python", sys.executable, tmp_path / "env")
    uv("pip", "install", "--python", python, "--upgrade", package, PROJECT / "clients/python")
    assert not [
        *tmp_path.glob("env/**/site-packages/cognee"),
        *tmp_path.glob("env/**/site-packages/graphmem"),
    ]
    with ModelServer() as model:
        model.script("Noted.", "A lentil curry.")
        settings = {
            "GRAPHMEM_URL": served.url,
            "GRAPHMEM_TOKEN": served.token(user=user),
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_KEY": "none",
            "OPENAI_AGENTS_DISABLE_TRACING": "1",
        }
        done = subprocess.run(
            [python, "-I", "-c", example], env=os.environ | settings, capture_output=True, text=True
        )
    assert done.stdout.splitlines()[-2:] == ["Noted.", "A lentil curry."], done.stderr
    assert "allergic to peanuts" in model.requests[-1].text
    assert texts(await served.memory.list(scope=user)) == [
        "User: What should I cook tonight?\nAssistant: A lentil curry.",
        "User: I am allergic to peanuts.\nAssistant: Noted.",
    ]
