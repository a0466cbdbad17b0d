import pytest

from tests.support import texts


async def test_near_duplicates_merge_with_their_history_after_a_dry_run(memory, scope):
    await memory.add_many(
        ["The user prefers dark mode.", "user prefers  dark mode", "Lunch is at noon."], scope=scope
    )
    assert len(await memory.search("mode", scope=scope)) == 3
    assert (await memory.consolidate(scope=scope, dry_run=True)).merged == 1
    assert len(await memory.list(scope=scope)) == 3
    (merge,) = (await memory.consolidate(scope=scope)).merges
    assert len(await memory.search("mode", scope=scope)) == 2
    assert sorted(version.state for version in await memory.history(merge.kept.id)) == ["current", "merged"]
    assert (await memory.consolidate(scope=scope)).merged == 0
    await memory.forget(merge.kept.id)
    assert {version.state for version in await memory.history(merge.merged[0].id)} == {"forgotten"}


@pytest.mark.parametrize(
    "pair",
    [
        ("Port is 8080", "Port is 8081"),
        ("It was 5 degrees", "It was -5 degrees"),
        ("The dose is 1.5 mg", "The dose is 15 mg"),
        ("It costs $5", "It costs €5"),
        ("We have two vans", "We have three vans"),
        ("Ann owns the van", "Anna owns the van"),
        ("Ann pays Bo", "Bo pays Ann"),
        ("I write C", "I write C++"),
        ("We chose plan A today", "We chose plan today"),
        ("I like tea", "I don't like tea"),
        ("I like tea", "I hate tea"),
        ("我喜欢茶", "我不喜欢茶"),
        (
            {"text": "Ran 5 km", "kind": "episodic", "at": "2024-01-01"},
            {"text": "Ran 5 km.", "kind": "episodic"},
        ),
        ({"text": "Use tabs", "key": "a"}, {"text": "Use tabs.", "key": "b"}),
    ],
)
async def test_texts_that_differ_in_meaning_stay_apart(embedded, user, pair):
    await embedded.add_many(pair, scope=user)
    assert (await embedded.consolidate(scope=user)).merged == 0
    assert len(texts(await embedded.list(scope=user))) == 2
