"""One HTML file that holds the data, the scripts and a policy that forbids the network."""

from __future__ import annotations

import base64
import functools
import hashlib
import html
import json
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from string import Template
from typing import Any

from graphmem.answers.graph import formats
from graphmem.graph_view import contents
from graphmem.guards import gate
from graphmem.index import Request
from graphmem.ledger import inputs
from graphmem.scheduling.runtime import Runtime
from graphmem.scope import Scope
from graphmem.values import Hit, OnPending

# Each script uses those before it.
_SCRIPTS = (
    "vendor/cytoscape.min.js",
    "vendor/layout-base.js",
    "vendor/cose-base.js",
    "vendor/cytoscape-fcose.js",
    "assets/graph.js",
    "assets/finding.js",
    "assets/choosing.js",
    "assets/drawing.js",
    "assets/routing.js",
    "assets/arranging.js",
    "assets/star.js",
    "assets/panel.js",
    "assets/main.js",
)


@dataclass(frozen=True)
class GraphPage:
    """The graph view. It shows inline in a notebook, and `save` writes it for a browser."""

    html: str = field(repr=False)
    memories: int
    entities: int
    hits: int
    notes: tuple[str, ...] = ()
    """What the page leaves out: unbuilt memories, or older ones."""

    def __str__(self) -> str:
        return self.html

    def _repr_html_(self) -> str:
        # With no allow-same-origin, the page cannot reach the notebook around it. The div keeps
        # IPython from warning about a bare iframe.
        return (
            '<div><iframe title="Memory graph" sandbox="allow-scripts" '
            'style="width:100%;height:700px;box-sizing:border-box;border:1px solid #8884;border-radius:8px" '
            f'srcdoc="{html.escape(self.html)}"></iframe></div>'
        )

    def save(self, path: str | os.PathLike[str]) -> Path:
        """Write the page whole, readable only by its owner. It replaces no file but an HTML one."""
        return formats.save(self.html.encode(), Path(path), [".html", ".htm"])


async def visualize(
    runtime: Runtime,
    query: str | None,
    scopes: list[Scope] | None,
    *,
    limit: int = 5,
    max_memories: int = 10_000,
    as_of: inputs.When | None = None,
    on_pending: OnPending = "build",
) -> GraphPage:
    """With a query, the page marks the relevant ones among its best `limit` hits."""
    limit, max_memories = inputs.count(limit, "limit"), inputs.count(max_memories, "max_memories")
    request = None if query is None else Request.checked(query, scopes, limit, as_of)
    moment = None if as_of is None else inputs.timestamp(as_of, "as_of", end_of_day=True)
    hits: list[Hit] = []
    if request:
        found = await gate.read(runtime, scopes, on_pending, runtime.index.search, request)
        hits = [hit for hit in found if hit.relevant]
    given = request.query if request else None, hits, max_memories, moment
    data = await gate.read(runtime, scopes, "stale" if request else on_pending, contents.read, *given)
    return GraphPage(
        await runtime.in_thread(render, data),
        memories=len({part["id"] for part in data["parts"]}),
        entities=len(data["entities"]),
        hits=len(data["hits"]),
        notes=tuple(data["notes"]),
    )


def render(data: Mapping[str, Any]) -> str:
    """The HTML for what `contents.read` gives."""
    scripts = [_file(name) for name in _SCRIPTS]
    return Template(_file("assets/page.html")).substitute(
        notice=_file("vendor/NOTICE.txt"),
        allowed_scripts=allowed_scripts(),
        style=_file("assets/page.css"),
        # With no "<" in it, no text can end the element that holds it.
        data=json.dumps(data, ensure_ascii=False, separators=(",", ":")).replace("<", "\\u003c"),
        scripts="\n".join(f"<script>{script}</script>" for script in scripts),
    )


@functools.cache
def allowed_scripts() -> str:
    """The page's scripts, as sources for a content security policy."""
    digests = (base64.b64encode(hashlib.sha256(_file(name).encode()).digest()) for name in _SCRIPTS)
    return " ".join(f"'sha256-{digest.decode()}'" for digest in digests)


def _file(name: str) -> str:
    return resources.files("graphmem.graph_view").joinpath(name).read_text(encoding="utf-8")
