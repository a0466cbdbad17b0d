import json
from datetime import UTC, datetime

import pytest

from graphmem import InvalidInputError, PrivacyError
from tests.support import files_holding, texts


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"text": ""}, "empty"),
        ({"text": " \n\u200b"}, "empty"),
        ({"text": None}, "must be a str"),
        ({"text": b"bytes"}, "Decode it"),
        ({"text": "a\ud800"}, "lone surrogate"),
        ({"text": "a\0"}, "NUL"),
        ({"text": "é" * 500_001}, "1 MB"),
        ({"text": "ok", "kind": "fact"}, "semantic, episodic, procedural"),
        ({"text": "ok", "at": "last Tuesday"}, "ISO"),
        ({"text": "ok", "ttl": -1}, "positive"),
        ({"text": "ok", "key": "k" * 501}, "500"),
        ({"text": "ok", "pinned": "no"}, "True or False"),
        ({"text": "ok", "metadata": {"x": object()}}, "JSON"),
        ({"text": "ok", "metadata": {"x": "\ud800"}}, "surrogate"),
        ({"text": "ok", "speeker": "Ann"}, "Did you mean 'speaker'"),
        ({"text": "ok", "scope": "elsewhere"}, "another scope"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_bad_row_is_named_and_nothing_is_stored(embedded, scope, fields, cause):
    with pytest.raises(InvalidInputError, match=f"Row 2 .*{cause}"):
        await embedded.add_many([{"text": "Fine."}, fields], scope=scope)
    assert scope not in await embedded.scopes()


@pytest.mark.parametrize(
    "arguments",
    [
        {"query": ""},
        {"query": "q" * 8001},
        {"query": "\udc80"},
        {"limit": 0},
        {"on_pending": "x"},
        {"scope": 3},
    ],
    ids=lambda arguments: next(iter(arguments)),
)
async def test_a_bad_search_is_refused(embedded, arguments):
    with pytest.raises(InvalidInputError):
        await embedded.search(**{"query": "fine", **arguments})


async def test_paths_and_addresses_are_stored_as_typed(memory, scope, tmp_path):
    (tmp_path / "real.txt").write_text("Xylobalsamum")
    typed = [
        "/standup moved to ten",
        ".",
        str(tmp_path / "real.txt"),
        "http://127.0.0.1:9/page",
        "'); -- %s {x}",
    ]
    await memory.add_many(typed, scope=scope)
    assert sorted(texts(await memory.search("'); -- %s & | ! \\", scope=scope))) == sorted(typed)
    found = await memory.cognee_search("standup", scope=scope, query_type="CHUNKS")
    assert sorted(texts(found.hits)) == sorted(typed)
    assert not files_holding(memory.root, "Xylobalsamum")


async def test_the_same_text_is_one_memory_and_a_changed_digit_is_another(memory, scope):
    vans = [await memory.add("Van is diesel", scope=scope) for _ in range(5)]
    await memory.add_many(["Port is 8080", "Port is 8081", "Port is 8080"], scope=scope)
    assert [van.outcome for van in vans] == ["added"] + ["unchanged"] * 4
    assert sorted(texts(await memory.search("van port", scope=scope))) == [
        "Port is 8080",
        "Port is 8081",
        "Van is diesel",
    ]


async def test_the_same_words_on_another_occasion_are_another_memory(embedded, scope):
    occasions = [{}, {"thread": "a"}, {"at": "1969-07-20"}, {"speaker": "Ann"}, {"key": "k"}]
    saved = await embedded.add_many([{"text": "Yes.", **occasion} for occasion in occasions], scope=scope)
    assert len({memory.id for memory in saved}) == 5
    assert saved[2].at == datetime(1969, 7, 20, tzinfo=UTC)


@pytest.mark.filterwarnings("ignore::graphmem.LanguageHint")
async def test_chinese_is_found_also_at_the_end_of_a_long_text(memory, scope):
    long = "今天天气很好我们去公园散步" * 1540 + "保险柜藏着翡翠"
    await memory.add_many(["仓库的钥匙在蓝色抽屉里。", "会议改到星期五。", long], scope=scope)
    assert (await memory.search("钥匙", scope=scope))[0].text == "仓库的钥匙在蓝色抽屉里。"
    end = (await memory.search("翡翠", scope=scope))[0]
    assert end.text == long
    assert "翡翠" in end.excerpt
    assert len(end.excerpt) < 1100


async def test_the_privacy_screen_runs_before_anything_is_stored(memory, scope, user):
    text = "Write to ines.q@example.org; card 4111 1111 1111 1111."
    shared = await memory.add(text, scope=scope)
    assert (shared.redacted, "ines.q@example.org" in shared.text) == (("card",), True)

    hidden = "tomas.z@example.org"
    private = await memory.add(f"Mail {hidden}", scope=user, key=hidden, metadata={"to": [hidden]})
    await memory.build(scope=user)
    assert private.redacted == ("email",)
    assert [found.id for found in await memory.list(scope=user, key=hidden)] == [private.id]
    assert hidden not in repr(await memory.list(scope=user))
    assert not files_holding(memory.root, hidden)

    await memory.privacy(user, email="refuse")
    with pytest.raises(PrivacyError, match="email"):
        await memory.update(private.id, f"Mail {hidden} today")


def nested(levels):
    data = "leaf"
    for level in range(levels):
        data = [data] if (levels - level) % 2 == 0 else {"in": data}
    return data


async def test_json_may_nest_a_hundred_levels_and_no_more(embedded, user):
    assert (await embedded.add("Deep.", scope=user, metadata=nested(100))).metadata == nested(100)
    session = embedded.session("s", scope=user)
    await session.append({"role": "user", "content": nested(99)})
    circle = {}
    circle.update(left=circle, right=circle)
    for data in (nested(101), nested(700), nested(5000), circle):
        message = {"role": "user", "content": data}
        for call in (embedded.add("No.", scope=user, metadata=data), session.append(message)):
            with pytest.raises(InvalidInputError, match="more than 100 levels"):
                await call
    assert len(await session.messages()) == len(await embedded.list(scope=user)) == 1


async def test_a_message_whose_text_is_deep_json_is_kept_as_text(embedded, user):
    message = {"role": "tool", "tool_call_id": "1", "content": json.dumps(nested(700))}
    await embedded.session("s", scope=user).append(message)
    assert await embedded.session("s", scope=user).transcript() == [message]


async def test_deeper_metadata_that_is_already_stored_stays_usable(
    embedded, scope, other, tmp_path, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr("graphmem.ledger.inputs.MAX_DEPTH", 400)
        saved = await embedded.add("Deep.", scope=scope, metadata=nested(300))
    await embedded.update(saved.id, "Still deep.")
    await embedded.export(tmp_path / "all.jsonl", scope=scope)
    await embedded.import_files(tmp_path / "all.jsonl", scope=other)
    assert [memory.metadata for memory in await embedded.list(scope=[scope, other])] == [nested(300)] * 2


@pytest.mark.parametrize(
    "wanted",
    [
        {"OR": [{"size": 3}, {"size": 4}]},
        {"NOT": [{"size": 4}]},
        {"$and": [{"size": 3}]},
        {"size": {"gt": 1}},
        {"size": {"$in": [3]}},
        {"size": '{"gte": 3}'},
        {"size": "*"},
    ],
    ids=str,
)
async def test_a_filter_with_operators_is_an_error_unless_it_is_a_stored_value(embedded, scope, wanted):
    await embedded.add("Three.", scope=scope, metadata={"size": 3})
    with pytest.raises(InvalidInputError, match="equals every value"):
        await embedded.list(scope=scope, metadata=wanted)
    assert await embedded.list(scope=scope, metadata={"size": {"width": 3}}) == []
    await embedded.add("A saved query.", scope=scope, metadata=wanted)
    assert texts(await embedded.list(scope=scope, metadata=wanted)) == ["A saved query."]
