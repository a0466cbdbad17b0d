"""The documented surface, a line for each thing that a program can rely on.

`python -m tests.released.api` adds today's lines to api.txt. It never removes one.
"""

import dataclasses
import importlib
import inspect
import re
from pathlib import Path

import graphmem
from graphmem import agents
from tests.docs.cli_page import commands
from tests.support import PROJECT

PINNED = Path(__file__).with_name("api.txt")
# What the methods return. Their fields are documented, but not where they are defined.
RETURNED = {
    "graphmem.doctor": ["Report", "Finding"],
    "graphmem.consolidate": ["Consolidation", "Merge", "Contradiction", "Rule"],
    "graphmem.files.values": ["ImportReport", "ExportReport"],
    "graphmem.graph_view.page": ["GraphPage"],
    "graphmem.sessions.session": ["Session"],
    "graphmem.sessions.working": ["WorkingMemory"],
}
INTEGRATIONS = [
    "GraphMemoryContextProvider",
    "GraphMemoryFileStore",
    "GraphMemoryHistoryProvider",
    "GraphMemoryLangGraphStore",
]


def surface():
    public = {f"graphmem.{name}": getattr(graphmem, name) for name in graphmem.__all__}
    public |= {f"graphmem.agents.{name}": getattr(agents, name) for name in INTEGRATIONS}
    for module, names in RETURNED.items():
        public |= {name: getattr(importlib.import_module(module), name) for name in names}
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


def documented(lines):
    """Without the lines about methods and fields that the README, the lessons and the manual never name."""
    pages = {PROJECT / "README.md", *PROJECT.glob("docs/*.md"), *PROJECT.glob("notebooks/*.ipynb")}
    text = " ".join(page.read_text(encoding="utf-8") for page in pages if page.name != "architecture.md")
    words = {"__init__", *re.findall(r"\w+", text)}
    return {
        line for line in lines if not (member := re.search(r"[A-Z]\w*\.(\w+)", line)) or member[1] in words
    }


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
    PINNED.write_text("\n".join(sorted(documented(surface()).union(earlier))) + "\n")
