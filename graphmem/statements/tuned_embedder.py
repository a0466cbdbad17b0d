"""A second opinion: each built-in embedder itself, tuned to label clauses in their message.

Only a correction of low rank is shipped. It is added to the weights in the embedder's own file.
"""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, cast

import numpy as np

from graphmem.errors import ModelError
from graphmem.graph import Vectors
from graphmem.models import hub, local
from graphmem.models.recipes import ONNX_FILES
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL
from graphmem.statements.network import chances
from graphmem.voices import Span

if TYPE_CHECKING:
    from graphmem.models.multilingual import MultilingualEmbedder

WEIGHTS = {
    False: Path(__file__).with_name("tuned.npz"),
    True: Path(__file__).with_name("tuned_multilingual.npz"),
}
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


class _English:
    start, end, unknown = 101, 102, 100

    def __init__(self, weights: Mapping[str, Vectors]) -> None:
        folder = hub.fetch(DEFAULT_EMBEDDING_MODEL, ONNX_FILES, ())
        file, changed = np.memmap(folder / ONNX_FILES[0], mode="r"), {}
        for name, (offset, checksum) in zip(
            weights["names"].tolist(), weights["places"].tolist(), strict=True
        ):
            change = weights[f"down {name}"] @ weights[f"up {name}"]
            base = file[offset : offset + change.nbytes].tobytes()
            if zlib.crc32(base) != checksum:
                raise ModelError(
                    f"The embedding model in {folder} is not the pinned one. Delete it to download that."
                )
            changed[name] = change + np.frombuffer(base, "<f4").reshape(change.shape)
        del file  # Its pages would add 40 MB to the peak while the model loads.
        self._model = local.OnnxEmbedder(folder, changed)

    def tokens(self, text: str) -> list[int]:
        return list(self._model.tokenizer.encode(text, add_special_tokens=False).ids)

    def states(self, tokens: list[int]) -> Vectors:
        return np.asarray(self._model.states([tokens])[0])


class _Multilingual:
    start, end, unknown = 0, 2, 3

    def __init__(self, weights: Mapping[str, Vectors]) -> None:
        self._model = cast("MultilingualEmbedder", local.load_local_embedder(MULTILINGUAL_MODEL))
        self._weights, self.tokens = weights, self._model.tokenizer.encode

    def states(self, tokens: list[int]) -> Vectors:
        return self._model.states(tokens, self._weights)


class Tuned:
    def __init__(self, multilingual: bool) -> None:
        with np.load(WEIGHTS[multilingual]) as stored:
            self._weights = {name: w.astype("f4") if w.dtype == "f2" else w for name, w in stored.items()}
        self._model = (_Multilingual if multilingual else _English)(self._weights)

    def encode(
        self, text: str, spans: Sequence[Span], rows: Sequence[int], question: str, pretending: bool
    ) -> tuple[list[int], Vectors]:
        """The tokens, and for each of these clauses the weights that average its own."""
        model, ends = self._model, [*(span.start for span in spans[1:]), spans[-1].end]
        ids = [model.start, *model.tokens("role play. " * pretending + question), model.end]
        bounds = [len(ids)]
        for row in rows:
            piece = text[spans[row].start : min(ends[row], spans[row].end + 8)].replace("\n", " ¶ ")
            ids += model.tokens(piece)[:80] or [model.unknown]
            bounds.append(len(ids))
        places = np.arange(len(ids := [*ids[:511], model.end]))
        own = (places >= np.array(bounds[:-1])[:, None]) & (places < np.array(bounds[1:])[:, None])
        return ids, (own / np.maximum(1, own.sum(axis=1, keepdims=True))).astype(np.float32)

    def label(
        self, text: str, spans: Sequence[Span], rows: Sequence[int], question: str, pretending: bool
    ) -> Vectors:
        ids, pooling = self.encode(text, spans, rows, question, pretending)
        return chances(pooling @ self._model.states(ids) @ self._weights["out"].T + self._weights["bias"])


def tuned(multilingual: bool) -> Tuned:
    return local.once(WEIGHTS[multilingual].name, lambda: Tuned(multilingual))
