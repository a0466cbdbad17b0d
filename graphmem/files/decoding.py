"""From a file on disk to text. An encoding is taken only on good evidence; otherwise the caller is asked."""

from __future__ import annotations

import codecs
import re
import stat
from pathlib import Path

from graphmem.errors import InvalidInputError

MAX_BYTES = 100_000_000
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (b"\x84\x31\x95\x33", "gb18030"),
)
_SAMPLE = 200_000
# What other code pages look like when read as Windows-1252: long accented runs, or symbols inside words.
_NOT_WESTERN = re.compile(r"[À-ÿ]{4}|[^\0-\x7f]{6}|[A-Za-z][³¹¿±¶¼¾¥¤¦¨¯¸¬ƒ‡‰ˆ˜][A-Za-z]|[ƒ¦¨¤][^\0-\x7f]")


def check_size(size: int, what: str = "It is") -> None:
    if size > MAX_BYTES:
        raise InvalidInputError(f"{what} over the limit of 100 MB. Split it into smaller files.")


def read_bytes(path: Path, *, unlimited_after: bytes | None = None) -> bytes:
    """A regular file's bytes. Only a file that starts with `unlimited_after` may be over the limit."""
    status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInputError("It is not a regular file. Save its content to a file and import that.")
    with path.open("rb") as file:
        if unlimited_after is None or file.read(len(unlimited_after)) != unlimited_after:
            check_size(status.st_size)
        file.seek(0)
        return file.read()


def is_encoding(name: str) -> bool:
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        return False
    return True


def decode(data: bytes, encoding: str | None = None, *, declared: str | None = None) -> str:
    """A byte-order mark decides, then the caller's `encoding`, then the bytes and what the file declares."""
    marked = next((name for mark, name in _MARKS if data.startswith(mark)), None)
    name = marked or encoding or _detect(data, declared)
    try:
        text = data.decode(name)
    except UnicodeError as error:
        line = data.count(b"\n", 0, getattr(error, "start", 0)) + 1
        raise InvalidInputError(
            f"Line {line} is not valid {name}: the file is damaged or mixes encodings. "
            "Save it again as UTF-8, or name its encoding with --encoding."
        ) from None
    text = text.lstrip("\ufeff").rstrip("\0\x1a")
    if "\0" in text:
        raise _not_text(text.count("\n", 0, text.index("\0")) + 1)
    return text


def unix_lines(text: str) -> str:
    return re.sub(r"\r\r?\n|\r", "\n", text) if "\r" in text else text


def _detect(data: bytes, declared: str | None) -> str:
    if b"\0" in data[:_SAMPLE].rstrip(b"\0"):
        return _unmarked_utf16(data[:_SAMPLE])
    lenient = data.decode(errors="ignore")
    valid_bytes = len(lenient.encode())
    # Other encodings form few valid UTF-8 sequences by chance, so many of them mean damaged UTF-8.
    if valid_bytes == len(data) or valid_bytes - len(lenient) > 2 * (len(data) - valid_bytes) + 2:
        return "utf-8"
    if declared and is_encoding(declared) and not codecs.lookup(declared).name.startswith("utf"):
        # As in browsers, these labels stand for the larger encodings that grew out of them.
        wider = {"iso8859-1": "cp1252", "ascii": "cp1252", "gb2312": "gb18030", "gbk": "gb18030"}
        return wider.get(codecs.lookup(declared).name, declared)
    start = next(re.finditer(rb"[\x80-\xff]", data)).start()
    sample = data[max(0, start - 100) : start + _SAMPLE]
    if _is_chinese(sample):
        return "gb18030"
    if _is_western(sample) and valid_bytes - len(lenient) <= (len(data) - valid_bytes) // 4:
        return "cp1252"
    from charset_normalizer import from_bytes

    guess = from_bytes(sample).best()
    raise InvalidInputError(
        "It is not UTF-8, and its encoding is unclear. Save it as UTF-8, or name the encoding, "
        f"as in --encoding {guess.encoding if guess else 'cp1252'}."
    )


def _unmarked_utf16(sample: bytes) -> str:
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    name = "utf-16-le" if odd > even else "utf-16-be"
    text = sample.decode(name, errors="replace")[:-1]
    # With few NULs it is either Chinese, whose line breaks then survive, or other text with a stray NUL.
    likely = max(even, odd) * 10 >= len(sample) or text.count("\n") * 2 > sample.count(b"\n") > 1
    if not likely or max(even, odd) <= 2 * min(even, odd) or re.search("[\0-\x08\ufffd\ue000-\uf8ff]", text):
        raise _not_text(sample.count(b"\n", 0, sample.index(0)) + 1)
    return name


def _is_chinese(sample: bytes) -> bool:
    """Whether reading as GB18030 gives everyday characters. Statistical detectors fail on a line or two."""
    text = sample.decode("gb18030", errors="replace")
    if "\ufffd" in text[:-1]:
        return False
    codes = [character.encode("gb18030") for character in text if not character.isascii()]
    common = [code[0] for code in codes if len(code) == 2 and 0xB0 <= code[0] <= 0xD7 and code[1] > 0xA0]
    symbols = sum(len(code) == 4 or (code[0] in b"\xa1\xa2\xa3\xa8" and code[1] > 0x9F) for code in codes)
    korean = len(common) >= 8 and max(common) <= 0xC8  # EUC-KR uses the first half of the same range.
    inside_words = len(re.findall("[A-Za-z][一-鿿][A-Za-z]", text))
    return len(common) + symbols - inside_words >= 0.7 * len(codes) and not korean


def _is_western(sample: bytes) -> bool:
    text = sample.decode("cp1252", errors="replace")
    return "\ufffd" not in text and len(_NOT_WESTERN.findall(text)) <= len(text) // 5000


def _not_text(line: int) -> InvalidInputError:
    return InvalidInputError(
        f"Line {line} has a NUL byte: the file is binary or damaged. "
        "Save it as text, Markdown, HTML, PDF, DOCX, CSV or JSON."
    )
