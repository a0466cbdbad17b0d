"""Only `cognee_search` makes a dataset, and only so many are kept."""

import re
import shutil
from contextlib import closing

import psycopg

from graphmem import GraphMemory, Scope
from graphmem.builder import datasets
from graphmem.extraction import LocalExtractor
from graphmem.guards.root import open_store
from graphmem.ledger import builds
from tests.support import files_holding, texts, until

WORDS = ["quillwort", "zaffre", "marzipan", "basalt", "heron"]


class KeepsTwo(LocalExtractor):
    """Loaded in the builder, where it lowers the bound when a text says so."""

    async def extract(self, text, speaker=None):
        datasets.KEPT = 2 if "lower" in text else datasets.KEPT
        return await super().extract(text, speaker)


def count(memory):
    if not (url := memory.settings.database_url):
        return len(list(memory.root.glob("cognee/v/*")))
    with psycopg.connect(url) as connection:
        names = connection.execute("SELECT nspname FROM pg_namespace").fetchall()
    return sum(bool(re.fullmatch("graphmem_[0-9a-f]{32}", name)) for (name,) in names)


async def test_datasets_are_made_on_demand_shrink_unasked_and_are_filled_again(new_store):
    users = {word: Scope.user(word.upper()[::-1]) for word in WORDS}

    async def search(word):
        found = await memory.cognee_search("boat", scope=users[word])
        assert texts(found.hits) == [f"My boat is called {word}."]
        assert [each for each in WORDS if each in found.context] == [word]

    async with GraphMemory(**new_store, extractor=f"{__name__}:KeepsTwo") as memory:
        for word, user in users.items():
            await memory.add(f"My boat is called {word}.", scope=user)
        await memory.build()
        assert count(memory) == 0
        assert not files_holding(memory.root / "cognee", "boat is")
        for word in WORDS[:4]:
            await search(word)
        await search(WORDS[0])
        assert count(memory) == 4

        await memory.add("Now lower the bound.", scope=Scope("notes"))
        await memory.build()
        await until(lambda: count(memory) == 2)
        if not new_store["database_url"]:
            await until(lambda: not files_holding(memory.root / "cognee", WORDS[2]))
            assert all(files_holding(memory.root / "cognee", WORDS[n]) for n in (0, 3))
        for word in (WORDS[4], WORDS[1]):
            await search(word)
            assert count(memory) == 2


async def test_a_search_sees_what_was_built_since_its_dataset_was_filled(memory, scope):
    for number, text in enumerate(["The kiln is cold.", "The kiln has a new door."], 1):
        await memory.add(text, scope=scope)
        assert len((await memory.cognee_search("kiln", scope=scope, query_type="CHUNKS")).hits) == number


async def test_a_process_without_the_ontology_fills_a_dataset_with_its_facts(tmp_path):
    (tmp_path / "yard.ttl").write_text(
        "@prefix : <http://example.org/yard#> . @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> .\n"
        ":Forklift rdfs:subClassOf :Vehicle . :Bertha a :Forklift ."
    )
    async with GraphMemory(tmp_path / "store", ontology=tmp_path / "yard.ttl") as memory:
        await memory.add("Bertha's brakes are squeaking.", scope=Scope("yard"))
        await memory.build()
    async with GraphMemory(tmp_path / "store") as memory:
        assert "forklift" in (await memory.cognee_search("What is Bertha?")).context.lower()


async def test_a_dataset_that_is_lost_or_has_an_earlier_layout_is_filled_again(embedded, scope):
    async def search():
        assert texts((await embedded.cognee_search("kiln", scope=scope)).hits) == ["The kiln is cold."]

    await embedded.add("The kiln is cold.", scope=scope)
    await search()
    for graph in embedded.root.glob("cognee/v/*/graph.db"):
        graph.unlink()
    await search()
    shutil.rmtree(embedded.root / "cognee")
    await search()


async def test_a_dataset_that_the_ledger_does_not_know_is_not_searched(embedded, scope):
    old = await embedded.add("The kiln is called Quillwort.", scope=scope)
    await embedded.cognee_search("kiln", scope=scope)
    with closing(open_store(embedded.settings)) as store, store.database.write() as connection:
        builds.dropped(connection, scope.node_set)  # As in an older copy of the ledger.
    await embedded.forget(old.id)
    await embedded.add("The kiln is cold.", scope=scope)
    context = (await embedded.cognee_search("kiln", scope=scope)).context
    assert "cold" in context and "Quillwort" not in context
