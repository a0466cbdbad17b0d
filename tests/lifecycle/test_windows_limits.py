"""What Windows insists on, in a form that other systems can check too."""

from pathlib import Path

from graphmem import GraphMemory, Scope
from tests.support import builders, texts

NOTES = Scope("notes")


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
        # Linux lists a deleted file that is still open. Windows would have refused to delete it.
        held = [
            link.resolve() for each in builders(tmp_path) for link in Path(f"/proc/{each.pid}/fd").glob("*")
        ]
        assert not [path for path in held if path.is_relative_to(tmp_path / "cognee")]
        for memory in (idle, resetting):
            await memory.add("The kiln is fired on Tuesdays.", scope=NOTES)
            assert texts(await memory.search("kiln", scope=NOTES)) == ["The kiln is fired on Tuesdays."]
