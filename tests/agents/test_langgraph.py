import pytest
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.store.memory import InMemoryStore

from graphmem import InvalidInputError, Scope
from graphmem.agents import GraphMemoryLangGraphStore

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
