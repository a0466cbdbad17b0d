"""What the readers produce, and what an import or export reports."""

from __future__ import annotations

import zipfile
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from graphmem.scope import Scope
from graphmem.values import Memory

Record: TypeAlias = Mapping[str, Any]
"""A line of the JSON Lines export."""
Where: TypeAlias = Path | zipfile.Path
"""A file on disk or in a ZIP file."""
COUNTS = ("added", "updated", "unchanged", "retired")


@dataclass(frozen=True)
class Place:
    """A position in a file."""

    number: int
    unit: str = "line"

    def within(self, name: str) -> str:
        return f"{name}:{self.number}" if self.unit == "line" else f"{name}, {self.unit} {self.number}"

    def __str__(self) -> str:
        return f"{self.unit[0].upper()}{self.unit[1:]} {self.number}"


@dataclass(frozen=True)
class Piece:
    """One memory as a reader found it, before it is checked and screened."""

    row: Mapping[str, Any]
    place: Place
    owner: Scope | None = None
    """The scope that the file says it belongs to."""
    id: str | None = None
    """Set when graphmem itself exported it."""
    edited: frozenset[str] | None = None
    """The fields that were changed since that export, if the file shows it."""
    role: str | None = None
    """For a message of a chat with an assistant: "user" or "assistant"."""
    among_people: bool = False
    """It is from a chat between people, of whom any or none may be the user."""


@dataclass(frozen=True)
class Contents:
    """A file's pieces or export records, with remarks on what its reader left out or assumed.

    A chat history or a ZIP file comes in several of these parts, so that it is never in memory whole.
    """

    pieces: Sequence[Piece] = ()
    records: Sequence[Record] = ()
    remarks: Sequence[str] = ()
    encoding: str = "utf-8"
    is_history: bool = False
    """It is a chat program's export."""
    has_chat_ids: bool = False
    """Its threads are named so that a renamed chat can be recognised."""
    is_shapeless: bool = False
    """It is JSON of no known shape."""
    is_attached: bool = False
    """It came with a chat's export, and anyone may have written it."""
    member: str = ""
    """Within a ZIP file, which of its files."""
    error: str | None = None
    """Why that member could not be read. Its earlier parts are then discarded."""


@dataclass(frozen=True)
class FileReport:
    """What importing one file did. With an `error`, nothing of the file was saved or retired."""

    path: Path
    added: int = 0
    updated: int = 0
    unchanged: int = 0
    retired: int = 0
    redacted: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()
    error: str | None = None
    encoding: str | None = None
    """What it was read as, unless that was UTF-8."""
    replaced: tuple[Memory, ...] = ()
    """The memories that it updated or retired, as they were before."""
    held_back: int = 0
    """How many memories it would have retired or replaced with `allow_reset=True`."""


@dataclass(frozen=True)
class ImportReport:
    """Totals over `files`. `skipped` has the files in the folders that are of no kind graphmem reads."""

    added: int
    updated: int
    unchanged: int
    retired: int
    files: tuple[FileReport, ...]
    skipped: tuple[Path, ...]
    scopes: tuple[Scope, ...]
    """The scopes that were imported into."""
    speakers: tuple[str, ...] = ()
    """Of chats between people in which nobody is known to be the user, the most frequent first."""

    @classmethod
    def of(
        cls, files: Iterable[FileReport], skipped: Iterable[Path], scopes: Iterable[Scope]
    ) -> ImportReport:
        files = tuple(files)
        added, updated, unchanged, retired = (sum(getattr(file, name) for file in files) for name in COUNTS)
        return cls(added, updated, unchanged, retired, files, tuple(skipped), tuple(scopes))

    @property
    def failed(self) -> tuple[FileReport, ...]:
        return tuple(file for file in self.files if file.error)

    @property
    def replaced(self) -> tuple[Memory, ...]:
        return tuple(memory for file in self.files for memory in file.replaced)


def counts_of(report: FileReport | ImportReport) -> str:
    return ", ".join(f"{getattr(report, name):,} {name}" for name in COUNTS)


@dataclass(frozen=True)
class ExportReport:
    """`memories` counts the current ones; `versions` all that were written, history included."""

    path: Path
    format: str
    scopes: int
    memories: int
    versions: int
    sessions: int = 0
    remarks: tuple[str, ...] = ()
    """What the store holds on these scopes that the export leaves out."""
