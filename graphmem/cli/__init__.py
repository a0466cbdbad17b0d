"""The `graphmem` command. Importing a module of commands adds them to `app`."""

from graphmem.cli import building, demo, finding, removing, saving  # noqa: F401
from graphmem.cli.app import app, main

__all__ = ["app", "main"]
