from datetime import UTC, datetime

from benchmarks import profile, told
from graphmem import Statement
from tests.support import PROJECT


def line(text, standing=False):
    return Statement(text, datetime.now(UTC), "m", True, standing)


def test_a_profile_is_scored_for_what_is_wrongly_there_and_what_is_missing():
    sittings = [
        {"mine": ["keep bees", "Turku"], "not_mine": ["pilot"]},
        {"mine": ["no  NUTS"], "not_standing": ["in capitals"]},
    ]
    profiles = [
        [line("I keep bees"), line("I am a pilot")],
        [line("No nuts", True), line("Write in capitals")],
    ]

    assert list(profile.score(sittings, profiles)["figures"].values()) == [2, 0.5, 1, 0, 0.5, 2 / 3]


def test_a_turn_is_shown_by_forty_characters_in_a_row_or_else_whole():
    turn = "User: We finally painted the hallway a deep shade of green last week."

    assert told.shows("- painted the hallway a deep\nshade of green last", turn)
    assert not told.shows("- painted the hallway", turn)
    assert told.shows("- I keep bees.", "User: I keep bees.") and not told.shows(
        "- bees", "User: I keep bees."
    )


def test_the_projects_dense_lives_can_be_answered():
    lives = [told._life(path) for path in (PROJECT / "benchmarks/lives/dense").glob("*.json")]

    assert len(lives) == 4
    assert all(ask.is_covered("\n".join(row["text"] for row in rows)) for rows, asks in lives for ask in asks)
