import psycopg
import pytest

from graphmem.settings import Settings
from tests.engine.remote import Remote
from tests.support import needs_server


@pytest.fixture(scope="session", params=["sqlite", "postgres"])
def engines(request, tmp_path_factory):
    """Two engine processes on one store. On PostgreSQL they share no disk."""
    folder = tmp_path_factory.mktemp("engine")
    (folder / ".env").write_text(f"SYSTEM_ROOT_DIRECTORY={folder / 'astray'}\nDB_PROVIDER=astray\n")
    url, roots = "", [folder / "my røøt #1, 100%41?"] * 2
    if request.param == "postgres":
        with needs_server():
            url = request.getfixturevalue("postgres").new_database()
        with psycopg.connect(url) as connection:
            connection.execute("CREATE EXTENSION vector")  # As the ledger does.
        roots = [folder / "one", folder / "two"]
    for root in roots:
        root.mkdir(exist_ok=True)
    pair = [Remote(Settings(root, database_url=url)) for root in roots]
    yield pair
    for remote in pair:
        remote.close()


@pytest.fixture
def engine(engines):
    return engines[0]
