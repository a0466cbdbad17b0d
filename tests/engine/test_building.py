import dataclasses

import numpy as np
import pytest

from graphmem.engine.values import QUERY_TYPES, Found
from graphmem.errors import BuildError, ConfigurationError, ModelError
from graphmem.graph import Entity
from graphmem.scope import Scope
from tests.engine.remote import chunk, notes

ADA = "Where does Ada Lovelace live?"


def assert_read_back(built, sent):
    assert [(c.id, c.text, c.graph) for c in built] == [(c.id, c.text, c.graph) for c in sent]
    np.testing.assert_allclose([c.vector for c in built], [c.vector for c in sent], atol=1e-6)


def graph_adapter(engine):
    name = "postgres_demo.adapter.PostgresDemo" if engine.settings.database_url else "turso.adapter.Turso"
    return f"cognee.infrastructure.databases.graph.{name}Adapter"


def test_a_batch_is_read_back_as_it_was_sent_with_nothing_embedded(engine, scope):
    sent = notes()
    engine.embedded()
    assert_read_back(engine.fill(scope, sent), sent)
    assert engine.embedded() == []
    assert engine.count(scope) == 3


def test_text_is_never_a_path_or_a_url_and_may_repeat(engine, scope):
    texts = [".", str(engine.log), "http://127.0.0.1:1/page", "postgresql://a@localhost/b", "同じ", "同じ"]
    sent = [chunk(text) for text in texts]
    assert_read_back(engine.fill(scope, sent), sent)
    found = engine.search(scope, "anything", "CHUNKS", 10)
    assert set(found.chunk_ids) == {c.id for c in sent}


def test_names_and_labels_that_cognee_folds_or_reserves_are_confirmed(engine, scope):
    odd = chunk(
        "Odd names.",
        ("O'Neil", "Is A", "ONeil"),
        ("new york", "", "New_York"),
        ("2023-05-08", "belongs_to_set", "东京"),
        ("东京", "contains", '100% "sure" :x'),
        entities=[Entity("2023-05-08", "Timestamp"), Entity("2024", "timestamp"), Entity("untyped", "")],
    )
    for way in ("build", "fill", "fill"):
        sent = [dataclasses.replace(odd, id=chunk("").id)]
        (built,) = getattr(engine, way)(scope, sent)
        assert built.graph.entities == odd.graph.entities
        assert [(r.source, r.target) for r in built.graph.relations] == [
            (r.source, r.target) for r in odd.graph.relations
        ]
        assert [r.label for r in built.graph.relations] == [
            "is_a",
            "related_to",
            "belongs_to_set",
            "contains",
        ]
    assert engine.search(scope, "odd", "GRAPH_COMPLETION", 50).chunk_ids


def test_a_long_chain_of_entities_under_the_longest_key_builds(engine):
    sent = [chunk("A chain.", *((f"link {n}", "leads_to", f"link {n + 1}") for n in range(1200)))]
    for way in ("build", "fill"):
        assert_read_back(getattr(engine, way)(Scope("k" * 200), sent), sent)


def test_a_write_that_cognee_loses_is_not_confirmed(engine, scope):
    with pytest.raises(BuildError, match="could not be confirmed"):
        engine.sabotaged(f"{graph_adapter(engine)}.add_edges", "skip", "fill", scope, notes())
    assert engine.count(scope) == 0


def test_a_failure_quotes_no_text_and_the_dataset_builds_after_a_drop(engine, scope):
    with pytest.raises(BuildError, match="ValueError") as raised:
        engine.sabotaged(f"{graph_adapter(engine)}.add_nodes", "raise", "fill", scope, notes())
    assert "lovelace" not in (str(raised.value) + engine.log.read_text()).lower()
    engine.drop(scope)
    assert len(engine.fill(scope, notes())) == 3


def test_a_vector_of_another_model_is_refused(engine, scope):
    with pytest.raises(ConfigurationError, match="--rebuild"):
        engine.fill(scope, [dataclasses.replace(chunk("x"), vector=np.ones(3, np.float32))])


def test_every_query_type_finds_the_evidence_and_stays_in_its_scope(engine, scope, other):
    ours = engine.fill(scope, notes())
    engine.fill(other, [chunk("Ada Lovelace hides in Zanzibar.", ("Ada Lovelace", "in", "Zanzibar"))])
    engine.search(other, ADA, "GRAPH_COMPLETION", 10)
    for query_type in QUERY_TYPES:
        found = engine.search(scope, ADA, query_type, 10)
        assert found.chunk_ids[0] == ours[0].id, query_type
        assert set(found.chunk_ids) <= {c.id for c in ours}
        assert "lives in london" in found.context.lower()
        assert "zanzibar" not in found.context.lower()


def test_a_scope_without_a_dataset_is_empty(engine, scope):
    assert engine.search(scope, ADA, "GRAPH_COMPLETION", 5) == Found("", ())


def test_a_graph_search_that_cannot_read_the_graph_raises(engine, scope):
    engine.fill(scope, notes())
    engine.search(scope, ADA, "GRAPH_COMPLETION", 5)
    with pytest.raises(BuildError):
        target = f"{graph_adapter(engine)}.get_neighborhood"
        engine.sabotaged(target, "raise", "search", scope, ADA, "GRAPH_COMPLETION", 5)


def test_entities_are_embedded_once_by_whichever_process_first_searches_the_graph(engines, scope):
    first, second = engines
    first.fill(scope, notes())
    first.embedded()
    first.search(scope, ADA, "CHUNKS", 5)
    assert first.embedded() == [ADA]

    first.fail_embedding_after(1)
    with pytest.raises(ModelError):
        first.search(scope, ADA, "GRAPH_COMPLETION", 5)
    second.embedded()
    second.search(scope, ADA, "GRAPH_COMPLETION", 5)
    texts = first.embedded() + second.embedded()
    assert {"ada lovelace", "compiler", "ada lovelace lives in london."} <= set(texts)
    assert len(texts) == len(set(texts))

    first.search(scope, ADA, "GRAPH_COMPLETION", 5)
    assert first.embedded() == [ADA]


def test_processes_see_what_the_other_added_dropped_and_made_anew(engines, scope):
    first, second = engines

    def ids(engine):
        return set(engine.search(scope, ADA, "GRAPH_COMPLETION", 50).chunk_ids)

    old = first.fill(scope, notes()[:1])
    assert ids(first) == {old[0].id}
    more = second.fill(scope, notes()[1:])
    assert ids(first) == {c.id for c in old + more}
    second.drop(scope)
    new = second.fill(scope, notes()[:1])
    assert ids(second) == ids(first) == {new[0].id}
    second.drop(scope)
    last = first.fill(scope, notes()[1:2])
    assert ids(second) == ids(first) == {last[0].id}


def test_cognee_dials_no_host_and_ignores_the_nearest_env_file(engines, engine, scope):
    engine.fill(scope, notes())
    engine.search(scope, ADA, "HYBRID_COMPLETION", 5)
    assert engine.hosts_dialled() == []
    beside = {path.name for path in engine.settings.root.parent.iterdir()}
    assert beside == {".env", *(each.settings.root.name for each in engines)}
    assert {path.name for path in engine.settings.root.iterdir()} == {"cognee", engine.log.name}
