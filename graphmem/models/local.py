"""Embedders that run on this machine.

The ONNX model is run with onnxruntime directly: every searching process loads it, and a wrapper
library's imports would take longer than the rest of a cold search.
"""

from __future__ import annotations

import contextlib
import functools
import os
import textwrap
import threading
from collections.abc import Sequence
from pathlib import Path
from types import ModuleType

import numpy as np

from graphmem.errors import ModelError, require_extra
from graphmem.graph import Vectors
from graphmem.models.base import Embedder
from graphmem.settings import MULTILINGUAL_MODEL

_ONNX_FILES = ("onnx/model.onnx", "tokenizer.json")
# The largest comes last, so that a download that cannot work fails early.
_MULTILINGUAL_FILES = ("config.json", "tokenizer.json", "model.safetensors")
_MAX_TOKENS = 256
_BATCH_TOKENS = 1024
# One lock for each model: a download must not hold up searches that use another.
_loading: dict[str, threading.Lock] = {}


def load_local_embedder(model: str) -> Embedder:
    """Load a Hugging Face model, by name or from a folder, once per process."""
    with _loading.setdefault(model, threading.Lock()):
        return _load(model)


def is_cached(model: str) -> bool:
    """Whether the model is on this machine, so that loading it downloads nothing."""
    if model == MULTILINGUAL_MODEL:
        return _cached(model, _MULTILINGUAL_FILES) is not None
    if model.startswith("Xenova/"):
        return _cached(model, _ONNX_FILES) is not None
    weights = ("model.safetensors", "pytorch_model.bin")
    return Path(model).is_dir() or any(_cached(model, ("config.json", name)) for name in weights)


def preload(model: str) -> None:
    """Load a model that is already on disk. Its first real use reports any fault."""
    if is_cached(model):
        with contextlib.suppress(ModelError):
            load_local_embedder(model)


@functools.cache
def _load(model: str) -> Embedder:
    if _holds(Path(model), _ONNX_FILES) and Path(model).is_absolute():
        return OnnxEmbedder(Path(model))
    if model.startswith("Xenova/"):
        return OnnxEmbedder(_fetch(model, _ONNX_FILES))
    if model == MULTILINGUAL_MODEL:
        return _load_multilingual(_fetch(model, _MULTILINGUAL_FILES))
    return TorchEmbedder(model)


def _load_multilingual(folder: Path) -> Embedder:
    from graphmem.models.multilingual import MultilingualEmbedder

    try:
        return MultilingualEmbedder(*(folder / name for name in _MULTILINGUAL_FILES))
    except Exception as error:
        # The snapshot holds only links to the files, which a download would find and use again.
        raise _damaged(folder.parents[1], error) from error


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
            raise _damaged(folder, error) from error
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
    """Any other sentence-transformers model."""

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


def _holds(folder: Path, files: Sequence[str]) -> bool:
    return all((folder / name).is_file() for name in files)


def _cached(model: str, files: Sequence[str]) -> Path | None:
    """The model in Hugging Face's cache, found without the network or the hub's slow imports."""
    from huggingface_hub.constants import HF_HUB_CACHE

    snapshots = Path(HF_HUB_CACHE, "models--" + model.replace("/", "--")).glob("snapshots/*")
    return next((folder for folder in sorted(snapshots) if _holds(folder, files)), None)


def _fetch(model: str, files: Sequence[str]) -> Path:
    """The folder with these files of a model, which are downloaded unless they are in the cache."""
    if folder := _cached(model, files):
        return folder
    from huggingface_hub import hf_hub_download

    try:
        paths = [hf_hub_download(model, name) for name in files]
    except Exception as error:
        raise _unavailable(model, error) from error
    return Path(paths[-1]).parent


def _damaged(folder: Path, error: Exception) -> ModelError:
    return ModelError(
        f"The embedding model in {folder} is damaged ({error}). Delete it to download it again."
    )


def _unavailable(model: str, error: Exception) -> ModelError:
    # The hub reports every failed request as a missing file, with the real fault as its cause.
    cause = error.__cause__ or error
    reason = textwrap.shorten(f"{type(cause).__name__}: {cause}", 300)
    remedy = (
        "Check the network, or copy the model from another machine's Hugging Face cache"
        if model == MULTILINGUAL_MODEL
        else "Check the name and the network, or set GRAPHMEM_EMBEDDING_MODEL to a folder with the model"
    )
    return ModelError(
        f"The embedding model {model} is not on this machine and could not be downloaded from "
        f"huggingface.co ({reason}). {remedy}. Saved memories are kept, and the next build takes them up."
    )
