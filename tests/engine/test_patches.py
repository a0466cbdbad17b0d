"""After an upgrade of Cognee, a failure here names the patch to look at again."""

import pytest

from tests.engine.remote import notes

CONTRACTS = "tests.engine.contracts"
# For each replaced internal: the piece of its source, or the value, that is the reason for replacing it.
EVERYWHERE = {
    "create_embedding_engine": "FastembedEmbeddingEngine(",
    "add_data_points": "if graph_only:",
    "hint_lines": "return lines, ",
    "_stamp_provenance_deep": "visited = set()",
    "_relational_schema_exists": "get_table_names()",
    "_read_user_resolutions": "get_filtered_graph_data(",
    "brute_force_triplet_search": "wide_search_top_k if node_name is None else None",
}
EMBEDDED = {
    "require_turso": "import turso",
    "turso_url": "database_path",
    "configure_engine": "install_connect_pragmas(",
    "DEFAULT_TARGET_ROWS_PER_FRAGMENT": 20_000,
    "DEFAULT_RETENTION_SECONDS": 300,
}
POSTGRES = {
    "dataset_schema_name": 'f"ds_{raw}"',
    "has_collection": "self._metadata.reflect, only=[collection_name]",
    "get_table": "self._metadata.reflect, only=[collection_name]",
    "create_collection": "hnsw_index_statement(",
    "has_edges": "for source_id, target_id, relationship_name in edges:",
}
on_sqlite = pytest.mark.parametrize("engines", ["sqlite"], indirect=True)


def test_each_replaced_internal_still_does_what_it_was_replaced_for(engine):
    reasons = EVERYWHERE | (POSTGRES if engine.settings.database_url else EMBEDDED)
    replaced = engine.run(CONTRACTS, "replaced")
    assert replaced.keys() == reasons.keys()
    for name, reason in reasons.items():
        assert reason in replaced[name] if isinstance(reason, str) else reason == replaced[name], name


@on_sqlite
def test_left_alone_cognify_embeds_many_texts_for_each_chunk(engine, scope):
    assert len(engine.run(CONTRACTS, "texts_that_cognify_would_embed", scope, notes())) > 5 * len(notes())


@on_sqlite
def test_left_alone_cognee_keeps_a_queue_for_each_run(engine, scope):
    left, cleared = engine.run(CONTRACTS, "queues_left_by_a_build", scope, notes())
    assert left > cleared == 0


@on_sqlite
def test_litellm_loads_only_once_it_is_used(engine, scope):
    engine.turn("build", scope, notes())
    engine.turn("search", scope, "Ada", "GRAPH_COMPLETION", 5)
    assert not engine.run(CONTRACTS, "litellm_is_loaded")
    assert engine.run(CONTRACTS, "use_litellm") is False
    assert engine.run(CONTRACTS, "litellm_is_loaded")
