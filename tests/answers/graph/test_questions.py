"""`entity`, `entities`, `path` and `graph`, on both back ends."""

import networkx as nx
import pytest

from graphmem import InvalidInputError, NotReadyError, Scope, UnknownScopeError, UsageError, sync
from graphmem.index import graph_parts
from tests.support import texts

FIRM = [
    {"text": "Melanie Ito works at Veltrix.", "at": "2020-02-01"},
    {"text": "Mel lives in Porto.", "at": "2021-02-01"},
    {"text": "Melanie Ito reports to Thomas Okafor.", "at": "2021-03-01"},
    {"text": "Tom Okafor lives in Ghent.", "at": "2021-04-01"},
    {"text": "Mel moved to Lisbon.", "at": "2023-02-01"},
    {"text": "The Harbour Team owns Project Kestrel.", "at": "2022-01-01"},
    {"text": "Nuno Reis maintains Kestrel.", "at": "2022-02-01"},
    {"text": "Lunch: Nuno Reis, Thomas Okafor.", "at": "2022-03-01"},
    {"text": "Greta Lind likes pottery.", "at": "2022-04-01"},
    {"text": "Greta Lind attends pottery classes.", "at": "2022-05-01"},
    {"text": "Melanie Ito works at Veltrix and loves it.", "at": "2019-01-01"},
    {"text": "张伟在杭州工作。", "at": "2022-06-01"},
    {"text": "Omar Roth goes to Pride.", "at": "2018-01-01"},
    {"text": "Omar Roth organises pride parades.", "at": "2022-07-01"},
    {"text": "Omar Roth has pride.", "at": "2022-08-01"},
]


@pytest.fixture
async def firm(memory):
    await memory.add_many(FIRM, scope=(scope := Scope("graph firm")))
    return scope


def facts(edges):
    return [(edge.source, edge.label, edge.target) for edge in edges]


async def test_an_entity_has_its_relations_and_its_memories_oldest_first(memory, firm):
    mel = await memory.entity("Melanie Ito", scope=firm)
    assert (mel.name, mel.type, mel.also) == ("Melanie Ito", "person", ("Mel",))
    assert [(r.label, r.target, r.replaced) for r in mel.relations] == [
        ("works_at", "Veltrix", False),
        ("lives_in", "Porto", True),
        ("reports_to", "Thomas Okafor", False),
        ("moved_to", "Lisbon", False),
    ]
    assert [each.at.year for each in mel.memories] == [2019, 2020, 2021, 2021, 2023]
    work, home = mel.relations[:2]
    assert texts(work.memories) == [FIRM[10]["text"], FIRM[0]["text"]]
    assert (home.quote, home.replaced_by.text) == ("Mel lives in Porto.", "Mel moved to Lisbon.")
    assert "replaced on 2023-02-01" in mel._repr_html_()


@pytest.mark.parametrize(
    ("asked", "name"),
    [
        ("mel", "Melanie Ito"),
        (" MELANIE ", "Melanie Ito"),
        ("Ms Ito", "Melanie Ito"),
        ("Okafor", "Thomas Okafor"),
        ("kestrel", "Project Kestrel"),
        ("the Harbour Team", "Harbour Team"),
        ("Veltrix Ltd.", "Veltrix"),
        ("Pórto", "Porto"),
        ("小张", "张伟"),
    ],
)
async def test_a_name_is_found_by_its_other_forms(memory, firm, asked, name):
    assert (await memory.entity(asked, scope=firm)).name == name


async def test_a_misspelled_name_gives_the_nearest_of_its_own_scopes(memory, firm, scope):
    for asked, nearest in [
        ("Melany Ito", "Melanie Ito"),
        ("Kestral", "Kestrel"),
        ("Harbour", "Harbour Team"),
    ]:
        with pytest.raises(UsageError, match=f"Did you mean .*{nearest}"):
            await memory.entity(asked, scope=firm)
    with pytest.raises(UsageError, match="Lisbon"):
        await memory.path("Porto", "Lisbom", scope=firm)
    await memory.add_many(["Tom Reed lives in Oslo.", "Tom Baker lives in Bergen."], scope=scope)
    with pytest.raises(UsageError, match="'Tom Reed', 'Tom Baker'"):
        await memory.entity("Tom", scope=scope)
    with pytest.raises(UsageError) as refused:
        await memory.entity("Melany Ito", scope=scope)
    assert "Melanie" not in str(refused.value)


async def test_each_entity_is_as_the_whole_graph_has_it(memory, firm):
    for node in await memory.entities(scope=firm):
        assert await memory.entity(node.name, scope=firm) == node


async def test_entities_come_by_type_with_the_most_mentioned_first(memory, firm):
    assert (await memory.entities(scope=firm, type="Person"))[0].name == "Melanie Ito"
    assert {"Porto", "Lisbon", "杭州"} <= {
        each.name for each in await memory.entities(scope=firm, type="place")
    }
    assert await memory.entities(scope=firm, type="spaceship") == []
    with pytest.raises(InvalidInputError, match="'person'"):
        await memory.entities(scope=firm, type="persons")


async def test_a_path_reads_as_stated_and_says_where_it_only_has_a_mention(memory, firm):
    steps = await memory.path("Veltrix", "Harbour Team", scope=firm)
    assert facts(steps) == [
        ("Melanie Ito", "works_at", "Veltrix"),
        ("Melanie Ito", "reports_to", "Thomas Okafor"),
        ("Thomas Okafor", "mentioned_with", "Nuno Reis"),
        ("Nuno Reis", "maintains", "Project Kestrel"),
        ("Harbour Team", "owns", "Project Kestrel"),
    ]
    assert [step.basis for step in steps] == ["stated", "stated", "mentioned", "stated", "stated"]
    assert texts(steps[2].memories) == ["Lunch: Nuno Reis, Thomas Okafor."]
    assert await memory.path("Veltrix", "Greta Lind", scope=firm) == []
    assert await memory.path("Mel", "Melanie Ito", scope=firm) == []


async def test_the_graph_has_names_as_nodes_and_labels_on_edges(memory, firm):
    graph = await memory.graph(scope=firm)
    assert isinstance(graph, nx.MultiDiGraph) and graph.nodes["Porto"]["type"] == "place"
    [home] = graph["Melanie Ito"]["Porto"].values()
    assert (home["label"], home["replaced"]) == ("lives_in", True)
    assert (await memory.get(home["memories"][0])).text == "Mel lives in Porto."
    assert not graph.has_edge("Thomas Okafor", "Nuno Reis")


async def test_as_of_answers_as_the_store_would_have(memory, firm, scope):
    then = {"scope": firm, "as_of": "2021-02-01"}
    assert [(r.target, r.replaced) for r in (await memory.entity("Mel", **then)).relations] == [
        ("Veltrix", False),
        ("Porto", False),
    ]
    assert "Lisbon" not in await memory.graph(**then)
    with pytest.raises(UsageError):
        await memory.path("Mel", "Lisbon", **then)
    await memory.add("Ada Reis lives in Oslo.", scope=scope, key="home", at="2020-01-01")
    await memory.add("Ada Reis lives in Bergen.", scope=scope, key="home", at="2022-01-01")
    for as_of, town in [(None, "Bergen"), ("2021-01-01", "Oslo")]:
        assert [r.target for r in (await memory.entity("Ada", scope=scope, as_of=as_of)).relations] == [town]


async def test_a_users_graph_is_read_only_by_name_and_their_i_is_their_own(memory, firm, user):
    second = Scope.user(f"{user.name}-2")
    await memory.add("I work at Quillfeather Labs.", scope=user)
    await memory.add("I live in Porto.", scope=second)
    for asked in ("User", "me", user.name):
        own = await memory.entity(asked, scope=[firm, user])
        assert facts(own.relations) == [("User", "works_at", "Quillfeather Labs")]
    assert "Quillfeather Labs" not in await memory.graph(on_pending="stale")
    assert await memory.path("Quillfeather Labs", "Porto", scope=[user, second]) == []
    assert await memory.entities(scope=Scope.user("nobody yet")) == []
    with pytest.raises(UnknownScopeError):
        await memory.entities(scope="graph frim")


async def test_questions_pass_the_gate(memory, scope):
    await memory.add("Ada Reis works at Acme.", scope=scope)
    with pytest.raises(NotReadyError):
        await memory.graph(scope=scope, on_pending="raise")
    assert (await memory.entities(scope=scope, on_pending="stale")).pending == 1
    with pytest.raises(UsageError, match="still being built"):
        await memory.entity("Acme", scope=scope, on_pending="stale")
    assert len(await memory.path("Ada", "Acme", scope=scope)) == 1


@pytest.mark.parametrize("removal", ["forget", "erase"])
async def test_a_removed_statement_does_not_come_back(memory, user, removal):
    exchange = [
        {"role": "user", "content": "I live in Zennor. I work at Veltrix.", "at": "2022-01-01"},
        {"role": "assistant", "content": "Living in Zennor sounds lovely.", "at": "2022-01-01"},
    ]
    await memory.remember(exchange, scope=user, thread="t")
    assert "Zennor" in await memory.graph(scope=user)
    await getattr(memory, removal)(id=next(s.id for s in await memory.profile(user) if "Zennor" in s.text))
    for options in ({"on_pending": "stale"}, {}, {"as_of": "2023-01-01"}):
        nodes = await memory.entities(scope=user, **options)
        assert not [m for node in nodes for m in (node.name, *texts(node.memories)) if "Zennor" in m]
        with pytest.raises(UsageError) as refused:
            await memory.entity("Zenor", scope=user, **options)
        assert "Zennor" not in str(refused.value)
    assert facts((await memory.entity("User", scope=user)).relations) == [("User", "works_at", "Veltrix")]


async def test_a_stored_link_replaces_a_relation_from_either_end(memory, user):
    rows = [("I drive a Honda.", "2020"), ("I like jazz.", "2021"), ("I now drive a Tesla instead.", "2023")]
    await memory.add_many([{"text": text, "at": f"{year}-01-01"} for text, year in rows], scope=user)
    assert [r.target for r in (await memory.entity("me", scope=user)).relations if r.replaced] == ["Honda"]
    [old] = (await memory.entity("Honda", scope=user)).relations
    assert old.replaced_by.text == rows[2][0]


async def test_on_postgres_one_entity_does_not_load_its_scope(postgres, shared_store, scope, monkeypatch):
    memory = shared_store("postgres")
    staff = [
        f"{a} {b} works at Veltrix."
        for a in ("Ana", "Ivan", "Nora", "Omar")
        for b in ("Reis", "Roth", "Lind")
    ]
    await memory.add_many([*staff, "Greta Moss works at Veltrix.", "Greta lives in Oslo."], scope=scope)
    await memory.build(scope=scope)
    loaded, to_graph = [], graph_parts.to_graph
    monkeypatch.setattr(graph_parts, "to_graph", lambda row: loaded.append(row.id) or to_graph(row))
    assert len((await memory.entity("Greta", scope=scope)).relations) == 2
    with pytest.raises(UsageError, match="Omar Lind"):
        await memory.entity("Omar Lindd", scope=scope)
    assert len(set(loaded)) <= 4


@pytest.mark.parametrize("bad", [{"name": " "}, {"name": None}, {"name": "x" * 5000}, {"as_of": "soon"}])
async def test_bad_input_is_refused(embedded, user, bad):
    with pytest.raises(InvalidInputError):
        await embedded.entity(**{"name": "Ada", "scope": user} | bad)


async def test_the_blocking_form_gives_the_same(embedded):
    await embedded.add_many(FIRM, scope=(firm := Scope("graph firm")))
    expected = await embedded.path("Mel", "Ghent", scope=firm)
    with sync.GraphMemory(embedded.root, extractor="tests.support:FussyExtractor") as blocking:
        assert blocking.path("Mel", "Ghent", scope=firm) == expected != []


async def test_a_team_and_a_pet_are_each_one_entity(memory, scope):
    said = ["Nadia leads Team Basalt.", "Basalt uses Redis.", "Oscar is my cat.", "Oscar loves tuna."]
    await memory.add_many([*said, "Oscar hates baths."], scope=scope)
    assert [each.label for each in (await memory.entity("Basalt", scope=scope)).relations] == [
        "leads",
        "uses",
    ]
    assert (await memory.entity("Oscar", scope=scope)).type == "animal"
