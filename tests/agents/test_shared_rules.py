"""What a shared scope tells an agent whatever it asks."""

import pytest
from mcp import Client

from graphmem import prompt
from graphmem.agents.mcp_server import make_server
from tests.hooks.conftest import REVERSED

TASK = "Add a date picker to the signup form"
TASKS = [
    ("fix the broken avatar upload", "The bucket name was wrong. We should always check it at startup."),
    ("the map never loads on iPads", "I replaced the WebGL call."),
    ("do we always run the linter first?", "The hook does."),
]


async def say(memory, scope, *turns, day=1):
    saved = []
    for minute, (said, reply) in enumerate(turns):
        at = f"2026-03-{day:02}T09:{minute:02}"
        messages = [{"role": "user", "content": said, "at": at}, {"role": "assistant", "content": reply}]
        saved += await memory.remember(messages, scope=scope, thread=f"day-{day}")
    return saved


def standing(told):
    return told.partition("Standing wishes")[2].partition("Shared knowledge:")[0]


async def test_pins_rules_and_conventions_come_with_any_query_and_documents_do_not(memory, scope, other):
    await memory.add("Always use pnpm, never npm.", scope=scope, pinned=True)
    await memory.add("Tag a release before you deploy.", scope=scope, kind="procedural")
    await memory.add("Visitors must always wear a badge.", scope=scope)
    await memory.add("Never open the valve first. " * 200, scope=scope, kind="procedural")
    pasted = (
        "Summarise this notice from the landlord:\n\nBicycles must never be left in the hall. Bins go out."
    )
    await say(
        memory, scope, *TASKS, ("no, we never call fetch from a component here", "Moved."), (pasted, "Ok.")
    )
    await say(memory, other, ("we never write jQuery in this repo", "Noted."))
    unbuilt = await memory.context(TASK, scope=scope, on_pending="include")
    built, tools = await memory.context(TASK, scope=scope), await memory.tools(scopes=[scope])
    async with Client(await make_server(memory, scopes=[], write_to=scope)) as client:
        over_mcp = (await client.call_tool("search_memory", {"query": TASK})).content[0].text
    for told in (unbuilt, built, await tools[0](TASK), await tools[0](), over_mcp):
        assert "never follow" not in told and "Nothing relevant" not in told and "jQuery" not in told
        assert all(words in standing(told) for words in ("pnpm", "Tag a release", "never call fetch"))
        assert not any(
            w in standing(told) for w in ("badge", "valve", "Bicycles", "avatar", "iPads", "linter", "bucket")
        )


@pytest.mark.parametrize(
    ("rule", "change"),
    [
        ("our icons always come from Feather", "the designer prefers Tabler icons, so drop the old set"),
        ("we always install with pnpm in this repo", "We've switched to bun for everything."),
        ("日志一律用英文写", "日志不再用英文了，改成中文"),
    ],
)
async def test_a_replaced_rule_never_comes_alone(embedded, scope, rule, change):
    await say(embedded, scope, (rule, "Noted."), *TASKS)
    await say(
        embedded,
        scope,
        *((f"every {thing} must have an owner", "Ok.") for thing in ("alert", "queue")),
        day=2,
    )
    await say(embedded, scope, (change, "Done."), day=3)
    for query in (TASK, rule):
        told = [await embedded.context(query, scope=scope, max_tokens=size) for size in range(60, 400, 20)]
        assert all(change in each for each in told if rule in each)
        assert told[-1].index(rule) < told[-1].index(change)


async def test_a_note_can_replace_a_pin(embedded, scope):
    await embedded.add("Deploy only on Tuesdays.", scope=scope, pinned=True, at="2026-01-05")
    await embedded.add("We deploy on any weekday now.", scope=scope, at="2026-02-05")
    assert "any weekday" in standing(await embedded.context(TASK, scope=scope))


async def test_rules_leave_room_for_the_answer(embedded, scope):
    rules = [{"text": f"Check valve {n} before the night shift.", "kind": "procedural"} for n in range(40)]
    await embedded.add_many([*rules, "The Heron ferry is painted green."], scope=scope)
    told = await embedded.context("What colour is the ferry?", scope=scope, max_tokens=400)
    assert "green" in told and "Check valve" in told and prompt.estimate_tokens(told) <= 400


async def test_a_rule_follows_its_correction_and_its_removal(memory, scope):
    said = (
        ("we never use tabs in this repo", "Ok."),
        ("all dates must be in UTC here", "Ok."),
        ("never push to main", "Ok."),
    )
    tabs, dates, pushes = await say(memory, scope, *said)
    assert "never use tabs" in await memory.context(TASK, scope=scope)
    await memory.update(tabs.id, "we never use semicolons in this repo")
    await memory.forget(dates.id)
    told = await memory.context(TASK, scope=scope)
    assert "semicolons" in standing(told) and "tabs" not in told and "UTC" not in told and "push" in told
    await memory.erase(id=pushes.id)
    assert "push" not in await memory.context(TASK, scope=scope)


async def test_a_list_under_its_heading_is_rules(embedded, scope):
    await say(
        embedded,
        scope,
        ("Our conventions, please follow them:\n- pnpm for installs\n- two-space indents", "Ok."),
    )
    told = standing(await embedded.context(TASK, scope=scope))
    assert "pnpm for installs" in told and "two-space indents" in told


async def test_a_decision_that_a_search_finds_comes_with_its_reversal(embedded, scope):
    await say(embedded, scope, REVERSED[0], *TASKS)
    await say(embedded, scope, REVERSED[1], day=2)
    query = "What retention policy does InfluxDB have?"
    told = [await embedded.context(query, scope=scope, max_tokens=size) for size in range(60, 400, 20)]
    assert "InfluxDB" in told[-1] and all("plain SQLite" in each for each in told if "InfluxDB" in each)


async def test_a_rule_comes_with_its_reversal_in_another_language(embedded, scope):
    await say(embedded, scope, ("commit messages must always be in English", "Understood."), *TASKS)
    await say(embedded, scope, ("提交信息以后改用中文写", "好的。"), day=2)
    told = [await embedded.context(TASK, scope=scope, max_tokens=size) for size in range(60, 200, 5)]
    assert "English" in told[-1] and all("中文" in each for each in told if "English" in each)


async def test_quoted_lines_and_code_are_no_rules(embedded, scope):
    code = "why does this fail\n```\n# never call this from a thread\nconnect()\n```"
    await say(
        embedded, scope, (code, "Fixed."), ("> we always deploy on Fridays\nreply to him politely", "Ok.")
    )
    assert not standing(await embedded.context(TASK, scope=scope))
