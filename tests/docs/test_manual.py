import os
import re
import subprocess
import sys

import pytest

from tests.docs import cli_page
from tests.model_server import ModelServer
from tests.support import PROJECT

PAGES = [PROJECT / "README.md", *sorted(PROJECT.glob("docs/*.md")), PROJECT / "notebooks/README.md"]
RUNNER = """
import ast, asyncio, sys
code = compile(sys.stdin.read(), sys.argv[1], "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT)
done = eval(code, {"__name__": "__main__"})
if done is not None:
    asyncio.run(done)
"""


def examples(page):
    return re.findall(r"^```python\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL)


@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path):
    with ModelServer() as model:
        settings = {
            "GRAPHMEM_ROOT": str(tmp_path / "store"),
            "OPENAI_BASE_URL": model.url,
            "OPENAI_API_KEY": "none",
        }
        done = subprocess.run(
            [sys.executable, "-c", RUNNER, page.name],
            input="\n".join(examples(page)),
            env=os.environ | settings,
            cwd=tmp_path,
            capture_output=True,
            encoding="utf-8",
        )
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(PROJECT)))
def test_a_pages_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_command_reference_is_current():
    assert cli_page.PAGE.read_text(encoding="utf-8") == cli_page.render(), (
        "run: python -m tests.docs.cli_page"
    )
