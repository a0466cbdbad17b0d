"""Stalls a builder in the middle of a batch, for as long as its root has the file `stall`."""

import time
from pathlib import Path

from graphmem.engine.document import BatchDocument
from graphmem.extraction import LocalExtractor

Extractor = LocalExtractor
_read_back = BatchDocument.read_back


async def _late_read_back(*arguments):
    """By now Cognee has stored the text."""
    while Path("stall").exists():
        Path("stalled").touch()
        time.sleep(0.05)
    return await _read_back(*arguments)


BatchDocument.read_back = _late_read_back
