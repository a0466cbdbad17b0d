import json
from datetime import UTC, datetime

import pytest

from graphmem.errors import InvalidInputError
from graphmem.files.dates import parse_date
from graphmem.files.readers import read_file
from graphmem.scope import Scope

MARCH_5 = datetime(2024, 3, 5, tzinfo=UTC)
MARCH_25 = datetime(2024, 3, 25, tzinfo=UTC)


def rows(path, **options):
    return [dict(piece.row) for piece in read_file(path, **options).pieces]


@pytest.mark.parametrize(
    "table",
    [
        'text,at,pinned,boat\n"Green, not blue",2024-03-05,true,Heron\nRed,2024-03-25,false,Tern\n',
        "Text;Date;Pinned;Boat\r\nGreen, not blue;05.03.2024;WAHR;Heron\r\nRed;25.03.2024;FALSCH;Tern\r\n",
        "Notes,,,\n\n TEXT , At ,Pinned,Boat,\n,,,\n"
        '"Green, not blue",3/5/2024,Yes,Heron,\n\nRed,3/25/24,No,Tern\n',
        "sep=|\nboat|memory|createdAt|pinned\nHeron|Green, not blue|5 Mar 2024|1\nTern|Red|45376|0",
        "text\tat\tpinned\tboat\nGreen, not blue\t05/03/2024\tx\tHeron\nRed\t25/03/2024\tn\tTern\n",
    ],
)
def test_a_table_reads_alike_however_it_was_saved(write, table):
    assert rows(write("boats.csv", table)) == [
        {"text": "Green, not blue", "at": MARCH_5, "pinned": True, "metadata": {"boat": "Heron"}},
        {"text": "Red", "at": MARCH_25, "pinned": False, "metadata": {"boat": "Tern"}},
    ]


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("Question,Answer\nBikes?,Yes\n", ["Bikes?\nYes"]),
        (
            "Fleet\nBoat,Seats,Note\nHeron,40,\nTern,12,slow\n",
            ["Boat: Heron\nSeats: 40", "Boat: Tern\nSeats: 12\nNote: slow"],
        ),
        ("text\nGreen, not blue\nRed\n", ["Green, not blue", "Red"]),
        ("The Heron is green.\nThe Tern is red.\n", ["The Heron is green.", "The Tern is red."]),
        ("```csv\ntext,seats\nHeron,40\nTern,12\nTotal,52\n```\n", ["Heron", "Tern"]),
        ("Name,,Size\nBoat,Pier,Seats\nHeron,North,40\n", ["Boat: Heron\nPier: North\nSeats: 40"]),
        ("Heron,40\nTern,12\n", ["Heron | 40", "Tern | 12"]),
    ],
)
def test_tables_of_other_shapes_lose_no_row(write, table, expected):
    assert [row["text"] for row in rows(write("table.csv", table))] == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "text,at\nGreen,2024-01-01\nRed,01/02/2024\n", "Line 3.*'01/02/2024'.*--date-order"),
        ("a.csv", "text,at\nGreen,March 2024\n", "Line 2.*not a whole date"),
        ("a.csv", "text,key\nGreen, not blue,paint\n", "Line 2 has 3 cells"),
        ("a.csv", 'text,key\n"Green,paint\nRed,trim\n', "Line 2: A quote"),
        ("a.csv", "text,key\nGreen,paint\n,trim\n", "Line 3: It has no text"),
        ("a.jsonl", '{"text": "Green"}\n{"text": Red}\n', "Line 2 is not valid JSON"),
        ("a.jsonl", '{"text": "Green"}\n{"key": "trim"}\n', "Line 2: It has no text"),
        ("a.json", "[" * 5000, "more than 100 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_an_unclear_row_is_named_with_its_cause(write, name, content, cause):
    with pytest.raises(InvalidInputError, match=cause):
        read_file(write(name, content))


def test_the_date_order_settles_an_ambiguous_date(write):
    path = write("a.csv", "text,at\nGreen,05/03/2024\n")
    assert rows(path, date_order="dmy")[0]["at"] == MARCH_5
    assert rows(path, date_order="mdy")[0]["at"].month == 5


@pytest.mark.parametrize(
    "spelling",
    [
        *(
            "2024/3/5",
            "20240305",
            "March 5th, 2024",
            "05-Mar-24",
            "2024年3月5日",
            1709596800,
            "1709596800000",
        ),
        *("Tue, 05 Mar 2024 00:00:00 GMT", "2024-03-05 02:00 GMT+2", "Mar 4, 2024 7:00 PM EST"),
    ],
)
def test_date_spellings(spelling):
    assert parse_date(spelling) == MARCH_5


RECORDS = [{"text": "Green", "key": "paint", "at": "2024-03-05", "boat": "Heron"}, "Red"]


@pytest.mark.parametrize(
    "content",
    [json.dumps(RECORDS, indent=2), json.dumps({"memories": RECORDS}), "\n\n".join(map(json.dumps, RECORDS))],
)
def test_memory_records_in_json_or_json_lines(write, content):
    assert rows(write("a.json", content)) == [
        {"text": "Green", "key": "paint", "at": MARCH_5, "metadata": {"boat": "Heron"}},
        {"text": "Red", "metadata": {}},
    ]


def test_chat_messages_keep_speaker_and_thread(write):
    chat = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": [{"type": "text", "text": "I am vegan."}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1"}]},
        {"role": "assistant", "content": "Noted."},
    ]
    other = {"id": "trip", "messages": [{"role": "user", "name": "sam", "content": "Book it."}]}
    contents = read_file(write("chats.jsonl", f"{json.dumps({'messages': chat})}\n{json.dumps(other)}\n"))
    first, second, third = (piece.row for piece in contents.pieces)
    assert [(row["speaker"], row["text"], row["kind"]) for row in (first, second, third)] == [
        ("user", "I am vegan.", "episodic"),
        ("assistant", "Noted.", "episodic"),
        ("sam", "Book it.", "episodic"),
    ]
    assert first["thread"] == second["thread"] != third["thread"] == "trip"
    assert "Left out 2" in contents.remarks[0]


def test_a_mem0_export_keeps_ids_dates_and_users(write):
    memory = {"id": "7", "memory": "Is vegan", "user_id": "sam", "metadata": {"topic": "food"}}
    times = {"created_at": "2024-03-04T16:00:00-08:00", "updated_at": None}
    (piece,) = read_file(write("mem0.json", json.dumps({"count": 1, "results": [memory | times]}))).pieces
    assert (piece.row["text"], piece.row["key"], piece.row["at"]) == ("Is vegan", "mem0:7", MARCH_5)
    assert piece.row["metadata"]["topic"] == "food" and piece.owner == Scope.user("sam")


def test_other_json_is_kept_as_labelled_text(write):
    fleet = {"harbour": "North", "boats": [{"name": "Heron", "seats": 40}]}
    assert [row["text"] for row in rows(write("a.json", json.dumps(fleet)))] == [
        "harbour: North",
        "name: Heron\nseats: 40",
    ]


def remarks(path):
    return " ".join(read_file(path).remarks)


@pytest.mark.parametrize(
    "table",
    [
        "Kim,plays chess\nLu,plays go\n",
        "Kim,chess\nLu,go\n",
        "pier,north\nkiosk,north\n",
        "Kim,k@a.io\nLu,l@a.io\n",
    ],
)
def test_a_first_row_like_the_others_is_no_header(write, table):
    path = write("a.csv", table)
    assert [row["text"] for row in rows(path)] == table.replace(",", " | ").splitlines()
    assert "no header" in remarks(path)


@pytest.mark.parametrize(
    ("table", "doubtful"),
    [("Name,City\nKim,Leeds\n", True), ("name,city\nKim,Leeds\n", False), ("Boat,Seats\nHeron,40\n", False)],
)
def test_a_header_that_could_be_data_gets_a_remark(write, table, doubtful):
    path = write("a.csv", table)
    assert len(rows(path)) == 1 and ("taken for the header" in remarks(path)) == doubtful


@pytest.mark.parametrize("spelling", ["202403050930", "20240305093000", 202403050930, "20240305T0930"])
def test_a_date_with_no_separators_is_no_unix_time(spelling):
    assert parse_date(spelling) == MARCH_5.replace(hour=9, minute=30)


@pytest.mark.parametrize("spelling", ["2024030509", "202413050930", "240305", "05032024", "05 03 2024"])
def test_digits_that_read_two_ways_or_none_are_refused(spelling):
    with pytest.raises(InvalidInputError, match=spelling):
        parse_date(spelling)


def test_a_date_against_the_given_order_is_refused():
    with pytest.raises(InvalidInputError):
        parse_date("25/03/2024", "mdy")


@pytest.mark.parametrize("spelling", ["2024-03-04T17:00:00-07:00", "Mar 4, 2024 5 PM MST"])
def test_a_date_keeps_its_offset(spelling):
    assert parse_date(spelling).isoformat() == "2024-03-04T17:00:00-07:00"


def test_what_stands_beside_mem0s_results_gets_a_remark(write):
    page = {"count": 9, "next": None, "relations": [], "results": [{"memory": "Is vegan"}]}
    assert not remarks(write("a.json", json.dumps(page)))
    page |= {"next": "/v1/memories?page=2", "relations": [{"source": "sam", "target": "tofu"}]}
    path = write("a.json", json.dumps(page))
    assert len(rows(path)) == 1 and "one page" in remarks(path) and "'relations'" in remarks(path)


def test_named_lists_of_texts_give_a_memory_for_each_text(write):
    path = write(
        "a.json", json.dumps({"boats": ["The Heron is green.", "It is slow."], "piers": ["北码头关了。"]})
    )
    assert [(row["text"], row["metadata"]["list"]) for row in rows(path)] == [
        ("The Heron is green.", "boats"),
        ("It is slow.", "boats"),
        ("北码头关了。", "piers"),
    ]
    assert "no known shape" in remarks(path)


@pytest.mark.parametrize(
    "data", [{"colours": ["red", "blue"]}, {"a": {"b": "It is green."}}, [{"boat": "Tern"}]]
)
def test_json_of_no_known_shape_gets_a_remark(write, data):
    assert "no known shape" in remarks(write("a.json", json.dumps(data)))


def test_json_may_be_nested_100_levels_deep_and_no_more(write):
    assert rows(write("a.json", "[" * 100 + '"Green"' + "]" * 100))[0]["text"] == "Green"
    with pytest.raises(InvalidInputError, match="100 levels"):
        read_file(write("a.json", "[" * 101 + '"Green"' + "]" * 101))


def test_a_zone_name_is_read_only_if_one_zone_has_it():
    assert parse_date("2024-03-05 09:00 JST") == MARCH_5
    for spelling in ("2024-03-05 09:00 CST", "5. März 2024 09:00 IST"):
        with pytest.raises(InvalidInputError):
            parse_date(spelling)
