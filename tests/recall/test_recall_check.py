"""Recall on the project's own notes, with the real extractor and embedder."""

import pytest

from tests.recall import notes
from tests.recall.building import parts_of, search

KEYS = list(notes.NOTES)


@pytest.fixture(scope="module")
def parts():
    return parts_of(*notes.NOTES.values())


def top(parts, question, limit, **options):
    return [KEYS[hit.version] for hit in search(parts, question, limit=limit, **options) if hit.relevant]


def linked_recall(parts, **options):
    shares = [
        len(evidence.intersection(top(parts, question, 3, **options))) / len(evidence)
        for question, evidence in notes.LINKED.items()
    ]
    return sum(shares) / len(shares)


@pytest.mark.parametrize(("question", "answer"), notes.DIRECT.items())
def test_the_answer_comes_before_notes_that_are_only_linked_to_it(parts, question, answer):
    assert top(parts, question, 1) == [answer]


def test_paraphrases_are_found_and_pass_the_floor(parts):
    missed = [q for q, answer in notes.PARAPHRASED.items() if answer not in top(parts, q, 5)]
    assert len(missed) <= 1, missed


@pytest.mark.parametrize(("question", "answers"), notes.SEVERAL.items())
def test_linked_notes_do_not_crowd_out_further_answers(parts, question, answers):
    assert answers <= set(top(parts, question, len(answers) + 1))


def test_the_graph_finds_second_hops_that_keywords_and_vectors_miss(parts):
    assert linked_recall(parts) >= 0.9
    assert linked_recall(parts, without={"graph"}) <= linked_recall(parts) - 0.1


def test_unrelated_questions_find_nothing_relevant(parts):
    passed = [question for question in notes.UNRELATED if top(parts, question, 10)]
    assert len(passed) <= 1, passed
