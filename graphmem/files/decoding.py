"""From bytes to text."""

from __future__ import annotations

import re

import chardet
from chardet import EncodingEra

from graphmem.errors import InvalidInputError

_MARKED = ("utf-8-sig", "utf-16", "utf-32")  # chardet's names for a file with a byte-order mark.
_MEANS: dict[str | None, str] = {"ascii": "utf-8", "utf-8-sig": "utf-8", "iso8859-1": "cp1252"}
_DECLARES = re.compile(rb"(?i)(?:charset|coding)\s*[=:]")
_NO_EVIDENCE = 0.001
_OPENING = 64  # Bytes, which show a byte-order mark.


def detect(data: bytes, named: str | None = None) -> str | None:
    """The encoding, if it can be told. A byte-order mark overrules the `named` one."""
    found = chardet.detect(
        data,
        # A rare encoding is followed if declared, but is a bad guess: the name is kept for later edits.
        encoding_era=EncodingEra.ALL if _DECLARES.search(data, 0, 4096) else EncodingEra.MODERN_WEB,
        # The first reads a backslash as ¥. The others would claim valid UTF-8.
        exclude_encodings=("shift_jis_2004", "utf-7", "hz"),
        max_bytes=_OPENING if named else len(data) + 1,
        compat_names=False,
    )
    name = found["encoding"] if found["confidence"] >= _NO_EVIDENCE else None
    return named if named and name not in _MARKED else _MEANS.get(name, name)


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was read in."""
    encoding = detect(data, encoding) or "utf-8"
    try:
        text = data.decode(encoding).lstrip("\ufeff").rstrip("\0\x1a")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InvalidInputError(
            f"Line {line} is not valid {encoding}: it is binary or damaged, or needs another --encoding."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidInputError(
            f"Line {line} has a NUL byte: the file is binary or damaged. Save it as text."
        )
    return text, encoding


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
