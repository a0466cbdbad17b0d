"""Newer claims above those that they replace, and a user's words above an assistant's."""

import pytest

from tests.recall.building import NOW, found, parts_of

DAY = 86400


def dated(*texts):
    return parts_of(
        *({"text": text, "at": NOW - 30 * DAY * (len(texts) - n)} for n, text in enumerate(texts))
    )


@pytest.mark.parametrize(
    ("old", "new", "query"),
    [
        ("Noor works at Initech.", "Noor started a new job at Hooli.", "Where does Noor work now?"),
        ("My optician is Mr Vance.", "I changed opticians and now go to Ms Abara.", "Who is my optician?"),
        (
            "The mayor of Elsby is Ada Finch.",
            "The mayor of Elsby is Tom Oyelaran-Whitcombe.",
            "Who is Elsby's mayor?",
        ),
    ],
)
def test_the_newer_claim_comes_first_and_the_older_stays(old, new, query):
    assert found(dated(old, new, "Bram started a new job at Vandelay."), query)[:2] == [1, 0]


def test_news_of_something_else_and_a_question_about_the_past_replace_nothing():
    parts = dated("Noor works at Initech.", "Bram started a new job at Hooli.", "Noor is allergic to wool.")
    assert found(parts, "Where does Noor work?")[0] == 0
    parts = dated("Noor works at Initech.", "Noor started a new job at Hooli.")
    assert found(parts, "Where did Noor work before?")[0] == 0


def test_a_stated_preference_outranks_an_earlier_request_on_its_topic():
    turns = [
        ("User", "I can't stand crowded beach resorts.", "a"),
        ("User", "Which beach holidays are good in June?", "b"),
        ("Assistant", "Good beach holidays in June include Crete, Sardinia and the Algarve.", "b"),
    ]
    parts = parts_of(*({"speaker": s, "text": f"{s}: {text}", "thread": t} for s, text, t in turns))
    assert found(parts, "Can you recommend a beach holiday?", without={"conversation"})[-1] == 0
    assert found(parts, "Can you recommend a beach holiday?")[-1] == 1
    assert found(parts, "Which beach holidays did you suggest?")[0] == 2
