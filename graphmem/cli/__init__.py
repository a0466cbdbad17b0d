"""The `graphmem` command. Importing a module of commands adds them to `app`."""

import importlib
import pkgutil

from graphmem.cli.app import app, main

for _module in pkgutil.iter_modules(__path__):
    importlib.import_module(f"{__name__}.{_module.name}")
app.registered_commands.sort(key=lambda command: command.name or "")

__all__ = ["app", "main"]
