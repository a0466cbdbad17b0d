import pytest

from tests.recall import notes
from tests.recall.building import found, parts_of, search

CHATTER = ("Thanks, that means a lot!", "How have you been?", "Great to hear from you.", "Talk soon!")
QUERY = "Which musical instrument does Noor play?"


def turn(speaker, text, thread):
    return {"text": f"{speaker}: {text}", "speaker": speaker, "thread": thread}


@pytest.fixture(scope="module")
def chat():
    said = [*CHATTER * 15, *notes.NOTES.values()]
    return [turn(("Noor", "Ivo")[n % 2], text, f"day {n // 8}") for n, text in enumerate(said)]


def test_the_same_words_count_for_more_amid_talk_of_the_topic(chat):
    def exchange(thread, before):
        return turn("Ivo", before, thread), turn("Noor", "I took it up last spring.", thread)

    parts = parts_of(
        *exchange("a", "The oboe sounds lovely."), *exchange("b", "The lawn looks lovely."), *chat
    )
    order = found(parts, QUERY, without={"conversation", "graph"}, limit=200)
    assert order.index(1) < order.index(3)
    order = found(parts, QUERY, without={"conversation", "graph", "topic"}, limit=200)
    assert order.index(3) < order.index(1)


def test_a_hidden_turn_changes_no_score(chat):
    def scores(secret):
        parts = parts_of(turn("Ivo", secret, "a"), turn("Noor", "I play it daily.", "a"), *chat)
        return {hit.version: hit.score for hit in search(parts, QUERY, hidden={0})}

    assert scores("The oboe sounds lovely.") == pytest.approx(scores("The lawn looks lovely."))
