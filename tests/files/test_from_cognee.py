"""On stores that Cognee 1.6.6 and 0.4.0 wrote: see `cognee_stores/make_store.py`."""

import hashlib
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from graphmem import GraphMemory, InvalidInputError, Scope
from tests.support import cli, texts

CODE = ["Prefer flat code to nested code.", "李娜负责支付系统。"]


@pytest.fixture(params=["1.6.6", "0.4.0"])
def folder(request, tmp_path):
    with zipfile.ZipFile(
        Path(__file__).with_name("cognee_stores") / f"cognee-{request.param}.zip"
    ) as archive:
        archive.extractall(tmp_path / "moved 项目")
    return tmp_path / "moved 项目"


@pytest.fixture
async def store(tmp_path):
    async with GraphMemory(tmp_path / "store") as memory:
        yield memory


def state(folder):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and path.read_bytes()) for path in folder.rglob("*")
    }


def change(folder, *statements):
    with closing(sqlite3.connect(next(folder.rglob("cognee_db")))) as database, database:
        for statement in statements:
            database.execute(statement)


async def contents(memory):
    return {str(s): sorted(texts(await memory.list(scope=s))) for s in await memory.scopes(private=True)}


async def test_node_sets_become_scopes_and_the_store_is_left_untouched(store, folder):
    before = state(folder)
    report = await store.import_cognee(folder)
    rules = ["Rules\nDeploy on Tuesdays.", "Rules\nReviews need two approvals."]
    assert await contents(store) == {
        "developer_data": ["Guido reviews the pull requests of Project Kestrel."],
        "principles": sorted(CODE + rules),
        "team": CODE,
        "main_dataset": ["The boiler was serviced in March."],
        "home": ["The spare key is under the pot."],
    }
    again = await store.import_cognee(folder / ".cognee_system")
    assert (report.added, report.failed, again.added, again.unchanged) == (9, (), 0, 9)
    assert state(folder) == before


async def test_a_store_that_was_pruned_and_filled_again_adds_no_copies(store, folder):
    await store.import_cognee(folder)
    change(folder, "UPDATE data SET created_at = '2027-01-01 10:00:00.000000'")
    again = await store.import_cognee(folder)
    assert (again.added, again.unchanged) == (0, 9)


async def test_a_missing_or_swapped_text_is_reported_and_stops_no_other(store, folder, tmp_path):
    next(path for path in folder.rglob("text_*") if b"boiler" in path.read_bytes()).unlink()
    (secret := tmp_path / "secret.txt").write_text("Swordfish")
    change(folder, f"UPDATE data SET raw_data_location = '{secret.as_uri()}' WHERE name = 'rules'")
    report = await store.import_cognee(folder, scope=Scope("all"))
    assert sorted(file.error[:18] for file in report.failed) == ["It is not the text", "Its text cannot be"]
    assert report.added == 4


async def test_each_of_several_users_gets_a_private_scope(store, folder):
    change(
        folder,
        "INSERT INTO users (id, email, hashed_password, is_active, is_superuser, is_verified) "
        "VALUES ('b', 'ann@example.org', '', 1, 0, 1)",
        "UPDATE data SET owner_id = 'b' WHERE node_set LIKE '%team%'",
    )
    with pytest.raises(InvalidInputError, match="several users"):
        await store.import_cognee(folder, scope=Scope("all"))
    await store.import_cognee(folder)
    assert sorted(texts(await store.list(scope=Scope.user("ann@example.org")))) == CODE
    assert set(CODE).isdisjoint(texts(await store.list()))


async def test_sessions_under_the_default_account_stay_private_and_apart(store, folder):
    talk = b"Session ID: s7\n\nQuestion: I keep bees.\n\nAnswer: I am only a model.\n\n"
    boiler = next(path for path in folder.rglob("text_*") if b"boiler" in path.read_bytes())
    key = next(path for path in folder.rglob("text_*") if b"spare key" in path.read_bytes())
    boiler.write_bytes(talk)
    change(
        folder,
        f"UPDATE data SET content_hash = '{hashlib.md5(talk).hexdigest()}' WHERE name = '{boiler.stem}'",
        "UPDATE data SET node_set = '[\"user_sessions_from_cache\"]' "
        f"WHERE name IN ('{boiler.stem}', '{key.stem}')",
    )
    with pytest.raises(InvalidInputError, match="datasets of sessions"):
        await store.import_cognee(folder, scope=Scope("all"))
    await store.import_cognee(folder)
    said = {(m.speaker, m.text, m.thread) for m in await store.list(scope=Scope.user("main_dataset"))}
    assert said == {("user", "I keep bees.", "s7"), ("assistant", "I am only a model.", "s7")}
    assert texts(await store.list(scope=Scope.user("home"))) == ["The spare key is under the pot."]
    assert not any("bees" in text or "spare" in text for text in texts(await store.list()))


@pytest.mark.parametrize("folder", ["0.4.0"], indirect=True)
def test_the_command_imports_and_names_the_fix_for_a_wrong_folder(folder, tmp_path):
    done = cli("--root", tmp_path / "store", "import", "--from-cognee", folder, "--no-build")
    assert (done.returncode, done.stdout.splitlines()[-1][:7]) == (0, "9 added")
    wrong = cli("--root", tmp_path / "store", "import", "--from-cognee", tmp_path / "nowhere")
    assert wrong.returncode == 2 and ".cognee_system" in wrong.stderr
