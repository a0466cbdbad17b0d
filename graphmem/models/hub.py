"""Models' files in Hugging Face's cache."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence
from pathlib import Path

from graphmem.errors import ModelError
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL

# Stores hold these revisions' vectors, and a new machine must get the same.
REVISIONS = {
    DEFAULT_EMBEDDING_MODEL: "751bff37182d3f1213fa05d7196b954e230abad9",
    MULTILINGUAL_MODEL: "e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
}


def holds(folder: Path, files: Sequence[str]) -> bool:
    return all((folder / name).is_file() for name in files)


def cached(model: str, files: Sequence[str]) -> Path | None:
    """The model in the cache, found without the network or the hub's slow imports."""
    from huggingface_hub.constants import HF_HUB_CACHE

    snapshots = Path(HF_HUB_CACHE, "models--" + model.replace("/", "--"), "snapshots")
    candidates = sorted(snapshots.glob(REVISIONS.get(model, "*")))
    return next((folder for folder in candidates if holds(folder, files)), None)


def fetch(model: str, files: Sequence[str], if_there: Sequence[str] = ()) -> Path:
    """The folder with these files of a model, which are downloaded unless they are in the cache."""
    if folder := cached(model, files):
        return folder
    from huggingface_hub import hf_hub_download, snapshot_download

    try:
        # First, so that a folder with all the `files` is a whole one.
        if if_there:
            snapshot_download(model, revision=REVISIONS.get(model), allow_patterns=list(if_there))
        paths = [hf_hub_download(model, name, revision=REVISIONS.get(model)) for name in files]
    except Exception as error:
        raise unavailable(model, error) from error
    return Path(paths[-1]).parent


def unavailable(model: str, error: Exception) -> ModelError:
    # The hub reports every failed request as a missing file, with the real fault as its cause.
    cause = error.__cause__ or error
    reason = textwrap.shorten(f"{type(cause).__name__}: {cause}", 300)
    copy = (
        "copy the model from another machine's Hugging Face cache"
        if model == MULTILINGUAL_MODEL
        else "set GRAPHMEM_EMBEDDING_MODEL to the absolute path of a folder with the model"
    )
    named = f"{model} (revision {REVISIONS[model]})" if model in REVISIONS else model
    return ModelError(
        f"The embedding model {named} is not on this machine and could not be downloaded from "
        f"huggingface.co ({reason}). Check the name and the network, set the environment variable "
        f"HF_ENDPOINT to a mirror, or {copy}. Saved memories are kept, and the next build takes them up."
    )
