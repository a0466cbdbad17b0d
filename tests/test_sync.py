import inspect
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from langchain.agents import create_agent
from langchain_core.tools import tool
from langchain_openai import ChatOpenAI

import graphmem
from graphmem import UnknownScopeError, UsageError, sync
from graphmem.sessions.session import Session
from tests.model_server import ModelServer, call
from tests.support import texts


@pytest.fixture
def blocking(embedded):
    """On the shared store, whose builder it joins."""
    with sync.GraphMemory(embedded.root, extractor=embedded.settings.extractor) as memory:
        yield memory


@pytest.mark.parametrize(
    ("ours", "theirs"), [(sync.GraphMemory, graphmem.GraphMemory), (sync.Session, Session)]
)
def test_it_has_every_method_with_the_same_arguments(ours, theirs):
    for name, method in inspect.getmembers(theirs, inspect.isfunction):
        if not name.startswith("_"):
            assert inspect.signature(getattr(ours, name)) == inspect.signature(method)
            assert not inspect.iscoroutinefunction(getattr(ours, name))


def test_threads_share_one_store(blocking, scope):
    def save_and_find(number):
        blocking.add(f"Locker K{number} holds the oars", scope=scope)
        return blocking.search(f"K{number}", scope=scope)[0].text

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(save_and_find, range(4))) == [f"Locker K{n} holds the oars" for n in range(4)]
    with pytest.raises(UnknownScopeError):
        blocking.search("oars", scope="no such scope")


async def test_it_works_inside_a_running_loop_with_sessions(blocking, user):
    session = blocking.session("chat", scope=user)
    session.append([{"role": "user", "content": "I keep bees."}, {"role": "assistant", "content": "Nice."}])
    assert session.tool()("goal", "", "Sell honey") == "Recorded."
    assert (len(session.messages()), session.working().goal) == (2, "Sell honey")
    session.end()
    assert texts(blocking.profile(user)) == ["I keep bees."]


def test_a_callback_that_calls_back_is_refused_and_does_not_hang(blocking, scope):
    blocking.add("The oars are in the shed", scope=scope)
    with pytest.raises(UsageError, match="callback"):
        blocking.build(scope=scope, progress=lambda _: blocking.status())


def test_langchain_invokes_its_tools(blocking, user):
    tools = blocking.tools(write_to=user)
    with ModelServer() as server:
        server.script(call("save_memory", text="The user keeps bees."), "Noted.")
        agent = create_agent(ChatOpenAI(model="chat", base_url=server.url, api_key="none"), tools)
        agent.invoke({"messages": [{"role": "user", "content": "I keep bees."}]})
    assert "keeps bees" in tool(tools["search_memory"]).invoke({"query": "hobbies"})


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks safely.")
def test_a_fork_goes_on_where_its_parent_has_been_working(blocking, scope):
    program = """if True:
        import os, sys
        from graphmem import Scope
        from graphmem.sync import GraphMemory
        memory, scope = GraphMemory(sys.argv[1], extractor=sys.argv[2]), Scope(sys.argv[3])
        memory.add("The parent rows a boat " * 30, scope=scope)
        memory.search("boat", scope=scope)
        if os.fork() == 0:
            memory.add("The child flies a kite", scope=scope)
            print(memory.search("Who flies a kite? " * 30, scope=scope)[0].text, flush=True)
            memory.close()
            sys.exit()
        assert os.wait()[1] == 0
        print(len(memory.search("kite", scope=scope)))
    """
    arguments = [str(blocking.root), blocking.settings.extractor, scope.name]
    done = subprocess.run(
        [sys.executable, "-c", program, *arguments], capture_output=True, text=True, timeout=300
    )
    assert done.stdout.splitlines() == ["The child flies a kite", "2"], done.stderr
