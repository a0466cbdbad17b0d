import dataclasses
import itertools
from types import SimpleNamespace

import numpy as np
import pytest

from graphmem.recall.query import Query
from graphmem.recall.ranking import rank
from graphmem.recall.relevance import measure_baseline
from tests.recall import notes
from tests.recall.building import NOW, corpus_of, embed, parts_of, search, whole

PLAIN = (
    "Prefers short functions with descriptive names, and few comments.",
    "Is allergic to peanuts and does not eat meat.",
    "The guest wifi network is called Lantern.",
    "Rent is due on the first.",
)


def relevant(parts, query):
    return [hit.version for hit in search(parts, query) if hit.relevant]


def among_many(*texts):
    parts = parts_of(*texts, "The kettle was mended.")
    return parts + [dataclasses.replace(parts[-1], id=n, version=n) for n in range(len(parts), 1000)]


@pytest.mark.parametrize(
    ("query", "answer"),
    [("how should code read?", 0), ("what are the coding principles?", 0), ("any food restrictions?", 1)],
)
def test_a_paraphrase_passes_among_a_few_notes(query, answer):
    assert relevant(parts_of(*PLAIN), query)[:1] == [answer]


def test_a_faint_match_passes_in_a_small_scope_and_not_in_a_large_one():
    note, query = (
        "The shop's opening hours are on the door.",
        "best chess opening for black",
    )
    assert relevant(parts_of(note, *PLAIN), query) == [0]
    assert relevant(among_many(note, *PLAIN), query) == []
    assert relevant(among_many(note, *PLAIN), "what can't she eat?")[0] == 2


def test_a_code_deep_in_a_long_note_passes_in_a_large_scope():
    long = " ".join(itertools.islice(notes.NOTES.values(), 2)) + " It showed zq7."
    assert relevant(among_many(long), "zq7") == [0]


def test_an_embedder_with_a_high_baseline_ranks_and_filters_like_any_other():
    def lifted(text):
        return np.append(embed(text) * 0.5, np.float32(0.75**0.5))

    model = SimpleNamespace(embed=lambda texts: np.array([*map(lifted, texts)]))
    baseline = measure_baseline(model, model)
    corpus = corpus_of([dataclasses.replace(part, vector=lifted(part.text)) for part in parts_of(*PLAIN)])
    for query, expected in {"orbit of Neptune": [], "any food restrictions?": [1]}.items():
        hits = rank(whole(corpus), Query(query, lifted(query), NOW, baseline=baseline), 4)
        assert [hit.version for hit in hits if hit.relevant] == expected
