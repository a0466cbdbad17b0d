"""What an LLM makes of a user's words."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Fact:
    """`quote` supports it, and stands at `start` in its source's text."""

    text: str
    quote: str
    start: int
    standing: bool
    replaces: tuple[tuple[str, int], ...]
    """The statements that it closes, each by its version's uid and its start."""
