"""What a memory keeps of the file that it came from: the path, and any encoding but UTF-8.

Both are in its `origin`, as in `/notes/a.txt//cp1250`. No path has two slashes in a row.
"""

from __future__ import annotations

import codecs
import encodings
import pkgutil
import re
from collections.abc import Sequence

from charset_normalizer.constant import IANA_SUPPORTED

from graphmem.files.cancellation import stoppable
from graphmem.files.decoding import COMMON, detect
from graphmem.files.row_keys import Version

_SEPARATOR = "//"
_CODECS = [module.name for module in pkgutil.iter_modules(encodings.__path__)]


def with_encoding(path: str, encoding: str) -> str:
    name = encodings.normalize_encoding(codecs.lookup(encoding).name)
    return path + _SEPARATOR + name if name in _CODECS and not name.startswith("utf_8") else path


def all_of(path: str) -> list[str]:
    """Every origin that a file may have. PostgreSQL's index finds whole values, and no prefixes."""
    return [path, *(path + _SEPARATOR + name for name in _CODECS)]


def path_in(origin: str) -> str:
    return _parts(origin)[0]


def _parts(origin: str) -> tuple[str, str]:
    start = origin.find(_SEPARATOR, 1)  # A Windows share's path starts with two.
    return (origin, "") if start < 0 else (origin[:start], origin[start + len(_SEPARATOR) :])


def kept_encoding(data: bytes, earlier: Sequence[Version]) -> str | None:
    """The encoding for a file that is not plainly Unicode, given the memories from its last import."""
    names = {_parts(row.origin)[1] for row in earlier}
    # UTF-16 reads any bytes, so a file that was saved again as something else would pass for it.
    if len(names) == 1 and (name := names.pop()) and not name.startswith("utf"):
        return codecs.lookup(name).name
    return encoding_that_gives(data, earlier)


def encoding_that_gives(data: bytes, earlier: Sequence[Version]) -> str | None:
    """With no stored name, the encoding that gives most of these memories again, so no guess spoils them.

    Earlier releases stored none. Nor has a UTF-8 file one, and it may since have been cut or saved again.
    """
    wanted = _not_ascii("\n".join(row.text for row in earlier))
    if not wanted:
        return None
    best, most = None, 0
    for name in stoppable([(detect(data) or "utf-8").replace("-", "_"), *COMMON, *IANA_SUPPORTED]):
        try:
            text = data.decode(name, "ignore" if name == "utf_8" else "strict")
        except (UnicodeError, LookupError):
            continue
        found = len(wanted & _not_ascii(text))
        if found > most and (
            name in COMMON or 2 * found > len(wanted)
        ):  # A rare one may give a few by chance.
            best, most = codecs.lookup(name).name, found
        if most == len(wanted):
            break
    return best


def _not_ascii(text: str) -> set[str]:
    """The words and signs that depend on the encoding."""
    return {word for word in set(re.findall(r"\w+|\S", text)) if not word.isascii()}
