"""Builds go through a dataset in memory, which serves every scope in turn."""

import pytest

from graphmem.errors import BuildError
from tests.engine.remote import notes
from tests.engine.test_building import assert_read_back
from tests.engine.test_dropping import SECRET, secret_note, stored

CONTRACTS = "tests.engine.contracts"
GRAPH = "cognee.infrastructure.databases.graph.turso.adapter.TursoAdapter"


def test_a_build_is_confirmed_and_stores_neither_text_nor_key(engine, scope):
    sent = secret_note()
    assert_read_back(engine.build(scope, sent), sent)
    everything = stored(engine)
    assert SECRET.encode() not in everything
    assert scope.node_set.encode() not in everything


def test_no_batch_finds_anything_of_the_last_even_if_that_failed(engine, scope, other):
    before = engine.run(CONTRACTS, "scratch_contents", other)
    assert before[:2] == ([], [])
    engine.build(scope, notes())
    assert engine.run(CONTRACTS, "scratch_contents", other) == before
    with pytest.raises(BuildError):
        engine.sabotaged(f"{GRAPH}.add_edges", "raise", "build", scope, notes())
    assert engine.run(CONTRACTS, "scratch_contents", other) == before


def test_a_write_that_cognee_loses_is_not_confirmed(engine, scope):
    with pytest.raises(BuildError, match="could not be confirmed"):
        engine.sabotaged(f"{GRAPH}.add_edges", "skip", "build", scope, notes())


def test_a_write_under_another_key_is_not_confirmed(engine, scope):
    with pytest.raises(BuildError, match="another key"):
        engine.run(CONTRACTS, "build_under_another_key", scope, notes())
