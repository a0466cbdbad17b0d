"""The public surface, a line for each thing that a program can rely on.

`python -m tests.released.api` adds today's lines to api.txt. It never removes one.
"""

import dataclasses
import importlib
import inspect
from pathlib import Path

import graphmem
from tests.docs.cli_page import commands

PINNED = Path(__file__).with_name("api.txt")
# What the methods return, and the agent integrations.
ELSEWHERE = {
    "graphmem.doctor": ["Report", "Finding"],
    "graphmem.consolidate": ["Consolidation", "Merge", "Contradiction", "Rule"],
    "graphmem.files.values": ["ImportReport", "ExportReport"],
    "graphmem.graph_view.page": ["GraphPage"],
    "graphmem.sessions.session": ["Session"],
    "graphmem.sessions.working": ["WorkingMemory"],
    "graphmem.agents": ["GraphMemoryContextProvider", "GraphMemoryFileStore", "GraphMemoryHistoryProvider"],
}


def surface():
    public = {f"graphmem.{name}": getattr(graphmem, name) for name in graphmem.__all__}
    for module, names in ELSEWHERE.items():
        public |= {f"{module}.{name}": getattr(importlib.import_module(module), name) for name in names}
    lines = {line for name, value in public.items() for line in describe(name, value)}
    for name, command in commands().items():
        lines.add(f"graphmem {name}")
        arguments = [parameter for parameter in command.params if parameter.param_type_name == "argument"]
        lines |= {f"graphmem {name} argument {n}: {argument.name}" for n, argument in enumerate(arguments)}
        options = [parameter for parameter in command.params if parameter not in arguments]
        lines |= {
            f"graphmem {name} {flag}" for option in options for flag in option.opts + option.secondary_opts
        }
    return lines


def describe(name, value):
    yield name
    if not inspect.isclass(value):
        yield from parameters(name, value)
        return
    ours = [base for base in value.__mro__ if base.__module__.startswith("graphmem")]
    if issubclass(value, BaseException):
        yield from (f"{name} is a {base.__name__}" for base in value.__mro__[1:-1])
    if dataclasses.is_dataclass(value):
        yield from (f"{name}.{field.name}" for field in dataclasses.fields(value))
    for member in {member for base in ours for member in vars(base)}:
        if not member.startswith("_") or (member == "__init__" and is_made_by_callers(value)):
            yield f"{name}.{member}"
            yield from parameters(f"{name}.{member}", getattr(value, member, None))


def is_made_by_callers(value):
    made = ("GraphMemory", "Scope", "Entity", "Relation", "Extraction")
    return value.__name__ in made or value.__module__.startswith("graphmem.agents")


def parameters(name, function):
    if not (inspect.isfunction(function) or inspect.ismethod(function)):
        return
    given = [p for p in inspect.signature(function).parameters.values() if p.name != "self"]
    required = [
        p.name for p in given if p.default is p.empty and p.kind not in (p.VAR_KEYWORD, p.VAR_POSITIONAL)
    ]
    yield f"{name} is {'async' if inspect.iscoroutinefunction(function) else 'plain'}, requires {required}"
    for position, parameter in enumerate(given):
        place = f"position {position}" if parameter.kind is parameter.POSITIONAL_OR_KEYWORD else "keyword"
        default = getattr(parameter.default, "__name__", repr(parameter.default))
        yield f"{name}({parameter.name}): {place}" + (
            "" if parameter.default is parameter.empty else f" = {default}"
        )


if __name__ == "__main__":
    earlier = PINNED.read_text().splitlines() if PINNED.exists() else []
    PINNED.write_text("\n".join(sorted(surface().union(earlier))) + "\n")
