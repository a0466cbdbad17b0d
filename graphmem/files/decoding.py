"""From bytes to text."""

from __future__ import annotations

import codecs
import locale
import math
import re

from charset_normalizer import from_bytes
from charset_normalizer.utils import any_specified_encoding

from graphmem.errors import InvalidInputError

MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
# What Windows saves each script in. The library cannot tell the code pages of one script apart.
_CODE_PAGES = ["cp1252", "cp1251", "cp1253", "cp1255", "cp1256", "cp932", "cp949", "cp950", "gb18030"]
_AS_IN_BROWSERS = {"latin_1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was read in. A byte-order mark overrules `encoding`."""
    if encoding is None or data.startswith(MARKS):
        stated = _stated(data)
        pages = stated or [*_CODE_PAGES, locale.getencoding()]
        found = from_bytes(data, cp_isolation=pages, threshold=math.inf if stated else 0.2).best()
        if found is None:
            raise InvalidInputError("It is binary or damaged. Save it as UTF-8, or name its --encoding.")
        encoding = found.encoding.replace("_", "-")
    try:
        text = data.decode(encoding).lstrip("\ufeff").rstrip("\0\x1a")
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InvalidInputError(
            f"Line {line} is not valid {encoding}: the file is damaged, or needs another --encoding."
        ) from None
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + 1
        raise InvalidInputError(
            f"Line {line} has a NUL byte: the file is binary or damaged. Save it as text."
        )
    return text, encoding


def is_unicode(data: bytes) -> bool:
    """Whether it has a byte-order mark or is valid UTF-8, so that there is nothing to guess."""
    is_utf_8 = len(data.decode(errors="ignore").encode()) == len(data)
    return data.startswith(MARKS) or (is_utf_8 and b"\0" not in data.rstrip(b"\0"))


def _stated(data: bytes) -> list[str]:
    """What the bytes say of themselves. No code page has NUL in its text."""
    if is_unicode(data):
        return ["utf_8", "utf_16", "utf_32"]
    if b"\0" in data.rstrip(b"\0"):
        return ["utf_8", "utf_16_le", "utf_16_be"]
    name = any_specified_encoding(data)
    return [_AS_IN_BROWSERS.get(name, name)] if name and not name.startswith("utf") else []


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
