import pytest

from graphmem.recall.periods import asked_periods
from tests.recall.building import NOW, moment


@pytest.mark.parametrize(
    ("written", "start", "end"),
    [
        ("in May 2023", "2023-05-01", "2023-06-01"),
        ("on 3rd June, 2023", "2023-06-03", "2023-06-04"),
        ("on Dec 31, 2022", "2022-12-31", "2023-01-01"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("during 1986", "1986-01-01", "1987-01-01"),
        ("summer of 2021", "2021-06-01", "2021-09-01"),
        ("2023年5月", "2023-05-01", "2023-06-01"),
        ("yesterday", "2025-06-17", "2025-06-18"),
        ("last week", "2025-06-09", "2025-06-16"),
        ("last weekend", "2025-06-14", "2025-06-16"),
        ("last Wednesday", "2025-06-11", "2025-06-12"),
        ("next Monday", "2025-06-23", "2025-06-24"),
        ("last spring", "2025-03-01", "2025-06-01"),
        ("last summer", "2024-06-01", "2024-09-01"),
        ("seven months ago", "2024-11-01", "2024-12-01"),
        ("the past 3 days", "2025-06-15", "2025-06-19"),
        ("上个月", "2025-05-01", "2025-06-01"),
        ("去年", "2024-01-01", "2025-01-01"),
    ],
)
def test_a_named_time_becomes_its_period(written, start, end):
    assert asked_periods(f"What happened {written}?", NOW) == [(moment(start), moment(end))]


@pytest.mark.parametrize(
    "query",
    ["May I ask?", "it may rain", "port 8080", "version 1.2023", "30 February 2023", "the long march"],
)
def test_other_words_and_numbers_are_not_times(query):
    assert asked_periods(query, NOW) == []
