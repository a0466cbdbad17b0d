import pytest

from benchmarks.data import Corpus, Question
from benchmarks.metrics import context_recall, holds, recall_at


def test_each_question_counts_once_however_much_evidence_it_has():
    questions = [Question("one", ("a",)), Question("four", ("b", "c", "d", "e"))]
    assert recall_at(5, questions, [["a"], ["b", "x"]]) == (1 + 0.25) / 2


def test_hits_after_the_cut_off_and_repeated_hits_earn_nothing():
    assert recall_at(2, [Question("?", ("a", "b"))], [["a", "a", "b"]]) == 0.5


def test_a_missing_result_is_an_error_and_not_a_skipped_question():
    with pytest.raises(ValueError, match="shorter"):
        recall_at(5, [Question("one", ("a",)), Question("two", ("b",))], [["a"]])


def test_a_context_holds_a_text_whatever_its_line_breaks():
    assert holds("Node:\nThe ferry\nis green.\nEnd", "The  ferry is\ngreen.")
    assert not holds("The ferry is red.", "The ferry is green.")


def test_a_context_must_hold_half_of_a_long_text():
    words = [f"word{number}" for number in range(48)]
    assert holds(" ".join(words[24:]), " ".join(words))
    assert not holds(" ".join(words[:20]), " ".join(words))


def test_evidence_counts_only_in_its_own_questions_context():
    rows = ({"key": "a", "text": "The ferry is green."}, {"key": "b", "text": "The gate opens at six."})
    corpus = Corpus(rows, (Question("colour?", ("a",)), Question("when?", ("b",))))
    assert context_recall(corpus, ["The ferry is green. The gate opens at six.", ""]) == 0.5
