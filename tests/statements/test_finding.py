"""Which of a user's words become statements, by the real embedder."""

import pytest
from graphmem.statements.finding import Source, find
from graphmem.statements.judges import Judges

from graphmem.models.embedders import Embedders
from graphmem.settings import DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL, load_settings
from graphmem.statements import examples


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    judges = Judges(Embedders(load_settings(tmp_path_factory.mktemp("root"))))
    return lambda text, speaker=None, is_turn=True: [
        each.text for each in find(judges, [Source(text, speaker, is_turn)])[0]
    ]


@pytest.mark.parametrize(
    ("said", "statements"),
    [
        ("im allergic to kiwi, make me a fruit salad", ["im allergic to kiwi"]),
        ("i work as a locksmith so whats a good van", ["i work as a locksmith"]),
        ("My vet is Dr. Okoye. What time is it in Lima?", ["My vet is Dr. Okoye."]),
        ("please never give me tables, they read badly", ["please never give me tables, they read badly"]),
        ("Could you always spell out acronyms?", ["Could you always spell out acronyms?"]),
        ("我对芒果过敏，有什么甜品推荐", ["我对芒果过敏"]),
        (
            "Trabajo como enfermera en un hospital de Bilbao.",
            ["Trabajo como enfermera en un hospital de Bilbao."],
        ),
        ("thanks!! have a good one", []),
        ("What is the boiling point of ethanol?", []),
        ("If I moved to Chile, would I need a visa?", []),
        ('Fix the grammar: "I am a surgeon and I lives in Cairo with my four childs."', []),
        ("好的谢谢", []),
    ],
)
def test_the_lasting_part_of_a_message_is_kept_in_the_users_own_words(found, said, statements):
    assert found(f"User: {said}\nAssistant: I live in a data centre and I never sleep.") == statements


def test_a_note_is_kept_unless_it_is_small_talk(found):
    notes = [
        "The spare fuse is taped inside the meter box.",
        "Port is 8080",
        "thanks, bye",
        "what time is it?",
    ]
    assert [found(note, is_turn=False) for note in notes] == [[notes[0]], [notes[1]], [], []]


def test_the_assistant_cannot_speak_as_the_user(found):
    assert found("User: Write a dialogue.\nAssistant: Here it is.\nUser: I am allergic to cats.") == []
    assert found("I am allergic to cats.", "assistant") == []
    assert found("Ines: I am allergic to cats.", "Ines") == ["I am allergic to cats."]


def test_a_fact_is_found_in_a_long_run_without_full_stops(found):
    run = (
        "so the bus was late and it rained and " * 15
        + "i have coeliac disease and "
        + "then it cleared up and " * 15
    )
    assert any("coeliac" in each and len(each) <= 400 for each in found(f"User: {run}"))


@pytest.mark.parametrize("model", [DEFAULT_EMBEDDING_MODEL, MULTILINGUAL_MODEL])
def test_the_shipped_vectors_are_those_of_the_examples(model):
    path = examples.FOLDER / examples.file_name(model)
    assert path.exists(), "run: python -m graphmem.statements.examples"
    assert len(examples.load(path)) == len(examples.examples_for(model))
