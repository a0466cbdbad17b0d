"""After an upgrade of Cognee, a failure here names the patch to look at again."""

import pytest

from tests.engine.remote import notes

CONTRACTS = "tests.engine.contracts"
on_sqlite = pytest.mark.parametrize("engines", ["sqlite"], indirect=True)


@on_sqlite
def test_left_alone_cognify_embeds_many_texts_for_each_chunk(engine, scope):
    assert len(engine.run(CONTRACTS, "texts_that_cognify_would_embed", scope, notes())) > 5 * len(notes())


@on_sqlite
def test_left_alone_cognee_keeps_a_queue_for_each_run(engine, scope):
    left, cleared = engine.run(CONTRACTS, "queues_left_by_a_build", scope, notes())
    assert left > cleared == 0


@on_sqlite
def test_litellm_loads_only_once_it_is_used(engine, scope):
    engine.build(scope, notes())
    engine.search(scope, "Ada", "GRAPH_COMPLETION", 5)
    assert not engine.run(CONTRACTS, "litellm_is_loaded")
    assert engine.run(CONTRACTS, "use_litellm") is False
    assert engine.run(CONTRACTS, "litellm_is_loaded")
