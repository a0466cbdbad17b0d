"""Random sequences of add, correct, forget and erase, compared with a dictionary."""

import asyncio
import uuid
from datetime import date

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from graphmem import Scope
from tests.support import texts

steps = st.tuples(
    st.sampled_from(["add"] * 5 + ["forget", "erase one", "erase all", "search"]),
    st.sampled_from([0, 0, 1]),
    st.sampled_from(["a", "b"]),
    st.sampled_from(["red", "green", "blue"]),
    st.integers(1, 4),
)


async def play(memory, sequence):
    users = [Scope.user(uuid.uuid4().hex) for _ in range(2)]
    model = [{}, {}]  # For each user: key -> (day, text) of the current version.
    ids = {}
    for action, who, key, colour, day in [*sequence, ("search", 0, "a", "", 1)]:
        user, facts = users[who], model[who]
        if action == "add":
            text = f"Thing {key} is {colour}."
            ids[who, key] = (await memory.add(text, scope=user, key=key, at=date(2024, 1, day))).id
            if day >= facts.get(key, (0,))[0]:
                facts[key] = (day, text)
        elif action == "erase all":
            await memory.erase(user)
            facts.clear()
        elif action == "search":
            assert sorted(texts(await memory.search("thing", scope=user))) == sorted(
                t for _, t in facts.values()
            )
        elif facts.pop(key, None):
            await (memory.forget if action == "forget" else memory.erase)(id=ids[who, key])
        for each, expected in zip(users, model, strict=True):
            assert {m.key: (m.at.day, m.text) for m in await memory.list(scope=each)} == expected


@settings(
    derandomize=True,
    max_examples=12,
    deadline=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(steps, min_size=12, max_size=20))
def test_the_store_agrees_with_the_model(memory, sequence):
    asyncio.run(play(memory, sequence))
