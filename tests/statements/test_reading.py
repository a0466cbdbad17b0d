"""Which of a user's words become statements, by the real embedder."""

import numpy as np
import pytest

from graphmem import Scope
from graphmem.guards.root import load_settings, open_store
from graphmem.ledger import readings
from graphmem.models.embedders import Embedders
from graphmem.statements import network
from graphmem.statements.history import History
from graphmem.statements.reader import Reader
from graphmem.statements.subjects import may_lift


@pytest.fixture(scope="module")
def found(tmp_path_factory):
    settings = load_settings(tmp_path_factory.mktemp("root"))
    store, reader = open_store(settings), Reader(Embedders(settings))

    def statements(text, speaker=None, is_turn=True):
        saved = store.add_one(
            Scope.user("u"), {"text": text, "speaker": speaker, "thread": "t" if is_turn else None}
        )
        stored, history = store.locate(saved.id), History(0)
        with store.database.read() as connection:
            reader.read(history, readings.of_memory(connection, stored, saved.id))
        return [line.words for line in history.lines if line.stretch.is_statement]

    yield statements
    store.close()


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


@pytest.mark.parametrize(
    ("later", "earlier", "may"),
    [
        ("I outgrew my egg allergy", "I'm allergic to eggs", True),
        ("I'm no longer allergic to eggs", "I'm allergic to peanuts", False),
        ("I outgrew my egg allergy", "I'm allergic to eggs and peanuts", False),
        ("I stopped taking warfarin", "I take metformin", False),
        ("off the warfarin at last", "on metformin since May", False),
        ("我对鸡蛋不过敏了", "我对花生过敏", False),
    ],
)
def test_the_end_of_one_health_matter_does_not_end_another(later, earlier, may):
    assert may_lift(later, earlier) == may


def test_numpy_runs_the_network_as_torch_trained_it():
    torch = pytest.importorskip("torch")
    from training.statements import Tagger

    with np.load(network.WEIGHTS) as stored:
        features = stored["features"].tobytes().decode().split("\n")
        model = Tagger(len(features)).eval()
        model.load_state_dict({name: torch.from_numpy(stored[name]) for name in stored if name != "features"})
    rows, vectors = (
        [[3], [40, 900], [7, 8, 2000]],
        np.random.default_rng(0).normal(0, 0.05, (3, 384)).astype("f4"),
    )
    both = torch.from_numpy(np.stack([vectors, 0 * vectors], axis=1))

    scores = model(torch.tensor([row for some in rows for row in some]), torch.tensor([1, 2, 3]), both, [3])

    ours = network.network().label([[features[row] for row in some] for some in rows], vectors, False)
    assert np.allclose(ours, network.chances(scores.detach().numpy()[1:]), atol=1e-4)
