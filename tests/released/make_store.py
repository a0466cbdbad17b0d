"""Writes the fixture of a new store format: `python -m tests.released.make_store`.

Run it once, when a format is released. It refuses to replace a fixture.
"""

import asyncio
import json
import tempfile
import zipfile
from pathlib import Path

from graphmem import GraphMemory, Scope
from graphmem.ledger.migrations import FORMAT
from graphmem.values import to_json

HERE = Path(__file__).parent
USER = Scope.user("u-17", tenant="acme", app="travel")
COVERED = ["Harbour Notes", USER]


async def fill(memory):
    notes = Scope("Harbour Notes")
    await memory.privacy(notes, email="refuse")
    await memory.add("Removed by a reset.", scope=Scope("archive"))
    await memory.reset(scope="archive")
    await memory.add("Demo is in room 4.", scope=notes, key="demo", at="2024-01-01")
    await memory.add("Demo is in room 9.", scope=notes, key="demo", at="2024-06-01", source="plan.md:3")
    await memory.add("The Heron ferry is run by Norvane Lines.", scope=notes, metadata={"pier": 2})
    await memory.add("仓库的钥匙在蓝色抽屉里。", scope=notes, kind="procedural", ttl="36500d")
    await memory.add("I have a peanut allergy.", scope=USER, pinned=True, thread="intake", speaker="user")
    mistake = await memory.add("The dye is ZX8.", scope=notes)
    await memory.build()
    await memory.forget(mistake.id)
    await memory.add("Saved and not built yet.", scope=notes)
    await memory.session("s1", scope=USER, ttl="36500d").append(
        {"role": "user", "content": "Book me a table."}
    )


async def contents(memory):
    """What a user can see of the store, as JSON."""
    memories = await memory.list(scope=COVERED)
    seen = {
        "histories": [await memory.history(each.id) for each in memories],
        "privacy": await memory.privacy("Harbour Notes"),
        "snapshots": await memory.snapshots(),
        "audit": (await memory.audit())[:1],
        "session": await memory.session("s1", scope=USER).messages(),
    }
    return to_json(seen)


async def main():
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        async with GraphMemory(work / "store", allow_reset=True, database_url="", redis_url="") as memory:
            await fill(memory)
            await memory.backup(work / "backup.zip")
            await memory.export(work / "export.jsonl")
            (work / "contents.json").write_text(json.dumps(await contents(memory), indent=1))
        with zipfile.ZipFile(HERE / f"format-{FORMAT}.zip", "x", zipfile.ZIP_DEFLATED) as fixture:
            # Cognee's folder is left out: a store that is opened in another place never uses it.
            for path in sorted([*work.glob("*.*"), *work.glob("store/*.*")]):
                fixture.write(path, path.relative_to(work))


if __name__ == "__main__":
    asyncio.run(main())
