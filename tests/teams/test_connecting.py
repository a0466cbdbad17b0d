"""Opening a store on PostgreSQL: what it needs, what it refuses, and what its errors give away."""

import asyncio
import threading
import traceback
import uuid
from contextlib import closing

import pytest

from graphmem import ConfigurationError, GraphMemory, Scope
from graphmem.builder.extractors import describe
from graphmem.errors import StorageError
from graphmem.guards.root import load_settings
from graphmem.index import part_rows
from graphmem.ledger.database import open_database
from tests.teams.sql import END_LOCK_HOLDERS, sql


async def save(root, url, **settings):
    async with GraphMemory(root, database_url=url, **settings) as memory:
        await memory.add("The ferry is green.", scope=Scope("notes"))
        return (await memory.status()).pending


async def test_machines_may_open_a_new_database_at_once(postgres_url, tmp_path):
    opening = (save(tmp_path / str(n), postgres_url, database_schema=f"team{n % 2}") for n in range(6))
    assert await asyncio.gather(*opening) == [1] * 6


async def test_a_plain_role_is_told_to_have_pgvector_added(postgres, postgres_url, tmp_path):
    role = f"member_{uuid.uuid4().hex[:8]}"
    sql(postgres_url, f"CREATE ROLE {role} LOGIN PASSWORD '{postgres.password}'")
    sql(postgres_url, f"GRANT CREATE ON DATABASE {postgres_url.rpartition('/')[2]} TO {role}")
    as_member = postgres_url.replace("//graphmem:", f"//{role}:")
    with pytest.raises(ConfigurationError, match="CREATE EXTENSION vector"):
        await save(tmp_path, as_member)
    sql(postgres_url, "CREATE EXTENSION vector")
    assert await save(tmp_path, as_member) == 1


@pytest.mark.parametrize("schema", ["shop", "shop_cognee"])
async def test_a_schema_with_other_tables_is_refused(postgres_url, tmp_path, schema):
    sql(postgres_url, f"CREATE SCHEMA {schema}; CREATE TABLE {schema}.meta (name text, value text)")
    with pytest.raises(ConfigurationError, match=f"{schema} holds other tables"):
        await save(tmp_path, postgres_url, database_schema="shop")
    assert sql(postgres_url, "SELECT tablename FROM pg_tables WHERE schemaname ~ 'shop'") == [("meta",)]


@pytest.mark.parametrize("schema", ["public", "pg_temp", "Team", "a b", "graphmem_cognee", "x" * 21])
async def test_an_unfit_schema_name_is_refused(postgres_url, tmp_path, schema):
    with pytest.raises(ConfigurationError, match="GRAPHMEM_DATABASE_SCHEMA"):
        await save(tmp_path, postgres_url, database_schema=schema)


@pytest.mark.parametrize(
    ("change", "error"),
    [
        (("pg-test-password", "hunter2"), StorageError),
        (("pg-test-password", "a@hunter2"), ConfigurationError),
        (("postgresql", "mysql"), ConfigurationError),
        (("/test_", "/missing_"), StorageError),
    ],
)
async def test_a_wrong_url_gives_no_password_away(postgres_url, tmp_path, change, error):
    with pytest.raises(error, match="GRAPHMEM_DATABASE_URL") as raised:
        await save(tmp_path, postgres_url.replace(*change))
    shown = "".join(traceback.format_exception(raised.value))
    assert "hunter2" not in shown
    assert "pg-test-password" not in shown


async def test_a_refused_row_is_not_quoted(postgres_url, tmp_path):
    await save(tmp_path, postgres_url)
    sql(postgres_url, "ALTER TABLE graphmem.versions ADD CHECK (length(text) < 20)")
    secret = "The gate opens for 7194-heron."
    async with GraphMemory(tmp_path, database_url=postgres_url) as memory:
        with pytest.raises(StorageError, match="check constraint") as raised:
            await memory.add(secret, scope="notes")
    assert "7194-heron" not in "".join(traceback.format_exception(raised.value))


@pytest.mark.parametrize("url", ["postgresql://me:p%2Fss@db/x", "postgresql://db/x?user=me&password=p%2Fss"])
def test_a_stored_cause_holds_no_password(tmp_path, url):
    cause = describe(ValueError("p/ss or p%2Fss is wrong"), load_settings(tmp_path, database_url=url))
    assert cause == "ValueError: *** or *** is wrong"


def test_a_builder_learns_that_it_lost_its_lock(postgres_url, tmp_path):
    lost = threading.Event()
    with closing(
        open_database(load_settings(tmp_path, database_url=postgres_url), part_rows.write)
    ) as database:
        with database.builder_lock("notes", lost.set) as first, database.builder_lock("notes") as second:
            assert (first, second) == (True, False)
            sql(postgres_url, END_LOCK_HOLDERS)
            assert lost.wait(60)
        with database.builder_lock("notes") as again:
            assert again


def test_options_in_the_url_reach_the_server(postgres_url, tmp_path):
    url = f"{postgres_url}?options=-c%20statement_timeout%3D77s&application_name=shop"
    with (
        closing(open_database(load_settings(tmp_path, database_url=url), part_rows.write)) as database,
        database.read() as read,
    ):
        shown = [
            read.exec_driver_sql(f"SHOW {name}").scalar()
            for name in ("statement_timeout", "application_name")
        ]
    assert shown == ["77s", "shop"]


async def test_an_extension_that_is_there_is_not_asked_for_again(postgres_url, tmp_path):
    """Azure refuses the statement to all but its admins, even with IF NOT EXISTS."""
    sql(postgres_url, "CREATE EXTENSION vector")
    sql(
        postgres_url,
        "CREATE FUNCTION no() RETURNS event_trigger LANGUAGE plpgsql AS $$BEGIN RAISE 'no'; END$$",
    )
    sql(
        postgres_url,
        "CREATE EVENT TRIGGER no ON ddl_command_start WHEN TAG IN ('CREATE EXTENSION') EXECUTE FUNCTION no()",
    )
    async with GraphMemory(tmp_path, database_url=postgres_url) as memory:
        await memory.add("A note.", scope=Scope("notes"))
        assert (await memory.build()).built == 1
