"""Reads a ZIP file as one file with many parts. Nothing is unpacked to disk."""

from __future__ import annotations

import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path, PurePosixPath

from graphmem.errors import InvalidInputError
from graphmem.files.cancellation import stoppable
from graphmem.files.chats.exports import is_bookkeeping
from graphmem.files.limits import check_size
from graphmem.files.values import Contents, Piece, Where

MAX_UNPACKED = 500_000_000
_REMARKS_SHOWN = 10
Reader = Callable[[bytes, Where, str], Contents]
"""It gets a member's bytes, its place among the others, and its name."""


def read_zip(path: Path, name: str, suffixes: Collection[str], read: Reader) -> Contents:
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive, name, suffixes, read)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InvalidInputError(
            f"It is not a readable ZIP file ({error}). Download it again, or unpack it and import the folder."
        ) from None


def _read(archive: zipfile.ZipFile, name: str, suffixes: Collection[str], read: Reader) -> Contents:
    members = {PurePosixPath(_name_of(info)): info for info in archive.infolist() if not info.is_dir()}
    members = {
        path: info
        for path, info in members.items()
        if not any(p.startswith((".", "__MACOSX")) for p in path.parts)
    }
    beside: defaultdict[PurePosixPath, set[str]] = defaultdict(set)
    for path in members:
        beside[path.parent].add(path.name)
    places = {path: zipfile.Path(archive, info.filename) for path, info in members.items()}
    wanted = [
        p
        for p in sorted(members)
        if p.suffix.lower() in suffixes and not is_bookkeeping(places[p], beside[p.parent])
    ]
    if any(members[path].flag_bits & 1 for path in wanted):
        raise InvalidInputError("It has a password. Unpack it, and import the folder.")
    if sum(members[path].file_size for path in wanted) > MAX_UNPACKED:
        raise InvalidInputError(
            "Unpacked, its text is over the limit of 500 MB. Unpack it, and import the folder."
        )
    for path, info in members.items():
        if path.suffix.lower() in suffixes and (path in wanted or path.name.endswith("users.json")):
            check_size(info.file_size, f"{path} is")
    pieces, remarks = list[Piece](), Counter[str]()
    for path in stoppable(wanted):
        try:
            contents = read(archive.read(members[path]), places[path], f"{name}/{path}")
            if contents.records or any(piece.id for piece in contents.pieces):
                raise InvalidInputError(
                    "It is graphmem's own. Use `graphmem restore`, or unpack it and import that."
                )
        except InvalidInputError as error:
            raise InvalidInputError(f"{path}: {error}") from None
        pieces += (replace(piece, place=replace(piece.place, member=str(path))) for piece in contents.pieces)
        remarks.update(
            f"{path}: {remark}" if len(wanted) <= _REMARKS_SHOWN else remark for remark in contents.remarks
        )
    said = [
        remark + f" ({times:,} files)" * (times > 1) for remark, times in remarks.most_common(_REMARKS_SHOWN)
    ]
    if skipped := len(members) - len(wanted):
        said.append(f"Skipped {skipped:,} files of other kinds, or that are only an export's bookkeeping.")
    others = sorted({piece.encoding for piece in pieces} - {"utf-8"})
    return Contents(tuple(pieces), remarks=tuple(said), encoding=", ".join(others) or "utf-8")


def _name_of(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 and does not say so."""
    raw = info.filename.encode("utf-8" if info.flag_bits & 0x800 else "cp437", errors="replace")
    return raw.decode(errors="backslashreplace").replace("\\x", "%").replace("\\", "/")
