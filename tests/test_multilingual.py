"""Other languages are searched by meaning, with no setting."""

import os
import zipfile

import pytest
from huggingface_hub.constants import HF_HUB_CACHE

from graphmem import ConfigurationError, GraphMemory, Scope
from graphmem.index import search
from tests.answers.talk import exchange
from tests.released.make_store import HERE, USER
from tests.support import cli, texts

WANTED = "Python 风格偏好：使用类型注解，函数尽量简短。"
NOTES = ["周五下午去机场接人。", WANTED, "晚饭喜欢吃辣的川菜。"]


@pytest.mark.parametrize("loaded_parts", [2000, -1], ids=["loaded", "on the server"])
async def test_a_paraphrase_is_found_beside_an_english_scope(memory, scope, other, monkeypatch, loaded_parts):
    monkeypatch.setattr(search, "LOADED_PARTS", loaded_parts)
    await memory.add_many(NOTES, scope=scope)
    await memory.add_many(["The ferry leaves at nine.", "Invoices go out monthly."], scope=other)
    for query, expected in (
        ("代码习惯", WANTED),
        ("coding habits", WANTED),
        ("boat departure", "The ferry leaves at nine."),
    ):
        best = (await memory.search(query, scope=[scope, other]))[0]
        assert (best.text, best.relevant) == (expected, True)


async def test_cognees_own_search_and_a_restore_keep_to_the_scopes_model(embedded, scope):
    await embedded.add_many(NOTES, scope=scope)
    assert texts(
        (await embedded.cognee_search("代码习惯", scope=scope, query_type="CHUNKS", limit=1)).hits
    ) == [WANTED]
    await embedded.restore(await embedded.reset(scope=scope))
    assert (await embedded.search("coding habits", scope=scope, on_pending="raise"))[0].text == WANTED


async def test_a_user_who_changes_language_is_understood_in_both(embedded, user):
    for said in ("I am allergic to sulfites.", "我在苏州当牙医，周末去哪儿玩好"):
        await embedded.add(**exchange(said), scope=user)
        await embedded.build(scope=user)
    context = await embedded.context("我是做什么工作的", scope=user)
    assert "sulfites" in context and "我在苏州当牙医" in context and "Noted" not in context


async def test_a_chinese_fact_arrives_without_the_request_beside_it(embedded, user):
    for said in ("I am allergic to sulfites.", "我在苏州当牙医，周末去哪儿玩好"):
        await embedded.add(**exchange(said), scope=user)
        await embedded.build(scope=user)
    assert "周末" not in await embedded.context("我是做什么工作的", scope=user)


async def test_without_the_model_keywords_work_and_a_rebuild_brings_meaning(embedded, tmp_path):
    """Also shows that an English user's scope needs no second model, whatever the assistant translates."""
    await embedded.add("The default model is on this machine.", scope=Scope("warm"))
    await embedded.build(scope="warm")
    (tmp_path / "hub").mkdir()
    english = "models--Xenova--all-MiniLM-L6-v2"
    (tmp_path / "hub" / english).symlink_to(os.path.join(HF_HUB_CACHE, english))  # noqa: PTH118
    offline = {"env": os.environ | {"HF_HUB_CACHE": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}}
    root = tmp_path / "store"
    async with GraphMemory(root) as memory:
        await memory.add_many(NOTES, scope=Scope("笔记"))
        await memory.add(
            **exchange("How do I greet someone in Chinese?", "你好，很高兴认识你。" * 9), scope=USER
        )
        found = cli("--root", root, "search", "机场", **offline)
        assert found.stdout.startswith("1. 周五下午去机场接人。") and "--rebuild" in found.stderr
        (problem,) = (await memory.doctor(scope="笔记")).problems
        assert "--rebuild" in problem.fix
        assert (await memory.build(scope="笔记", rebuild=True)).built == 3
        assert (await memory.search("coding habits"))[0].text == WANTED
        assert (await memory.doctor(scope="笔记")).ok
        await memory.build()
        (greeting,) = await memory.list(scope=USER)
        assert not memory._runtime._open().locate(greeting.id).multilingual
        assert (await memory.doctor()).ok


async def test_a_released_store_gains_statements_and_keeps_its_vectors_until_a_rebuild(tmp_path):
    with zipfile.ZipFile(HERE / "format-1.zip") as fixture:
        fixture.extractall(tmp_path)
    async with GraphMemory(tmp_path / "store") as memory:
        assert texts(await memory.profile(USER)) == ["I have a peanut allergy."]
        assert "Harbour Notes" in str(await memory.doctor())
        await memory.add(WANTED, scope="Harbour Notes")
        assert "钥匙" in (await memory.search("钥匙", scope="Harbour Notes"))[0].text
    async with GraphMemory(tmp_path / "store", embedding_model="multilingual") as memory:
        with pytest.raises(ConfigurationError, match="--rebuild"):
            await memory.search("代码习惯")
        await memory.build(rebuild=True)
        assert (await memory.search("coding habits", on_pending="raise"))[0].text == WANTED
