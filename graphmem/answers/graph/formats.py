"""The graph as a file that other programs read."""

from __future__ import annotations

import io
import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import networkx as nx

from graphmem.atomic import replacing
from graphmem.errors import InvalidInputError, StorageError

_OPENING = 40  # Bytes, which all files of one format share.
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def as_json(graph: nx.MultiDiGraph[str]) -> bytes:
    """networkx's node-link form."""
    return json.dumps(nx.node_link_data(graph, edges="edges"), ensure_ascii=False, indent=1).encode()


def as_graphml(graph: nx.MultiDiGraph[str]) -> bytes:
    plain: nx.MultiDiGraph[str] = nx.MultiDiGraph(**graph.graph)
    for name, facts in graph.nodes(data=True):
        plain.add_node(_scalar(name), **_scalars(facts | {"label": name}))
    # An edge's key becomes its id, which GraphML wants to be unique in the file.
    for number, (source, target, facts) in enumerate(graph.edges(data=True)):
        plain.add_edge(_scalar(source), _scalar(target), f"e{number}", **_scalars(facts))
    nx.write_graphml(plain, written := io.BytesIO())
    return written.getvalue()


BY_ENDING = {".json": as_json, ".graphml": as_graphml}


def save(content: bytes, path: Path, overwrites: Sequence[str]) -> Path:
    """Write a file whole and owner-only. It replaces only an earlier graph, or files with these endings."""
    target = path.expanduser().resolve()
    try:
        if target.exists() and not target.is_file():
            raise InvalidInputError(f"{target} is not a file. Name one, such as graph{overwrites[0]}.")
        if target.exists() and target.suffix.lower() not in overwrites:
            with target.open("rb") as existing:
                if existing.read(_OPENING) not in (b"", content[:_OPENING]):
                    raise InvalidInputError(f"{target} holds something else. Give another name.")
        with replacing(target) as draft:
            draft.write_bytes(content)
    except OSError as error:
        raise StorageError(f"Cannot write {target}: {error.strerror}. Choose another place.") from error
    return target


def _scalars(facts: dict[str, Any]) -> dict[str, Any]:
    return {name: _scalar(value) for name, value in facts.items() if value not in (None, "", [])}


def _scalar(value: Any) -> Any:
    value = ", ".join(value) if isinstance(value, list) else value
    return _NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value
