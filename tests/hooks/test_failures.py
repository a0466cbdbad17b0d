"""A hook exits 0 and loses nothing, whatever happens."""

import socket
import subprocess
import sys

import pytest

from graphmem import Scope
from graphmem.guards.root import claim
from graphmem.hook_folder import HookFolder, read, write
from graphmem.sync import GraphMemory
from tests.hooks.conftest import Session, has_ended, hook, resident, stop_resident, wait_until
from tests.support import cli, files_holding, texts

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


def test_what_waits_in_the_inbox_is_redacted_and_can_be_erased(tmp_path, project):
    root = tmp_path / "store"
    for session, folder, said in (
        ("a", project, "mail odile@example.org the zqglaze"),
        ("b", tmp_path, "sweep"),
    ):
        event = {"hook_event_name": "UserPromptSubmit", "session_id": session, "cwd": str(folder)}
        hook(root, event | {"prompt": said}, "codex", GRAPHMEM_LLM="oracle")  # No resident process can start.
    assert files_holding(root, "zqglaze") and not files_holding(root, "odile@")
    with GraphMemory(root) as memory:
        memory.erase(Scope.project(project))
        assert not files_holding(root, "zqglaze")
        try:
            for session, folder in (("a", project), ("b", tmp_path)):
                event = {"hook_event_name": "Stop", "session_id": session, "cwd": str(folder)}
                hook(root, event | {"last_assistant_message": "Done."}, "codex")
            wait_until(lambda: not any(HookFolder(root).inbox.iterdir()))
        finally:
            stop_resident(root)
        assert not memory.list(scope=Scope.project(project))
        assert texts(memory.list(scope=Scope.project(tmp_path))) == ["User: sweep\nAssistant: Done."]


def test_a_prompt_is_not_sent_to_whatever_has_an_old_port(tmp_path, project):
    claim(root := tmp_path / "store")
    (folder := HookFolder(root)).make()
    event = {
        "hook_event_name": "UserPromptSubmit",
        "session_id": "s",
        "cwd": str(project),
        "prompt": "zqglaze",
    }
    with socket.create_server(("127.0.0.1", 0)) as other:
        write(folder.address, {"port": other.getsockname()[1], "hook": "ours", "resident": "theirs"})
        hook(root, event, "codex", GRAPHMEM_LLM="oracle")
        with other.accept()[0] as link, link.makefile("rb") as incoming:
            assert incoming.read() == b"ours"
    assert files_holding(folder.inbox, "zqglaze")


def test_the_resident_process_answers_nobody_without_its_password(root):
    with socket.create_connection(("127.0.0.1", read(HookFolder(root).address)["port"])) as link:
        link.sendall(b"0" * 64)
        assert link.recv(1) == b""
