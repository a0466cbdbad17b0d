"""Finds the text on which an extractor ends the builder's process, as a crash in native code does.

While a text is extracted, a file in the root marks it. So one that is left tells the next builder of a death.
"""

from __future__ import annotations

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_DEATHS = 2  # One may have been a kill from outside.


class CrashMark:
    def __init__(self, root: Path, uid: str, text: str) -> None:
        self._file = root / f"extracting-{hashlib.sha256((uid + text).encode()).hexdigest()[:32]}.lock"

    def is_fatal(self) -> bool:
        return self._file.exists() and self._file.stat().st_size >= _DEATHS

    def clear(self) -> None:
        self._file.unlink(missing_ok=True)

    @contextmanager
    def during(self) -> Iterator[None]:
        with self._file.open("ab") as file:
            file.write(b"x")
        try:
            yield
        finally:
            self.clear()
