"""The real agents against a stand-in model. On demand, and on Linux: pytest tests/hooks/real_agents.py

Each is installed from npm into a folder of the test's own, or found in GRAPHMEM_TEST_AGENTS, a folder that
npm has installed them into. It runs with a new home folder, no inherited environment, and only loopback.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from graphmem import Scope
from graphmem.sync import GraphMemory
from tests.hooks import stand_in
from tests.hooks.conftest import stop_resident
from tests.support import PROJECT, texts

INSTALLED = os.environ.get("GRAPHMEM_TEST_AGENTS")
URL = f"http://127.0.0.1:{stand_in.PORT}"
RULE = "From now on always write temperatures in Celsius."
TASK = "Which file has the kiln controller's schedule?"
GRAPHMEM = [sys.executable, "-m", "graphmem"]
CODEX_SETTINGS = f"""model = "m"
model_provider = "stand-in"
model_providers.stand-in = {{name = "stand-in", base_url = "{URL}/v1", wire_api = "responses"}}
"""
# What a user does with /hooks: Codex lists the hooks, and its settings record each one as trusted.
TRUST = """
import json, pathlib, subprocess
codex = subprocess.Popen(["codex", "app-server"], stdin=-1, stdout=-1, text=True, bufsize=1)
calls = {"initialize": {"clientInfo": {"name": "test", "version": "1"}}, "hooks/list": {"cwds": []}}
for method, params in calls.items():
    print(json.dumps({"id": method, "method": method, "params": params}), file=codex.stdin)
    reply = next(each for each in map(json.loads, codex.stdout) if each.get("id") == method)
codex.communicate()
with (pathlib.Path.home() / ".codex/config.toml").open("a") as file:
    for h in reply["result"]["data"][0]["hooks"]:
        print(f'[hooks.state."{h["key"]}"]', f'trusted_hash = "{h["currentHash"]}"', sep="\\n", file=file)
"""
AGENTS = {
    "claude-code": ("@anthropic-ai/claude-code", ["claude", "-p"]),
    "codex": ("@openai/codex", ["codex", "exec", "--skip-git-repo-check"]),
    "gemini": ("@google/gemini-cli", ["gemini", "-m", "gemini-2.5-flash", "-p"]),
}


@pytest.fixture
def run(agent, tmp_path, project):
    """Runs commands in the project, and gives what each sent to the model."""
    modules, home, path = Path(INSTALLED or tmp_path, "node_modules"), tmp_path / "home", tmp_path / "bin"
    for folder in (home / ".codex", home / ".gemini", path):
        folder.mkdir(parents=True)
    if not INSTALLED:
        npm = ["npm", "install", "--ignore-scripts", "--prefix", tmp_path, "--cache", tmp_path / "npm"]
        subprocess.run([*npm, AGENTS[agent][0]], check=True)
    programs = {name: shutil.which(name) for name in ("node", "unshare", "ip", "sh", "bash", "env")}
    programs |= {name: modules / ".bin" / name for name in ("codex", "gemini")}
    programs["claude"] = next(modules.glob("@anthropic-ai/claude-code-linux-*/claude"), "missing")
    programs["graphmem"] = Path(sys.executable).with_name("graphmem")
    for name, program in programs.items():
        (path / name).symlink_to(program)
    (home / ".codex/config.toml").write_text(CODEX_SETTINGS)
    (home / ".gemini/settings.json").write_text('{"security": {"auth": {"selectedType": "gemini-api-key"}}}')
    environment = {
        "HOME": home,
        "PATH": str(path),
        "PYTHONPATH": PROJECT,
        "GRAPHMEM_ROOT": tmp_path / "store",
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "HF_HUB_OFFLINE": "1",
        "ANTHROPIC_BASE_URL": URL,
        "ANTHROPIC_API_KEY": "stand-in",
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "GOOGLE_GEMINI_BASE_URL": URL,
        "GEMINI_API_KEY": "stand-in",
        "GEMINI_CLI_TRUST_WORKSPACE": "true",
    }

    def run(*commands):
        isolated = ["unshare", "--map-root-user", "--net", sys.executable, stand_in.__file__]
        done = subprocess.run(
            [*isolated, json.dumps(commands)],
            env=environment,
            cwd=project,
            stdout=subprocess.PIPE,
            check=True,
        )
        for each in (runs := json.loads(done.stdout)):
            assert each["code"] == 0, each["said"]
        return ["".join(each["sent"][-1:]) for each in runs]

    yield run
    stop_resident(tmp_path / "store")


@pytest.mark.parametrize("agent", AGENTS)
def test_past_and_hooked_sessions_reach_a_later_one(agent, run, tmp_path, project):
    ask, trust = AGENTS[agent][1], [[sys.executable, "-c", TRUST]] * (agent == "codex")
    setup = [*GRAPHMEM, "setup", agent]
    *_, second, third, _, fourth = run(
        [*ask, RULE],
        [*setup, "--import"],
        *trust,
        [*ask, "The glaze kiln is the one by the door."],
        [*ask, "Where is the glaze kiln?"],
        [*setup, "--remove"],
        [*ask, TASK],
    )
    assert RULE in second and third.count(RULE) == 1 and "by the door" in third
    assert RULE not in fourth
    with GraphMemory(tmp_path / "store") as memory:
        saved = texts(memory.list(scope=Scope.project(project)))
    assert saved[0] == f"User: Where is the glaze kiln?\nAssistant: {stand_in.REPLY}"
    assert saved[2:] == [f"User: {RULE}\nAssistant: {stand_in.REPLY}"]


@pytest.mark.parametrize("agent", ["claude-code"])
def test_the_plugin_tells_the_rules_and_again_after_a_compaction(agent, run):
    *_, second, _, third = run(
        ["claude", "plugin", "validate", str(PROJECT)],
        ["claude", "plugin", "marketplace", "add", str(PROJECT)],
        ["claude", "plugin", "install", "graphmem@graphmem"],
        ["claude", "-p", RULE],
        ["claude", "-p", TASK],
        ["claude", "-c", "-p", "/compact"],
        ["claude", "-c", "-p", "Go on"],
    )
    assert second.count(RULE) == third.count(RULE) == 1
