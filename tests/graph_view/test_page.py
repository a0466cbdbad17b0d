"""What goes into a page, and how it is written."""

import json
import os
import re

import pytest

from graphmem import InvalidInputError, NotReadyError, StorageError, UnknownScopeError
from graphmem.graph_view.page import GraphPage
from tests.support import cli


def data_of(page):
    return json.loads(re.search(r'id="data">(.*?)</script>', str(page), re.DOTALL)[1])


def texts_of(page):
    return sorted(part["text"] for part in data_of(page)["parts"])


async def test_a_page_holds_only_the_scopes_it_covers(memory, scope, other, user):
    await memory.add("The Heron ferry is painted green.", scope=scope)
    await memory.add("The Heron ferry's gate code is Zebulon.", scope=other)
    await memory.add("I was seasick on the Heron ferry with Quillfeather.", scope=user)

    named = await memory.visualize("Heron ferry", scope=scope)
    assert texts_of(named) == ["The Heron ferry is painted green."]
    assert "Zebulon" not in named.html and other.name not in named.html

    await memory.build(scope=[other, user])
    shared = await memory.visualize("Heron ferry", on_pending="stale")
    assert "Zebulon" in shared.html
    assert "Quillfeather" not in shared.html and user.name not in shared.html
    assert "Quillfeather" in (await memory.visualize(scope=[scope, user])).html


async def test_retired_text_is_not_in_a_page(memory, scope):
    await memory.add("Demo is in Oldhall.", scope=scope, key="room")
    dye = await memory.add("Mill Nine uses Zedeight.", scope=scope)
    await memory.add("The lift at Briefly is out.", scope=scope, ttl=0.001)
    await memory.build(scope=scope)
    await memory.add("Demo is in Newhall.", scope=scope, key="room")
    await memory.forget(dye.id)

    page = await memory.visualize(scope=scope)
    assert texts_of(page) == ["Demo is in Newhall."]
    assert not re.search("Oldhall|Zedeight|Briefly", page.html)


async def test_a_page_passes_the_ready_gate(embedded, scope):
    await embedded.add("Ada Reis works at Acme.", scope=scope)
    with pytest.raises(NotReadyError):
        await embedded.visualize(scope=scope, on_pending="raise")
    stale = await embedded.visualize(scope=scope, on_pending="stale")
    assert stale.memories == 0 and "1 saved" in stale.notes[0]
    built = await embedded.visualize(scope=scope)
    assert (built.memories, built.notes) == (1, ())


async def test_a_capped_page_keeps_the_latest_and_the_hits_and_says_so(embedded, scope):
    texts = ["The kiln is in Porto.", "Tea is at four.", "Bees need water.", "The van is diesel."]
    await embedded.add_many([{"text": t, "at": f"202{n}-01-01"} for n, t in enumerate(texts)], scope=scope)
    page = await embedded.visualize("Where is the kiln?", scope=scope, max_memories=1, limit=1)
    assert texts_of(page) == ["The kiln is in Porto.", "The van is diesel."]
    assert "2 of 4" in page.notes[0]


async def test_a_hit_in_a_long_memory_is_the_part_that_matched(embedded, scope):
    await embedded.add("The tide came in again. " * 200 + "The kiln is in Porto.", scope=scope)
    page = await embedded.visualize("Where is the kiln?", scope=scope)
    data = data_of(page)
    assert page.memories == 1 and len(data["parts"]) > 1
    assert "kiln" in data["parts"][data["hits"][0]["part"]]["text"]


@pytest.mark.parametrize("bad", [{"query": " "}, {"limit": 0}, {"max_memories": -1}, {"on_pending": "skip"}])
async def test_bad_options_are_refused(embedded, bad):
    with pytest.raises(InvalidInputError):
        await embedded.visualize(**bad)


async def test_a_misspelled_scope_is_an_error_and_not_an_empty_picture(embedded):
    with pytest.raises(UnknownScopeError):
        await embedded.visualize(scope="no such scope", on_pending="stale")


def test_saving_replaces_a_page_but_no_other_file(tmp_path):
    page = GraphPage("<p>钥匙</p>", memories=0, entities=0, hits=0)
    target = tmp_path / "new" / "graph.html"
    assert page.save(target) == page.save(str(target)) == target
    assert target.read_text(encoding="utf-8") == str(page)
    assert list(target.parent.iterdir()) == [target]
    assert os.name != "posix" or target.stat().st_mode & 0o077 == 0

    notes = tmp_path / "notes.txt"
    notes.write_text("mine")
    for taken in (notes, tmp_path):
        with pytest.raises(InvalidInputError):
            page.save(taken)
    with pytest.raises(StorageError):
        page.save(notes / "graph.html")
    assert notes.read_text() == "mine"


async def test_the_command_writes_the_page(embedded, scope, tmp_path):
    await embedded.add("Ada Reis works at Acme.", scope=scope)
    await embedded.build(scope=scope)
    command = ["--root", embedded.root, "graph", "-o", "out.html", "--json", "--scope"]

    assert cli(*command, "no such scope", cwd=tmp_path).returncode == 2
    assert not (tmp_path / "out.html").exists()

    done = cli(*command, scope, "--query", "Where does Ada Reis work?", cwd=tmp_path)
    report = json.loads(done.stdout)
    assert (report["path"], report["memories"], report["hits"]) == (str(tmp_path / "out.html"), 1, 1)
    assert texts_of((tmp_path / "out.html").read_text(encoding="utf-8")) == ["Ada Reis works at Acme."]
