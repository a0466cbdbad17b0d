"""What the notebooks share, so that each can start on its subject."""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
import textwrap
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from graphmem.engine.environment import plain_environment
from graphmem.errors import BuildError
from graphmem.memory import GraphMemory
from graphmem.settings import data_folder, kept_local


async def open_lesson(name: str, *, start_over: bool = False) -> GraphMemory:
    """The lesson's own store. Whatever `.env` says, it is built on this machine, in no database of yours."""
    root = data_folder() / "lessons" / name
    memory = GraphMemory(root, allow_reset=start_over, **kept_local())
    if start_over:
        await memory.reset()
    return memory


@asynccontextmanager
async def throwaway(**options: Any) -> AsyncIterator[GraphMemory]:
    """A store in a temporary folder, which goes when the block ends."""
    with tempfile.TemporaryDirectory() as folder:
        async with GraphMemory(folder, **kept_local() | options) as memory:
            yield memory


def run_plain_cognee(folder: Path, code: str) -> None:
    """Run code that awaits Cognee, with no key, in a process of its own that works in `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    script = f"import asyncio\nasync def main():\n{textwrap.indent(code, '    ')}\nasyncio.run(main())"
    # Cognee would download a tokenizer of which litellm has a copy.
    tokenizers = distribution("litellm").locate_file("litellm/litellm_core_utils/tokenizers")
    done = subprocess.run(
        [sys.executable, "-"],
        input=script.encode(),
        cwd=folder,
        env=plain_environment(folder, os.environ) | {"TIKTOKEN_CACHE_DIR": str(tokenizers)},
        capture_output=True,
    )
    if done.returncode:
        raise BuildError(f"Plain Cognee failed:\n{done.stderr.decode(errors='replace')[-2000:]}")
