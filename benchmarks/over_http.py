"""Measures what `graphmem serve` adds to the same calls in process, on one store."""

from __future__ import annotations

import asyncio
import http.client
import json
import re
import subprocess
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from statistics import median, quantiles
from typing import Any

from benchmarks.data import read_sets
from benchmarks.running import table
from graphmem import GraphMemory, Rights, Scope

_USER = Scope.user("reader")
_AT_ONCE = 4
_IN_A_ROW = 5


@contextmanager
def _server(root: Path) -> Iterator[int]:
    command = [
        sys.executable,
        "-m",
        "graphmem",
        "--root",
        str(root),
        "serve",
        "--port",
        "0",
        "--rate",
        "9999999",
    ]
    log = root.with_name("log")
    with log.open("w") as output, subprocess.Popen(command, stderr=output) as server:
        try:
            while not (port := re.search(r"http://[\d.]+:(\d+)", log.read_text())):
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.1)
            yield int(port[1])
        finally:
            server.terminate()


def _over_http(port: int, token: str, requests: list[tuple[str, str, Any]]) -> list[float]:
    """Each request's milliseconds, on one connection."""
    connection, times = http.client.HTTPConnection("127.0.0.1", port), []
    headers = {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    for method, path, body in requests:
        start = time.perf_counter()
        connection.request(method, path, body and json.dumps(body).encode(), headers)
        reply = connection.getresponse()
        answer = json.loads(reply.read())
        times.append(1000 * (time.perf_counter() - start))
        if reply.status >= 300:
            sys.exit(f"{path} failed: {answer}")
    return times


async def _in_process(call: Callable[[str], Any], queries: list[str]) -> list[float]:
    times = []
    for query in queries:
        start = time.perf_counter()
        await call(query)
        times.append(1000 * (time.perf_counter() - start))
    return times


async def _compare(port: int, token: str, call: Any, request: Any, queries: list[str]) -> list[str]:
    """The two take turns, so that a busy moment falls on both."""
    own, served = list[float](), list[float]()
    for some in (queries[start : start + _IN_A_ROW] for start in range(0, len(queries), _IN_A_ROW)):
        own += await _in_process(call, some)
        served += _over_http(port, token, list(map(request, some)))
    shares, start = [queries[n::_AT_ONCE] for n in range(_AT_ONCE)], time.perf_counter()
    await asyncio.gather(*(_in_process(call, some) for some in shares))
    middle = time.perf_counter()
    with ThreadPoolExecutor(_AT_ONCE) as threads:
        list(threads.map(lambda some: _over_http(port, token, list(map(request, some))), shares))
    rates = len(queries) / (middle - start), len(queries) / (time.perf_counter() - middle)
    pairs = [(median(own), median(served)), (quantiles(own, n=100)[98], quantiles(served, n=100)[98])]
    cells = [f"{a:.1f} / {b:.1f}" for a, b in pairs]
    return [cells[0], f"{pairs[0][1] - pairs[0][0]:.1f}", cells[1], f"{rates[0]:.0f} / {rates[1]:.0f}"]


async def _run(root: Path, data: Path, count: int) -> None:
    corpus = read_sets(data)[0].corpora[0]
    queries = (corpus.queries * count)[:count]
    async with GraphMemory(root) as memory:
        id = (await memory.add_many(corpus.memories, scope=_USER))[0].id
        await memory.build()
        token = await memory.create_token(Rights(user=_USER))
        calls = {
            "search": (
                lambda q: memory.search(q, scope=_USER),
                lambda q: ("POST", "/v1/search", {"query": q}),
            ),
            "context": (
                lambda q: memory.context(q, scope=_USER),
                lambda q: ("POST", "/v1/context", {"query": q}),
            ),
            "get": (lambda _: memory.get(id, scope=_USER), lambda _: ("GET", f"/v1/memories/{id}", None)),
            "list 20": (
                lambda _: memory.list(scope=_USER, limit=20),
                lambda _: ("GET", "/v1/memories?limit=20", None),
            ),
            # Of what is there already, so that no build runs beside it.
            "add": (
                lambda _: memory.add("I row.", scope=_USER),
                lambda _: ("POST", "/v1/memories", {"text": "I row."}),
            ),
        }
        await memory.add("I row.", scope=_USER)
        await memory.build()
        with _server(root) as port:
            for call, request in calls.values():
                await _compare(port, token, call, request, queries[:40])  # Warms both.
            rows = [[name, *await _compare(port, token, *both, queries)] for name, both in calls.items()]
    header = [
        "In process / over HTTP",
        "Median ms",
        "Added ms",
        "p99 ms",
        f"Requests a second, {_AT_ONCE} at once",
    ]
    print(f"{len(corpus.memories):,} memories, {count:,} calls of each kind\n\n{table(header, rows)}")


def main() -> None:
    parser = ArgumentParser(prog="python -m benchmarks.over_http", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of recall data")
    parser.add_argument("--calls", type=int, default=500)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        asyncio.run(_run(Path(folder, "store"), options.data, options.calls))


if __name__ == "__main__":
    main()
