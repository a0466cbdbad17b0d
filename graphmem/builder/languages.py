"""Which of a scope's parts get the multilingual model."""

from __future__ import annotations

from collections.abc import Iterable

from graphmem.models.embedders import Embedders
from graphmem.recall.language import is_unread, needs_multilingual


class Languages:
    def __init__(self, embedders: Embedders, latest: Iterable[tuple[str, bool]]) -> None:
        """`latest` has the scope's last parts, each with whether it got that model."""
        parts = list(latest) if embedders.is_english else []
        self._embedders = embedders
        had_model = sum(multilingual for _, multilingual in parts)
        # Beside parts that the English model could not read, new ones that match by meaning would always win.
        self._stays_english = not had_model and is_unread(parts)
        self._mostly = 2 * had_model > len(parts)
        self.unread = False
        """Whether a text that needed the model has gone without."""

    def multilingual(self, text: str) -> bool:
        """In a scope mostly in other languages, English gets the model too, to be found from those."""
        if not self._embedders.is_english or not (self._mostly or needs_multilingual(text)):
            return False
        usable = not self._stays_english and self._embedders.has_multilingual()
        self.unread |= not usable
        return usable

    def choose(self, texts: list[str]) -> list[bool]:
        """For a batch, whose own texts count toward what the scope is mostly in."""
        chosen = [self.multilingual(text) for text in texts]
        is_most = sum(chosen) > 1 and 2 * sum(chosen) > sum(map(bool, texts))
        return [True] * len(chosen) if is_most else chosen
