"""From a file on disk to text."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterable
from pathlib import Path

from charset_normalizer import CharsetMatch, from_bytes
from charset_normalizer.utils import any_specified_encoding

from graphmem.errors import InvalidInputError

MAX_BYTES = 100_000_000
_SAMPLE = 200_000
# What programs save text in, the commoner first. With rarer ones in play, more guesses are wrong.
_ENCODINGS = [
    *("utf_8", "cp1252", "cp1254", "gb18030", "cp1250", "cp1251", "cp932", "cp949", "cp950", "cp1253"),
    *("cp1255", "cp1256", "cp1257", "euc_jp", "utf_16", "utf_32"),
]
_AS_IN_BROWSERS = {"latin_1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
_CENTRAL_EUROPEAN = ("Czech", "Slovak", "Polish", "Hungarian", "Slovene", "Croatian", "Romanian")


def check_size(size: int, what: str = "It is") -> None:
    if size > MAX_BYTES:
        raise InvalidInputError(f"{what} over the limit of 100 MB. Split it into smaller files.")


def read_bytes(path: Path, unlimited_after: bytes) -> bytes:
    """A regular file's bytes. Only a file that starts with `unlimited_after` may be over the limit."""
    if path.exists() and not path.is_file():
        raise InvalidInputError("It is not a regular file. Save its content to a file and import that.")
    with path.open("rb") as file:
        if file.read(len(unlimited_after)) != unlimited_after:
            check_size(path.stat().st_size)
    return path.read_bytes()


def decode(data: bytes, encoding: str | None = None, earlier: Iterable[str] = ()) -> tuple[str, str]:
    """The text, and the encoding that it was read in. A byte-order mark overrules `encoding`.

    `earlier` has the texts that the last import read from this file.
    """
    if encoding is None or data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = _as_before(data, _detect(data), earlier)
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


def _as_before(data: bytes, guess: str, earlier: Iterable[str]) -> str:
    """A file keeps the encoding that it was imported in, or a wrong guess would rewrite good memories."""
    if guess.startswith("utf"):
        return guess
    words = {word for text in earlier for word in re.findall(r"\w+", text) if not word.isascii()}

    def words_kept(name: str) -> int:
        return len(words.intersection(re.findall(r"\w+", data[:_SAMPLE].decode(name, "replace"))))

    others = (name.replace("_", "-") for name in _ENCODINGS if words and name not in ("utf_16", "utf_32"))
    return max([guess, *others], key=words_kept)


def _detect(data: bytes) -> str:
    has_nul = b"\0" in data.rstrip(b"\0")
    names = _ENCODINGS + (["utf_16_le", "utf_16_be"] if has_nul else [])
    if (declared := any_specified_encoding(data)) and not declared.startswith("utf"):
        names = ["utf_8", "utf_16", _AS_IN_BROWSERS.get(declared, declared)]

    def rarity(match: CharsetMatch) -> tuple[bool, int]:
        """Settles a tie, which the library does by name. cp1254 is cp1252 with Turkish for Icelandic."""
        usual = "cp1250" if match.language in _CENTRAL_EUROPEAN else "cp1254"
        return usual not in match.could_be_from_charset, min(map(names.index, match.could_be_from_charset))

    # With no threshold, since the library would otherwise rule out valid UTF-8 that is rich in symbols.
    matches = from_bytes(data, cp_isolation=names, threshold=float("inf"), preemptive_behaviour=False)
    likeliest = [m for m in matches if m.encoding == "utf_8" and not has_nul] or [
        m for m in matches if m.chaos < 0.2 and not matches[0] < m
    ]
    if not likeliest:
        raise InvalidInputError("It is binary or damaged. Save it as UTF-8, or name its --encoding.")
    return min(min(likeliest, key=rarity).could_be_from_charset, key=names.index).replace("_", "-")


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text
