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
]
NAMES = [
    f"{a} {b}" for a in ("Ivan", "Nora", "Omar", "Greta", "Hugo") for b in ("Roth", "Lind", "Vance", "Moss")
]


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
