"""The wiring in docs/agents.md, run as it stands in separate processes."""

import os
import re
import subprocess
import sys

from tests.support import PROJECT, files_holding

WIRING = re.search(r"```python\n(.*?)```", (PROJECT / "docs/agents.md").read_text(), re.S)[1]
RUNNER = """
import ast, asyncio, sys
for source in sys.argv[1:]:
    asyncio.run(eval(compile(source, "wiring", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), {}))
"""


def in_new_process(root, model, *sources):
    environment = {"GRAPHMEM_ROOT": str(root), "OPENAI_BASE_URL": model.url, "OPENAI_API_KEY": "unused"}
    environment |= {"GRAPHMEM_TOOL_WAIT": "300", "PYTHONPATH": str(PROJECT)}
    subprocess.run([sys.executable, "-c", RUNNER, *sources], env=os.environ | environment, check=True)


def test_a_candidates_preferences_reach_the_model_in_a_new_process_without_their_number(tmp_path, model):
    assert len(WIRING.splitlines()) <= 10
    in_new_process(tmp_path, model, WIRING)
    assert "138 0013 8000" in model.requests[0].text

    returning = re.sub(r'run\(".*"\)', 'run("Any openings for me?")', WIRING)
    in_new_process(tmp_path, model, returning.replace("candidate-17", "candidate-18"), returning)
    _, stranger, known = (request.text for request in model.requests)
    for preference in ("five years of .NET", "remote AI work", "Shanghai"):
        assert preference in known and preference not in stranger
    assert "0013" not in known + stranger
    assert not files_holding(tmp_path, "0013 8000")
