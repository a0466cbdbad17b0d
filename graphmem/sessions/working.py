"""Working memory: where a task stands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

from graphmem import prompt


@dataclass(frozen=True)
class WorkingMemory:
    """A goal, and named findings and hypotheses. `str()` gives prompt text, empty if there is nothing."""

    goal: str | None = None
    findings: Mapping[str, str] = field(default_factory=dict)
    hypotheses: Mapping[str, str] = field(default_factory=dict)

    def __bool__(self) -> bool:
        return bool(self.goal or self.findings or self.hypotheses)

    def __str__(self) -> str:
        lines = [f"Goal: {self.goal}"] if self.goal else []
        for title, named in (("Confirmed findings:", self.findings), ("Open hypotheses:", self.hypotheses)):
            if named:
                lines += [title, *(f"- {name}: {text}" for name, text in named.items())]
        return prompt.frame(["Working memory of this session.", *map(prompt.as_data, lines)]) if lines else ""
