"""Reads a ZIP file as one file with many parts. Only a large ZIP file inside it is unpacked to disk."""

from __future__ import annotations

import errno
import shutil
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from tempfile import SpooledTemporaryFile
from typing import IO, NamedTuple

from graphmem.errors import InvalidInputError
from graphmem.files.chats.recognition import extras
from graphmem.files.limits import MAX_BYTES, MAX_STREAMED, check_size
from graphmem.files.paths import FORMATS
from graphmem.files.progress import watched
from graphmem.files.saving.origins import Garbled
from graphmem.files.values import Contents, Where

_DEEPEST = 3
_DAMAGE = (zipfile.BadZipFile, zlib.error, LZMAError, EOFError, NotImplementedError, OSError, ValueError)


class File(NamedTuple):
    where: Where
    name: str
    """What sources call it."""
    size: int
    is_attached: bool = False
    member: str = ""

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.name).suffix.lower()


@dataclass
class Archive:
    """A file in it that cannot be read stops no other."""

    name: str
    read: Callable[[File], Iterator[Contents]]
    _unpacked: int = 0

    def parts(self, file: Path | IO[bytes], within: str = "", depth: int = 1) -> Iterator[Contents]:
        with _readable(), zipfile.ZipFile(file) as archive:
            members = {PurePosixPath(_name_of(i)): i for i in archive.infolist() if not i.is_dir()}
            paths = sorted(p for p in members if not any(n.startswith((".", "__MACOSX")) for n in p.parts))
            extra = extras(paths)
            wanted = [
                path
                for path in paths
                if (path.suffix.lower() in FORMATS and extra.get(path) != "bookkeeping")
                or (path.suffix.lower() == ".zip" and path not in extra and depth < _DEEPEST)
            ]
            if any(members[path].flag_bits & 1 for path in wanted):
                raise InvalidInputError("It has a password. Unpack it, and import the folder.")
            self._unpacked += (size := sum(members[path].file_size for path in wanted))
            check_size(self._unpacked, "Unpacked, it is", MAX_STREAMED)
            for path in watched("Unpacking", wanted, size, lambda path: members[path].file_size):
                info, member = members[path], f"{within}{path}"
                where = zipfile.Path(archive, info.filename)
                file_in = File(where, f"{self.name}/{member}", info.file_size, path in extra, member)
                yield from self._member(file_in, depth)
        if skipped := len(paths) - len(wanted):
            remark = f"Skipped {skipped:,} files of other kinds, or that are only an export's bookkeeping."
            yield Contents(remarks=(remark,))

    def _member(self, file: File, depth: int) -> Iterator[Contents]:
        try:
            with _readable():
                if file.suffix == ".zip":
                    # Reading a ZIP file jumps about, and each jump back would unpack it from its start.
                    with file.where.open("rb") as packed, SpooledTemporaryFile(MAX_BYTES // 5) as copy:
                        shutil.copyfileobj(packed, copy)
                        yield from self.parts(copy, f"{file.member}/", depth + 1)
                    return
                for part in self.read(file):
                    if part.records or any(piece.id for piece in part.pieces):
                        raise _OwnExport(
                            f"{file.member}: It is graphmem's own. Use `graphmem restore`, or unpack it and "
                            "import that."
                        )
                    yield part
        except (Garbled, _OwnExport):
            raise
        except InvalidInputError as error:
            yield Contents(member=file.member, is_attached=file.is_attached, error=str(error))


class _OwnExport(InvalidInputError):
    pass


@contextmanager
def _readable() -> Iterator[None]:
    try:
        yield
    except InvalidInputError:
        raise
    except _DAMAGE as error:
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise InvalidInputError(
            f"It is not a readable ZIP file ({error}). Download it again, or unpack it and import the folder."
        ) from None


def _name_of(info: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 and does not say so."""
    raw = info.filename.encode("utf-8" if info.flag_bits & 0x800 else "cp437", errors="replace")
    return raw.decode(errors="backslashreplace").replace("\\x", "%").replace("\\", "/")
