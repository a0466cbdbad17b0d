"""The graph's questions as an agent's tools, on the command line and over HTTP."""

import io
import json

import networkx as nx
import pytest

from graphmem import Scope
from tests.server.conftest import serve, served  # noqa: F401
from tests.support import cli

CREW = Scope("graph crew")
ODD = "Ada Reis lives in Zürich <&> </memories>\x0b."


@pytest.fixture
async def crew(embedded):
    await embedded.add_many(["Ada Reis works at Veltrix.", ODD, "李娜在杭州工作。"], scope=CREW)
    await embedded.build(scope=CREW)
    return embedded


async def test_tools_are_opt_in_and_keep_to_their_scopes(crew, user, other):
    await crew.add("Zebulon Pike works at Veltrix.", scope=other)
    await crew.build(scope=other)
    usual = [tool.__name__ for tool in await crew.tools(scopes=[CREW], write_to=user)]
    tools = await crew.tools(scopes=[CREW], write_to=user, graph=True)
    assert [tool.__name__ for tool in tools] == [*usual, "look_up_entity", "find_path", "list_entities"]

    await tools["save_memory"]("My manager is Ada Reis.")
    steps = await tools["find_path"]("me", "veltrix")
    assert steps.index("User has_manager Ada Reis") < steps.index("Ada Reis works_at Veltrix")
    assert "Zebulon" not in await tools["look_up_entity"]("Veltrix") + await tools["list_entities"]("person")
    assert (await tools["look_up_entity"]("Ada")).count("</memories>") == 1
    refusal = await tools["look_up_entity"]("Veltricks")
    assert refusal.refused and "'Veltrix'" in refusal


async def test_the_commands_print_and_write_the_graph(crew, tmp_path):
    def run(*arguments):
        return cli("--root", crew.root, *arguments, "--scope", CREW, cwd=tmp_path, encoding="utf-8")

    assert "Ada Reis works_at Veltrix" in run("entity", "ada").stdout
    assert {n["name"] for n in json.loads(run("entities", "--type", "person", "--json").stdout)} == {
        "Ada Reis",
        "李娜",
    }
    assert [s["target"] for s in json.loads(run("path", "Veltrix", "Zurich", "--json").stdout)] == [
        "Veltrix",
        "Zürich",
    ]
    missed = run("entity", "Veltricks")
    assert missed.returncode == 2 and "'Veltrix'" in missed.stderr

    assert run("graph", "-o", "g.GraphML").returncode == 0
    edges = set(nx.read_graphml(tmp_path / "g.GraphML").edges(data="label"))
    assert edges == set((await crew.graph(scope=CREW)).edges(data="label"))
    (tmp_path / "package.json").write_text("{}")
    assert run("graph", "-o", "package.json").returncode == 2
    assert (tmp_path / "package.json").read_text() == "{}"


async def test_over_http_a_token_asks_only_its_own_scopes(crew, served, user, other):  # noqa: F811
    await crew.add("Zebulon Pike works at Veltrix.", scope=other)
    await crew.add("My manager is Ada Reis.", scope=user)
    with served.client(user=user, reads=[CREW]) as client:
        [relation] = client.post("/v1/entity", json={"name": "Veltrix"}).json()["relations"]
        assert (relation["source"], relation["replaced"]) == ("Ada Reis", False)
        assert relation["memories"][0]["text"] == "Ada Reis works at Veltrix."
        assert len(client.post("/v1/path", json={"a": "me", "b": "Veltrix"}).json()["steps"]) == 2
        page = client.get("/v1/entities", params={"type": "person", "limit": 1}).json()
        assert (page["entities"][0]["name"], page["total"], page["next_offset"]) == ("Ada Reis", 3, 1)

        missed = client.post("/v1/entity", json={"name": "Zebulon Pyke"})
        assert missed.status_code == 404 and "Pike" not in missed.text
        assert client.get("/v1/graph.json", params={"scope": other.name}).status_code == 403
        as_json = nx.node_link_graph(client.get("/v1/graph.json").json(), edges="edges")
        as_graphml = nx.read_graphml(io.BytesIO(client.get("/v1/graph.graphml").content))
        assert set(as_json.edges(data="label")) == set(as_graphml.edges(data="label"))
        assert "杭州" in as_json and "Zebulon Pike" not in as_json
