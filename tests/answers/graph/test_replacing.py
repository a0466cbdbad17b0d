"""Which relations count as replaced, where there are no stored links."""

import pytest

from graphmem import Scope

# What is said of one person, a year apart, and the places of the sayings that are then replaced.
CASES = [
    (["{} lives in Ghent.", "{} lives in Porto."], [0]),
    (["{} lives in Ghent.", "{} lives in Porto.", "{} moved back to Ghent."], [0, 1]),
    (["{} works at Acme.", "{} left Acme."], [0]),
    (["{} works at Acme.", "{} left Acme.", "{} joined Norvane."], [0, 1]),
    (["{} works at Acme.", "{} no longer works at Acme."], [0]),
    (["{} likes coffee.", "{} does not like coffee."], [0]),
    (["{} drinks coffee.", "{} stopped drinking coffee."], [0]),
    (["{} is a vegetarian.", "{} is no longer a vegetarian."], [0]),
    (["{} drives a Honda.", "{} sold the Honda."], [0]),
    (["{} reports to Nuno Reis.", "{} reports to Ada Quill."], [0]),
    (["{} likes jazz.", "{} likes opera."], []),
    (["{} visited Ghent.", "{} visited Porto."], []),
    (["{} lives in Ghent.", "{} lived in Porto."], []),
    (["{} lives in Ghent.", "{} might move to Porto."], []),
    (["{} lives in Ghent.", "{} moved to Porto in 1998."], []),
    (["{} lives in Ghent.", "{} lives in a flat."], []),
    (["{} lives in Ghent.", "{} does not live in Porto."], []),
    (["{} works at Acme.", "{} also works at Norvane."], []),
    (["{} works at Acme.", "{} joined the Chess Club."], []),
    (["{} founded Acme.", "{} left Acme."], []),
    # Wider, narrower or additional.
    (["{} lives in Ghent.", "{} lives in Belgium."], []),
    (["{} lives in Belgium.", "{} moved to Ghent."], []),
    (["{} lives in Berlin.", "{} now lives in Kreuzberg."], []),
    (["{} lives in Ghent.", "{} moved to Patershol."], []),
    (["{} lives in Texas.", "{} lives in Houston.", "{} lives in North America."], []),
    (["{} lives in Ghent.", "{} lives in Gent."], []),
    (["{} lives in Ghent.", "{} lives in Porto during term time."], []),
    (["{} works at Acme.", "{} works at Norvane."], []),
    (["{} works at Acme.", "{} now works at Acme Labs."], []),
    (["{} works at Acme.", "{} started working at Norvane on Saturdays."], []),
    (["{} works at Acme.", "{} joined Norvane as an adviser."], []),
    (["{} reports to Nuno Reis.", "{} reports to Ada Quill on safety matters."], []),
    (["{} lives in Tribeca.", "{} lives in New York."], []),
    (["{} lives in Paducah.", "{} now lives in Kentucky."], []),
    # Surely another.
    (["{} lives in Leeds.", "{} lives in York."], [0]),
    (["{} lives in Ghent.", "{} lives in Belgium.", "{} moved to Portugal for work."], [0, 1]),
    (["{} lives in Zennor.", "{} moved to Porto."], [0]),
    (["{} lives in Ghent.", "{} moved from Ghent to Zennor."], [0]),
    (["{} works at Acme.", "{} works at Norvane now."], [0]),
    (["{} works at Acme.", "{} joined Norvane last week, and loves it."], [0]),
]
GIVEN = ("Ivan", "Nora", "Omar", "Greta", "Hugo", "Lena", "Priya", "Paolo")
NAMES = [f"{a} {b}" for a in GIVEN for b in ("Roth", "Lind", "Vance", "Moss", "Okafor", "Weber")]


@pytest.fixture
async def replaced(embedded):
    scope = Scope("graph lives")
    rows = [
        {"text": text.format(name), "at": f"{2020 + year}-01-01"}
        for name, (said, _) in zip(NAMES, CASES, strict=False)
        for year, text in enumerate(said)
    ]
    await embedded.add_many(rows, scope=scope)
    return {node.name: node.relations for node in await embedded.entities(scope=scope, type="person")}


async def test_only_a_later_word_on_the_same_subject_replaces(replaced):
    found = [
        [r.memories[-1].at.year - 2020 for r in replaced[name] if r.replaced] for name in NAMES[: len(CASES)]
    ]
    assert found == [places for _, places in CASES]


async def test_in_chinese(embedded, user):
    rows = [{"text": "我住在杭州。", "at": "2020-01-01"}, {"text": "我搬到了上海。", "at": "2022-01-01"}]
    await embedded.add_many(rows, scope=user)
    relations = (await embedded.entity("我", scope=user)).relations
    assert [(each.target, each.replaced) for each in relations] == [("杭州", True), ("上海", False)]


@pytest.mark.parametrize(
    "said",
    [
        ["我住在杭州。", "我现在住在浙江。", "我住在西湖区。"],
        ["I live in Ghent.", "I now live in Belgium."],
        ["I drive a Honda.", "I now drive a Volvo on Sundays."],
    ],
)
async def test_a_users_wider_or_additional_word_replaces_nothing(embedded, user, said):
    await embedded.add_many(
        [{"text": text, "at": f"202{n}-01-01"} for n, text in enumerate(said)], scope=user
    )
    relations = (await embedded.entity("me", scope=user)).relations
    assert [each.replaced for each in relations] == [False] * len(said)
