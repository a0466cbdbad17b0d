import json

import pytest

from benchmarks.data import BenchmarkError, as_reported, read_sets, sample
from benchmarks.turns import derive_turns

PASSAGES = [{"scope": "wiki", "key": f"p{n}", "text": f"Title {n}\nBody {n}."} for n in range(40)]
TURNS = [
    {
        "scope": scope,
        "key": f"p{n}",
        "text": f"Guide: Stop {n} of the {scope} tour is near Lisbon. Then {scope} bus {n} goes to Porto.",
        "speaker": "Guide",
        "at": "2023-05-08T13:56:00+00:00",
        "thread": f"day_{n // 10}",
    }
    for scope in ("north", "south")
    for n in range(40)
]


def questions(*scopes):
    return [
        {"scope": scope, "question": f"Question {n}?", "evidence": [f"p{n}", f"p{n + 1}"]}
        for scope in scopes
        for n in range(0, 40, 2)
    ]


def write(folder, name, **files):
    for kind, lines in files.items():
        (folder / f"{name}.{kind}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))


@pytest.fixture
def sets(tmp_path):
    write(tmp_path, "articles", memories=PASSAGES, questions=questions("wiki"))
    write(tmp_path, "tours", memories=TURNS, questions=questions("north", "south"))
    return read_sets(tmp_path)


def test_sets_are_found_by_their_files_and_split_by_scope(sets):
    assert [(each.name, each.k, len(each.questions)) for each in sets] == [
        ("tours", 10, 40),
        ("articles", 10, 20),
    ]
    north, south = sets[0].corpora
    assert north.scope != south.scope
    assert north.memories[0] | {"scope": "north"} == TURNS[0]


def test_the_cut_off_comes_from_the_sets_name_or_the_caller(tmp_path):
    for name in ("beam-dev", "locomo-dev", "prefeval-test"):
        write(tmp_path, name, memories=TURNS, questions=questions("north"))
    assert [(each.name, each.k) for each in read_sets(tmp_path, cut_offs={"beam-dev": 3})] == [
        ("locomo-dev", 10),
        ("beam-dev", 3),
        ("prefeval-test", 5),
    ]
    assert [each.name for each in read_sets(tmp_path, only=["beam-dev"])] == ["beam-dev"]
    with pytest.raises(BenchmarkError, match="has no set 'beam'"):
        read_sets(tmp_path, only=["beam"])


def test_updated_and_unchanged_facts_are_reported_apart_on_the_same_memories(tmp_path):
    categories = ["updated", "unchanged", "updated"]
    asked = [each | {"category": kind} for each, kind in zip(questions("wiki"), categories, strict=False)]
    for name in ("mquake", "other"):
        write(tmp_path, name, memories=PASSAGES, questions=asked)
    mquake, other = read_sets(tmp_path)
    parts = as_reported(mquake)
    assert [(each.name, each.k, len(each.questions)) for each in parts] == [
        ("mquake updated", 1, 2),
        ("mquake unchanged", 1, 1),
    ]
    assert {each.corpora[0].scope for each in parts} == {mquake.corpora[0].scope}
    assert as_reported(other) == [other]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({}, "holds no"),
        ({"memories": PASSAGES}, "questions.jsonl is missing"),
        ({"memories": PASSAGES, "questions": []}, "is empty"),
        ({"memories": [{"scope": "wiki", "key": "p0"}]}, "line 1, needs scope, key, text"),
        ({"memories": PASSAGES * 2}, "line 41, repeats the key 'p0'"),
        ({"memories": PASSAGES[:3], "questions": questions("wiki")}, "line 2, names the evidence 'p3'"),
    ],
)
def test_bad_data_is_refused_with_its_place(tmp_path, files, message):
    write(tmp_path, "articles", **files)
    with pytest.raises(BenchmarkError, match=message):
        read_sets(tmp_path)


def test_a_sample_is_repeatable_and_holds_all_of_its_questions_evidence(sets):
    for data in sets:
        drawn = sample(data, 16, 3, seed=1)
        assert drawn == sample(data, 16, 3, seed=1) != sample(data, 16, 3, seed=2)
        assert (len(drawn.memories), len(drawn.questions)) == (16, 3)
        evidence = {key for question in drawn.questions for key in question.evidence}
        assert evidence <= {row["key"] for row in drawn.memories}


def test_a_chat_sample_is_unbroken_and_the_same_for_any_number_of_questions(sets):
    drawn = sample(sets[0], 16, 3, seed=0)
    assert [row["key"] for row in drawn.memories] == [f"p{n}" for n in range(16)]
    assert drawn.scope == sample(sets[0], 16, 8, seed=0).scope


def test_derived_turns_start_with_the_real_ones_and_never_repeat(sets):
    turns = derive_turns(sets[0], 800, seed=0)
    assert [turn["text"] for turn in turns[:80]] == [turn["text"] for turn in TURNS]
    assert len({turn["text"] for turn in turns}) == len({turn["key"] for turn in turns}) == 800
    assert len({turn["speaker"] for turn in turns}) > 1
    assert all(turn["text"].startswith(turn["speaker"] + ":") for turn in turns)
