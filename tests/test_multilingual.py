import importlib.util

import pytest

from graphmem import ConfigurationError, GraphMemory, Scope
from tests.servers import MissingServer
from tests.support import cli, needs_server

NOTES = Scope("笔记")


@pytest.mark.filterwarnings("ignore::graphmem.LanguageHint")
async def test_after_a_rebuild_the_multilingual_model_finds_a_paraphrase(tmp_path, monkeypatch):
    with needs_server():
        if not importlib.util.find_spec("sentence_transformers"):
            raise MissingServer("the 'multilingual' extra is not installed")
    wanted = "Python 风格偏好：使用类型注解，函数尽量简短。"
    async with GraphMemory(tmp_path) as english:
        await english.add_many(["周五下午去机场接人。", wanted, "晚饭喜欢吃辣的川菜。"], scope=NOTES)
        await english.build()

    monkeypatch.setenv("GRAPHMEM_EMBEDDING_MODEL", "multilingual")
    async with GraphMemory(tmp_path) as memory:
        with pytest.raises(ConfigurationError, match="--rebuild"):
            await memory.search("代码习惯")
        rebuilt = cli("--root", tmp_path, "build", "--rebuild")
        assert "Built 3" in rebuilt.stdout, rebuilt.stderr
        for query in ("代码习惯", "coding habits"):
            best = (await memory.search(query, on_pending="raise"))[0]
            assert (best.text, best.relevant) == (wanted, True)
