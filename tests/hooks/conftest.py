"""One root and one resident process for all these tests. Each test has projects of its own."""

import json
import os
import subprocess
import sys
import time
import uuid

import psutil
import pytest

from graphmem.hook_folder import HookFolder, read

EVENTS = {
    "claude-code": ("UserPromptSubmit", "Stop", "last_assistant_message"),
    "codex": ("UserPromptSubmit", "Stop", "last_assistant_message"),
    "gemini": ("BeforeAgent", "AfterAgent", "prompt_response"),
}
REVERSED = [
    (
        "let's go with InfluxDB for the firing logs",
        "I added `logs/store.py`, which writes each firing's readings to InfluxDB with a retention policy.",
    ),
    (
        "the Pi keeps running out of memory. we've switched to plain SQLite now",
        "I rewrote `logs/store.py` to write each firing's readings to one table, and removed the old client.",
    ),
]


def hook(root, given, *arguments, **environment):
    command = [sys.executable, "-m", "graphmem", "--root", str(root), "hook", *arguments]
    data = given if isinstance(given, bytes) else json.dumps(given, ensure_ascii=False).encode()
    done = subprocess.run(command, input=data, capture_output=True, env=os.environ | environment)
    assert done.returncode == 0, done.stderr
    return done


def wait_until(condition):
    deadline = time.time() + 180
    while not condition():
        assert time.time() < deadline
        time.sleep(0.05)


def resident(root):
    address = read(HookFolder(root).address)
    return address and psutil.Process(address["pid"])


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def stop_resident(root):
    if process := resident(root):
        HookFolder(root).address.unlink()
        wait_until(lambda: has_ended(process))


class Session:
    """Plays an agent's side."""

    def __init__(self, root, folder, agent="claude-code"):
        self.root, self.folder, self.agent, self.id = root, folder, agent, str(uuid.uuid4())

    def send(self, name, **fields):
        event = {"hook_event_name": name, "session_id": self.id, "cwd": str(self.folder), **fields}
        printed = hook(self.root, {"transcript_path": None, **event}, self.agent).stdout
        wait_until(lambda: not any(HookFolder(self.root).inbox.glob("*.json")))
        if not printed:
            return ""
        output = json.loads(printed)["hookSpecificOutput"]
        assert output["hookEventName"] == name
        return output["additionalContext"]

    def start(self, source="startup"):
        return self.send("SessionStart", source=source)

    def prompt(self, text, **fields):
        return self.send(EVENTS[self.agent][0], prompt=text, **fields)

    def exchange(self, said, reply):
        told = self.prompt(said)
        assert self.send(EVENTS[self.agent][1], **{EVENTS[self.agent][2]: reply}) == ""
        return told


@pytest.fixture(scope="package")
def root(tmp_path_factory):
    root = tmp_path_factory.mktemp("hooks") / "store"
    first = Session(root, tmp_path_factory.mktemp("first"))
    first.exchange("Never put secrets in the example configuration.", "Understood.")
    wait_until(Session(root, first.folder).start)
    yield root
    stop_resident(root)


@pytest.fixture
def project(tmp_path):
    (folder := tmp_path / "kiln 窑").mkdir()
    return folder


@pytest.fixture
def session(root, project):
    """Makes a new session, by default in the test's project."""
    return lambda folder=project, agent="claude-code": Session(root, folder, agent)
