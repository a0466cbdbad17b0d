"""Finds the words without which a statement makes no sense: the assistant's question, or a person's name."""

from __future__ import annotations

import re
from collections.abc import Sequence

from graphmem.extraction import speech
from graphmem.recall.splitter import weight
from graphmem.stretches import OWN, Stretch
from graphmem.voices import Span

_LONGEST_QUESTION, _BARE_QUESTION, _SHORT_ANSWER = 200, 32, 60
_INTERVIEW = 300
_OPTIONS = re.compile(r"\b(?:or|o|oder|ou)\b|[或、]")
PERSON = re.compile(r"\b(?:s?he|s?hes|his|her|him|él|ella)\b|(?<!其)[他她]|^它|彼女?[はがの]", re.IGNORECASE)
_THING = re.compile(r"(?:it|its|that|they|their)\b", re.IGNORECASE)
_NAMES_ONE = re.compile(
    r"\b(?i:my|our|mi|mein\w*)\b|(?<=\w )[A-Z][a-z]|^[A-Z][a-z]+(?= is\b|'s )|我|[儿妈爸女老]"
)
_AGREES = re.compile(r"(?:yes|yeah|yep|no|nope)\b", re.IGNORECASE)


def only_asks(reply: str) -> bool:
    """A short message that ends in a question is there to ask it. After a long answer, it is a courtesy."""
    return weight(reply) <= _INTERVIEW


def last_words(reply: str) -> str:
    """The last question near the end of an assistant's message, with the options of a bare "Which one?"."""
    found = speech.sentences(reply, Span(max(0, len(reply) - 600), len(reply)))[-3:]
    asked = [n for n, each in enumerate(found) if each.of(reply).rstrip("*\"')”）").endswith(tuple("?？؟"))]
    if not asked:  # "Tell me about your diet."
        last = found[-1].of(reply) if found and only_asks(reply) else ""
        return last if len(last) <= _LONGEST_QUESTION and speech.SECOND_PERSON.search(last) else ""
    question = found[asked[-1]].of(reply)
    with_options = reply[found[max(0, asked[-1] - 1)].start : found[asked[-1]].end]
    if (
        weight(question) <= _BARE_QUESTION
        and len(with_options) <= _LONGEST_QUESTION
        and _OPTIONS.search(with_options.removesuffix(question))
    ):
        return with_options
    return question if len(question) <= _LONGEST_QUESTION else ""


def lead_of(said: str, before: str, question: str, earlier: Sequence[tuple[Stretch, str]]) -> str:
    """The question that a short answer answers, or the sentence that says who "he" is.

    `before` is the message up to these words, and `earlier` has the writer's last stretches.
    """
    own = [(each, words) for each, words in earlier[-4:] if each.kind in OWN]
    if (person := PERSON.search(said)) and not _NAMES_ONE.search(said, 0, person.start()):
        named = sorted(
            (pair for pair in own if _NAMES_ONE.search(pair[1])), key=lambda pair: pair[0].is_statement
        )
        if named and weight(named[-1][1]) <= _LONGEST_QUESTION:
            return named[-1][1]
    elif before and own and _THING.match(said):
        return own[-1][1]
    stands_alone = speech.FIRST_PERSON.search(said) and weight(said) > 14 and not _AGREES.match(said)
    return question if len(before) + len(said) <= _SHORT_ANSWER and not stands_alone else ""
