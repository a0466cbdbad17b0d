"""One store's life with an ontology, on real Cognee. A builder is slow to start, so it is one test."""

import shutil

import pytest

from graphmem import ConfigurationError, GraphMemory, InvalidInputError, Scope
from tests.graph_view.test_page import data_of
from tests.ontology.test_reading import YARD
from tests.support import texts

BRAKES, GATE = "Bertha's brakes are squeaking.", "The gate of the north quay closes at six."
OTHERS = ["Anna bakes rye bread.", "The printer is out of toner.", "Invoices go out on Mondays."]


async def found(memory, query, scope):
    return {hit.text: hit for hit in await memory.search(query, scope=scope) if hit.relevant}


async def test_an_ontology_leads_to_memories_that_no_text_links_until_it_changes(new_store, tmp_path):
    file, yard, office = shutil.copy(YARD, tmp_path / "yard.ttl"), Scope("yard"), Scope("office")
    async with GraphMemory(**new_store, ontology=file, allow_reset=True) as memory:
        await memory.add_many([BRAKES, *OTHERS], scope=yard)
        await memory.add_many(OTHERS, scope=office)
        hit = (await memory.search("Which vehicles need attention?", scope=yard))[0]
        assert (hit.text, hit.relevant, hit.path) == (BRAKES, True, ("Vehicle", "Forklift", "Big Bertha"))
        assert "ontology: Big Bertha is_a Forklift; Forklift is_a Vehicle" in hit.via
        assert list(await found(memory, "车辆", yard)) == [BRAKES]
        assert not await found(memory, "车辆", office)

        # A later pack reaches on from nodes that Cognee already has.
        await memory.add(GATE, scope=yard)
        assert (await found(memory, "Big Bertha", yard))[GATE].path == ("Big Bertha", "Bay 3", "North Quay")
        assert "Anne" in (await found(memory, "Anne", yard))[GATE].path
        data = data_of(await memory.visualize("vehicles", scope=yard))
        names = [entity["name"] for entity in data["entities"]]
        facts = {(names[a], label, names[b]) for part in data["parts"] for a, label, b in part["implied"]}
        assert ("Forklift", "is_a", "Vehicle") in facts and "Bertha" not in names
        assert [names[step] for step in data["hits"][0]["path"]] == ["Vehicle", "Forklift", "Big Bertha"]

        async with GraphMemory(**new_store) as plain:
            assert BRAKES in await found(plain, "车辆", yard)

        snapshot = await memory.reset(yard)
        file.write_bytes(file.read_bytes() + b":Forklift rdfs:subClassOf :Hoist .")
        with pytest.raises(ConfigurationError, match="graphmem build --rebuild"):
            await memory.search("toner", scope=office)
        with pytest.raises(InvalidInputError, match="whole store"):
            await memory.build(scope=office, rebuild=True)
        await memory.build(rebuild=True)
        await memory.restore(snapshot)
        assert texts(await memory.search("hoists", scope=yard, limit=1)) == [BRAKES]
