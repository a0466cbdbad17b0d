import shutil
import sqlite3
import sys
from contextlib import closing

import pytest

from graphmem import ConfigurationError, GraphMemory, Scope, StorageError
from tests.support import cli, files_holding, texts

NOTES = Scope("notes")


def test_the_default_root_does_not_follow_the_working_folder(tmp_path, monkeypatch):
    first = GraphMemory().root
    monkeypatch.chdir(tmp_path)
    assert GraphMemory().root == first
    assert first.is_absolute()


def test_the_argument_beats_the_environment_which_beats_the_env_file(tmp_path, monkeypatch):
    (tmp_path / ".env").write_text("GRAPHMEM_ROOT=from-file\n")
    (tmp_path / "deep/er").mkdir(parents=True)
    (tmp_path / "deep/.env").write_text("SOMETHING_ELSE=1\n")
    monkeypatch.chdir(tmp_path / "deep/er")
    assert GraphMemory().root == tmp_path / "from-file"
    monkeypatch.setenv("GRAPHMEM_ROOT", str(tmp_path / "from-variable"))
    assert GraphMemory().root == tmp_path / "from-variable"
    assert GraphMemory(tmp_path / "given").root == tmp_path / "given"


@pytest.mark.parametrize("relative", ["store", ".", ""])
def test_a_relative_root_is_refused(relative):
    with pytest.raises(ConfigurationError, match="absolute"):
        GraphMemory(relative)


def test_a_relative_root_in_the_environment_is_refused(monkeypatch):
    monkeypatch.setenv("GRAPHMEM_ROOT", "store")
    with pytest.raises(ConfigurationError, match="GRAPHMEM_ROOT"):
        GraphMemory()


def test_the_home_folder_expands(tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    assert GraphMemory("~/store").root == tmp_path / "store"


def test_a_folder_of_other_files_is_refused_and_left_alone(tmp_path):
    (tmp_path / "thesis.txt").write_text("years of work")
    with pytest.raises(ConfigurationError, match="not a graphmem store"):
        GraphMemory(tmp_path, allow_reset=True)
    with pytest.raises(ConfigurationError, match="is a file"):
        GraphMemory(tmp_path / "thesis.txt")
    assert [path.name for path in tmp_path.iterdir()] == ["thesis.txt"]


async def test_a_root_that_cannot_be_made_is_a_clear_error(tmp_path):
    with pytest.raises(StorageError, match="Cannot write to the root"):
        await GraphMemory(tmp_path / ("x" * 300)).add("A note.", scope=NOTES)


async def test_a_store_of_a_newer_format_is_refused_unchanged(tmp_path):
    async with GraphMemory(tmp_path) as memory:
        await memory.add("A note.", scope=NOTES)
    with closing(sqlite3.connect(tmp_path / "ledger.sqlite")) as ledger, ledger:
        ledger.execute("UPDATE meta SET value = '999' WHERE name = 'format'")
    before = (tmp_path / "ledger.sqlite").read_bytes()
    with pytest.raises(ConfigurationError, match="Upgrade graphmem"):
        await GraphMemory(tmp_path).add("Another.", scope=NOTES)
    assert (tmp_path / "ledger.sqlite").read_bytes() == before


async def test_a_copied_store_works_and_never_touches_the_original(tmp_path):
    original, copy = tmp_path / "original", tmp_path / ("a copy, 50% ü" + "?" * (sys.platform != "win32"))
    async with GraphMemory(original) as memory:
        await memory.add("The Heron ferry is painted green.", scope=NOTES)
        await memory.build()
    shutil.copytree(original, copy)
    before = {path: path.read_bytes() for path in original.rglob("*") if path.is_file()}

    async with GraphMemory(copy, allow_reset=True) as memory:
        await memory.add("The Heron ferry leaves from Quillwort Pier.", scope=NOTES)
        assert len(await memory.search("ferry")) == 2
        found = await memory.cognee_search("ferry", query_type="CHUNKS")
        assert len(texts(found.hits)) == 2
        await memory.reset()

    assert not files_holding(original, "Quillwort")
    assert {path: path.read_bytes() for path in original.rglob("*") if path.is_file()} == before


async def test_reading_the_files_of_an_open_store_loses_no_later_save(tmp_path):
    async with GraphMemory(tmp_path / "store") as memory:
        await memory.add("Before.", scope=NOTES)
        shutil.copytree(memory.root, tmp_path / "copy")
        assert cli("--root", memory.root, "status").returncode == 0
        await memory.add("After.", scope=NOTES)
        assert "After." in cli("--root", memory.root, "list").stdout


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not delete an open store.")
async def test_a_save_into_a_root_that_was_deleted_is_not_acknowledged(tmp_path):
    async with GraphMemory(tmp_path / "store") as memory:
        await memory.add("Before.", scope=NOTES)
        shutil.rmtree(memory.root)
        with pytest.raises(StorageError, match="deleted or moved"):
            await memory.add("After.", scope=NOTES)
