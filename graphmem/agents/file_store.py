"""Agent Framework's file store on graphmem. A file is a keyed memory: screened, versioned and searchable."""

from __future__ import annotations

import errno
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from agent_framework import AgentFileStore, FileStoreEntry

from graphmem import GraphMemory, GraphMemoryError, InvalidInputError, Memory, Scope, privacy
from graphmem.agents.binding import OnError, key_digest, log_fault, scope_of
from graphmem.errors import KeyExistsError
from graphmem.ledger import inputs

_MAX_DEPTH = 30
_MAX_NAME = 255
_INDEX = "memories.md"  # FileMemoryProvider's, which it writes anew after every change.


class GraphMemoryFileStore(AgentFileStore):
    """One user's files. Names ignore letter case, and a directory exists while it holds a file.

    A fault goes to `on_error`; the caller, and so the model, gets an `OSError` that gives no details.
    """

    def __init__(self, memory: GraphMemory, *, user: Scope | str, on_error: OnError = log_fault) -> None:
        self._memory = memory
        self._user = scope_of(user)
        self._on_error = on_error

    async def write(self, path: str, content: str, *, overwrite: bool = True) -> None:
        names = _file_path(path)
        if await self._file_along(names[:-1]):
            raise NotADirectoryError(errno.ENOTDIR, "Not a directory", path)
        if await self._below(names, limit=1):
            raise IsADirectoryError(errno.EISDIR, "Is a directory", path)
        with self._faults():
            # A file under a redacted name could not be opened by the name that a listing gives.
            if found := privacy.screen_data({"path": names[-1:]}, await self._memory.privacy(self._user))[1]:
                raise InvalidInputError(f"The file name holds private data ({found[0]}). Choose another.")
            try:
                fields = _as_memory(names, content)
                await self._memory.add(**fields, key=_key(names), scope=self._user, overwrite=overwrite)
            except KeyExistsError:
                raise FileExistsError(errno.EEXIST, "File already exists", path) from None
        self._memory.background.start([self._user])

    async def read(self, path: str) -> str | None:
        file = await self._file(_file_path(path))
        return None if file is None else _content(file)

    async def delete(self, path: str) -> bool:
        """Forget the file. Its versions stay in the memory's history until it is erased."""
        if file := await self._file(_file_path(path)):
            with self._faults():
                await self._memory.forget(file.id, scope=self._user)
        return file is not None

    async def file_exists(self, path: str) -> bool:
        return await self._file(_file_path(path)) is not None

    async def list_children(self, directory: str = "") -> list[FileStoreEntry]:
        names, children = _path(directory), {}
        for file in await self._below(names):
            name, *deeper = file.metadata["path"][len(names) :]
            kind = FileStoreEntry.DIRECTORY if deeper else FileStoreEntry.FILE
            children[not deeper, name.lower()] = FileStoreEntry(name, kind)
        return [children[position] for position in sorted(children)]

    async def create_directory(self, path: str) -> None:
        names = _path(path)
        try:
            blocked = await self._file_along(names)
        except OSError:  # It is reported. This call starts every turn, and has nothing to store.
            return
        if blocked:
            raise FileExistsError(errno.EEXIST, "File already exists", path)

    async def versions(self, path: str) -> list[str]:
        """What the file has held, oldest first. Empty if there is no such file."""
        file = await self._file(_file_path(path))
        with self._faults():
            history = await self._memory.history(file.id, scope=self._user) if file else []
        return [_content(version) for version in history]

    async def _file(self, names: Sequence[str]) -> Memory | None:
        with self._faults():
            return next(iter(await self._memory.list(scope=self._user, key=_key(names))), None)

    async def _file_along(self, names: Sequence[str]) -> bool:
        return any([await self._file(names[:depth]) for depth in range(1, len(names) + 1)])

    async def _below(self, names: Sequence[str], limit: int = sys.maxsize) -> list[Memory]:
        with self._faults():
            return await self._memory.list(scope=self._user, key_prefix=f"{_key(names)}/", limit=limit)

    @contextmanager
    def _faults(self) -> Iterator[None]:
        try:
            yield
        except InvalidInputError:  # A ValueError, which the model is shown and can act on.
            raise
        except GraphMemoryError as error:
            self._on_error(error)
            raise OSError(errno.EIO, "The file store is not available just now") from error


def _as_memory(names: list[str], content: str) -> dict[str, Any]:
    """An empty file, or an index that only repeats the others, is not offered to search."""
    if not isinstance(content, str):
        raise InvalidInputError(f"A file's content must be a str, not {type(content).__name__}.")
    fields = {"source": "/".join(names)[-inputs.MAX_SOURCE :], "metadata": {"path": names}}
    is_index = names[-1] == _INDEX and content.startswith("# Memory Index\n")
    if is_index or not content.strip():
        label = "The index of a notebook." if is_index else "An empty file."
        return fields | {"text": label, "metadata": {"path": names, "content": content}}
    return fields | {"text": content}


def _content(file: Memory) -> str:
    return str(file.metadata.get("content", file.text))


def _key(names: Sequence[str]) -> str:
    return "/".join(["file:", *(key_digest(name.lower(), 14) for name in names)])


def _file_path(path: str) -> list[str]:
    if not (names := _path(path)) or path.rstrip().endswith(("/", "\\")):
        raise InvalidInputError("A file's path must end in its name.")
    return names


def _path(path: str) -> list[str]:
    if isinstance(path, str) and not path.strip():
        return []
    plain = inputs.text(path, "The path").strip().replace("\\", "/")
    names = [name for name in plain.split("/") if name]
    if re.match(r"/|[A-Za-z]:", plain) or {".", ".."} & set(names):
        raise InvalidInputError("A path must be relative, with no drive, '.' or '..' in it.")
    if len(names) > _MAX_DEPTH or any(len(name) > _MAX_NAME for name in names):
        raise OSError(errno.ENAMETOOLONG, "File name too long", path)
    return names
