"""Embedders that run on this machine.

The ONNX model is run with onnxruntime directly: every searching process loads it, and a wrapper
library's imports would take longer than the rest of a cold search.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import threading
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from types import ModuleType
from typing import TypeVar, cast

import numpy as np

from graphmem.errors import ModelError, require_extra
from graphmem.graph import Vectors
from graphmem.models import hub
from graphmem.models.base import Embedder
from graphmem.models.recipes import ONNX_FILES, Recipe, is_onnx
from graphmem.settings import MULTILINGUAL_MODEL

T = TypeVar("T")
_LARGE_WEIGHTS = ("onnx/model.onnx_data",)
# The largest comes last, so that a download that cannot work fails early.
_MULTILINGUAL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_PLAIN = Recipe()
_BATCH_TOKENS = 1024
# One lock for each model: a download must not hold up searches that use another.
_loading: dict[str, threading.Lock] = {}
_loaded: dict[str, object] = {}


def load_local_embedder(model: str) -> Embedder:
    """Load a Hugging Face model, by name or from a folder, once per process."""
    return once(model, lambda: _load(model))


def once(name: str, load: Callable[[], T]) -> T:
    with _loading.setdefault(name, threading.Lock()):
        if name not in _loaded:
            _loaded[name] = load()
        return cast(T, _loaded[name])


def is_cached(model: str) -> bool:
    """Whether a built-in model is on this machine, so that loading it downloads nothing."""
    return hub.cached(model, _MULTILINGUAL_FILES if model == MULTILINGUAL_MODEL else ONNX_FILES) is not None


def preload(model: str) -> None:
    """Load a model that is already on disk. Its first real use reports any fault."""
    if is_cached(model):
        with contextlib.suppress(ModelError):
            load_local_embedder(model)


def _load(model: str) -> Embedder:
    if model.startswith("Xenova/"):
        return OnnxEmbedder(hub.fetch(model, ONNX_FILES, () if model in hub.REVISIONS else _LARGE_WEIGHTS))
    if is_onnx(model):
        return OnnxEmbedder(Path(model))
    if model != MULTILINGUAL_MODEL:
        return TorchEmbedder(model)
    from graphmem.models.multilingual import MultilingualEmbedder

    folder = hub.fetch(model, _MULTILINGUAL_FILES)
    try:
        return MultilingualEmbedder(*(folder / name for name in _MULTILINGUAL_FILES))
    except Exception as error:
        # The snapshot holds only links to the files, which a download would find and use again.
        raise _damaged(folder.parents[1], error) from error


class OnnxEmbedder:
    """A sentence encoder."""

    def __init__(self, folder: Path, changed: Mapping[str, Vectors] | None = None) -> None:
        """`changed` has weights to use in place of the file's."""
        from tokenizers import Tokenizer

        runtime = _import_onnxruntime()
        options = runtime.SessionOptions()
        # Idle threads must sleep: spinning takes cores from the host program and from the builder.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._changed = {
            name: runtime.OrtValue.ortvalue_from_numpy(each) for name, each in (changed or {}).items()
        }
        for name, each in self._changed.items():
            options.add_initializer(name, each)
        weights, tokenizer = (str(folder / name) for name in ONNX_FILES)
        try:
            self._session = runtime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self.tokenizer = Tokenizer.from_file(tokenizer)
        except Exception as error:
            raise _damaged(folder, error) from error
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def embed(self, texts: Sequence[str], recipe: Recipe = _PLAIN) -> Vectors:
        tokens = [self._tokens(text, recipe.max_tokens) for text in texts]
        vectors: dict[int, Vectors] = {}
        # Texts of like length share a batch, so that little of the work is padding.
        waiting = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
        while waiting:
            size = _BATCH_TOKENS // len(tokens[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            states = self.states([tokens[row] for row in batch])
            pooled = states[:, 0] if recipe.pooling == "cls" else states.sum(axis=1)
            vectors.update(zip(batch, pooled / np.linalg.norm(pooled, axis=1, keepdims=True), strict=True))
        return np.array([vectors[row] for row in range(len(tokens))], dtype=np.float32)

    def _tokens(self, text: str, most: int) -> list[int]:
        words = self.tokenizer.encode(text, add_special_tokens=False)
        words.truncate(most - self.tokenizer.num_special_tokens_to_add(False))
        return list(self.tokenizer.post_process(words).ids)

    def states(self, tokens: list[list[int]]) -> Vectors:
        """Each token's, and zeros after a text's end. The longest text comes first."""
        ids = np.zeros((len(tokens), len(tokens[0])), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, text in enumerate(tokens):
            ids[row, : len(text)] = text
            mask[row, : len(text)] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states: Vectors = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        return states * mask[:, :, None].astype(np.float32)


class TorchEmbedder:
    """Any other sentence-transformers model."""

    def __init__(self, model: str) -> None:
        transformer = require_extra("sentence_transformers", "multilingual").SentenceTransformer
        try:
            try:
                self._model = transformer(model, device="cpu", local_files_only=True)
            except (OSError, ValueError):
                self._model = transformer(model, device="cpu")
        except Exception as error:
            raise hub.unavailable(model, error) from error

    def embed(self, texts: Sequence[str]) -> Vectors:
        rows = self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(rows, dtype=np.float32)


def _import_onnxruntime() -> ModuleType:
    """onnxruntime decides on telemetry as it loads, from a variable that the host must not be left with."""
    unset = "ORT_DISABLE_TELEMETRY" not in os.environ
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    try:
        import onnxruntime

        onnxruntime.disable_telemetry_events()
    finally:
        if unset:
            del os.environ["ORT_DISABLE_TELEMETRY"]
    module: ModuleType = onnxruntime
    return module


def _damaged(folder: Path, error: Exception) -> ModelError:
    return ModelError(
        f"The embedding model in {folder} is damaged ({error}). Delete it to download it again."
    )


def _after_fork() -> None:
    """A child has none of the threads that its parent's models wait for, even as they are freed."""
    for model in _loaded.values():
        ctypes.pythonapi.Py_IncRef(ctypes.py_object(model))
    _loaded.clear()
    _loading.clear()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
