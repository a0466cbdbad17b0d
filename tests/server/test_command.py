"""`graphmem token` and `graphmem serve` as a user runs them, with the manual's own script."""

import os
import re
import shutil
import subprocess
import sys

import httpx

from tests.servers import MissingServer
from tests.support import PROJECT, builders, cli, needs_server, until


async def test_the_manuals_script_runs_and_the_log_holds_no_text_or_token(tmp_path):
    with needs_server():
        if not (node := shutil.which("node")):
            raise MissingServer("Node.js is not on PATH.")
    root, log = tmp_path / "store", tmp_path / "log"
    token = cli("--root", root, "token", "create", "--user", "ann", "--name", "shop").stdout.strip()
    command = [sys.executable, "-m", "graphmem", "--root", str(root), "serve", "--port", "0"]
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            url = (await until(lambda: re.search(r"http://127\.0\.0\.1:\d+", log.read_text())))[0]
            await until(lambda: builders(root))  # Before any request.
            script = re.search(
                r"```js\n(.*?)```", (PROJECT / "docs/server.md").read_text("utf-8"), re.DOTALL
            )[1]
            (tmp_path / "a.mjs").write_text(script, "utf-8")
            env = os.environ | {"GRAPHMEM_URL": url, "GRAPHMEM_TOKEN": token}
            done = subprocess.run([node, tmp_path / "a.mjs"], env=env, capture_output=True, text=True)
            assert "peanuts" in done.stdout, done.stderr
            with httpx.Client(
                base_url=url, headers={"Authorization": f"Bearer {token}"}, trust_env=False
            ) as ann:
                ann.get("/v1/memories/peanuts", params={"key": "peanuts", "token": token})
                ann.post("/mcp", json={"jsonrpc": "2.0", "id": 1, "method": "peanuts", "params": "peanuts"})
                listed = cli("--root", root, "token", "list").stdout
                assert "user:ann" in listed and token not in listed
                cli("--root", root, "token", "revoke", listed.splitlines()[1].split()[0])
                assert ann.get("/v1/me").status_code == 401
            taken = cli("--root", root, "serve", "--port", url.rpartition(":")[2])
            assert taken.returncode == 2 and "--port" in taken.stderr
        finally:
            server.terminate()
    assert server.returncode == 0 and builders(root) == []
    assert "POST /v1/memories 201" in log.read_text()
    assert "peanuts" not in log.read_text() and token not in log.read_text()
