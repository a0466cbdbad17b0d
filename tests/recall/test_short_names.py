import pytest

from graphmem import InvalidInputError
from tests.graph_view.test_page import data_of

FILLER = [f"The {thing} was cleaned." for thing in ("kitchen", "garage", "attic", "porch", "cellar", "shed")]


async def people(memory, scope):
    entities = data_of(await memory.visualize(scope=scope))["entities"]
    return {each["name"]: each["also"] for each in entities if each["type"] == "person"}


async def reasons(memory, query, scope, text):
    return " ".join(next(hit for hit in await memory.search(query, scope=scope) if hit.text == text).via)


async def test_a_short_name_joins_its_person_until_they_are_told_apart(memory, scope, other):
    chess, nuts = "Robert Lang plays chess.", "Bob is allergic to peanuts."
    await memory.add_many([chess, nuts, *FILLER], scope=scope)
    await memory.add(nuts, scope=other)
    assert await people(memory, scope) == {"Robert Lang": ["Bob"]}
    assert await people(memory, other) == {"Bob": []}
    assert "entity: Bob" in await reasons(memory, "Robert Lang", scope, nuts)
    assert "entity: Robert Lang" in await reasons(memory, "Bob", scope, chess)

    apart = await memory.separate("Bob", "Robert Lang", scope=scope)
    assert await people(memory, scope) == {"Robert Lang": [], "Bob": []}
    assert "entity" not in await reasons(memory, "Robert Lang", scope, nuts)
    await memory.forget(apart.id)
    assert await people(memory, scope) == {"Robert Lang": ["Bob"]}
    with pytest.raises(InvalidInputError, match="never taken"):
        await memory.separate("Bob", "Nora", scope=scope)


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        (["Melanie: I paint.", "Ivan: Thanks, Mell! Hey Mel!"], {"Melanie": ["Mell", "Mel"], "Ivan": []}),
        (["王小明住在杭州。", "小王喜欢绿茶。"], {"王小明": ["小王"]}),
        (["Melanie plays chess.", "Melissa plays golf.", "Mel sings."], ["Melanie", "Melissa", "Mel"]),
        (["Samuel plays chess.", {"text": "I paint.", "speaker": "Sam"}], ["Samuel", "Sam"]),
        (["Daniel met Dan."], ["Daniel", "Dan"]),
        (["Paula plays chess.", "Paul plays golf."], ["Paula", "Paul"]),
        (["Tom Becker plays chess.", "My brother Tom plays golf."], ["Tom Becker", "User", "Tom"]),
    ],
    ids=range(7),
)
async def test_names_join_only_where_the_scope_leaves_no_doubt(embedded, scope, rows, expected):
    await embedded.add_many(rows, scope=scope)
    assert await people(embedded, scope) == (
        expected if isinstance(expected, dict) else {n: [] for n in expected}
    )


async def test_a_greeting_by_a_speakers_short_name_is_no_keyword_match(memory, scope):
    greeting = "Thanks, Bob! See you."
    turns = [("Robert", "I took up archery."), ("Ivan", greeting), ("Robert", "The bow was cheap.")]
    await memory.add_many([{"speaker": who, "text": said} for who, said in turns], scope=scope)
    assert "keywords" not in await reasons(memory, "What sport does Robert do?", scope, greeting)
    assert (await memory.search("What sport does Robert do?", scope=scope))[0].speaker == "Robert"
