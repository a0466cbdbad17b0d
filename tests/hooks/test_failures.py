"""A hook exits 0 and loses nothing, whatever happens."""

import subprocess
import sys

import pytest

from graphmem import Scope
from graphmem.hook_folder import HookFolder
from graphmem.sync import GraphMemory
from tests.hooks.conftest import Session, has_ended, hook, resident, stop_resident, wait_until
from tests.support import cli, texts

pytestmark = pytest.mark.slow


def test_the_hook_loads_nothing_heavy():
    code = "import sys, graphmem.__main__, graphmem.hooks.client; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"numpy", "sqlalchemy", "typer", "asyncio"}.isdisjoint(loaded.split())


def test_bad_input_prints_nothing_and_doctor_names_it(tmp_path):
    root = tmp_path / "store"
    for given in (b"", b"\xff\xfe{", b"[]", b'{"hook_event_name": []}', b"[" * 100_000):
        assert hook(root, given, "codex").stdout == b""
    assert hook(root, {}, "cursor").stdout == hook(root, {}).stdout == b""
    report = cli("--root", root, "doctor").stdout
    assert "must be a JSON object" in report and "claude-code, codex, gemini" in report


def test_a_root_that_is_no_store_is_left_alone(tmp_path):
    (tmp_path / "thesis.txt").touch()
    done = hook(tmp_path, {"hook_event_name": "SessionStart", "session_id": "s"}, "claude-code")
    assert b"not a graphmem store" in done.stderr
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


def test_exchanges_outlast_a_resident_process_that_cannot_start_is_killed_or_idles(tmp_path, project):
    root = tmp_path / "store"
    event = {"session_id": "s", "cwd": str(project)}
    asked = event | {"hook_event_name": "UserPromptSubmit", "prompt": "preheat to cone 6"}
    try:
        hook(root, asked, "claude-code", GRAPHMEM_LLM="oracle")
        wait_until(lambda: any("GRAPHMEM_LLM" in line for line in HookFolder(root).problems()))
        Session(root, project).start()
        (killed := resident(root)).kill()
        wait_until(lambda: has_ended(killed))
        answered = event | {"hook_event_name": "Stop", "last_assistant_message": "It is heating."}
        hook(root, answered, "claude-code", GRAPHMEM_HOOK_IDLE="0.5")
        wait_until(lambda: not HookFolder(root).address.exists())
    finally:
        stop_resident(root)
    with GraphMemory(root) as memory:
        saved = texts(memory.list(scope=Scope.project(project)))
    assert saved == ["User: preheat to cone 6\nAssistant: It is heating."]
