"""Writes two recall sets from Python's own docs and code: `python -m benchmarks.technical FOLDER`."""

import argparse
import importlib
import inspect
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from pydoc_data.topics import topics
from typing import Any

QUESTIONS = Path(__file__).with_name("technical_questions.txt")
# The first three repeat other topics whole, and "else" is "if", so a question would have two right passages.
REPEATS = ("compound", "execmodel", "specialnames", "else")
# Deprecated: the first is str, whose methods have a topic, and the others warn when they are read.
ALIASES = ("typing.Text", "typing.io", "typing.re")
DOCS_MODULES = """argparse ast asyncio collections configparser contextlib dataclasses difflib functools
http.client inspect ipaddress json logging logging.handlers os pathlib pickle random re shutil smtplib socket
statistics subprocess tarfile tempfile threading traceback typing"""
CODE_MODULES = """base64 bisect calendar colorsys copy email.utils filecmp fnmatch glob gzip heapq mimetypes
pkgutil platform pprint queue random sched secrets shlex shutil string textwrap urllib.parse uuid zipfile"""


def members(owner: Any, prefix: str, module: str) -> Iterator[tuple[str, Any]]:
    """The functions, classes and methods that the module's package defines, by dotted name."""
    for name, raw in sorted(vars(owner).items()):
        value = getattr(raw, "__func__", raw)
        home = getattr(value, "__module__", None) or module
        own = home.lstrip("_").startswith(module) or name in getattr(owner, "__all__", ())
        if own and f"{prefix}.{name}" not in ALIASES and (inspect.isroutine(value) or inspect.isclass(value)):
            yield f"{prefix}.{name}", value
            if inspect.isclass(value) and inspect.ismodule(owner):
                yield from members(value, f"{prefix}.{name}", home.lstrip("_"))


def passages() -> dict[str, dict[str, str]]:
    """Each set's texts by key. Of several names for one text, the first is kept."""
    docs = {text.strip(): key for key, text in sorted(topics.items()) if key not in REPEATS}
    code: dict[str, str] = {}
    for module in DOCS_MODULES.split():
        for key, value in members(importlib.import_module(module), module, module):
            if "._" not in key and len(text := inspect.cleandoc(value.__doc__ or "")) > 200:
                docs.setdefault(text, key)
    for module in CODE_MODULES.split():
        for key, value in members(importlib.import_module(module), module, module):
            has_source = inspect.isfunction(value) and inspect.getfile(inspect.unwrap(value)).endswith(".py")
            if has_source and 150 <= len(text := inspect.getsource(value)) <= 3000:
                code.setdefault(text, key)
    return {
        "python-docs": {key: text if key in topics else f"{key}\n{text}" for text, key in docs.items()},
        "python-code": {key: text for text, key in code.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    sets = passages()
    files = {f"{n}.memories": [{"key": k, "scope": n, "text": t} for k, t in sets[n].items()] for n in sets}
    for line in QUESTIONS.read_text(encoding="utf-8").splitlines():
        if line and not line.startswith("#"):
            name, category, key, question = line.split(" | ", 3)
            if key not in sets.get(name, ()):
                sys.exit(f"{name} lacks {key!r} in Python {sys.version.split()[0]}. Fix or drop: {line}")
            row: Any = {"scope": name, "question": question, "evidence": [key], "category": category}
            files.setdefault(f"{name}.questions", []).append(row)
    folder.mkdir(parents=True, exist_ok=True)
    for stem, rows in files.items():
        (folder / f"{stem}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows), "utf-8")


if __name__ == "__main__":
    main()
