"""Results as tables: one description of each, shown as HTML in Jupyter and as text in a terminal."""

from __future__ import annotations

import html
from collections.abc import Sequence
from dataclasses import dataclass

_CELL = "text-align:left;vertical-align:top;white-space:pre-wrap"


@dataclass(frozen=True)
class Table:
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    notes: Sequence[str] = ()


class Displayed:
    """Shows as a table in Jupyter."""

    def _table(self) -> Table:
        raise NotImplementedError

    def _repr_html_(self) -> str:
        return _as_html(self._table())


def as_table(value: Displayed) -> Table:
    return value._table()


def listed(items: Sequence[object], most: int) -> str:
    return ", ".join(map(str, items[:most])) + ", ..." * (len(items) > most)


def _as_html(table: Table) -> str:
    used = [place for place in range(len(table.columns)) if any(row[place] != "" for row in table.rows)]

    def line(tag: str, cells: Sequence[object]) -> str:
        shown = (f'<{tag} style="{_CELL}">{html.escape(str(cells[place]))}</{tag}>' for place in used)
        return f"<tr>{''.join(shown)}</tr>"

    body = "".join(line("td", row) for row in table.rows)
    grid = f"<table><thead>{line('th', table.columns)}</thead><tbody>{body}</tbody></table>" if body else ""
    notes = "".join(f'<p style="{_CELL}">{html.escape(note)}</p>' for note in table.notes)
    # The classes keep MathJax from typesetting whatever stands between two dollar signs.
    return f'<div class="tex2jax_ignore mathjax_ignore">{notes}{grid}</div>'
