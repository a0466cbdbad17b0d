"""Parses JSON and JSON Lines alike: whole with `json_values`, or in little memory with `JsonStream`."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, suppress
from itertools import islice
from types import SimpleNamespace
from typing import IO, Any

import ijson

from graphmem.errors import InvalidInputError
from graphmem.files.progress import checkpoint, watched
from graphmem.files.values import Place, Where
from graphmem.ledger.inputs import MAX_DEPTH

TOO_DEEP = f"It is nested more than {MAX_DEPTH} levels deep. Flatten it to a list of records."
_VALUE_START = re.compile(r"[^\s\ufeff]")
_CHUNK = 65_536
_SCALARS = ("string", "number", "null")
# Exporters cut texts in the middle of an emoji, which ijson refuses or joins to the next character.
_HALF_EMOJI = re.compile(r"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F]..))")


def json_values(text: str) -> Iterator[tuple[Any, Place]]:
    """The top-level values, each with its first line."""
    decoder = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
    line, counted, end = 1, 0, 0
    while start := _VALUE_START.search(text, end):
        checkpoint()
        line += text.count("\n", counted, start.start())
        counted = start.start()
        try:
            value, end = decoder.raw_decode(text, counted)
        except RecursionError:
            raise InvalidInputError(f"{Place(line)}: {TOO_DEEP}") from None
        except ValueError as error:
            where, cause = getattr(error, "lineno", line), getattr(error, "msg", "a number is too long")
            within = f", in the value that starts on line {line}" if where != line else ""
            raise InvalidInputError(
                f"Line {where} is not valid JSON ({cause}{within}). Correct it and import again."
            ) from None
        yield value, Place(line)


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
        # Small chunks, so that damage hides little. A long text stays whole, or ijson takes quadratic time.
        chunks = iter(re.findall(rb'(?s).{1,256}[^[{"]*', _whole_emoji(self._start).encode()))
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
        """The items of a log, whose last line may be cut off if its program is still writing."""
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
