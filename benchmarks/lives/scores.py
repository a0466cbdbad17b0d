"""Scores the contexts that a system gave for lives, and lays the scores out."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from statistics import fmean

from benchmarks.chart import Bar, Group, bar_chart
from benchmarks.lives.life import KINDS, Life
from benchmarks.running import Results, table
from graphmem.prompt import estimate_tokens

_SYSTEMS = {"graphmem": "graphmem", "mem0": "Mem0", "vectors": "Plain vectors"}
_COLUMNS = {
    "covered": "Covered",
    "fact": "Facts",
    "changed": "Changed",
    "constraint": "Constraints",
    "chinese": "Chinese",
    "only outdated": "Only the outdated",
}
_CHARTED = {"covered": "All questions", "changed": "Facts that changed", "constraint": "Constraints"}


def within(budget: int, texts: Iterable[str]) -> str:
    """A peer's context: its hits, best first, leaving out each that would pass the budget of tokens."""
    context = ""
    for text in texts:
        if estimate_tokens(longer := f"{context}\n{text}".lstrip()) <= budget:
            context = longer
    return context


def score(lives: Sequence[Life], contexts: Sequence[Sequence[str]]) -> Results:
    """Each question counts once. A measure that no question bears on is None."""
    asked = [
        (life, ask, context)
        for life, each in zip(lives, contexts, strict=True)
        for ask, context in zip(life.asks, each, strict=True)
    ]
    return {
        "lives": len(lives),
        "questions": len(asked),
        "covered": _share([ask.is_covered(text) for _, ask, text in asked]),
        **{
            kind: _share([ask.is_covered(text) for _, ask, text in asked if ask.kind == kind])
            for kind in KINDS
        },
        "chinese": _share([ask.is_covered(text) for life, ask, text in asked if life.is_chinese]),
        "only outdated": _share([ask.is_only_outdated(text) for _, ask, text in asked if ask.stale]),
        "tokens": fmean(estimate_tokens(text) for _, _, text in asked),
    }


def _share(outcomes: Sequence[bool]) -> float | None:
    return fmean(outcomes) if outcomes else None


def report(results: Results) -> dict[str, str]:
    folders: dict[str, Results] = {}
    for part, system in _SYSTEMS.items():
        for folder, scores in results.get(part, {}).items():
            folders.setdefault(folder, {})[system] = scores
    if not folders:
        return {}
    groups = [
        Group(
            folder,
            list(_CHARTED.values()),
            [
                Bar(system, [s[key] for key in _CHARTED], system == "graphmem")
                for system, s in systems.items()
            ],
        )
        for folder, systems in folders.items()
    ]
    return {
        "lives.md": "\n\n".join(_table(folder, systems) for folder, systems in folders.items()),
        "lives.svg": bar_chart("Share of questions for which the model is told what it needs", groups),
    }


def _table(folder: str, systems: Results) -> str:
    first = next(iter(systems.values()))
    rows = [
        [system, *("" if s[key] is None else f"{s[key]:.2f}" for key in _COLUMNS), f"{s['tokens']:,.0f}"]
        for system, s in systems.items()
    ]
    title = f"{folder}: {first['lives']} lives, {first['questions']} questions"
    return table([title, *_COLUMNS.values(), "Mean tokens"], rows)
