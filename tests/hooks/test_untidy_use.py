"""Untidy prompts, sessions and settings. No resident process is needed."""

import json
import os
import time

import pytest

from graphmem import GraphMemory, Scope
from graphmem.files.chats.coding_agents import typed
from graphmem.guards.root import claim
from graphmem.hook_folder import HookFolder
from graphmem.hooks import installing
from graphmem.hooks.sessions import Event, Session, Sessions


@pytest.mark.parametrize(
    "prompt",
    [
        "Make the <error-message> component red. Never use inline styles.",
        "Add a <command-palette> to the header.",
        "<task>Port the parser. Always use pnpm.</task>",
    ],
)
def test_a_persons_own_tags_are_kept(prompt):
    assert typed(prompt) == prompt


@pytest.mark.parametrize(
    "added", ["<task-notification>cut sho", "<turn_aborted>x</turn_aborted>", "<skill>x</skill>"]
)
def test_a_hosts_tags_are_not(added):
    assert typed(added) == ""


def test_a_session_that_passes_through_a_parent_folder_keeps_projects_apart(tmp_path):
    session = Session("s")
    for name in "ab":
        (tmp_path / name / ".git").mkdir(parents=True)
    for folder in (tmp_path / "a", tmp_path, tmp_path / "a", tmp_path, tmp_path / "b"):
        session.follow(Event("UserPromptSubmit", "prompt", "s", str(folder), "go", None, None, 0))
        assert Scope(**session.project) == Scope.project(folder)


def test_the_hook_is_removed_from_a_group_that_the_user_has_added_to(tmp_path):
    installing.install("codex", file := tmp_path / "hooks.json", installing.command("codex", None))
    settings, theirs = json.loads(file.read_text()), {"type": "command", "command": "say done"}
    settings["hooks"]["Stop"][0]["hooks"].append(theirs)
    file.write_text(json.dumps(settings))
    installing.install("codex", file, None)
    assert json.loads(file.read_text())["hooks"]["Stop"] == [{"hooks": [theirs]}]


async def test_a_session_that_was_heard_long_ago_is_not_offered_for_import(tmp_path, monkeypatch):
    monkeypatch.setenv("CODEX_HOME", str(tmp_path / "codex"))
    (past := tmp_path / "codex/sessions/2026").mkdir(parents=True)
    (past / "rollout.jsonl").write_text(json.dumps({"payload": {"id": "s", "cwd": str(tmp_path)}}))
    claim(tmp_path / "store")
    async with GraphMemory(tmp_path / "store") as memory:
        (folder := HookFolder(memory.root)).make()
        assert installing.past_sessions("codex", Scope.project(tmp_path), folder)
        sessions = Sessions(memory, folder)
        await sessions.answer(Event("SessionEnd", "end", "s", str(tmp_path), "", None, None, time.time()))
        os.utime(folder.session("s"), (0, 0))
        await sessions.catch_up()
    assert not folder.session("s").exists()
    assert not installing.past_sessions("codex", Scope.project(tmp_path), folder)
