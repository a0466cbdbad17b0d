"""Results as tables: one description of each, shown as HTML in Jupyter and as text in a terminal."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass

from graphmem.doctor import Report
from graphmem.prompt import unbuilt_notes
from graphmem.values import Hits, Memory, Page, Reply, Status

_CELL = "text-align:left;vertical-align:top;white-space:pre-wrap"
_ORIGIN = ("Scope", "Date", "Source")


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    notes: Sequence[str] = ()


def as_table(value: object) -> Table:
    match value:
        case Hits():
            rows = [(f"{h.score:.2f}", h.excerpt, *_origin(h), "\n".join(h.via)) for h in value]
            notes = unbuilt_notes(value.pending, value.failed) or ([] if value else ["No memories."])
            return Table(("Score", "Memory", *_ORIGIN, "Found by"), rows, notes)
        case Page():
            rows = [(m.id, m.text, *_origin(m), m.kind) for m in value]
            more = f" The next page starts at offset {value.next_offset}." if value.next_offset else ""
            return Table(("Id", "Memory", *_ORIGIN, "Kind"), rows, [f"{len(value)} of {value.total}.{more}"])
        case Reply():
            sources = as_table(value.hits)
            return Table(sources.columns, sources.rows, [*filter(None, [value.answer]), *sources.notes])
        case Status():
            counts = [(each.scope, each.ready, each.pending, each.failed) for each in value.scopes]
            total = f"{value.ready} ready, {value.pending} pending, {value.failed} failed, in {value.root}"
            return Table(("Scope", "Ready", "Pending", "Failed"), counts, [total, *map(str, value.failures)])
        case Report():
            findings = [("✓" if f.ok else "⚠", f.question, f.answer, f.fix or "") for f in value.findings]
            return Table(("", "Question", "Answer", "Fix"), findings)
    raise TypeError(f"{type(value).__name__} has no table.")


def _origin(memory: Memory) -> tuple[object, ...]:
    return memory.scope, memory.at.date(), memory.source or ""


def as_html(value: object) -> str:
    table = as_table(value)
    used = [place for place in range(len(table.columns)) if any(row[place] != "" for row in table.rows)]

    def line(tag: str, cells: Sequence[object]) -> str:
        shown = (f'<{tag} style="{_CELL}">{html.escape(str(cells[place]))}</{tag}>' for place in used)
        return f"<tr>{''.join(shown)}</tr>"

    body = "".join(line("td", row) for row in table.rows)
    grid = f"<table><thead>{line('th', table.columns)}</thead><tbody>{body}</tbody></table>" if body else ""
    notes = "".join(f'<p style="{_CELL}">{html.escape(note)}</p>' for note in table.notes)
    # The classes keep MathJax from typesetting whatever stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{notes}{grid}</div>'
