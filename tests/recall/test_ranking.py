import dataclasses
import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem.errors import InvalidInputError
from graphmem.graph import Entity, Extraction, Relation
from graphmem.index import Request
from graphmem.recall.corpus import Corpus
from graphmem.recall.query import Query
from graphmem.recall.ranking import STAGES, rank
from tests.recall.building import NOW, corpus_of, embed, found, moment, parts_of, search, whole
from tests.recall.notes import NOTES

DAY = 86400
BREAD = (
    "Sourdough: mix flour, water and starter, rest overnight, and bake at 230 C.",
    "Focaccia needs a wet dough, plenty of olive oil and flaky salt.",
    "For rye bread, scald the flour and add caraway seeds.",
)
CHAIN = ("Maya's manager is Tom Becker.", "Tom Becker drives a Saab.", "The van needs new tyres.", *BREAD)


def chat(*turns, thread="t", **fields):
    return [{"speaker": speaker, "text": text, "thread": thread, **fields} for speaker, text in turns]


def hit_for(version, hits):
    return next(hit for hit in hits if hit.version == version)


def test_an_empty_or_wholly_hidden_corpus_has_no_hits():
    assert search([], "bread") == []
    assert search(parts_of(*BREAD), "bread", hidden={0, 1, 2}) == []


def test_a_single_memory_is_found():
    [hit] = search(parts_of("Port is 8080"), "port")
    assert hit.relevant
    assert "keywords: port" in hit.via


def test_the_floor_marks_hits_and_drops_none():
    hits = search(parts_of(*BREAD), "orbit of Neptune")
    assert [(hit.relevant, hit.via) for hit in hits] == [(False, ("weak match",))] * 3
    assert search(parts_of(*BREAD), "how do I make a loaf?")[0].relevant


def test_a_memory_is_one_hit_however_many_of_its_parts_match():
    long = [{"text": f"Ferry timetable, page {page}", "version": 7} for page in range(30)]
    hits = search(parts_of(*long, *BREAD), "ferry timetable page 12", limit=3)
    assert (hits[0].version, hits[0].part) == (7, 12)
    assert len({hit.version for hit in hits}) == 3


def test_a_second_hop_says_by_which_entities_it_was_reached():
    hits = search(parts_of(*CHAIN), "What vehicle does Maya's manager have?")
    assert [hit.version for hit in hits[:2]] == [0, 1]
    assert hits[1].path == ("Maya", "Tom Becker")
    assert "graph: Maya → Tom Becker" in hits[1].via


def test_a_third_note_is_reached_over_two_entities():
    chain = ("Maya's manager is Tom Becker.", "Tom Becker owns Pixel.", "Pixel hates thunder.")
    hits = search(parts_of(*chain, *BREAD), "Maya's manager")
    assert hit_for(2, hits).path == ("Maya", "Tom Becker", "Pixel")


def test_scopes_are_joined_on_an_entity_whatever_its_case_and_accents():
    parts = parts_of(
        "Maya's manager is José Núñez.", {"text": "JOSE NUNEZ drives a Saab.", "scope": 2}, *BREAD
    )
    assert search(parts, "Maya's manager")[1].path == ("Maya", "José Núñez")


def test_a_common_entity_passes_on_less_than_a_rare_one():
    common = [f"Acme bought printer {number}." for number in range(10)]
    parts = parts_of(
        "Maya's badge was issued by Acme and signed by Okafor.", "Okafor bought a printer.", *common
    )
    assert found(parts, "Maya's badge")[:2] == [0, 1]


def test_a_mention_leads_to_the_text_with_that_title():
    parts = parts_of(
        "Blue Harbour (film)\nA 1961 drama directed by Ida Lenz.",
        "Ida Lenz\nShe grew up in Graz and trained as a painter.",
        "Red Harbour\nA film whose director was born at sea.",
        *BREAD,
    )
    query = "Where was the director of Blue Harbour born?"
    assert found(parts, query)[:2] == [0, 1]
    assert found(parts, query, without={"graph"})[:2] == [0, 2]


def test_a_models_own_names_and_labels_are_searchable():
    stated = Extraction(
        (Entity("Robert Hale", "Employee"),), (Relation("Robert Hale", "reports_to", "Mei Lin"),)
    )
    parts = parts_of({"text": "Bob is under her now.", "graph": stated}, "Mei Lin sits in Oslo.", *BREAD)
    hits = search(parts, "Who does Robert Hale report to?")
    assert "relation: Robert Hale reports_to Mei Lin" in hits[0].via
    assert (hits[1].version, hits[1].path) == (1, ("Robert Hale", "Mei Lin"))


@pytest.mark.parametrize("hidden", [0, 1])
def test_a_hidden_memory_changes_nothing(hidden):
    parts = parts_of(*CHAIN)
    query = "What vehicle does Maya's manager have?"
    hits, expected = (
        search(parts, query, hidden={hidden}),
        search(parts[:hidden] + parts[hidden + 1 :], query),
    )
    assert [dataclasses.replace(hit, score=pytest.approx(hit.score, abs=1e-5)) for hit in hits] == expected


TALK = (
    *chat(("Ana", "Which instrument did you pick up?"), ("Ben", "The oboe, in the end.")),
    *chat(("Ana", "I picked up the parcel."), ("Ben", "The garden, in the end."), thread="other"),
)


def test_a_reply_is_found_by_the_question_before_it():
    query = "Which instrument did Ben pick up?"
    assert found(parts_of(*TALK), query)[0] == 1
    assert "nearby turns" in search(parts_of(*TALK), query)[0].via
    assert found(parts_of(*TALK), query, without={"conversation"})[0] == 0


def test_a_hidden_turn_lends_nothing_to_its_neighbour():
    hit = hit_for(1, search(parts_of(*TALK), "Which instrument?", hidden={0}))
    assert "nearby turns" not in hit.via


def test_threads_of_one_name_in_two_scopes_are_two_threads():
    parts = parts_of(TALK[0], TALK[1] | {"scope": 2})
    assert "nearby turns" not in hit_for(1, search(parts, "Which instrument?")).via


def test_the_order_and_batches_of_adding_do_not_change_the_ranking():
    parts, corpus, query = parts_of(*TALK, *CHAIN), Corpus(), "Which instrument did Ben pick up?"
    for part in parts[1::2] + parts[::2]:
        corpus.add([part])
    hits = rank(whole(corpus), Query(query, embed(query), NOW), 10)
    assert [(hit.version, pytest.approx(hit.score, abs=1e-5)) for hit in hits] == [
        (hit.version, hit.score) for hit in search(parts, query)
    ]


@pytest.mark.parametrize(("name", "expected"), [("Ana", 0), ("Ben Okri", 1), ("ben", 1)])
def test_the_named_speaker_comes_first(name, expected):
    parts = parts_of(*chat(("Ana", "I love hiking."), ("Ben Okri", "I love sailing."), thread=None))
    assert found(parts, f"What does {name} love?")[0] == expected


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("in May 2023", 0),
        ("in March", 1),
        ("on 2 March 2024", 1),
        ("last week", 2),
        ("上周", 2),
        ("in 2019", 3),
    ],
)
def test_a_time_in_the_query_picks_the_memory_from_then(when, expected):
    parts = parts_of(
        {"text": "We had dinner at a Greek place.", "at": moment("2023-05-20")},
        {"text": "We had dinner at a Thai place.", "at": moment("2024-03-02")},
        {"text": "We had dinner at a Polish place.", "at": moment("2025-06-11")},
        "We had dinner at a Cuban place in June 2019.",
    )
    hit = search(parts, f"Where did we have dinner {when}?")[0]
    assert (hit.version, hit.via[-1]) == (expected, "time")


def test_a_relative_date_in_a_memory_counts_from_when_it_was_said():
    parts = parts_of(
        {"text": "I moved house last year.", "at": moment("2022-08-01")},
        {"text": "I moved house last year.", "at": moment("2024-08-01")},
    )
    assert found(parts, "moving house in 2021")[0] == 0


def test_today_in_a_query_does_not_lift_unrelated_notes_over_the_answer():
    parts = parts_of({"text": "Our favourite restaurant is Olmo.", "at": NOW - 90 * DAY}, *CHAIN)
    assert found(parts, "Which restaurant should I book today?")[0] == 0


@pytest.mark.parametrize("query", ["What am I learning?", "Which programming language am I learning?"])
def test_this_months_fact_ranks_over_one_from_six_months_ago(query):
    parts = parts_of(
        {"text": "I am learning Go.", "at": NOW - 180 * DAY},
        {"text": "I am learning Python.", "at": NOW - 10 * DAY},
    )
    assert found(parts, query) == [1, 0]


def test_an_old_allergy_is_still_found():
    parts = parts_of({"text": "I am allergic to peanuts.", "at": NOW - 3000 * DAY}, *BREAD)
    assert found(parts, "any food allergies?")[0] == 0


def test_events_age_fastest_and_procedures_slowest():
    kinds = ("procedural", "semantic", "episodic")
    parts = parts_of(*({"text": "Restart the router.", "kind": kind, "at": NOW - 90 * DAY} for kind in kinds))
    assert found(parts, "router") == [0, 1, 2]
    assert len({round(hit.score, 5) for hit in search(parts, "router in 2019")}) == 1


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("钥匙", 0),
        ("猫叫什么名字", 1),
        ("田中さんはどこに住んでいますか", 2),
        ("krakow cafe", 3),
        ("海王星的轨道", None),
    ],
)
def test_other_languages_are_found_under_the_english_embedder(query, expected):
    texts = (
        "仓库的钥匙在蓝色抽屉里。",
        "我的猫叫小白",
        "田中さんは東京に住んでいます。",
        "A café in Kraków",
        "好的",
    )
    hits = search(parts_of(*texts), query, english_embedder=True)
    assert next((hit.version for hit in hits if hit.relevant), None) == expected


@pytest.mark.parametrize("without", [*({stage} for stage in STAGES), set(STAGES)], ids=[*STAGES, "all"])
def test_any_stage_can_be_switched_off(without):
    assert len(found(parts_of(*TALK, *CHAIN), "When did Ben meet Maya in May?", without=without)) == 10


def test_a_misspelled_stage_is_an_error():
    with pytest.raises(InvalidInputError, match=r"stage.*'grpah'"):
        Request.checked("bread", None, 10, without={"grpah"})


@pytest.fixture(scope="module")
def mixed():
    return corpus_of(parts_of(*TALK, *NOTES.values()))


PIECES = [
    "999 years ago",
    "31 February 2023",
    "2023-13-45",
    "13月",
    "next winter",
    "Maya's",
    "when did",
    "钥匙",
]


@settings(max_examples=100, derandomize=True, database=None, deadline=None)
@given(st.lists(st.text(max_size=12) | st.sampled_from(PIECES), max_size=6).map(" ".join))
def test_any_query_gives_a_full_ordered_list_with_reasons(mixed, query):
    hits = rank(whole(mixed), Query(query, embed("notes"), NOW), 5)
    scores = [hit.score for hit in hits]
    assert len(hits) == 5
    assert all(hit.via and math.isfinite(hit.score) for hit in hits)
    assert scores == sorted(scores, reverse=True)
