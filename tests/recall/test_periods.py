import pytest

from graphmem.recall.periods import asked_periods
from tests.recall.building import NOW, moment, parts_of, search


@pytest.mark.parametrize(
    ("written", "start", "end"),
    [
        ("in May 2023", "2023-05-01", "2023-06-01"),
        ("on 3rd June, 2023", "2023-06-03", "2023-06-04"),
        ("on Dec 31, 2022", "2022-12-31", "2023-01-01"),
        ("2024-02-29", "2024-02-29", "2024-03-01"),
        ("in mid-March 2022", "2022-03-01", "2022-04-01"),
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


@pytest.mark.parametrize(
    "text",
    [
        "What is in locker 2021?",
        "Who booked Room 2019",
        "ticket #2020, ticket no. 2020, ticket: 2020",
        "The server listens on port 2022",
        "Is berth 1987 free?",
        "My PIN is 1984",
        "It costs 1999",
        "I sold the bike for 1999",
        "a price of 2015",
        "€1999, 1999 €, $1999",
        "The rent went from 1850 euros to 1950",
        "about 2000",
        "the 2021 locker",
        "a 1250-word essay",
        "2048 MB",
        "2021号柜子里有什么",
        "房间2019",
        "花了1999元",
        "2021호 사물함",
    ],
)
def test_a_number_that_names_or_counts_is_not_a_year(text):
    assert asked_periods(text, NOW) == []
    assert not [entity for entity in parts_of(text)[0].graph.entities if entity.type == "date"]


@pytest.mark.parametrize(
    ("text", "years"),
    [
        ("Where did we live in 2019?", [2019]),
        ("Who won the 2018 final?", [2018]),
        ("the 2000 election", [2000]),
        ("2023年去了哪里", [2023]),
        ("2023년에", [2023]),
        ("2017", [2017]),
        ("2016 was a hard time", [2016]),
        ("plans for 2026", [2026]),
        ("tax return 2022", [2022]),
        ("at the end of 2020", [2020]),
        ("from 2011 to 2014", [2011, 2014]),
        ("Ada Quill (1902–1988)", [1902, 1988]),
        ("I had locker 2021 in 2015", [2015]),
        ("¿Qué pasó en 2019?", [2019]),
    ],
)
def test_a_year_is_known_by_the_words_around_it(text, years):
    assert asked_periods(text, NOW) == [(moment(f"{y}-01-01"), moment(f"{y + 1}-01-01")) for y in years]
    assert any(entity.type == "date" for entity in parts_of(text)[0].graph.entities)


def test_a_room_number_does_not_make_that_years_memories_relevant():
    parts = parts_of({"text": "The kettle was descaled.", "at": moment("2021-04-02")})
    assert not search(parts, "Who is in room 2021?")[0].relevant
    assert search(parts, "What happened in 2021?")[0].relevant


def test_a_memory_with_a_ticket_number_is_not_from_that_year():
    parts = parts_of("Ticket 2019 is about the printer.", "We moved house in 2019.")
    hits = search(parts, "What happened in 2019?", without=["keywords", "vectors"])
    assert hits[0].version == 1
    assert hits[0].score > hits[1].score
