"""Gives the peers graphmem's default embedding model, through the library that both of them use."""

from __future__ import annotations

import os

DIMENSIONS = 384


def register_embedder() -> str:
    """Make the model known to fastembed, and return its name."""
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType

    model = os.environ["EMBEDDING_MODEL"]
    TextEmbedding.add_custom_model(model, PoolingType.MEAN, True, ModelSource(hf=model), DIMENSIONS)
    return model
