"""What the commands share: their common options, and running parts while saving the results."""

from __future__ import annotations

import argparse
import json
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import psutil

from benchmarks.data import BenchmarkError, DataSet

Results: TypeAlias = dict[str, Any]
Part: TypeAlias = Callable[[Sequence[DataSet], argparse.Namespace], Results]
Data = TypeVar("Data")


def common_parser(name: str, description: str | None, parts: Iterable[str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        f"python -m benchmarks.{name}",
        description=description,
        formatter_class=argparse.ArgumentDefaultsHelpFormatter,
    )
    work, parts = Path(tempfile.gettempdir(), "graphmem-benchmarks"), list(parts)
    parser.add_argument("--work", type=Path, default=work, help="the folder for stores and results")
    parser.add_argument("--only", nargs="*", choices=parts, default=parts, help="with none, just report")
    parser.add_argument("--seed", type=int, default=0, help="for samples, derived turns and filler")
    return parser


def parser_for(name: str, description: str | None, parts: Iterable[str]) -> argparse.ArgumentParser:
    """For a command that reads sets of memories and questions."""
    parser = common_parser(name, description, parts)
    parser.add_argument("data", type=Path, help="the folder of *.memories.jsonl and *.questions.jsonl")
    parser.add_argument("--sets", nargs="+", default=(), metavar="NAME", help="only these of its sets")
    parser.add_argument("--turns", type=size, default=600, help="chat turns that plain Cognee gets")
    return parser


def size(text: str) -> int:
    if int(text) < 2:
        raise argparse.ArgumentTypeError("must be at least 2")
    return int(text)


def run(
    name: str,
    options: argparse.Namespace,
    parts: Mapping[str, Callable[[Data, argparse.Namespace], Results]],
    report: Callable[[Results], Mapping[str, str]],
    read: Callable[[argparse.Namespace], Data],
) -> None:
    """Run the chosen parts on what `read` gives, and keep the others' results. `report` names its files."""
    options.work = options.work.resolve()
    folder = options.work / "results"
    saved = folder / f"{name}.json"

    def save(new: Results) -> Mapping[str, str]:
        # Read only now, since another run may have finished a part meanwhile.
        results = (json.loads(saved.read_text()) if saved.exists() else {}) | new
        folder.mkdir(parents=True, exist_ok=True)
        saved.write_text(json.dumps(results, indent=2) + "\n")
        files = report(results)
        for file, text in files.items():
            (folder / file).write_text(text + "\n", encoding="utf-8")
        return files

    try:
        data = read(options)
        for part in (part for part in parts if part in options.only):
            start = time.perf_counter()
            print(f"{name}: {part}", file=sys.stderr)
            save({part: parts[part](data, options), "machine": _machine()})
            print(f"{name}: {part} took {time.perf_counter() - start:.0f} s", file=sys.stderr)
    except BenchmarkError as error:
        sys.exit(str(error))
    for file, text in save({}).items():
        print(f"## {folder / file}\n\n{text if file.endswith('.md') else '(a picture)'}\n")


def _machine() -> str:
    return (
        f"{psutil.cpu_count()} {platform.machine()} cores, {psutil.virtual_memory().total / 2**30:.0f} GiB, "
        f"{platform.system()}, Python {platform.python_version()}, Cognee {version('cognee')}"
    )


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Markdown, with the figures aligned right."""
    rule = ["---", *["---:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])
