"""The labelled sentences from which the judge learns, and their vectors under the two built-in models.

After a change to the sentences, run `python -m graphmem.statements.examples` to embed them again.
"""

from __future__ import annotations

import hashlib
from pathlib import Path
from typing import NamedTuple

import numpy as np

from graphmem.atomic import replacing
from graphmem.graph import Vectors
from graphmem.models.base import Embedder
from graphmem.settings import DEFAULT_EMBEDDING_MODEL

FOLDER = Path(__file__).parent


class Example(NamedTuple):
    subject: str
    label: str
    text: str


def examples_for(model: str) -> list[Example]:
    found, subject = [], ""
    for name in ("english",) if model == DEFAULT_EMBEDDING_MODEL else ("english", "multilingual"):
        lines = (FOLDER / f"{name}.txt").read_text(encoding="utf-8").partition("\n\n")[2].splitlines()
        for line in filter(None, lines):
            if line.startswith("["):
                subject = line.strip("[]")
            else:
                label, _, texts = line.partition(": ")
                found += [Example(subject, label, text) for text in texts.split(" | ")]
    return found


def file_name(model: str) -> str:
    """It changes with the examples, so vectors are never read for other sentences than their own."""
    texts = "\n".join([model, *(example.text for example in examples_for(model))])
    return f"examples-{hashlib.sha256(texts.encode()).hexdigest()[:12]}.npy"


def embed(model: str, embedder: Embedder) -> Vectors:
    return embedder.embed([example.text for example in examples_for(model)])


def save(vectors: Vectors, path: Path) -> None:
    """At a byte a number. Only directions matter, so the scale is not kept."""
    with replacing(path) as draft, draft.open("wb") as file:
        np.save(file, np.round(vectors * 127 / np.abs(vectors).max(axis=1, keepdims=True)).astype(np.int8))


def load(path: Path) -> Vectors:
    vectors: Vectors = np.load(path).astype(np.float32)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors
