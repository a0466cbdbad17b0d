"""`graphmem hook AGENT`. It hands the event to the resident process, or else leaves it in the inbox."""

from __future__ import annotations

import json
import os
import socket
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from graphmem.errors import GraphMemoryError, InvalidInputError
from graphmem.guards.root import claim, find_root
from graphmem.hook_folder import HookFolder, read, write
from graphmem.hooks.agents import AGENTS, ANSWERED, PATIENCE

LONGEST = 12
"""Seconds after which a hook ends, whatever it is waiting for."""
_GREETING = 0.25  # Seconds in which a resident process that is ready gives its password.
_MOST_BYTES, _LONGEST_QUEUED = 20_000_000, 100_000


def main(root: str | None, arguments: Sequence[str]) -> None:
    """It never fails: to an agent, exit code 2 means "block the prompt"."""
    folder: HookFolder | None = None

    def report(problem: str) -> None:
        print(f"graphmem: {problem}", file=sys.stderr, flush=True)
        if folder:
            folder.note(problem)

    def give_up() -> None:
        try:
            report(f"A hook gave up after {LONGEST} s: its input did not end, or the disk did not answer.")
        finally:
            os._exit(0)

    watchdog = threading.Timer(LONGEST, give_up)
    watchdog.daemon = True
    watchdog.start()
    try:
        path, source = find_root(Path(root).expanduser().absolute() if root else None)
        claim(path)
        (folder := HookFolder(path)).make()
        # A project's .env counts only for the store that it names.
        start_in = Path.cwd() if source.endswith(".env") else path
        if (event := _event(arguments)) and (context := _deliver(event, folder, start_in)):
            said = {"hookEventName": event["name"], "additionalContext": context}
            os.write(1, json.dumps({"hookSpecificOutput": said}).encode())
    except Exception as error:
        with suppress(OSError):
            report(described(error))


def described(error: Exception) -> str:
    """An unexpected error's message may quote a prompt, so only its place is given."""
    if isinstance(error, GraphMemoryError | OSError):
        return str(error)
    import traceback

    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"Unexpected {type(error).__name__} at {place.filename}:{place.lineno}."


def _event(arguments: Sequence[str]) -> dict[str, Any] | None:
    """None for one that is not ours, such as a tool's or a subagent's."""
    if len(arguments) != 1 or (agent := arguments[0]) not in AGENTS:
        raise InvalidInputError(f"The hook's command must end in one of: {', '.join(AGENTS)}.")
    try:
        given = json.loads(sys.stdin.buffer.read(_MOST_BYTES).decode("utf-8-sig", "replace"))
        name, session = given["hook_event_name"], given["session_id"]
        kind = AGENTS[agent].events.get(name)
    except (ValueError, LookupError, TypeError):
        raise InvalidInputError(
            f"The {agent} hook's input must be a JSON object with hook_event_name and session_id, "
            f"of at most {_MOST_BYTES:,} bytes."
        ) from None
    if kind is None or given.get("agent_id"):
        return None
    reply = given.get("last_assistant_message") or given.get("prompt_response")
    text = given.get("prompt") if kind == "prompt" else reply
    return {
        "name": name,
        "kind": kind,
        "session": str(session),
        "folder": str(Path(str(given.get("cwd") or ".")).absolute()),
        "text": text if isinstance(text, str) else "",
        "cause": given.get("source") or given.get("trigger"),
        "transcript": given.get("transcript_path"),
        "at": time.time(),
    }


def _deliver(event: dict[str, Any], folder: HookFolder, start_in: Path) -> str:
    """Redacting takes half as long as the whole hook, so the inbox is only for when nobody answers."""
    if (context := _ask(event, folder)) is not None:
        return context
    queued = event | {"text": folder.redacted(event["text"], _LONGEST_QUEUED)}
    write(folder.inbox / f"{time.time_ns():020}-{os.getpid()}.json", queued)
    has_failed, patience = _start(folder, start_in), PATIENCE[event["kind"]]
    if event["kind"] not in ANSWERED:
        return ""
    while time.time() < event["at"] + patience:
        if (context := _ask(event, folder)) is not None:
            return context
        if has_failed():
            raise GraphMemoryError("The resident process ended at once. The event waits for the next one.")
        time.sleep(0.05)
    folder.note(f"{event['name']} got no memories: the resident process took over {patience:g} s.")
    return ""


def _ask(event: dict[str, Any], folder: HookFolder) -> str | None:
    """None if no answer came. Each side gives a password first, since the port may be another's by now."""
    with suppress(OSError, ValueError, KeyError), socket.socket() as link, link.makefile("rb") as incoming:
        address = read(folder.address) or {}
        link.settimeout(_GREETING)
        link.connect(("127.0.0.1", address["port"]))
        link.sendall(address["hook"].encode())
        if incoming.read(len(address["resident"])) == address["resident"].encode():
            link.settimeout(max(_GREETING, event["at"] + PATIENCE[event["kind"]] - time.time()))
            link.sendall(json.dumps(event).encode())
            link.shutdown(socket.SHUT_WR)
            return str(json.load(incoming))
    return None


def _start(folder: HookFolder, start_in: Path) -> Callable[[], bool]:
    """Start a resident process that outlives the agent. Returns a test of whether it has failed."""
    import subprocess

    search_path = [*filter(None, [os.environ.get("PYTHONPATH")]), str(Path(__file__).parents[2])]
    child = subprocess.Popen(
        [sys.executable, "-P", "-m", "graphmem.hooks.resident", str(folder.path.parent)],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        cwd=start_in,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(search_path)},
        start_new_session=True,
        creationflags=sum(
            getattr(subprocess, n, 0) for n in ("CREATE_NO_WINDOW", "CREATE_NEW_PROCESS_GROUP")
        ),
    )
    return lambda: bool(child.poll())
