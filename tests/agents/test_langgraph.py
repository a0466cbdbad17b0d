import asyncio

import pytest
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore

from graphmem import InvalidInputError, Scope
from graphmem.agents import GraphMemoryLangGraphStore
from tests.support import texts

ITEMS = [
    (("prefs",), "food", {"text": "I am allergic to peanuts", "rank": 3, "tags": ["diet"]}),
    (("prefs", "travel"), "seat", {"text": "I like the aisle seat", "rank": 1, "more": {"class": "eco"}}),
    (("prefs2",), "food", {"text": "我喜欢绿茶", "rank": 2}),
    (("prefs/travel", "X y"), "K" * 900, {"rank": 4}),
    (("Prefs",), "food", {"rank": 5, "nothing": None}),
]
READS = [
    ("get", [("prefs",), "food"], {}),
    ("get", [("prefs",), "Food"], {}),
    ("get", [("prefs/travel", "X y"), "K" * 900], {}),
    ("search", [("prefs",)], {}),
    ("search", [()], {}),
    ("search", [("pre",)], {}),
    ("search", [()], {"filter": {"rank": {"$gte": 2, "$lt": 5, "$ne": 3}}}),
    ("search", [()], {"filter": {"tags": ["diet"]}}),
    ("search", [()], {"filter": {"more": {"class": "eco"}}}),
    ("list_namespaces", [], {"prefix": ("prefs",)}),
    ("list_namespaces", [], {"suffix": ("*", "travel")}),
    ("list_namespaces", [], {"max_depth": 1, "limit": 2, "offset": 1}),
]


def read_all(store):
    def plain(found):
        if isinstance(found, list):
            return sorted(map(plain, found), key=lambda each: each[:2])
        return (found.namespace, found.key, found.value) if hasattr(found, "value") else found

    return [plain(getattr(store, name)(*arguments, **options)) for name, arguments, options in READS]


def test_it_answers_as_langgraphs_own_store_does(memory, user):
    stores = GraphMemoryLangGraphStore(memory, user=user), InMemoryStore()
    for store in stores:
        for item in ITEMS:
            store.put(*item)
    assert read_all(stores[0]) == read_all(stores[1])
    for store in stores:
        store.put(("prefs",), "food", {"text": "I eat anything", "rank": 2})
        store.put(("prefs2",), "food", {"text": "我喜欢绿茶", "rank": 2, "nothing": None})
        store.put(("prefs",), "gone", {"rank": 3})
        store.delete(("prefs",), "gone")
        store.delete(("prefs",), "never there")
    assert read_all(stores[0]) == read_all(stores[1])


async def test_a_query_ranks_by_meaning_within_the_namespace_and_the_user(embedded, user):
    store = GraphMemoryLangGraphStore(embedded, user=user)
    for item in ITEMS[:2]:
        await store.aput(*item)
    await store.aput(("prefs",), "hidden", {"text": "nut allergy"}, index=False)
    await store.aput(("other",), "nuts", {"text": "nut allergy"})
    found = await store.asearch(("prefs",), query="nut allergy")
    assert [(item.key, item.score is None) for item in found] == [
        ("food", False),
        ("seat", False),
        ("hidden", True),
    ]
    assert [i.key for i in await store.asearch(("prefs",), query="nuts", filter={"rank": 1}, limit=1)] == [
        "seat"
    ]
    stranger = GraphMemoryLangGraphStore(embedded, user=Scope.user(f"not-{user.name}"))
    assert (await stranger.asearch((), query="nuts"), await stranger.alist_namespaces()) == ([], [])


async def test_where_it_differs(embedded, user):
    store, space = GraphMemoryLangGraphStore(embedded, user=user), ("+44 20 7946 0958",)
    await store.aput(space, "contact", {"email": "ann@example.org"}, ttl=5)
    item = await store.aget(space, "contact")
    assert (item.namespace, item.value) == (space, {"email": "[redacted email]"})
    await store.aput(space, "contact", {"email": "ann@example.org"})
    assert [memory.expires_at for memory in await embedded.list(scope=user)] == [None]
    with pytest.raises(InvalidInputError, match="JSON"):
        await store.aput(space, "odd", {"value": object()})


def test_a_graph_remembers_across_its_runs(embedded, user):
    def node(state: MessagesState, runtime: Runtime):
        said = state["messages"][-1].content
        known = runtime.store.search(("facts",), query=said, limit=1)
        runtime.store.put(("facts",), said, {"text": said})
        return {"messages": [("assistant", known[0].value["text"] if known else "Noted.")]}

    builder = StateGraph(MessagesState).add_node(node).add_edge(START, "node")
    graph = builder.compile(store=GraphMemoryLangGraphStore(embedded, user=user))
    for said in ("I keep bees in my garden", "My car is a red van", "Which animals do I have?"):
        answer = graph.invoke({"messages": [("user", said)]})["messages"][-1].content
    assert answer == "I keep bees in my garden"


@pytest.mark.parametrize("way", ["configurable", "context", "function"])
async def test_one_compiled_graph_keeps_its_users_apart(embedded, user, way):
    def node(state: MessagesState, runtime: Runtime):
        runtime.store.put(("facts",), (said := state["messages"][-1].content), {"text": said})
        return {"messages": [("assistant", " ".join(item.key for item in runtime.store.search(())))]}

    options = {"user": lambda config: config["configurable"].get("login")} if way == "function" else {}
    store = GraphMemoryLangGraphStore(embedded, **options)
    graph = StateGraph(MessagesState).add_node(node).add_edge(START, "node").compile(store=store)

    async def run(name):
        given = {"login" if way == "function" else "user_id": name}
        how = {"context": given} if way == "context" else {"config": {"configurable": given}}
        return (await graph.ainvoke({"messages": [("user", f"I am {name}")]}, **how))["messages"][-1].content

    names = [f"{user.name}-{number}" for number in range(3)]
    assert await asyncio.gather(*map(run, names)) == [f"I am {name}" for name in names]
    assert texts(await embedded.list(scope=Scope.user(names[1]))) == [f"I am {names[1]}"]
    for without_user in (graph.ainvoke({"messages": [("user", "Hello")]}), store.aget(("facts",), "x")):
        with pytest.raises(InvalidInputError, match="user_id"):
            await without_user


async def test_a_redacted_key_or_label_still_finds_its_item(embedded, user):
    store, addresses = GraphMemoryLangGraphStore(embedded, user=user), ("ann@example.org", "bob@example.org")
    phones = "+44 20 7946 0958", "+44 20 7946 0321"
    for number, address in enumerate(addresses):
        await store.aput(("mail", phones[number]), address, {"number": number})
    found = await store.asearch(("mail",))
    assert len({item.key for item in found}) == len(await store.alist_namespaces()) == 2
    assert [(await store.aget(item.namespace, item.key)).value for item in found] == [i.value for i in found]
    assert await store.alist_namespaces(suffix=phones[1:]) == [found[0].namespace]
    await store.aput(found[0].namespace, found[0].key, {"number": 7})
    await store.adelete(found[1].namespace, found[1].key)
    first, second = [await store.aget(("mail", phones[n]), addresses[n]) for n in range(2)]
    assert (first, second.key, second.value) == (None, addresses[1], {"number": 7})
    assert "example.org" not in await embedded.export_text(user)


@pytest.mark.parametrize(
    ("value", "index", "text", "corrected"),
    [
        ({"text": "I live in Leeds"}, None, "I live in York", {"text": "I live in York"}),
        ({"city": "Leeds", "n": 1}, ["city"], "York", {"city": "York", "n": 1}),
        ({"city": "Leeds", "n": 1}, False, "city: York\nn: 2", {"city": "York", "n": 2}),
        (
            {"a": {"pets": ["cat"]}, "ok": True},
            None,
            "pets: dog\npets: hen\nok: True",
            {"a": {"pets": ["dog", "hen"]}, "ok": True},
        ),
        ({"note": "Likes tea", "n": 1}, None, "Likes coffee", {"note": "Likes coffee", "n": None}),
    ],
)
async def test_a_correction_of_its_memory_reaches_the_item(embedded, user, value, index, text, corrected):
    store = GraphMemoryLangGraphStore(embedded, user=user)
    await store.aput(("facts",), "one", value, index=index)
    await embedded.update((await embedded.list(scope=user))[0].id, text)
    assert (await store.aget(("facts",), "one")).value == corrected
    assert [item.value for item in await store.asearch((), filter=corrected)] == [corrected]
    await store.aput(("facts",), "one", value, index=index)
    assert (await store.aget(("facts",), "one")).value == value


async def test_what_is_not_indexed_is_shown_as_it_is_and_is_no_fact(embedded, user):
    store = GraphMemoryLangGraphStore(embedded, user=user)
    await store.aput(("cache",), "draft", {"text": "I am a pilot in Perth"}, index=False)
    await store.aput(("cache",), "empty", {})
    await store.aput(("facts",), "bees", {"text": "I keep bees", "seen": 1}, index=["text"])
    before = await store.aget(("facts",), "bees")
    await store.aput(("facts",), "bees", {"text": "I keep bees", "seen": 2}, index=["text"])
    assert (await store.aget(("facts",), "bees")).updated_at > before.updated_at
    assert texts(await embedded.list(scope=user)) == ["I keep bees", "empty: {}", "I am a pilot in Perth"]
    assert texts(await embedded.profile(user)) == ["I keep bees"]
    found = await store.asearch((), query="Please read this. " * 700 + "Which animals do I keep?")
    assert [(item.key, item.score is None) for item in found[:2]] == [("bees", False), ("empty", True)]


@pytest.mark.parametrize(
    "value",
    [
        {"text": "  text: one\r\n\n two \n"},
        {"a": "x\nb: y\n z", "b": "1", "c": [1.5e-9, False, "", {"a": "二"}], "": -3, "d": None},
        {"code": "def f():\n\treturn 1\n", "note": "User: hi\nAssistant: hello", "e\nf": "e\u0301"},
    ],
)
async def test_an_untidy_value_reads_back_as_it_was_put(embedded, user, value):
    store = GraphMemoryLangGraphStore(embedded, user=user)
    for index in (None, False, ["a", "text", "c"]):
        await store.aput(("facts",), "one", value, index=index)
        assert (await store.aget(("facts",), "one")).value == value


async def test_an_erased_statement_leaves_the_item_too(embedded, user):
    store = GraphMemoryLangGraphStore(embedded, user=user)
    await store.aput(("facts",), "me", {"text": "I live in Leeds. I take lithium every day."})
    await embedded.erase(id=next(each.id for each in await embedded.profile(user) if "lithium" in each.text))
    assert "Leeds" in (await store.aget(("facts",), "me")).value["text"]
    assert "lithium" not in await embedded.export_text(user)
