"""A second opinion on English: the English embedder itself, tuned to label clauses in their message.

Only a correction of low rank is shipped. It is added to the weights in the embedder's own file.
"""

from __future__ import annotations

import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from graphmem.errors import ModelError
from graphmem.graph import Vectors
from graphmem.models import hub, local
from graphmem.models.recipes import ONNX_FILES
from graphmem.settings import DEFAULT_EMBEDDING_MODEL
from graphmem.statements.network import chances
from graphmem.voices import Span

if TYPE_CHECKING:
    from tokenizers import Tokenizer

WEIGHTS = Path(__file__).with_name("tuned.npz")
_WINDOW = 500  # Characters. Of a longer message, a window is read with the message's two ends.
_END = 120


def window(text: str, spans: Sequence[Span], first: int) -> list[int]:
    """The clauses that are read together in order to judge one."""
    start = spans[first].start - _END
    return [
        row
        for row, span in enumerate(spans)
        if start <= span.start < start + _WINDOW
        or span.start < spans[0].start + _END
        or span.end > spans[-1].end - _END
    ]


def encode(
    tokenizer: Tokenizer,
    text: str,
    spans: Sequence[Span],
    rows: Sequence[int],
    question: str,
    pretending: bool,
) -> tuple[list[int], Vectors]:
    """The tokens, and for each of these clauses the weights that average its own."""
    ends = [*(span.start for span in spans[1:]), spans[-1].end]
    pieces = [
        text[spans[row].start : min(ends[row], spans[row].end + 8)].replace("\n", " ¶ ") for row in rows
    ]
    ids = tokenizer.encode("role play. " * pretending + question).ids
    bounds = [len(ids)]
    for piece in pieces:
        ids += tokenizer.encode(piece, add_special_tokens=False).ids[:80] or [100]
        bounds.append(len(ids))
    places = np.arange(len(ids := ids[:511] + ids[bounds[0] - 1 : bounds[0]]))
    own = (places >= np.array(bounds[:-1])[:, None]) & (places < np.array(bounds[1:])[:, None])
    return ids, (own / np.maximum(1, own.sum(axis=1, keepdims=True))).astype(np.float32)


class Tuned:
    def __init__(self) -> None:
        folder = hub.fetch(DEFAULT_EMBEDDING_MODEL, ONNX_FILES, ())
        file, changed = np.memmap(folder / ONNX_FILES[0], mode="r"), {}
        with np.load(WEIGHTS) as stored:
            self._out = stored["out"].astype(np.float32), stored["bias"].astype(np.float32)
            for name, (offset, checksum) in zip(
                stored["names"].tolist(), stored["places"].tolist(), strict=True
            ):
                change = stored[f"down {name}"].astype(np.float32) @ stored[f"up {name}"].astype(np.float32)
                base = file[offset : offset + change.nbytes].tobytes()
                if zlib.crc32(base) != checksum:
                    raise ModelError(
                        f"The embedding model in {folder} is not the pinned one. Delete it to download that."
                    )
                changed[name] = change + np.frombuffer(base, "<f4").reshape(change.shape)
        self._model = local.OnnxEmbedder(folder, changed)

    def label(
        self, text: str, spans: Sequence[Span], rows: Sequence[int], question: str, pretending: bool
    ) -> Vectors:
        ids, pooling = encode(self._model.tokenizer, text, spans, rows, question, pretending)
        return chances(pooling @ self._model.states([ids])[0] @ self._out[0].T + self._out[1])


def tuned() -> Tuned:
    return local.once(WEIGHTS.name, Tuned)
