import json
import os
import pty
import subprocess
import sys

import pytest

from graphmem import GraphMemory, Progress
from graphmem.scheduling.progress import progress_bar
from tests.support import cli


@pytest.fixture
def graphmem(tmp_path):
    """Runs a command on a store of the test's own, checks its exit code, and returns its output."""

    def run(*arguments, code=0):
        done = cli("--root", "store", *arguments, cwd=tmp_path)
        assert done.returncode == code, done.stderr
        assert "Traceback" not in done.stderr
        return done.stderr if code else json.loads(done.stdout) if "--json" in arguments else done.stdout

    return run


def test_the_demo_runs_anywhere_and_leaves_nothing_behind(tmp_path, monkeypatch):
    monkeypatch.setenv("GRAPHMEM_ROOT", str(tmp_path / "mine"))
    done = cli("demo", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "1. Code should read plainly" in done.stdout
    assert "Nothing relevant is stored" in done.stdout
    assert list(tmp_path.iterdir()) == []


def test_a_memorys_whole_life(graphmem, tmp_path):
    assert "--create" in graphmem("add", "Demo is in room 4.", "--scope", "notes", code=2)
    note = graphmem("add", "Demo is in room 4.", "--scope", "notes", "--create", "--no-build", "--json")
    assert graphmem("status", "--json")["pending"] == 1
    assert "graphmem build" in graphmem("doctor")
    assert "not built" in graphmem("search", "demo", "--on-pending", "raise", code=1)

    graphmem("update", note["id"], "Demo is in [bold]room 9\x1b[2J.")
    (hit,) = graphmem("search", "demo", "--scope", "notes", "--json")
    assert (hit["id"], hit["scope"], bool(hit["via"])) == (note["id"], "notes", True)
    assert "[bold]room 9\\x1b[2J" in graphmem("search", "demo")
    assert "room 9" in graphmem("ask", "demo", "--json")["context"]
    assert "Did you mean 'notes'" in graphmem("search", "demo", "--scope", "note", code=2)
    assert [version["state"] for version in graphmem("history", note["id"], "--json")] == [
        "superseded",
        "current",
    ]

    graphmem("backup", "all.zip")
    graphmem("forget", note["id"])
    assert graphmem("list", "--json") == []
    assert cli("--root", "new", "restore", "all.zip", cwd=tmp_path).returncode == 0
    assert "room 9" in cli("--root", "new", "context", "demo", cwd=tmp_path).stdout


def test_reset_and_erase_are_on_purpose(graphmem):
    graphmem("add", "Keep me.", "--scope", "notes", "--create", "--no-build")
    assert graphmem("add", "Mail a@example.org", "--user", "u1", "--no-build", "--json")["redacted"] == [
        "email"
    ]
    assert "--allow-reset" in graphmem("reset", "--yes", code=2)
    assert "--allow-reset" in graphmem("erase", "--scope", "notes", "--yes", code=2)
    assert "empty" in graphmem("reset", "--allow-reset", "--scope", "", code=2)
    assert "empty" in graphmem("erase", "--user", "", code=2)
    snapshot = graphmem("reset", "--allow-reset", "--yes", "--json")
    assert f"graphmem restore {snapshot['id']}" in graphmem("doctor")
    assert graphmem("restore", "--json") == {"restored": 2}
    assert graphmem("erase", "--user", "u1", "--json") == {"erased": 1}
    assert [scope["name"] for scope in graphmem("scopes", "--json")] == ["notes"]
    assert [entry["action"] for entry in graphmem("audit", "--json")] == ["reset", "restore", "erase"]


def test_on_a_terminal_reset_asks_first(graphmem, tmp_path):
    graphmem("add", "Keep me.", "--scope", "notes", "--create", "--no-build")
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"n\n")
    command = [sys.executable, "-m", "graphmem", "--root", tmp_path / "store", "reset", "--allow-reset"]
    done = subprocess.run(command, stdin=terminal, capture_output=True, text=True)
    os.close(keyboard)
    os.close(terminal)
    assert done.returncode == 1
    assert "notes" in done.stderr
    assert len(graphmem("list", "--json")) == 1


async def test_the_doctor_names_the_root_and_its_source_and_creates_nothing(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("GRAPHMEM_ROOT=store\n")
    monkeypatch.chdir(tmp_path)
    report = await GraphMemory().doctor("anything")
    assert (
        f"{tmp_path / 'store'}, chosen by GRAPHMEM_ROOT in {tmp_path / '.env'}" in report.problems[0].answer
    )
    assert not (tmp_path / "store").exists()


async def test_the_doctor_finds_a_misspelled_scope_and_a_memory_in_another(embedded, scope, other):
    note = await embedded.add("The zeppelin is moored at Hangar Twelve.", scope=other)
    await embedded.add("Bread needs yeast.", scope=scope)
    await embedded.build(scope=[scope, other])
    assert f"Did you mean '{scope}'" in (await embedded.doctor(scope=scope.name[:-1])).problems[0].fix
    (elsewhere,) = (await embedded.doctor("Where is the zeppelin?", scope=scope)).problems
    assert note.id in elsewhere.answer
    assert elsewhere.fix.endswith(f"--scope {other}")
    assert (await embedded.doctor("Where is the zeppelin?", scope=other)).ok


@pytest.mark.parametrize("watched", [False, True])
def test_a_long_build_draws_a_bar_on_a_terminal_alone(monkeypatch, capsys, watched):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: watched)
    monkeypatch.delitem(sys.modules, "ipykernel", raising=False)
    with progress_bar() as show:
        show(Progress(250, 1000))
    drawn = capsys.readouterr().err
    assert "250/1,000 memories" in drawn if watched else drawn == ""
