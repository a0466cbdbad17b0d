"""Warning filters name their class by its path, so this one stays."""

from graphmem.errors import LanguageHint

__all__ = ["LanguageHint"]
