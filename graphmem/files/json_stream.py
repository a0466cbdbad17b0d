"""Reads JSON a value at a time, so that a file of any size needs only the memory of its largest item."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from types import SimpleNamespace
from typing import IO, Any

import ijson

from graphmem.files.progress import watched
from graphmem.files.values import Place, Where

_CHUNK = 65_536
_SCALARS = ("string", "number", "null")
# Exporters cut texts in the middle of an emoji, which ijson refuses or joins to the next character.
_HALF_EMOJI = re.compile(r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")


class JsonStream:
    """A list at the top, and several values in a row, are read alike: as the file's items."""

    def __init__(self, open: Callable[[], IO[str]], size: int, where: Where) -> None:
        self._open, self._size, self.where = open, size, where
        self.damaged: list[int] = []
        """The lines that `lines` has passed over."""
        with open() as file:
            self._start = file.read(16 * _CHUNK).lstrip()
        self._top = "item" if self._start.startswith("[") else ""

    def outline(self) -> str:
        """The paths in the first items, as `.author.name`, and short texts, as `.type=user`."""
        found = set()
        start = _whole_emoji(self._start).encode()
        chunks = (start[at : at + 256] for at in range(0, len(start), 256))
        with suppress(ijson.JSONError, ValueError, ArithmeticError):
            for path, event, value in islice(ijson.parse(_file(chunks), multiple_values=True), 5000):
                path = f".{path}".removeprefix(f".{self._top}" * bool(self._top)).rstrip(".")
                if event == "map_key" or (event == "string" and len(value) < 50 and value.isprintable()):
                    found.add(f"{path}{'.' if event == 'map_key' else '='}{value}")
        return "\n".join(found)

    def items(self, path: str = "") -> Iterator[Any]:
        with closing(self._chunks()) as chunks:
            yield from ijson.items(_file(chunks), self._path(path), multiple_values=True)

    def messages(self, path: str, title: str) -> Iterator[tuple[dict[str, Any], Any]]:
        """The `messages` of the chats at a path, each with its chat's other values, `title` among them."""
        chat, heads, waiting = self._path(path), list[dict[str, Any]](), []
        listed = f"{chat}.messages.item".lstrip(".")

        def noted(events: Iterator[tuple[str, str, Any]]) -> Iterator[tuple[str, str, Any]]:
            for at, event, value in events:
                if at == chat and event == "start_map":
                    heads.append({})
                elif event in _SCALARS and heads and at.startswith(chat) and not at.startswith(listed):
                    heads[-1][at.removeprefix(chat).lstrip(".")] = value
                yield at, event, value

        with closing(self._chunks()) as chunks:
            for message in ijson.items(noted(ijson.parse(_file(chunks), multiple_values=True)), listed):
                waiting.append((heads[-1], message))
                if title in heads[-1]:
                    yield from waiting
                    waiting.clear()
        yield from waiting

    def lines(self) -> Iterator[tuple[Any, Place]]:
        """Of a log, which may be cut off where its program is still writing."""
        if self._top or self._start.partition("\n")[0].strip() == "{":
            yield from ((item, Place(number, "item")) for number, item in enumerate(self.items(), 1))
            return
        with self._open() as file:
            for number, line in enumerate(watched("Reading", file, self._size, len), 1):
                try:
                    if line.strip():
                        yield json.loads(line.lstrip("\ufeff"), strict=False), Place(number)
                except json.JSONDecodeError:
                    self.damaged.append(number)

    def _path(self, path: str) -> str:
        return f"{self._top}.{path}".strip(".")

    def _chunks(self) -> Generator[bytes, None, None]:
        def chunk() -> bytes:
            parts = [file.read(_CHUNK)]
            while "\\" in parts[-1][-12:]:  # No escape is cut in two.
                parts.append(file.read(12))
            return _whole_emoji("".join(parts)).encode()

        with self._open() as file:
            yield from watched("Reading", iter(chunk, b""), self._size, len)


def _whole_emoji(text: str) -> str:
    has_any = "\\ud" in text or "\\uD" in text
    return _HALF_EMOJI.sub(lambda found: "?" if found[1] else found[0], text) if has_any else text


def _file(chunks: Iterator[bytes]) -> object:
    return SimpleNamespace(read=lambda size: next(chunks, b"") if size else b"")
