"""A Unigram tokenizer that needs a fraction of the memory that `Tokenizer.from_file` takes.

That call builds a trie of all 250,000 pieces, which every searching process would hold. A text can only
be split into pieces that occur in it, so a tokenizer that is given just those splits it the same way.
"""

from __future__ import annotations

import json
import re
from pathlib import Path

from tokenizers import Tokenizer
from tokenizers.models import Unigram


class UnigramTokenizer:
    """Reads a `tokenizer.json`. It keeps no state between calls, so threads can share it."""

    def __init__(self, path: Path) -> None:
        saved = json.loads(path.read_bytes())
        vocabulary = saved["model"]["vocab"]
        self._pieces: list[str] = [piece for piece, _ in vocabulary]
        self._scores: list[float] = [score for _, score in vocabulary]
        self._ids = {piece: number for number, piece in enumerate(self._pieces)}
        self._longest = max(map(len, self._pieces))
        self._unknown: int = saved["model"]["unk_id"]
        # An unknown character's score is set from the lowest one.
        self._rarest = self._scores.index(min(self._scores))
        self._special = re.compile("|".join(f"({re.escape(t['content'])})" for t in saved["added_tokens"]))
        saved["model"]["vocab"] = vocabulary[: self._unknown + 1]
        rules = Tokenizer.from_str(json.dumps(saved))
        self._normaliser, self._splitter = rules.normalizer, rules.pre_tokenizer

    def encode(self, text: str) -> list[int]:
        """The ids of a text's pieces, with none added to mark its start and end."""
        ids = []
        for segment in filter(None, self._special.split(text)):
            ids += [self._ids[segment]] if self._special.fullmatch(segment) else self._encode_plain(segment)
        return ids

    def _encode_plain(self, text: str) -> list[int]:
        words = [word for word, _ in self._splitter.pre_tokenize_str(self._normaliser.normalize_str(text))]
        substrings = {
            word[start:end]
            for word in set(words)
            for start in range(len(word))
            for end in range(start + 1, min(len(word), start + self._longest) + 1)
        }
        ids = [self._unknown, *{self._rarest, *(self._ids[piece] for piece in self._ids.keys() & substrings)}]
        model = Unigram([(self._pieces[number], self._scores[number]) for number in ids], 0, False)
        return [ids[token.id] for word in words for token in model.tokenize(word)]
