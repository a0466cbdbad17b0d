"""Measures what the hooks tell a coding agent at a new task, beside vectors on the same exchanges."""

from __future__ import annotations

import asyncio
import functools
import json
import shutil
import subprocess
import sys
import time
from argparse import Namespace
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median
from typing import Any

import graphmem
from benchmarks.data import BenchmarkError
from benchmarks.lives.scores import within
from benchmarks.running import Results, common_parser, run, table
from graphmem import Scope
from graphmem.answers.briefing import brief
from graphmem.models.local import load_local_embedder
from graphmem.prompt import estimate_tokens
from graphmem.settings import DEFAULT_EMBEDDING_MODEL
from graphmem.sync import GraphMemory

Project = dict[str, Any]
_KINDS = ("convention", "decision", "reversed", "gotcha")


def _with_hooks(project: Project, work: Path) -> tuple[list[str], float]:
    """All that both hooks print for each question, and a prompt hook's time against a bare Python's."""
    shutil.rmtree(work, ignore_errors=True)
    (folder := work / "project").mkdir(parents=True)
    command = [sys.executable, "-m", "graphmem", "--root", str(work / "store"), "hook", "claude-code"]
    printed: list[str] = []

    def hook(name: str, session: str, **fields: str) -> None:
        event = {"hook_event_name": name, "session_id": session, "cwd": str(folder), **fields}
        out = subprocess.run(command, input=json.dumps(event), capture_output=True, text=True, check=True)
        printed.append(out.stdout and json.loads(out.stdout)["hookSpecificOutput"]["additionalContext"])

    contexts, ratios = [], []
    try:
        for at, who, said, reply in project["exchanges"]:
            hook("UserPromptSubmit", f"{who} {at[:10]}", prompt=said)
            hook("Stop", f"{who} {at[:10]}", last_assistant_message=reply)
        with GraphMemory(work / "store") as memory:
            memory.build(scope=Scope.project(folder))
        for number, question in enumerate(project["questions"]):
            hook("SessionStart", session := f"task {number}", source="startup")
            start = time.perf_counter()
            hook("UserPromptSubmit", session, prompt=question["ask"])
            between = time.perf_counter()
            subprocess.run([sys.executable, "-c", "import json, urllib.request"], check=True)
            ratios.append((between - start) / (time.perf_counter() - between))
            contexts.append("\n".join(printed[-2:]))
    finally:
        (work / "store/hooks/resident.json").unlink(missing_ok=True)
    (work / "contexts.json").write_text(json.dumps(contexts, indent=1))
    return contexts, median(ratios)


async def _with_a_shared_scope(project: Project, root: Path) -> list[str]:
    """What a team's server gives both hooks for each question."""
    team = Scope("team")
    async with graphmem.GraphMemory(root) as memory:
        for at, who, said, reply in project["exchanges"]:
            messages = [{"role": "user", "content": said, "at": at}, {"role": "assistant", "content": reply}]
            await memory.remember(messages, scope=team, thread=f"{who} {at[:10]}")
        await memory.build(scope=team)
        tell, told = functools.partial(brief, memory._runtime, team), set[str]()
        start = await tell("", True, told)
        return [f"{start}\n{await tell(each['ask'], False, set(told))}" for each in project["questions"]]


def _with_vectors(project: Project, budget: int) -> list[str]:
    embed = load_local_embedder(DEFAULT_EMBEDDING_MODEL).embed
    texts = [f"User: {said}\nAgent: {reply}" for _, _, said, reply in project["exchanges"]]
    scores = embed([question["ask"] for question in project["questions"]]) @ embed(texts).T
    return [within(budget, (texts[n] for n in (-row).argsort()[:80])) for row in scores]


def score(questions: Sequence[dict[str, Any]], contexts: Sequence[str]) -> Results:
    """A reversed decision counts in every context that has it, whatever was asked."""

    def has(context: str, phrases: Sequence[str]) -> bool:
        return all(phrase.casefold() in context.casefold() for phrase in phrases)

    covered = [
        (q["kind"], has(context, q["current"])) for q, context in zip(questions, contexts, strict=True)
    ]
    stale = [has(c, q["current"]) for q in questions if q["stale"] for c in contexts if has(c, q["stale"])]
    tokens = list(map(estimate_tokens, contexts))
    return {
        "covered": f"{fmean(is_covered for _, is_covered in covered):.2f}",
        **{kind: f"{covered.count((kind, True))}/{sum(k == kind for k, _ in covered)}" for kind in _KINDS},
        "without its reversal": f"{stale.count(False)}/{len(stale)}",
        "tokens": f"{fmean(tokens):,.0f}",
        "most": f"{max(tokens):,}",
    }


def told(projects: dict[str, Project], options: Namespace) -> Results:
    results: Results = {"rows": {}, "time": {}}
    for name, project in projects.items():
        contexts, results["time"][name] = _with_hooks(project, options.work / "projects" / name)
        results["rows"][f"{name}: hooks"] = score(project["questions"], contexts)
        contexts = asyncio.run(_with_a_shared_scope(project, options.work / "projects" / name / "store"))
        results["rows"][f"{name}: a team's server"] = score(project["questions"], contexts)
        for budget in (1000, 2000):
            contexts = _with_vectors(project, budget)
            results["rows"][f"{name}: vectors, {budget:,}"] = score(project["questions"], contexts)
    return results


def report(results: Results) -> dict[str, str]:
    rows, times = results["told"]["rows"], results["told"]["time"]
    scores = table(["", *next(iter(rows.values()))], ([name, *row.values()] for name, row in rows.items()))
    ratios = ", ".join(f"{name} {ratio:.1f}" for name, ratio in times.items())
    return {"projects.md": f"{scores}\n\nA prompt's hook against `import json, urllib.request`: {ratios}."}


def read(options: Namespace) -> dict[str, Project]:
    if not (files := sorted(options.data.glob("*.json"))):
        raise BenchmarkError(f"{options.data} has no projects, as *.json.")
    return {file.stem: json.loads(file.read_text(encoding="utf-8")) for file in files}


if __name__ == "__main__":
    parser = common_parser("projects", __doc__, ["told"])
    own = Path(__file__).with_name("projects_data")
    parser.add_argument("data", type=Path, nargs="?", default=own, help="a folder of projects, as *.json")
    run("projects", parser.parse_args(), {"told": told}, report, read)
