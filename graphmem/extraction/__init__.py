"""Finds entities and relations in text with no model, no key and no download."""

from __future__ import annotations

from graphmem.graph import Extraction


class LocalExtractor:
    """Finds people, places, organisations, titles, dates and key phrases, and how a sentence relates them."""

    async def extract(self, text: str, speaker: str | None = None) -> Extraction:
        # Search shares this package's word lists, and a cold search should not compile its patterns.
        from graphmem.extraction.local import extract

        return extract(text, speaker)
