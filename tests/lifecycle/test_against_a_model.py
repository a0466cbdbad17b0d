"""Random sequences of every way to save, remove and bring back memories, compared with a dictionary.

MODEL_TEST_SCALE=10 plays ten times as many.
"""

import asyncio
import os
import tempfile
import uuid
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from graphmem import GraphMemory, Scope
from tests.lifecycle.test_erase import traces
from tests.support import texts

LETTERS = str.maketrans("0123456789", "ghjkmnpqrt")
COLOURS = ["red", "green", "blue"]
ACTIONS = {"correct": 3, "note": 3, "import": 3, "save again": 1, "consolidate": 1, "forget": 3, "erase": 4}
ACTIONS |= {"export": 1, "reset and restore": 1, "restore again": 1, "erase all": 1}
steps = st.tuples(
    st.sampled_from([action for action, weight in ACTIONS.items() for _ in range(weight)]),
    st.sampled_from([0, 0, 0, 1]),
    st.sampled_from(COLOURS),
    st.integers(0, 7),
)


@dataclass
class User:
    """One user's part of the store, and what it should hold."""

    memory: GraphMemory
    folder: Path
    name: str = field(default_factory=lambda: "zq" + uuid.uuid4().hex.translate(LETTERS)[:10])
    facts: dict = field(default_factory=dict)  # key -> (day, text) of the current version
    notes: set = field(default_factory=set)  # Saved with no key. One in capitals is a near-duplicate.
    in_file: set = field(default_factory=set)
    left_out: set = field(default_factory=set)  # Rows that were removed on purpose, while the file has them.
    snapshots: list = field(default_factory=list)
    erased: set = field(default_factory=set)  # Texts that were erased, and not saved since.

    @property
    def scope(self):
        return Scope.user(self.name[::-1])

    @property
    def expected(self):
        return sorted([*(text for _, text in self.facts.values()), *self.notes, *self.in_file])

    async def correct(self, colour, number):
        key, day = "ab"[number % 2], 1 + number // 2
        text = f"Thing {key} of {self.name} is {colour}."
        await self.memory.add(text, scope=self.scope, key=key, at=date(2024, 1, day))
        self.erased.discard(text)
        if day >= self.facts.get(key, (0,))[0]:
            self.facts[key] = (day, text)

    async def note(self, colour, number):
        text = f"{'A' if number % 3 else 'a'} thing that {self.name} likes is {colour}."
        saved = await self.memory.add(text, scope=self.scope)
        assert saved.outcome == ("unchanged" if text in self.notes else "added")
        self.notes.add(text)
        self.erased.discard(text)

    async def import_(self, colour, number):
        chosen = {colour, *(each for bit, each in enumerate(COLOURS) if number >> bit & 1)}
        self.in_file = {f"The file of {self.name} has a {each} thing." for each in chosen}
        (self.folder / "notes.csv").write_text("\n".join(["text", *sorted(self.in_file)]))
        await self.memory.import_files(self.folder / "notes.csv", scope=self.scope)
        self.left_out &= self.in_file
        self.in_file -= self.left_out
        self.erased -= self.in_file

    async def save_again(self, colour, number):
        for key, (day, text) in self.facts.items():
            saved = await self.memory.add(text, scope=self.scope, key=key, at=date(2024, 1, day))
            assert saved.outcome == "unchanged"
        for text in self.notes:
            assert (await self.memory.add(text, scope=self.scope)).outcome == "unchanged"

    async def consolidate(self, colour, number):
        for merge in (await self.memory.consolidate(scope=self.scope)).merges:
            assert {each.text.lower() for each in merge.merged} == {merge.kept.text.lower()}
            self.notes -= set(texts(merge.merged))

    async def forget(self, colour, number):
        if chosen := await self._take("current", number):
            await self.memory.forget(chosen.id)

    async def erase(self, colour, number):
        if chosen := await self._take("current" if number % 4 else "forgotten", number):
            history = set(texts(await self.memory.history(chosen.id)))
            await self.memory.erase(id=chosen.id)
            self.erased |= history - set(self.expected)
            # The search ignores letter case, so a near-duplicate that was not named would count.
            held = {text.lower() for text in texts(await self.memory.list(scope=self.scope, state="all"))}
            for text in self.erased:
                assert text.lower() in held or traces(self.memory, text) == []

    async def erase_all(self, colour, number):
        await self.memory.erase(self.scope)
        self.facts, self.notes, self.in_file, self.snapshots = {}, set(), set(), []
        self.left_out = set()
        assert traces(self.memory, self.name) == []

    async def export(self, colour, number):
        """What was exported imports back as it is."""
        if before := await self.memory.list(scope=self.scope, state="all"):
            path = self.folder / ("all.jsonl" if number % 2 else "all.csv")
            await self.memory.export(path, scope=self.scope)
            assert not any(text in path.read_text() for text in self.erased)
            await self.memory.import_files(path, scope=self.scope)
            assert await self.memory.list(scope=self.scope, state="all") == before

    async def reset_and_restore(self, colour, number):
        before = await self.memory.list(scope=self.scope, state="all")
        self.snapshots.append(await self.memory.reset(self.scope))
        assert await self.memory.list(scope=self.scope, state="all") == []
        await self.memory.restore(self.snapshots[-1])
        assert await self.memory.list(scope=self.scope, state="all") == before

    async def restore_again(self, colour, number):
        """An old snapshot brings back nothing that was forgotten, corrected or erased since."""
        for snapshot in self.snapshots:
            assert await self.memory.restore(snapshot) == 0

    async def check(self):
        current = await self.memory.list(scope=self.scope)
        assert sorted(texts(current)) == self.expected
        assert {m.key: (m.at.day, m.text) for m in current if m.key in ("a", "b")} == self.facts
        assert not self.erased & set(texts(await self.memory.list(scope=self.scope, state="all")))

    async def _take(self, state, number):
        found = sorted(await self.memory.list(scope=self.scope, state=state), key=lambda m: m.text)
        if not found:
            return None
        chosen = found[number % len(found)]
        if chosen.text.startswith("The file"):
            self.left_out |= set(texts(await self.memory.history(chosen.id)))  # Earlier versions go with it.
        if state == "current" or chosen.id in {m.id for m in await self.memory.list(scope=self.scope)}:
            self.facts.pop(chosen.key, None)
            self.notes.discard(chosen.text)
            self.in_file.discard(chosen.text)
        return chosen


async def play(memory, sequence, *, search):
    with tempfile.TemporaryDirectory() as first, tempfile.TemporaryDirectory() as second:
        users = [User(memory, Path(folder)) for folder in (first, second)]
        for number, (action, who, *choices) in enumerate(sequence, 1):
            await getattr(users[who], "import_" if action == "import" else action.replace(" ", "_"))(*choices)
            for user in users:
                await user.check()
            if search and number % 10 == 0:
                found = await memory.search("thing", scope=users[0].scope, limit=20)
                assert sorted(texts(found)) == users[0].expected


def sequences(examples):
    chosen = settings(
        derandomize=True,
        max_examples=examples * int(os.environ.get("MODEL_TEST_SCALE", "1")),
        deadline=None,
        phases=[Phase.generate],
        suppress_health_check=list(HealthCheck),
    )
    return lambda test: chosen(given(st.lists(steps, min_size=30, max_size=40))(test))


@sequences(6)
def test_the_ledger_agrees_with_the_model(new_store, sequence):
    """Nothing is built here, so many sequences are cheap."""

    async def run():
        async with GraphMemory(**new_store, allow_reset=True) as memory:
            await play(memory, sequence, search=False)

    asyncio.run(run())


@sequences(3)
def test_search_and_cognees_files_agree_with_the_model(memory, sequence):
    asyncio.run(play(memory, sequence, search=True))
