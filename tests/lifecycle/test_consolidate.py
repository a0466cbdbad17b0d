import pytest

from graphmem.consolidate.sameness import wording
from graphmem.errors import InvalidInputError, UnknownMemoryError
from tests.support import texts

TWINS = ["The user prefers dark mode.", "the user prefers  dark mode"]


async def logged(memory, scope):
    return [(e.action, e.memories, e.subject) for e in await memory.audit() if e.scope == scope.node_set]


async def test_near_duplicates_merge_with_their_history_after_a_dry_run(memory, scope):
    await memory.add_many([*TWINS, "Lunch is at noon."], scope=scope)
    assert len(await memory.search("mode", scope=scope)) == 3
    assert (await memory.consolidate(scope=scope, dry_run=True)).merged == 1
    assert len(await memory.list(scope=scope)) == 3
    (merge,) = (await memory.consolidate(scope=scope)).merges
    assert len(await memory.search("mode", scope=scope)) == 2
    assert sorted(version.state for version in await memory.history(merge.kept.id)) == ["current", "merged"]
    assert (await memory.consolidate(scope=scope)).merged == 0
    await memory.forget(merge.kept.id)
    assert {version.state for version in await memory.history(merge.merged[0].id)} == {"forgotten"}
    with pytest.raises(InvalidInputError, match="not a merged duplicate"):
        await memory.unmerge(merge.merged[0].id)


async def test_a_merge_is_reported_and_logged_and_can_be_undone_for_good(memory, user):
    first = await memory.add("The user prefers light mode.", scope=user, source="chat")
    await memory.update(first.id, TWINS[0])
    kept = await memory.add(TWINS[1], scope=user)
    assert len(await memory.search("mode", scope=user)) == 2
    before = await memory.history(first.id)
    await memory.consolidate(scope=user, dry_run=True)
    assert await logged(memory, user) == []

    assert f"= {first.id}  {TWINS[0]}" in str(await memory.consolidate(scope=user))
    assert texts(await memory.search("mode", scope=user)) == [TWINS[1]]
    assert await memory.unmerge(first.id) == before[-1]
    assert await memory.history(first.id) == before
    assert await logged(memory, user) == [("consolidate", 1, first.id), ("unmerge", 1, first.id)]
    assert len(await memory.search("mode", scope=user)) == 2

    assert (await memory.consolidate(scope=user)).merged == 0
    await memory.forget(kept.id)
    assert texts(await memory.search("mode", scope=user)) == [TWINS[0]]


async def test_undoing_keeps_to_its_scope_and_makes_no_double(embedded, user, scope):
    merged, _ = await embedded.add_many(TWINS, scope=user)
    await embedded.consolidate(scope=user)
    with pytest.raises(UnknownMemoryError):
        await embedded.unmerge(merged.id, scope=scope)
    again = await embedded.add(merged.text, scope=user)
    with pytest.raises(InvalidInputError, match=again.id):
        await embedded.unmerge(merged.id)


async def test_a_memory_is_not_merged_into_a_file_that_may_drop_it(embedded, user, tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text(TWINS[0])
    await embedded.import_files(notes, scope=user)
    await embedded.add(TWINS[1], scope=user)
    assert (await embedded.consolidate(scope=user)).merged == 0


@pytest.mark.parametrize(
    "pair",
    [
        ("Lunch is at 12:30.", " lunch is  at 12:30\n"),
        ("I don’t eat pork.", "i do not eat pork"),
        ("It is Sam's turn", "it is Sam's turn"),
        ("Priya owns the van", "priya owns the van"),
        ("We're closed on Mondays", "we are closed on Mondays."),
        ("Caf\u00e9 at nine", "Cafe\u0301 at nine."),
        ("Émile's well-known van costs €5.", "Émile’s well-known van costs €5"),
        ("我对花生过敏，不能吃。", "我对花生过敏, 不能吃"),
        ("我用 Python 写了 3 年", "我用Python写了3年。"),
        ("if x:\r\n    go()\r\n", "if x:\n    go()"),
    ],
)
def test_texts_that_differ_only_in_typing_say_the_same(pair):
    assert wording(pair[0]) == wording(pair[1])


@pytest.mark.parametrize(
    "pair",
    [
        ("Port is 8080", "Port is 8081"),
        ("It was 5 degrees", "It was -5 degrees"),
        ("The dose is 1.5 mg", "The dose is 15 mg"),
        ("The dose is .5 mg", "The dose is 5 mg"),
        ("It weighs 1,500 kg", "It weighs 1.500 kg"),
        ("It costs $5", "It costs €5"),
        ("The area is 10²", "The area is 102"),
        ("Ann owns the van", "Anna owns the van"),
        ("Ann pays Bo", "Bo pays Ann"),
        ("I write C", "I write C++"),
        ("We chose plan A today", "We chose plan today"),
        ("I like tea", "I don't like tea"),
        ("I like Sam", "I love Sam"),
        ("She is not just tired", "She is not tired"),
        ("It is not very safe", "It is not safe"),
        ("We have a few spares", "We have few spares"),
        ("You can't go", "You can not go"),
        ("Retry while code != 200", "Retry while code = 200"),
        ("Skip it if !ready", "Skip it if ready"),
        ("List with ls -r", "List with ls -R"),
        ("It draws 5 mW", "It draws 5 MW"),
        ("They sell to us", "They sell to US"),
        ("IT is down", "It is down"),
        ("N is the row count", "n is the row count"),
        ("Turkey was great", "turkey was great"),
        ("Reed is by the pond", "reed is by the pond"),
        ("Slack is a problem", "slack is a problem"),
        ("Will power matters", "will power matters"),
        ("Run git add .", "Run git add"),
        ("Then cd ..", "Then cd ."),
        ("Always call save!", "Always call save"),
        ("Edit .env first", "Edit env first"),
        ("No, refunds are allowed", "No refunds are allowed"),
        ("It is the client's fault", "It is the clients' fault"),
        ("We will re-sign him", "We will resign him"),
        ('The fix "works"', "The fix works"),
        ("Split on 'a  b'", "Split on 'a b'"),
        ("rm -r /tmp/ x", "rm -r /tmp/x"),
        ("if a:\n    b()\n    c()", "if a:\n    b()\nc()"),
        ("all:\n\tcc x.c", "all:\n cc x.c"),
        ("Print(x)", "print(x)"),
        ("The build passed.", "The build passed?"),
        ("我喜欢茶", "我不喜欢茶"),
        ("他明天来。", "他明天来？"),
        ("不，要加糖", "不要加糖"),
        ("不 要加糖", "不要加糖"),
        ("Nice work 👍", "Nice work 👎"),
    ],
)
def test_texts_that_may_differ_in_meaning_do_not(pair):
    assert wording(pair[0]) != wording(pair[1])


@pytest.mark.parametrize(
    "pair",
    [
        ("Stop when depth != 0.", "Stop when depth = 0."),
        (
            {"text": "Ran 5 km", "kind": "episodic", "at": "2024-01-01"},
            {"text": "Ran 5 km.", "kind": "episodic"},
        ),
        (
            {"text": "Rent is due today", "at": "2024-01-01"},
            {"text": "Rent is due today.", "at": "2024-02-01"},
        ),
        ({"text": "Use tabs", "key": "a"}, {"text": "Use tabs.", "key": "b"}),
    ],
)
async def test_memories_that_differ_stay_apart(embedded, user, pair):
    await embedded.add_many(pair, scope=user)
    assert (await embedded.consolidate(scope=user)).merged == 0
    assert len(texts(await embedded.list(scope=user))) == 2


def _exchange(said):
    return [{"role": "user", "content": said}, {"role": "assistant", "content": "Always use tabs. Done."}]


@pytest.mark.parametrize(
    ("which", "rule", "other"),
    [
        ("scope", "Always add type hints to public functions.", "The export fails on empty files."),
        ("user", "Always answer me in Spanish.", "I am allergic to peanuts."),
    ],
)
async def test_rules_are_quoted_with_no_llm_and_go_with_their_source(memory, request, which, rule, other):
    where = request.getfixturevalue(which)
    await memory.remember([*_exchange(other), *_exchange(rule)], scope=where, thread="t")
    await memory.build(scope=where)
    before = await memory.list(scope=where)

    report = await memory.consolidate(scope=where)
    assert [each.text for each in report.rules] == [rule]
    assert f"A rule in {where}: {rule}" in str(report)
    assert await memory.list(scope=where) == before

    await memory.forget(report.rules[0].sources[0].id)
    assert (await memory.consolidate(scope=where)).rules == ()
