"""Builds parts with the real extractor and embedder, and searches them."""

import asyncio
import functools
from datetime import UTC, datetime

import numpy as np

from graphmem.extraction import LocalExtractor
from graphmem.models.local import load_local_embedder
from graphmem.recall.corpus import Corpus
from graphmem.recall.part import Part
from graphmem.recall.query import Query
from graphmem.recall.ranking import rank
from graphmem.recall.terms import terms
from graphmem.recall.view import View
from graphmem.settings import DEFAULT_EMBEDDING_MODEL


def moment(iso):
    return datetime.fromisoformat(iso).replace(tzinfo=UTC).timestamp()


NOW = moment("2025-06-18T12:00")  # A Wednesday.


@functools.cache
def embed(text):
    return load_local_embedder(DEFAULT_EMBEDDING_MODEL).embed([text])[0]


def parts_of(*memories):
    """Each memory is a text, or a dict of `Part` fields. Its id and version are its position."""
    parts = []
    for number, memory in enumerate(memories):
        given = {"text": memory} if isinstance(memory, str) else memory
        text = given["text"]
        graph = asyncio.run(LocalExtractor().extract(text))
        fields = {"id": number, "version": number, "scope": 1, "at": NOW, "graph": graph} | given
        parts.append(Part(terms=terms(text), vector=embed(text), **fields))
    return parts


def corpus_of(parts):
    corpus = Corpus()
    corpus.add(parts)
    return corpus


def search(parts, query, *, hidden=(), without=(), limit=10, **options):
    visible = np.array([part.id not in hidden for part in parts], dtype=bool)
    return rank(View([corpus_of(parts)], visible), Query(query, embed(query), NOW, **options), limit, without)


def whole(corpus):
    return View([corpus], np.ones(len(corpus), dtype=bool))


def found(parts, query, **options):
    return [hit.version for hit in search(parts, query, **options)]
