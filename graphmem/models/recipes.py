"""How a local model of the user's choice is meant to be run, by its own configuration.

A store records the recipe of its vectors and keeps to it, whatever the model's files say later.
"""

from __future__ import annotations

import functools
import json
import logging
import re
from pathlib import Path
from typing import Any, NamedTuple

from graphmem.errors import ModelError
from graphmem.models import hub
from graphmem.settings import Settings

_FILES = (
    "config.json",
    "1_Pooling/config.json",
    "sentence_bert_config.json",
    "config_sentence_transformers.json",
)
ONNX_FILES = ("onnx/model.onnx", "tokenizer.json")
_MOST_TOKENS = 512  # More than a part of a memory has.
# This family's prefixes are only on its model cards.
_E5 = re.compile(r"(^|[-/\\])e5-(small|base|large)(?!.*instruct)")
_log = logging.getLogger("graphmem")


class Recipe(NamedTuple):
    query_prefix: str = ""
    text_prefix: str = ""
    pooling: str = "mean"
    """This and `max_tokens` are for ONNX models. sentence-transformers sees to its own."""
    max_tokens: int = 256

    @classmethod
    def parse(cls, stored: str | None) -> Recipe:
        return cls(**json.loads(stored or "{}"))

    @property
    def stored(self) -> str | None:
        return None if self == Recipe() else json.dumps(self._asdict())


def has_recipes(settings: Settings) -> bool:
    return settings.embedding_provider == "local" and settings.embedding_model not in hub.REVISIONS


def is_onnx(model: str) -> bool:
    return model.startswith("Xenova/") or (Path(model).is_absolute() and hub.holds(Path(model), ONNX_FILES))


def own_recipe(settings: Settings) -> Recipe:
    return _read(settings.embedding_model) if has_recipes(settings) else Recipe()


@functools.cache
def _read(model: str) -> Recipe:
    config, pooling, limits, usage = _configuration(model)
    origin = str(config.get("_name_or_path", ""))
    if model.startswith("Xenova/") and origin.count("/") == 1:  # A conversion leaves the other files behind.
        _, pooling, limits, usage = _configuration(origin)
    prompts = usage.get("prompts") or {}
    prefixes = (prompts.get("query") or "", prompts.get("document") or prompts.get("passage") or "")
    if not any(prefixes) and any(map(_E5.search, (Path(model).name, origin))):
        prefixes = ("query: ", "passage: ")
    if not is_onnx(model):
        return Recipe() if usage.get("default_prompt_name") else Recipe(*prefixes)
    is_cls = pooling.get("pooling_mode_cls_token") or pooling.get("pooling_mode") == "cls"
    max_tokens = min(limits.get("max_seq_length") or Recipe().max_tokens, _MOST_TOKENS)
    return Recipe(*prefixes, "cls" if is_cls else "mean", max_tokens)


def _configuration(model: str) -> list[dict[str, Any]]:
    from huggingface_hub import snapshot_download

    folder = Path(model)
    try:
        if not folder.is_dir():
            folder = Path(snapshot_download(model, allow_patterns=list(_FILES)))
    except Exception as error:
        _log.warning(
            "The configuration of %s cannot be had (%s), so the usual one is taken.",
            model,
            type(error).__name__,
        )
        return [{} for _ in _FILES]
    try:
        return [
            json.loads(path.read_bytes()) if path.is_file() else {} for path in map(folder.joinpath, _FILES)
        ]
    except (OSError, ValueError) as error:
        raise ModelError(
            f"Cannot read the model's configuration in {folder} ({error}). Copy it again."
        ) from error
