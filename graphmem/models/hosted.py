"""An embedder at a service that speaks OpenAI's protocol."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from graphmem.graph import Vectors
from graphmem.models.service import Refused, Service
from graphmem.settings import Settings

_STAGE = "embedding"
_TEXTS_PER_REQUEST = 64


class HostedEmbedder:
    def __init__(self, settings: Settings) -> None:
        self._service = Service(settings, "embedding")
        self._batch = _TEXTS_PER_REQUEST

    def embed(self, texts: Sequence[str]) -> Vectors:
        """Raises `BadReply` if one of these texts is at fault."""
        vectors: list[Vectors] = []
        while batch := texts[len(vectors) : len(vectors) + self._batch]:
            vectors.extend(self._in_halves(batch))
        return np.array(vectors) if vectors else np.zeros((0, 0), dtype=np.float32)

    def _in_halves(self, texts: Sequence[str]) -> Vectors:
        """Services limit a request's texts or tokens. A size that worked where more failed is kept."""
        try:
            return self._request(texts)
        except Refused:
            if len(texts) == 1:
                self._require_service()
                raise
        half = (len(texts) + 1) // 2
        vectors = np.concatenate([self._in_halves(texts[:half]), self._in_halves(texts[half:])])
        self._batch = min(self._batch, half)
        return vectors

    def _require_service(self) -> None:
        """A refusal is the text's fault only if a harmless one is accepted."""
        try:
            self._request(["Hello."])
        except Refused:
            raise self._service.refuses_everything(_STAGE) from None

    def _request(self, texts: Sequence[str]) -> Vectors:
        reply = self._service.post(_STAGE, "/embeddings", {"input": list(texts)})
        try:
            rows = sorted(reply["data"], key=lambda row: row.get("index", 0))
            vectors = np.array([row["embedding"] for row in rows], dtype=np.float32)
            lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
        except (LookupError, TypeError, ValueError, AttributeError):
            raise self._service.unreadable(_STAGE) from None
        if lengths.shape != (len(texts), 1) or not (np.isfinite(lengths) & (lengths > 0)).all():
            raise self._service.unreadable(_STAGE)
        unit: Vectors = vectors / lengths
        return unit
