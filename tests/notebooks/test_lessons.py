"""Each lesson runs twice, from two folders: with no model, and then with one."""

import re
import sys

import nbformat
import pytest

from tests.model_server import DEFAULT_REPLY, ModelServer
from tests.notebooks.lessons import NOTEBOOKS, code_cells, contents, read, run, shown_by, stretches, tags

each_lesson = pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="XDG_DATA_HOME must move the lesson stores.")

OWNER = "The Harbour Team owns Project Kestrel."
# By lesson and cell tag: what the prose tells the reader to expect. "!" starts what must be absent.
EXPECTED = {
    "01-scoped-knowledge": {
        "scoped-tool": ["type hints", "!Noor"],
        "whole-graph-tool": ["type hints", "Noor Haddad writes Python"],
        "vectors-alone": ["The invoice export belongs to Project Kestrel.", "!Harbour"],
        "with-graph": [OWNER, "graph: invoice export → Project Kestrel"],
        "ask": [OWNER],
    },
    "02-an-agent-that-remembers": {
        "first-visit": ["[user] I live in Leeds. I am allergic to peanuts.\n[assistant]"],
        "working": ["Book three nights in Lisbon", "budget"],
        "profile": ["peanuts", "Leeds"],
        "returning": ["peanuts", "![assistant]"],
        "changed": ["Bristol"],
        "erasure": ["cello", "Erased: 1", "After: []", "still has 6"],
    },
    "03-saved-but-not-found": {
        "healthy": ["✓", "!⚠"],
        "wrong-key": ["UnknownScopeError", "principles_data"],
        "wrong-scope": ["⚠", "principles_data"],
        "relative-root": ["ConfigurationError"],
        "another-folder": ["Never deploy"],
        "wrong-root": ["no store there"],
        "not-built": ["NotReadyError", "0 hits, 1 pending", "not built", "default: Never deploy"],
        "reset-refused": ["ResetNotAllowedError"],
        "reset-undone": ["graphmem restore", "Restored: ['Never deploy"],
        "id-from-the-model": ["peanuts", "short: []", "AmbiguousScopeError", "Nothing is saved for"],
        "bound-identity": ["save_memory(text, replaces, pinned)", "search_memory(query)", "peanuts"],
    },
    "04-from-plain-cognee": {
        "cognee-search": ["Harbour Team"],
        "ask": ["Harbour Team"],
        "bring-over": ["developer_data", OWNER, "Every bug fix"],
        "rules": ["type hints", "never commit secrets", "!retry", "!empty files"],
        "entity": ["Harbour Team", "PostgreSQL", "Tomas Berg"],
        "path": ["Mei Lin works_on Project Osprey", "Project Kestrel depends_on Redis"],
        "memify": ["Would merge", "never deploy"],
        "ontology": ["Kestrel was down", "ontology: Kestrel is_a"],
    },
}


def check(shown, expected):
    for tag, phrases in expected.items():
        for phrase in phrases:
            assert (phrase.removeprefix("!") in shown[tag]) != phrase.startswith("!"), (
                tag,
                phrase,
                shown[tag],
            )


@on_linux
@each_lesson
async def test_a_lesson_shows_what_it_says_and_running_it_again_changes_nothing(path, tmp_path):
    home, first, second = (tmp_path / name for name in ("home", "first", "second"))
    for folder in (home, first, second):
        folder.mkdir()
    cells, expected = code_cells(read(path)), EXPECTED[path.stem]

    shown = {}
    for stretch in stretches(cells):
        shown |= await run(stretch, first, home)
    check(shown, expected)
    before = contents(home)
    assert before[1].ready and not before[1].pending

    with ModelServer() as model:
        settings = {
            "LLM": "openai",
            "LLM_MODEL": "stand-in",
            "LLM_ENDPOINT": model.url,
            "LLM_API_KEY": "unused",
            # The reader's own store and servers, which a lesson must leave alone. Using a URL would fail.
            "ROOT": "own-store",
            "DATABASE_URL": "not-a-url",
            "REDIS_URL": "not-a-url",
        }
        (second / ".env").write_text("".join(f"GRAPHMEM_{k}={v}\n" for k, v in settings.items()))
        # Top to bottom, and then each cell once more, backwards.
        again = await run([*cells, *reversed(cells), cells[-1]], second, home)

    assert contents(home) == before
    assert [file.name for folder in (first, second) for file in folder.iterdir()] == [".env"]
    # A model words those two itself.
    check(again, {tag: phrases for tag, phrases in expected.items() if tag not in ("ask", "rules")})
    if "returning" in expected:
        assert "No model is configured" in shown["returning"] and DEFAULT_REPLY in again["returning"]
    if "ask" in expected:
        assert shown["ask"].startswith("No model is configured.")
        assert DEFAULT_REPLY in again["ask"]
        assert expected["ask"][0] in model.requests[0].text


@on_linux
async def test_the_flag_and_nothing_else_empties_a_lessons_store(tmp_path):
    setups = [next(cell for cell in code_cells(read(path)) if "setup" in tags(cell)) for path in NOTEBOOKS]
    save = nbformat.v4.new_code_cell('await memory.add("Mine.", scope=Scope("mine"))')
    cells = []
    for setup in setups:
        flagged = nbformat.v4.new_code_cell(setup.source.replace("start_over=False", "start_over=True"))
        cells += [
            setup,
            save,
            setup,
            _counting(f"kept {len(cells)}"),
            flagged,
            _counting(f"left {len(cells)}"),
        ]
    shown = await run(cells, tmp_path, tmp_path)
    assert [text for tag, text in shown.items() if tag != "setup"] == ["1", "0"] * len(NOTEBOOKS)


def _counting(tag):
    return nbformat.v4.new_code_cell("len(await memory.list())", metadata={"tags": [tag]})


@each_lesson
def test_a_lesson_is_committed_with_its_outputs_and_its_links_lead_somewhere(path):
    notebook = read(path)
    nbformat.validate(notebook)
    cells = code_cells(notebook)
    assert all(cell.execution_count for cell in cells), "Run: python -m tests.notebooks.refresh"
    check(shown_by(cells, cells), EXPECTED[path.stem])
    assert not re.search(r"(?<![\w+/])/(tmp|home|root|var|Users)/|\b[A-Z]:\\\\", path.read_text("utf-8"))
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    assert "```python" not in prose, "Code goes in cells, where it is run."
    assert [link for link in re.findall(r"\]\(([^)]+)\)", prose) if not (path.parent / link).exists()] == []
