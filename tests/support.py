"""Helpers that several test modules share."""

import asyncio
import contextlib
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest

from graphmem import Entity, Extraction
from graphmem.extraction import LocalExtractor
from tests.servers import MissingServer

PROJECT = Path(__file__).parents[1]


@contextlib.contextmanager
def needs_server():
    """Skips a test whose server is not installed; in CI that is a failure."""
    try:
        yield
    except MissingServer as missing:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(str(missing))


def cli(*arguments, **options):
    """Run the real command in a process of its own."""
    command = [sys.executable, "-m", "graphmem", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, stdin=subprocess.DEVNULL, **options)


def texts(memories):
    return [memory.text for memory in memories]


def files_holding(root, text):
    """The files under the root in which a byte search finds the text, in any letter case."""
    needle = text.lower().encode()
    files = (path for path in Path(root).rglob("*") if path.is_file())
    return [path for path in files if needle in path.read_bytes().lower() or needle in os.fsencode(path)]


def builders(root):
    """The builder processes that work on this root."""
    parents = {}
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error, OSError):  # It is starting, ending or someone else's.
            if "graphmem.builder.child" in process.cmdline() and process.cwd() == str(root):
                parents[process] = process.ppid()
    # On Windows, a virtual environment's python.exe only launches the real one.
    return [process for process in parents if process.pid not in parents.values()]


async def until(condition, seconds=120):
    async with asyncio.timeout(seconds):
        while not (result := condition()):
            await asyncio.sleep(0.02)
    return result


class FussyExtractor(LocalExtractor):
    """The real extractor, but it fails on a text with a word from the file `refuse` in the root."""

    async def extract(self, text, speaker=None):
        refused = Path("refuse").read_text().split() if Path("refuse").exists() else []
        if any(word in text for word in refused):
            raise RuntimeError(f"cannot parse {text!r}")
        if "UNBUILDABLE" in text:  # Passes here, and fails inside Cognee.
            return Extraction(entities=(Entity(None, "name"),))
        return await super().extract(text, speaker)
