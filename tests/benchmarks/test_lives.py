import json
from pathlib import Path

import pytest

import benchmarks.lives
from benchmarks.data import BenchmarkError
from benchmarks.lives.life import Ask, Life, read_lives, with_noise
from benchmarks.lives.scores import report, score, within
from graphmem.prompt import estimate_tokens

HOME = Path(benchmarks.lives.__file__).parent
CITY = Ask("Where do I live?", ("Ghent",), ("Cork",), "changed")
DINNER = Ask("Plan a dinner.", ("celery", "no oven"), (), "constraint")
ENGLISH = Life("en", (("I live in Cork.", "Nice."), ("Now it is Ghent.", "Noted.")), (CITY, DINNER))
CHINESE = Life("zh", (("我住在苏州", "好的。"),), (Ask("我住哪儿", ("苏州",), (), "fact"),))
QUESTION = {"ask": "Where?", "current": ["Cork"], "stale": [], "kind": "fact"}


@pytest.mark.parametrize("folder", ["tuning", "held-out"])
def test_the_projects_lives_can_be_answered_and_no_filler_answers_them(folder):
    filler = "\n".join(path.read_text(encoding="utf-8") for path in HOME.glob("filler/*.json")).casefold()
    for life in read_lives(HOME / folder):
        assert life.is_chinese == life.name.endswith("-zh")
        scored = [words for ask in life.asks for words in (*ask.current, *ask.stale)]
        assert [words for words in scored if words.casefold() in filler] == []


def test_noise_is_repeatable_and_keeps_the_life_in_order():
    noisy = with_noise(ENGLISH, 100, seed=0)
    assert noisy == with_noise(ENGLISH, 100, seed=0) != with_noise(ENGLISH, 100, seed=1)
    said = [said for said, _ in noisy.exchanges]
    assert len(set(said)) == 102
    assert said.index("I live in Cork.") < said.index("Now it is Ghent.")
    assert all(80 <= len(reply.split()) <= 120 for _, reply in noisy.exchanges)


def test_a_chinese_life_gets_chinese_noise():
    assert with_noise(CHINESE, 100, seed=0).is_chinese


def test_filler_that_holds_a_questions_words_is_left_out():
    life = Life("art", (("Hello.", "Hi."),), (Ask("Who?", ("rembrandt",), ("starting point",), "changed"),))
    text = str(with_noise(life, 151, seed=0).exchanges)
    assert "Rembrandt" not in text and "starting point" not in text
    with pytest.raises(BenchmarkError, match="only 151"):
        with_noise(life, 152, seed=0)


def test_a_question_needs_all_of_its_words_and_an_old_fact_beside_the_new_is_no_fault():
    scores = score(
        [ENGLISH, ENGLISH, CHINESE], [["cork, GHENT", "celery"], ["Cork", "no oven, celery"], ["苏州"]]
    )
    assert scores.pop("tokens") > 0
    assert scores == {
        "lives": 3,
        "questions": 5,
        "covered": 0.6,
        "fact": 1,
        "changed": 0.5,
        "constraint": 0.5,
        "chinese": 1,
        "only outdated": 0.5,
    }


def test_a_measure_with_no_questions_is_blank_in_the_report():
    files = report({"vectors": {"few": score([ENGLISH], [["Ghent", ""]])}})
    assert "| Plain vectors | 0.50 |  | 1.00 | 0.00 |  | 0.00 |" in files["lives.md"]


def test_a_peers_context_takes_the_best_hits_that_fit():
    budget = estimate_tokens("first hit\nthird hit")
    assert within(budget, ["first hit", "long " * 50, "third hit", "fourth hit"]) == "first hit\nthird hit"


@pytest.mark.parametrize(
    ("questions", "message"),
    [
        ([], "has no questions"),
        ([{"ask": "Where?"}], "is not a life"),
        ([QUESTION | {"current": "Cork"}], "must be a list of strings"),
        ([QUESTION | {"kind": "other"}], "question 1, needs a kind"),
        (
            [QUESTION, QUESTION | {"current": ["Nice"]}],
            "question 2, needs `current` words that the user said",
        ),
    ],
)
def test_a_bad_life_is_refused_with_its_place(tmp_path, questions, message):
    (tmp_path / "life.json").write_text(json.dumps({"exchanges": ENGLISH.exchanges, "questions": questions}))
    with pytest.raises(BenchmarkError, match=message):
        read_lives(tmp_path)
