"""Kinds of fault in talk and in choosing, each in several wordings. The cases are model-written."""

import json
from datetime import UTC, datetime, timedelta
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("cases.json").read_text(encoding="utf-8"))


def named(cases):
    for place, case in enumerate(cases):
        name = f"{case['kind']}-{sum(each['kind'] == case['kind'] for each in cases[: place + 1])}"
        marks = [pytest.mark.xfail(reason=case["still_fails"])] if "still_fails" in case else []
        yield pytest.param(case, id=name, marks=marks)


async def run(memory, user, step):
    at = step.get("at") or (
        datetime.now(UTC) - timedelta(days=step["days_ago"]) if "days_ago" in step else None
    )
    if "note" in step:
        await memory.add(step["note"], scope=user, key=step.get("key"), at=at)
    elif "erase" in step:
        [statement] = [s for s in await memory.profile(user) if step["erase"].casefold() in s.text.casefold()]
        await memory.erase(id=statement.id)
    else:
        said = [
            {"role": "user", "content": step["user"], "at": at},
            {"role": "assistant", "content": step["reply"]},
        ]
        await memory.remember(said, scope=user, thread=step.get("thread"))


@pytest.mark.parametrize("case", list(named(CASES)))
async def test_case(embedded, user, case):
    if "asks_to_forget" in case:
        assert await embedded.listener.asks_to_forget(case["asks_to_forget"])
        await run(embedded, user, {"user": case["asks_to_forget"], "reply": "Sure."})
        assert not await embedded.profile(user)
        return
    for step in case["steps"]:
        await run(embedded, user, step)
    profile = await embedded.profile(user)
    stored = await embedded.export_text(user) if await embedded.list(scope=user) else ""
    found = {
        "profile": "\n".join(each.text for each in profile),
        "standing": "\n".join(each.text for each in profile if each.standing),
    }
    if "query" in case:
        found["context"] = await embedded.context(case["query"], scope=user)
        found["first"] = (await embedded.search(case["query"], scope=user))[0].text

    for name, text in found.items():
        for words in case.get(f"{name}_has", ()):
            assert words.casefold() in text.casefold(), (name, text)
        for words in case.get(f"{name}_lacks", ()):
            assert words.casefold() not in text.casefold(), (name, text)
    if together := case.get("one_line_has"):
        assert any(all(w.casefold() in s.text.casefold() for w in together) for s in profile), found
    assert not [words for words in case.get("nowhere", ()) if words.casefold() in stored.casefold()], stored
    assert not [words for words in case.get("somewhere", ()) if words.casefold() not in stored.casefold()]
