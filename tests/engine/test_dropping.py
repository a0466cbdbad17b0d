import contextlib

import psycopg
import pytest
from psycopg import sql

from graphmem.engine.values import Found
from graphmem.settings import Settings
from tests.engine.remote import Killed, Remote, chunk, notes

CONTRACTS = "tests.engine.contracts"
SECRET = "quetzalcoatlus"


def secret_note():
    return [chunk(f"The password is {SECRET}.", ("password", "is", SECRET))]


def rows(url, statement):
    with psycopg.connect(url) as connection:
        return connection.execute(statement).fetchall()


def tables(url):
    ours = "schemaname NOT IN ('pg_catalog', 'information_schema')"
    return set(rows(url, f"SELECT schemaname, tablename FROM pg_tables WHERE {ours}"))


def on_disk(engine):
    return b"".join(path.read_bytes() for path in engine.settings.root.rglob("*") if path.is_file())


def stored(engine):
    """Every byte under the root, and every row in the database."""
    everything = on_disk(engine)
    if url := engine.settings.database_url:
        with psycopg.connect(url) as connection:
            for table in tables(url):
                statement = sql.SQL("SELECT t::text FROM {} t").format(sql.Identifier(*table))
                everything += str(connection.execute(statement).fetchall()).encode()
    return everything


def assert_gone(engine, scope):
    everything = stored(engine)
    assert SECRET.encode() not in everything
    assert scope.node_set.encode() not in everything
    assert engine.search(scope, SECRET, "GRAPH_COMPLETION", 5) == Found("", ())


def test_a_dropped_dataset_leaves_no_trace_and_its_neighbour_stays(engine, scope, other):
    kept = engine.fill(other, notes())
    engine.fill(scope, secret_note())
    engine.search(scope, SECRET, "GRAPH_COMPLETION", 5)
    assert SECRET.encode() in stored(engine)
    assert scope.node_set.encode() in stored(engine)
    for _ in range(2):
        engine.drop(scope)
        assert_gone(engine, scope)
    assert engine.search(other, "Ada Lovelace", "CHUNKS", 1).chunk_ids == (kept[0].id,)


def test_a_query_is_recorded_nowhere(engine, scope):
    engine.fill(scope, notes())
    engine.search(scope, "xylophonist", "GRAPH_COMPLETION", 5)
    assert b"xylophonist" not in stored(engine)


def test_a_kill_in_a_build_and_another_in_the_drop_are_cleared_by_the_next_drop(engines, scope):
    survivor, victim = engines
    with pytest.raises(Killed):
        victim.sabotaged("graphmem.engine.vectors.store", "kill", "fill", scope, secret_note())
    if victim.settings.database_url:
        assert SECRET.encode() not in on_disk(victim)
    else:
        with pytest.raises(Killed):
            victim.run(CONTRACTS, "die_while_dropping", scope)
    survivor.drop(scope)
    assert_gone(survivor, scope)
    assert len(survivor.fill(scope, notes())) == 3


@pytest.mark.parametrize("engines", ["sqlite"], indirect=True)
def test_a_dataset_whose_files_are_garbage_can_be_dropped(engine, scope):
    before = set(engine.settings.root.rglob("*"))
    engine.fill(scope, secret_note())
    for path in set(engine.settings.root.rglob("*")) - before:
        if path.is_file():
            path.write_text(SECRET)
    engine.drop(scope)
    assert_gone(engine, scope)
    assert len(engine.fill(scope, notes())) == 3


@pytest.mark.parametrize("engines", ["sqlite"], indirect=True)
def test_a_collection_that_a_killed_search_left_half_made_is_made_again(engine, scope):
    before = set(engine.settings.root.glob("cognee/v/*"))
    built = engine.fill(scope, secret_note())
    (folder,) = set(engine.settings.root.glob("cognee/v/*")) - before
    (folder / "Entity_name.lance" / "_transactions").mkdir(parents=True)
    assert engine.search(scope, SECRET, "GRAPH_COMPLETION", 5).chunk_ids == (built[0].id,)
    engine.drop(scope)


@pytest.mark.parametrize("engines", ["sqlite"], indirect=True)
def test_small_batches_do_not_pile_up_files(engine, scope):
    counts = []
    for _ in range(8):
        engine.fill(scope, notes()[:1])
        counts.append(sum(path.is_file() for path in engine.settings.root.rglob("*")))
    assert max(counts[4:]) <= max(counts[:4])


def test_a_drop_removes_what_earlier_releases_kept_and_nothing_else(engine, scope):
    bystander = engine.settings.root / "ledger.db"
    bystander.write_text("kept")
    if url := engine.settings.database_url:
        with psycopg.connect(url) as connection:
            connection.execute("CREATE SCHEMA graphmem_cognee")
            connection.execute(f"CREATE TABLE graphmem_cognee.datasets AS SELECT '{scope.node_set}' AS name")
    else:
        (folder := engine.settings.root / "cognee/system/databases").mkdir(parents=True)
        (folder / "cognee_db").write_text(scope.node_set)
    engine.fill(scope, secret_note())
    engine.drop(scope)
    assert_gone(engine, scope)
    assert bystander.read_text() == "kept"
    bystander.unlink()


@pytest.mark.parametrize("engines", ["postgres"], indirect=True)
def test_stores_in_one_database_keep_to_their_own_schemas(engine, scope, tmp_path):
    url = engine.settings.database_url
    ours = engine.fill(scope, notes())
    with psycopg.connect(url) as connection:
        for name in ("users", "graph_node", '"DocumentChunk_text"', '"Entity_name"'):
            connection.execute(f"CREATE TABLE public.{name} AS SELECT 'foreign' AS id")
        connection.execute("CREATE ROLE odd SUPERUSER LOGIN PASSWORD 'p@ss/w:rd'")
    odd = f"postgresql://odd:p%40ss%2Fw%3Ard@{url.rpartition('@')[2]}?sslmode=disable&connect_timeout=5"
    before = tables(url)
    schema = "the_longest_name_yet"
    with contextlib.closing(Remote(Settings(tmp_path, database_url=odd, database_schema=schema))) as second:
        theirs = second.fill(scope, secret_note())
        assert second.search(scope, "Ada", "GRAPH_COMPLETION", 9).chunk_ids == (theirs[0].id,)
        assert all(name.startswith(schema) for name, _ in tables(url) - before)
        second.drop(scope)
    assert before == tables(url)
    assert rows(url, 'SELECT * FROM public."DocumentChunk_text"') == [("foreign",)]
    assert set(engine.search(scope, "Ada", "CHUNKS", 9).chunk_ids) == {c.id for c in ours}
    assert sum(schema == "public" for schema, _ in tables(url)) == 4
