"""`graphmem setup`, always on a home folder of the test's own."""

import asyncio
import json
import os
import subprocess
import sys

import pytest

from graphmem import ConfigurationError, Scope
from graphmem.hooks import installing, json_edit
from graphmem.hooks.agents import AGENTS
from graphmem.sync import GraphMemory
from tests.hooks.conftest import REVERSED, Session, stop_resident, wait_until
from tests.server.conftest import Served
from tests.support import PROJECT, cli, files_holding, texts

THEIRS = '{"hooks": [{"type": "command", "command": "say done // }"}]}'
SETTINGS = [
    "{}",
    '{"hooks":{}}\n',
    '{\n    "model": "\\u00e9 é",\n    "cost": 1.50,\n    "hooks": {\n        "Stop": [ ]\n    }\n}',
    f'\ufeff{{\r\n\t"hooks": {{"SessionStart": [{THEIRS}], "Other": []}},\r\n\t"z": null\r\n}}\r\n',
    f'// mine, "all"\n{{ /* a, b */ "hooks": {{"SessionEnd": [{THEIRS} // last, really\n]}} // end\n}}\n',
    "{ // none yet\n}",
]


def parsed(file):
    return json.loads(json_edit._plain(file.read_bytes().decode()))


@pytest.fixture
def setup(tmp_path, project):
    moved = {agent.variable for agent in AGENTS.values()}
    environment = {name: value for name, value in os.environ.items() if name not in moved}
    environment |= dict.fromkeys(["HOME", "USERPROFILE"], str(tmp_path / "home"))
    environment["HF_HOME"] = os.environ.get("HF_HOME", os.path.expanduser("~/.cache/huggingface"))  # noqa: PTH111
    return lambda root, *arguments, **more: cli(
        "--root", root, "setup", *arguments, env=environment | more, cwd=project, encoding="utf-8"
    )


@pytest.mark.parametrize("agent", AGENTS)
@pytest.mark.parametrize("text", SETTINGS)
def test_other_settings_are_kept_byte_for_byte(tmp_path, agent, text):
    (file := tmp_path / "settings.json").write_bytes(text.encode())
    before, command = parsed(file), installing.command(agent, tmp_path / "it's here")
    installing.install(agent, file, installing.command(agent, None))
    assert installing.install(agent, file, command) and not installing.install(agent, file, command)
    for event in AGENTS[agent].events:
        *theirs, ours = parsed(file)["hooks"][event]
        assert theirs == before.get("hooks", {}).get(event, []) and ours["hooks"][0]["command"] == command
    assert installing.install(agent, file, None)
    assert file.read_bytes() == text.encode()


def test_removal_keeps_what_was_added_since_even_after_the_agent_rewrote_the_file(tmp_path):
    installing.install("codex", file := tmp_path / "hooks.json", installing.command("codex", None))
    settings = parsed(file)
    settings["hooks"]["Stop"].append(json.loads(THEIRS))
    file.write_text(json.dumps(settings, indent=4))
    installing.install("codex", file, None)
    assert [group for groups in parsed(file)["hooks"].values() for group in groups] == [json.loads(THEIRS)]


@pytest.mark.parametrize("data", [b'{"a": 1', b"[]", b'{"hooks": {"Stop": 3}}', "{}".encode("utf-16")])
def test_settings_that_cannot_be_read_are_not_touched(tmp_path, data):
    (file := tmp_path / "settings.json").write_bytes(data)
    with pytest.raises(ConfigurationError, match="was not changed"):
        installing.install("codex", file, "graphmem hook codex")
    assert file.read_bytes() == data


def test_the_plugin_hooks_the_same_events_as_setup():
    [listed] = json.loads((PROJECT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    hooks = json.loads((PROJECT / listed["source"] / "hooks/hooks.json").read_text())["hooks"]
    assert hooks.keys() == AGENTS["claude-code"].events.keys()


@pytest.mark.slow
@pytest.mark.skipif(sys.platform == "win32", reason="The command is run by a POSIX shell.")
def test_setup_imports_only_this_projects_sessions_and_its_command_runs(setup, root, project, tmp_path):
    (past := tmp_path / "home/.claude/projects/any").mkdir(parents=True)
    for name, folder in (("Celsius", project), ("Kelvin", tmp_path)):
        message = {"role": "user", "content": f"From now on always write temperatures in {name}."}
        line = {"type": "user", "sessionId": name, "parentUuid": None, "cwd": str(folder), "message": message}
        (past / f"{name}.jsonl").write_text(json.dumps(line) + "\n")
    assert "1 past session: graphmem setup claude-code --import" in setup(root, "claude-code").stderr
    assert (done := setup(root, "claude-code", "--import")).returncode == 0, done.stderr

    file = tmp_path / "home/.claude/settings.json"
    command = parsed(file)["hooks"]["SessionStart"][0]["hooks"][0]["command"]
    (project / "json.py").write_text("raise SystemExit(2)")
    wait_until(Session(root, project).start)
    event = json.dumps({"hook_event_name": "SessionStart", "session_id": "set up"})
    told = subprocess.run(
        command, shell=True, input=event, cwd=project, capture_output=True, text=True
    ).stdout
    assert "Celsius" in told and "Kelvin" not in told
    (project / "json.py").unlink()
    assert setup(tmp_path / "unused", "claude-code", "--remove").returncode == 0 and not file.exists()


@pytest.mark.slow
def test_a_team_shares_a_projects_memory_on_its_server(setup, root, embedded, scope, project, tmp_path):
    served, rule = Served(embedded, 100_000), "From now on always write temperatures in Celsius."
    team = "codex", "--server", served.url, "--scope", scope.name
    try:
        asyncio.run(embedded.warm_up())
        assert "may not write" in setup(root, *team, GRAPHMEM_TOKEN=served.token(reads=(scope,))).stderr
        assert "401" in setup(root, *team, GRAPHMEM_TOKEN="gm_wrong").stderr
        assert (done := setup(root, *team, GRAPHMEM_TOKEN=served.token(writes=(scope,)))).returncode == 0, (
            done.stderr
        )
        Session(root, project).exchange(f"{rule} Ask odile@example.org why.", "I will.")
        Session(root, project).exchange("why does the relay chatter", "It needs two degrees of hysteresis.")
        Session(root, tmp_path).exchange("plan my zqholiday", "Gladly.")
        later = Session(root, project)
        told = (
            later.start(),
            later.prompt("Stop the relay's chatter"),
            later.prompt("The relay still chatters"),
        )
        assert "Celsius" in told[0] and "".join(told).count("hysteresis") == 1
        for exchange in REVERSED:
            Session(root, project).exchange(*exchange)
        told = Session(root, project).prompt("What retention policy does InfluxDB have?")
        assert 0 < told.index("go with InfluxDB") < told.index("plain SQLite")
        assert files_holding(embedded.root, "odile@") == files_holding(embedded.root, "zqholiday") == []
    finally:
        served.stop()
    Session(root, project).exchange("is the kiln cool yet", "Not before noon.")
    assert "waits to be saved" in cli("--root", root, "doctor").stdout
    setup(root, "codex", "--server", "none")
    stop_resident(root)
    Session(root, project).start()
    with GraphMemory(root) as memory:
        wait_until(lambda: any("noon" in text for text in texts(memory.list(scope=Scope.project(project)))))
