"""What Windows insists on, in a form that other systems can check too."""

from pathlib import Path

import pytest

from graphmem import BuildError, GraphMemory, Scope
from tests.support import builders, cli, texts

NOTES = Scope("notes")


def _deleted_but_open(root):
    """Linux lists such files. Windows would have refused to delete them."""
    held = [str(link.resolve()) for each in builders(root) for link in Path(f"/proc/{each.pid}/fd").glob("*")]
    return [path for path in held if path.startswith(str(root / "cognee")) and path.endswith("(deleted)")]


async def test_a_failed_packs_dataset_is_closed_before_it_is_dropped(embedded, scope):
    await embedded.add("UNBUILDABLE elm.", scope=scope)
    with pytest.raises(BuildError):
        await embedded.build(scope=scope)
    assert _deleted_but_open(embedded.settings.root) == []
    await embedded.erase(scope)


async def test_no_file_is_over_150_characters_below_the_root(tmp_path):
    scope = Scope("k" * 200)
    async with GraphMemory(tmp_path) as memory:
        await memory.add("Ada Lovelace works at Globex.", scope=scope)
        await memory.cognee_search("Where does Ada work?", scope=scope)
    paths = [str(path.relative_to(tmp_path)) for path in tmp_path.rglob("*")]
    assert any(path.endswith(".lance") for path in paths)
    assert max(map(len, paths)) <= 150


async def test_a_reset_works_beside_another_store_objects_idle_builder(tmp_path):
    # Unlike model settings give each a builder of its own.
    async with (
        GraphMemory(tmp_path, llm_timeout=61) as idle,
        GraphMemory(tmp_path, allow_reset=True) as resetting,
    ):
        await idle.add("Ada Lovelace works at Globex.", scope=NOTES)
        await idle.build()
        await resetting.reset()
        assert _deleted_but_open(tmp_path) == []
        for memory in (idle, resetting):
            await memory.add("The kiln is fired on Tuesdays.", scope=NOTES)
            assert texts(await memory.search("kiln", scope=NOTES)) == ["The kiln is fired on Tuesdays."]


async def test_piped_output_is_utf8(embedded, scope):
    await embedded.add("仓库的钥匙在蓝色抽屉里", scope=scope)
    listed = cli("--root", embedded.settings.root, "list", "--scope", scope.name, encoding="utf-8")
    assert "仓库的钥匙在蓝色抽屉里" in listed.stdout
    await embedded.erase(scope)
