import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphmem import AmbiguousScopeError, InvalidInputError, Scope, UnknownScopeError
from graphmem.engine.values import QUERY_TYPES
from graphmem.values import to_json
from tests.support import texts

names = st.text("ab_ :/A团é", min_size=1, max_size=4).filter(str.strip)
optional = st.none() | names
scopes = st.builds(Scope, names) | st.builds(Scope.user, names, tenant=optional, app=optional)


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(scopes, min_size=2, max_size=12))
def test_different_scopes_never_share_a_key(some):
    def identity(scope):
        return (
            scope.private,
            scope.tenant,
            scope.app,
            scope.name if scope.private else scope.name.casefold(),
        )

    pairs = {(identity(scope), scope.node_set) for scope in some}
    assert len(pairs) == len({who for who, _ in pairs}) == len({key for _, key in pairs})
    for scope in some:
        assert re.fullmatch(r"[a-z0-9_]{1,200}", scope.node_set)
        assert Scope(**scope.to_json()) == scope
        if scope.node_set != scope.name.casefold():
            assert Scope(scope.node_set) != scope


def test_a_plain_name_is_its_own_key_for_both_writing_and_reading():
    scope = Scope("  Principles_Data ")
    assert scope.write_arguments()["node_set"] == scope.read_arguments()["node_name"] == ["principles_data"]


def test_user_ids_are_exact_after_trimming_and_normalising():
    assert Scope.user(" zoe\u0301 ") == Scope.user("zoé") != Scope.user("Zoé")


@pytest.mark.parametrize("name", ["", "  ", "\u200b", "a\0b", "a\nb", "\ud800", "x" * 201, None, 7])
def test_unusable_names_are_refused(name):
    for make in (Scope, Scope.user):
        with pytest.raises(InvalidInputError):
            make(name)


async def test_no_read_path_leaks_through_a_shared_entity(memory, scope, other):
    await memory.add("The Heron ferry is painted green.", scope=scope)
    await memory.add("The Heron ferry's gate code is 7194.", scope=other)
    await memory.build(scope=[scope, other])
    question = "What is the Heron ferry's gate code?"
    (tool,) = await memory.tools(scopes=[scope])
    answers = [
        await memory.search(question, scope=scope),
        await memory.ask(question, scope=scope),
        await memory.context(question, scope=scope),
        await tool(question),
        *[await memory.cognee_search(question, scope=scope, query_type=kind) for kind in QUERY_TYPES],
    ]
    for answer in map(str, map(to_json, answers)):
        assert "green" in answer
        assert "is 7194" not in answer
    assert len(await memory.search(question, scope=[scope, other])) == 2


async def test_a_query_type_that_is_not_shown_to_stay_in_its_scope_is_refused(embedded):
    with pytest.raises(InvalidInputError, match="GRAPH_COMPLETION"):
        await embedded.cognee_search("ferry", query_type="CHUNKS_LEXICAL")


async def test_the_same_sentence_is_found_in_both_scopes(memory, scope, other):
    for each in (scope, other):
        await memory.add("The kiln is fired on Tuesdays.", scope=each)
        await memory.build(scope=each)
    for each in (scope, other):
        assert [hit.scope for hit in await memory.search("kiln", scope=each)] == [each]
        assert "Tuesdays" in (await memory.cognee_search("kiln", scope=each)).context


async def test_lookalike_names_each_find_only_their_own(memory):
    lookalikes = ["Team A", "team_a", "a:b", "团队", "../x'; DROP TABLE scopes; --", "n" * 200]
    for number, name in enumerate(lookalikes):
        await memory.add(f"The locker is number {number}.", scope=Scope(name))
    for number, name in enumerate(lookalikes):
        assert texts(await memory.search("locker", scope=name)) == [f"The locker is number {number}."]
        found = await memory.cognee_search("locker", scope=name, query_type="CHUNKS")
        assert texts(found.hits) == [f"The locker is number {number}."]
    assert texts(await memory.search("locker", scope=" TEAM   a")) == ["The locker is number 0."]


async def test_a_misspelled_scope_is_an_error_that_names_the_right_one(memory, scope):
    await memory.add("Readability counts.", scope=scope)
    typo = scope.name[:-1]
    for attempt in (
        memory.search("x", scope=Scope(typo)),
        memory.add("x", scope=typo),
        memory.tools(scopes=[typo]),
    ):
        with pytest.raises(UnknownScopeError, match=f"Did you mean '{scope.name}'"):
            await attempt
    with pytest.raises(InvalidInputError, match="empty"):
        await memory.search("x", scope=[])


async def test_a_user_is_searched_only_when_named_and_is_named_to_nobody(memory, user):
    await memory.add("My bassoon is called Ottoline.", scope=user)
    assert texts(await memory.search("bassoon", scope=user)) == ["My bassoon is called Ottoline."]
    assert all(not hit.scope.private for hit in await memory.search("bassoon Ottoline", on_pending="stale"))
    assert await memory.search("bassoon", scope=Scope.user(user.name, tenant="elsewhere")) == []
    with pytest.raises(UnknownScopeError) as unknown:
        await memory.search("bassoon", scope=user.name[:-1])
    assert user.name not in str(unknown.value)


async def test_a_user_id_that_differs_only_by_case_must_be_meant(memory, user):
    await memory.add("I keep bees.", scope=user)
    with pytest.raises(AmbiguousScopeError) as ambiguous:
        await memory.add("I keep goats.", scope=Scope.user(user.name.upper()))
    assert user.name not in str(ambiguous.value)
    await memory.add("I keep goats.", scope=Scope.user(user.name.upper(), exact=True))
    assert texts(await memory.list(scope=Scope.user(user.name.upper()))) == ["I keep goats."]
    assert texts(await memory.list(scope=user)) == ["I keep bees."]
