"""From bytes to text."""

from __future__ import annotations

import codecs
import math
import re

from charset_normalizer import CharsetMatch, from_bytes
from charset_normalizer.utils import any_specified_encoding

from graphmem.errors import InvalidInputError

# What programs save text in, the commoner first. With rarer ones in play, more guesses are wrong.
COMMON = [
    *("utf_8", "cp1252", "cp1254", "gb18030", "cp1250", "cp1251", "cp932", "cp949", "cp950", "cp1253"),
    *("cp1255", "cp1256", "cp1257", "euc_jp", "utf_16", "utf_32"),
]
MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_AS_IN_BROWSERS = {"latin_1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
_CENTRAL_EUROPEAN = ("Czech", "Slovak", "Polish", "Hungarian", "Slovene", "Croatian", "Romanian")


def decode(data: bytes, encoding: str | None = None) -> tuple[str, str]:
    """The text, and the encoding that it was read in. A byte-order mark overrules `encoding`."""
    if encoding is None or data.startswith(MARKS):
        encoding = detect(data)
    if encoding is None:
        raise InvalidInputError("It is binary or damaged. Save it as UTF-8, or name its --encoding.")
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


def detect(data: bytes) -> str | None:
    """The encoding that charset-normalizer finds, if any. What a file says of itself is its only choice."""
    stated = ["utf_8", "utf_16", "utf_32"] if is_unicode(data) else _declared(data)
    names = stated or COMMON + ["utf_16_le", "utf_16_be"] * (b"\0" in data.rstrip(b"\0"))
    # Given a threshold, the library would rule out an encoding because a similar one had failed.
    matches = from_bytes(data, cp_isolation=names, threshold=math.inf, preemptive_behaviour=False)

    def rarity(match: CharsetMatch) -> tuple[bool, int]:
        """`best()` settles a tie by name, and so reads "naïve" as "naďve". cp1254 is nearly cp1252."""
        usual = "cp1250" if match.language in _CENTRAL_EUROPEAN else "cp1254"
        return usual not in match.could_be_from_charset, min(map(names.index, match.could_be_from_charset))

    tied = [match for match in matches if (stated or match.chaos < 0.2) and not matches[0] < match]
    return (
        min(min(tied, key=rarity).could_be_from_charset, key=names.index).replace("_", "-") if tied else None
    )


def _declared(data: bytes) -> list[str]:
    name = any_specified_encoding(data)
    return [_AS_IN_BROWSERS.get(name, name)] if name and not name.startswith("utf") else []


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
