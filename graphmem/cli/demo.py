"""The main job end to end, on sample text, in a store of its own."""

from __future__ import annotations

import json
import tempfile
from importlib import resources
from typing import Any

from graphmem import GraphMemory, NotReadyError, Scope, UnknownScopeError
from graphmem.cli.app import Json, command, options, run
from graphmem.cli.output import hits_text, show, tell
from graphmem.settings import kept_local


@command()
def demo(as_json: Json = False) -> None:
    """Save, build and search sample text, in a temporary store."""
    if options.root:
        tell("The demo uses a temporary store of its own, and leaves --root alone.")
    with tempfile.TemporaryDirectory(prefix="graphmem-demo-") as root:
        steps = run(lambda memory: _tour(memory, as_json), root=root, llm="none", **kept_local())
    show(steps, as_json, '\nNow try your own:  graphmem add "Demo is in room 4." --scope notes --create')


async def _tour(memory: GraphMemory, quiet: bool) -> list[dict[str, Any]]:
    steps: list[dict[str, Any]] = []

    def step(title: str, result: object, text: object = None) -> None:
        steps.append({"step": title, "result": result})
        if not quiet:
            show(None, False, f"\n== {title}\n{text or result}")

    sample = json.loads(resources.files("graphmem.cli").joinpath("demo.json").read_text(encoding="utf-8"))
    for name, texts in sample["scopes"].items():
        await memory.add_many(texts, scope=Scope(name))
    counts = (f"{len(texts)} in {name}" for name, texts in sample["scopes"].items())
    step("Save under two scopes", ", ".join(counts))
    try:
        await memory.search("anything", on_pending="raise")
    except NotReadyError as error:
        step("The ready gate stops a search before the build", str(error))
    tell("\nCognee is building the graph. The first run also downloads a 90 MB embedding model...")
    step("Build", f"{(await memory.build()).built} memories built and confirmed")
    for scope, question in sample["questions"]:
        hits = await memory.search(question, scope=scope, limit=3)
        step(f"Search {scope or 'the whole graph'}: {question}", hits, hits_text(hits))
    try:
        await memory.search("anything", scope="principle")
    except UnknownScopeError as error:
        step("A misspelled scope is an error, not an empty result", str(error))
    tools = await memory.tools()
    step("Tools for an agent", tools.instructions)
    unrelated = "the orbit of Neptune"
    step(f"A tool says when nothing is relevant: {unrelated}", await tools["search_knowledge"](unrelated))
    return steps
