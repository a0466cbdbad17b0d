"""Embedders that run on this machine.

The ONNX model is run with onnxruntime directly: every searching process loads it, and a wrapper
library's imports would take longer than the rest of a cold search.
"""

from __future__ import annotations

import contextlib
import functools
import os
import threading
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from graphmem.errors import ModelError, require_extra
from graphmem.graph import Vectors
from graphmem.models.base import Embedder

_ONNX_FILES = ("onnx/model.onnx", "tokenizer.json")
_MAX_TOKENS = 256
_BATCH_TOKENS = 1024
_loading = threading.Lock()


def load_local_embedder(model: str) -> Embedder:
    """Load a Hugging Face model, by name or from a folder, once per process."""
    with _loading:
        return _load(model)


def preload(model: str) -> None:
    """Load a model that is already on disk. Its first real use reports any fault."""
    if _cached(model):
        with contextlib.suppress(ModelError):
            load_local_embedder(model)


@functools.cache
def _load(model: str) -> Embedder:
    if _has_onnx(Path(model)) and Path(model).is_absolute():
        return OnnxEmbedder(Path(model))
    if model.startswith("Xenova/"):
        return OnnxEmbedder(_cached(model) or _download(model))
    return TorchEmbedder(model)


class OnnxEmbedder:
    """A mean-pooled sentence encoder."""

    def __init__(self, folder: Path) -> None:
        from tokenizers import Tokenizer

        runtime = _import_onnxruntime()
        options = runtime.SessionOptions()
        # Idle threads must sleep: spinning takes cores from the host program and from the builder.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        weights, tokenizer = (str(folder / name) for name in _ONNX_FILES)
        try:
            self._session = runtime.InferenceSession(weights, options, providers=["CPUExecutionProvider"])
            self._tokenizer = Tokenizer.from_file(tokenizer)
        except Exception as error:
            raise ModelError(
                f"The embedding model in {folder} is damaged ({error}). Delete it to download it again."
            ) from error
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._inputs = [entry.name for entry in self._session.get_inputs()]

    def embed(self, texts: Sequence[str]) -> Vectors:
        tokens = [self._tokenizer.encode(text).ids for text in texts]
        vectors: dict[int, Vectors] = {}
        # Texts of like length share a batch, so that little of the work is padding.
        waiting = sorted(range(len(tokens)), key=lambda row: -len(tokens[row]))
        while waiting:
            size = _BATCH_TOKENS // len(tokens[waiting[0]])
            batch, waiting = waiting[:size], waiting[size:]
            vectors.update(zip(batch, self._run([tokens[row] for row in batch]), strict=True))
        return np.array([vectors[row] for row in range(len(tokens))], dtype=np.float32)

    def _run(self, tokens: list[list[int]]) -> Vectors:
        ids = np.zeros((len(tokens), len(tokens[0])), dtype=np.int64)
        mask = np.zeros_like(ids)
        for row, text in enumerate(tokens):
            ids[row, : len(text)] = text
            mask[row, : len(text)] = 1
        feed = {"input_ids": ids, "attention_mask": mask, "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        pooled = (states * mask[:, :, None].astype(np.float32)).sum(axis=1)
        unit: Vectors = pooled / np.linalg.norm(pooled, axis=1, keepdims=True)
        return unit


class TorchEmbedder:
    """Any sentence-transformers model, such as the multilingual one."""

    def __init__(self, model: str) -> None:
        transformer = require_extra("sentence_transformers", "multilingual").SentenceTransformer
        try:
            try:
                self._model = transformer(model, device="cpu", local_files_only=True)
            except (OSError, ValueError):
                self._model = transformer(model, device="cpu")
        except Exception as error:
            raise _unavailable(model, error) from error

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


def _has_onnx(folder: Path) -> bool:
    return all((folder / name).is_file() for name in _ONNX_FILES)


def _cached(model: str) -> Path | None:
    """The model in Hugging Face's cache, found without the network or the hub's slow imports."""
    from huggingface_hub.constants import HF_HUB_CACHE

    snapshots = Path(HF_HUB_CACHE, "models--" + model.replace("/", "--")).glob("snapshots/*")
    return next(filter(_has_onnx, sorted(snapshots)), None)


def _download(model: str) -> Path:
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(model, name) for name in _ONNX_FILES]
    except Exception as error:
        raise _unavailable(model, error) from error
    return Path(paths[-1]).parent


def _unavailable(model: str, error: Exception) -> ModelError:
    return ModelError(
        f"The embedding model {model} is not on this machine and could not be downloaded from "
        f"huggingface.co ({type(error).__name__}). Check the name and the network, or set "
        "GRAPHMEM_EMBEDDING_MODEL to a folder that holds the model. Saved memories are kept, "
        "and the next build takes them up."
    )
