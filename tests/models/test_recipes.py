"""A local model of the user's choice: the default one's files, under another configuration."""

import json
import shutil
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from graphmem import GraphMemory, Scope
from graphmem.guards.root import load_settings
from graphmem.models import hub
from graphmem.models.local import load_local_embedder
from graphmem.models.recipes import ONNX_FILES, Recipe, own_recipe
from graphmem.settings import DEFAULT_EMBEDDING_MODEL

NOTES, TEXT = Scope("notes"), "The key is in the blue drawer."
OWN = Recipe("query: ", "passage: ", "cls", 512)


@pytest.fixture
def model(tmp_path):
    folder = shutil.copytree(hub.fetch(DEFAULT_EMBEDDING_MODEL, ONNX_FILES), tmp_path / "my-e5-small-v2")
    (folder / "1_Pooling").mkdir()
    (folder / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    (folder / "sentence_bert_config.json").write_text('{"max_seq_length": 8192}')
    return folder


def ledger(memory, sql):
    with closing(sqlite3.connect(memory.settings.root / "ledger.sqlite")) as connection, connection:
        return connection.execute(sql).fetchall()


def is_made_by(memory, recipe):
    ((stored,),) = ledger(memory, "SELECT DISTINCT vector FROM parts")
    expected = load_local_embedder(DEFAULT_EMBEDDING_MODEL).embed([recipe.text_prefix + TEXT], recipe)[0]
    return np.allclose(np.frombuffer(stored, np.float32), expected, atol=1e-5)


def test_a_model_is_run_as_its_configuration_says(model, tmp_path):
    assert own_recipe(load_settings(tmp_path, embedding_model=str(model))) == OWN
    other = model.rename(tmp_path / "other")
    (other / "config_sentence_transformers.json").write_text(json.dumps({"prompts": {"query": "Find: "}}))
    assert own_recipe(load_settings(tmp_path, embedding_model=str(other))) == Recipe("Find: ", "", "cls", 512)
    embedder, long = load_local_embedder(DEFAULT_EMBEDDING_MODEL), "word " * 300
    for recipe, reads_the_end in ((Recipe(), False), (Recipe(max_tokens=512), True)):
        assert np.allclose(*embedder.embed([long + "cat", long + "train"], recipe)) != reads_the_end


async def test_a_store_keeps_to_the_recipe_of_its_vectors_until_it_is_rebuilt(model, tmp_path):
    async with GraphMemory(tmp_path / "store", embedding_model=str(model)) as memory:
        await memory.add(TEXT, scope=NOTES)
        await memory.build()
        assert is_made_by(memory, OWN) and not is_made_by(memory, Recipe())
        ledger(memory, "DELETE FROM meta WHERE name = 'recipe'")  # As in a store of format 1.
        await memory.build(scope=NOTES, rebuild=True)
        assert is_made_by(memory, Recipe())
        await memory.backup(tmp_path / "plain.zip")
        await memory.build(rebuild=True)
        await memory.erase(id=(await memory.list(scope=NOTES))[0].id)
        await memory.restore(tmp_path / "plain.zip")
        assert (await memory.search("Where is the key?", scope=NOTES))[0].text == TEXT
        assert is_made_by(memory, OWN)
