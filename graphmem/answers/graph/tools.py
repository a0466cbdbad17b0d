"""The graph's questions as an agent's tools. They read the scopes that the program chose, and no others."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias, TypeVar

from graphmem import prompt
from graphmem.answers.graph import questions
from graphmem.answers.graph.values import Edge, Node, Nodes, Steps
from graphmem.errors import InvalidInputError, UnknownEntityError
from graphmem.guards import gate
from graphmem.guards.identity import Bound
from graphmem.ledger.store import Store
from graphmem.values import Tool, counted, unbuilt_notes

T = TypeVar("T", Node, Nodes, Steps)
_Answer: TypeAlias = tuple[list[str], list[str]]  # Lines of stored text, and notes.
_RELATIONS, _MEMORIES, _ENTITIES = 30, 5, 100
_SHOWN = 400  # Characters of a memory.


def graph_tools(bounds: Sequence[Bound], refusal: Callable[[str], str]) -> list[Tool]:
    """Over all that `bounds` read between them."""
    runtime = bounds[0].runtime

    async def answer(say: Callable[[T], _Answer], question: Callable[..., T], *args: Any) -> str:
        waited: list[str] = []
        for bound in bounds:
            waited += await bound.wait()
        scopes = [bound.scope for bound in bounds if bound.scope]
        if any(bound.scope is None for bound in bounds):
            scopes += await runtime.call(Store.scopes, private=False)
        try:
            found: T = await gate.read(runtime, list(dict.fromkeys(scopes)) or None, "stale", question, *args)
        except (UnknownEntityError, InvalidInputError) as error:
            return refusal(prompt.frame([prompt.as_data(str(error))]))  # It may quote stored names.
        lines, notes = say(found)
        notes += [*unbuilt_notes(found.pending, found.failed), *dict.fromkeys(waited)]
        return prompt.frame((prompt.as_data(" ".join(line.split())) for line in lines), notes)

    async def look_up_entity(name: str, as_of: str | None = None) -> str:
        """Get what is known about one person, place or thing: its relations, and the latest memories of it.

        Args:
            name: Its name. The user is called "User".
            as_of: An ISO date, to get what was known then. Leave it out for today.
        """
        return await answer(_about, questions.entity, name, as_of or None)

    async def find_path(a: str, b: str, as_of: str | None = None) -> str:
        """Find how two people, places or things are connected, step by step.

        Args:
            a: The name of one. The user is called "User".
            b: The name of the other.
            as_of: An ISO date, to use only what was known then. Leave it out for today.
        """
        return await answer(_steps, questions.path, a, b, as_of or None)

    async def list_entities(type: str | None = None, as_of: str | None = None) -> str:
        """List the people, places and things that are known, the most mentioned first.

        Args:
            type: Only this type, such as person, place or organisation. Leave it out for all.
            as_of: An ISO date, to list what was known then. Leave it out for today.
        """
        return await answer(_listing, questions.entities, type or None, as_of or None)

    return [look_up_entity, find_path, list_entities]


def _about(node: Node) -> _Answer:
    edges = sorted(node.relations, key=lambda edge: not edge.replaced)[-_RELATIONS:]
    cited = {edge.memories[-1].id for edge in edges if edge.quote}
    others = [memory for memory in node.memories if memory.id not in cited]
    lines = [_title(node), *map(_line, edges)]
    for memory in others[-_MEMORIES:]:
        lines.append(f"- Mentioned ({memory.at.date()}, {memory.id}): {_around(node.name, memory.text)}")
    notes = _left_out(len(node.relations) - _RELATIONS, "relation")
    return lines, notes + _left_out(len(others) - _MEMORIES, "memory")


def _around(name: str, text: str) -> str:
    start = max(0, text.casefold().find(name.casefold()) - _SHOWN // 2) if len(text) > _SHOWN else 0
    return "…" * bool(start) + text[start : start + _SHOWN] + "…" * (len(text) > start + _SHOWN)


def _steps(steps: Steps) -> _Answer:
    return [_line(step) for step in steps], [] if steps else ["No steps lead from one to the other."]


def _listing(nodes: Nodes) -> _Answer:
    notes = _left_out(len(nodes) - _ENTITIES, "entity") if nodes else ["No such entities are known."]
    return [f"- {_title(node)}" for node in nodes[:_ENTITIES]], notes


def _title(node: Node) -> str:
    also = f"; also called {', '.join(node.also)}" if node.also else ""
    return f"{node.name} ({node.type}; {counted(len(node.memories))}{also})"


def _line(edge: Edge) -> str:
    last = edge.memories[-1]
    return f"- {edge}" + ("" if edge.basis == "ontology" else f" [{last.at.date()}, {last.id}] {edge.quote}")


def _left_out(number: int, noun: str) -> list[str]:
    return [f"Not listed: {counted(number, noun)}. A search finds more."] if number > 0 else []
