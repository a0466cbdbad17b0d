import itertools

import pytest

from graphmem.index.working_set import rank_on_server
from graphmem.recall.query import Query
from tests.recall import notes
from tests.recall.building import NOW, embed, moment, parts_of, search
from tests.recall.source import ListSource

TURNS = ("Good morning!", "Which instrument did you pick up?", "The oboe, in the end.", "Lovely.")
QUESTIONS = [*notes.DIRECT, *notes.LINKED, "Which instrument?", "What happened in May 2021?"]


@pytest.fixture(scope="module")
def parts():
    things = itertools.product(
        ("chair", "lamp", "desk", "shelf", "kettle", "rug", "mirror", "clock", "fan", "sofa"),
        ("food", "city", "service", "holiday", "country"),
    )
    filler = [f"The {thing} for the {place} was mended." for thing, place in things] * 8
    old = {"text": "Signed the lease.", "at": moment("2021-05-04")}
    return parts_of(*notes.NOTES.values(), *filler, old, *({"text": text, "thread": "t"} for text in TURNS))


def from_source(source, question, limit):
    return rank_on_server(source, Query(question, embed(question), NOW), limit)


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_working_set_gives_the_best_hits_of_the_whole_scope(parts, question):
    source = ListSource(parts)
    hits, expected = from_source(source, question, 2), search(parts, question, limit=2)
    assert [(hit.version, hit.via, hit.path) for hit in hits] == [
        (e.version, e.via, e.path) for e in expected
    ]
    assert [hit.score for hit in hits] == pytest.approx([hit.score for hit in expected], abs=0.01)
    assert source.fetched < len(parts) / 2


def test_an_empty_source_has_no_hits():
    assert from_source(ListSource([]), "anything", 10) == []


def test_one_long_memory_does_not_take_every_place():
    long = [{"text": "Ferry timetable", "version": 0}] * 200
    assert len(from_source(ListSource(parts_of(*long, "Rent is due.", "Buy flour.")), "ferry", 3)) == 3
