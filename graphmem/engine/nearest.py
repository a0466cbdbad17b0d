"""The part of a dataset that is near one query: distances for Cognee to rank by, and a subgraph."""

from __future__ import annotations

import heapq
from collections.abc import Collection
from functools import cached_property

from graphmem.engine.dataset import Dataset, Edge, batches, to_vector
from graphmem.graph import Vectors

CHUNKS = "DocumentChunk_text"
# Given a node set, Cognee loads the whole graph into Python objects. Without one it starts from the
# 100 nearest points of each collection; this does the same for a node set, with more room.
_SEEDS = 300


class Nearest:
    def __init__(self, dataset: Dataset, query: Vectors, among: Collection[str] | None = None) -> None:
        """`among` narrows the search to these chunks, so that confirming a pack costs the same at any size."""
        self.query = query
        self._dataset = dataset
        self._among = among
        self._distances: dict[str, dict[str, float]] = {}
        self._node_sets: dict[str, str] = {}

    def distances(self, collection: str) -> dict[str, float]:
        """The cosine distance of each embedded point in a collection."""
        if collection not in self._distances:
            self._distances[collection] = self._measure(collection)
        return self._distances[collection]

    def belongs(self, id: str, node_sets: Collection[str] | None) -> bool:
        """Whether a measured point is in one of these node sets, if any are named."""
        return not node_sets or any(name in node_sets for name in self._node_sets[id].split())

    @cached_property
    def edges(self) -> list[Edge]:
        """The edges that leave the nearest points."""
        seeds: list[str] = []
        for collection in self._dataset.collections():
            distances = self.distances(collection)
            seeds += heapq.nsmallest(_SEEDS, distances, key=distances.__getitem__)
        return self._dataset.edges(seeds, by="source")

    @cached_property
    def node_ids(self) -> set[str]:
        return {end for edge in self.edges for end in (edge.source, edge.target)}

    def _measure(self, collection: str) -> dict[str, float]:
        ids = self._dataset.point_ids(collection) if self._among is None else self._among
        distances = {}
        for batch in batches(sorted(ids)):
            for point in self._dataset.points(batch):
                self._node_sets[point.id] = point.node_sets
                if point.vector is not None:
                    distances[point.id] = 1 - float(to_vector(point.vector) @ self.query)
                elif point.chunk is not None:
                    distances[point.id] = self.distances(CHUNKS)[point.chunk]
        return distances
