"""Joins the words of each noun phrase in a tagged sentence into one token."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from graphmem.extraction import grammar, lexicon
from graphmem.extraction.text import word_set
from graphmem.extraction.tokens import Token, at
from graphmem.graph import Entity

_LONGEST_PHRASE = 4
_PETS = word_set("""dog cat puppy kitten horse rabbit parrot hamster pet""")
_HEADS = ("noun", "name")
_PRAISE = word_set(
    """good great nice cool awesome amazing wonderful fantastic lovely beautiful gorgeous cute incredible
    own new terrific excellent fabulous stunning delicious current recent latest whole little"""
)


@dataclass(slots=True)
class Thing(Token):
    """A noun phrase. Its `type` is empty if it names nothing, as "a lot" and "some stuff" do."""

    determiner: str = ""
    owner: Thing | None = None
    role: str = ""
    """What a name is said to be: "sister" in "my sister Ana"."""
    words: str = ""
    """All of the phrase after its determiner and its owner."""
    inner: list[Entity] = field(default_factory=list)

    @property
    def is_whole(self) -> bool:
        """Whether `text` leaves out no word that narrows it down."""
        return self.type != "phrase" or self.text == self.words

    def entities(self) -> list[Entity]:
        own = [Entity(self.text, self.type)] if self.type else []
        return [*(self.owner.entities() if self.owner else []), *self.inner, *own]


def with_things(tokens: Sequence[Token]) -> list[Token]:
    joined: list[Token] = []
    start = 0
    while start < len(tokens):
        thing, end = _read(tokens, start)
        joined.append(thing or tokens[start])
        start = end if thing else start + 1
    return joined


def _read(tokens: Sequence[Token], start: int) -> tuple[Thing | None, int]:
    determiner = ""
    while at(tokens, start).tag in ("determiner", "possessive"):
        determiner = determiner if determiner in ("no", "few") else tokens[start].lower
        start += 1
    thing, end = _bare(tokens, start)
    if (
        thing
        and thing.words.rpartition(" ")[2].lower() in grammar.QUANTITIES
        and at(tokens, end).lower == "of"
    ):
        counted, after = _read(tokens, end + 1)
        if counted and thing.words.lower() in grammar.QUANTITIES and determiner != "no":
            return counted, after
    if thing is None:
        return None, start
    thing.determiner = determiner
    while at(tokens, end).tag == "owns":
        owned, after = _bare(tokens, end + 1)
        if owned is None:
            break
        owned.owner, thing, end = thing, owned, after
    # "A dog named Rex", and "my sister, Ana,".
    joint, name = at(tokens, end).lower, at(tokens, end + 1)
    is_aside = joint == "," and at(tokens, end + 2).text in (",", "") and thing.lower in grammar.RELATIVES
    if thing.type == "phrase" and name.tag == "name" and (joint in ("named", "called") or is_aside):
        named = _named(name, thing)
        named.determiner, named.owner = thing.determiner, thing.owner
        return named, end + 2 + (is_aside and at(tokens, end + 2).text == ",")
    if thing.type == "person" and joint == "," and name.lower in ("my", "our"):  # "Tom, my manager,".
        role, after = _bare(tokens, end + 2)
        if role and tokens[after - 1].lower in grammar.RELATIVES and at(tokens, after).text == ",":
            thing.role, thing.determiner = role.words, name.lower
            return thing, after + 1
    return thing, end


def _bare(tokens: Sequence[Token], start: int) -> tuple[Thing | None, int]:
    """A phrase with no determiner: modifiers, then nouns and names."""
    end = start
    while True:
        token, following = at(tokens, end), at(tokens, end + 1)
        strengthens = (
            token.tag == "adverb" and following.tag == "adjective" and at(tokens, end - 1).tag == "determiner"
        )
        dates = (
            token.tag == "date"
            and following.tag in ("noun", "adjective")
            and at(tokens, end - 1).tag == "determiner"
        )
        joins = (
            token.text in (",", "and")
            and end > start
            and {tokens[end - 1].tag, following.tag} == {"adjective"}
        )
        if not (token.tag in ("adjective", "number") or strengthens or dates or joins):
            break
        end += 1
    first = end
    while at(tokens, end).tag in _HEADS and not (
        end > first and tokens[end - 1].tag == tokens[end].tag == "name"
    ):
        end += 1
    if end == first:
        return None, start
    words = tokens[start:end]
    dated = [Entity(token.text, "date") for token in words if token.tag == "date"]
    if words[0].lower in ("same", "different"):
        determined = _phrase(words)
        return Thing(determined.text, "thing", inner=determined.entities()), end
    if words[-1].tag == "name":
        thing = _named(words[-1], _phrase(words[:-1]) if len(words) > 1 else None)
    else:
        thing = _phrase(words)
    thing.inner += dated
    return thing, end


def _named(name: Token, description: Thing | None) -> Thing:
    thing = Thing(name.text, "thing", name.type, words=name.text)
    if description:
        is_one = "H" in lexicon.entry(description.lower.rpartition(" ")[2]) or description.lower in _PETS
        thing.role = description.words if description.form == "n" and is_one else ""
        thing.inner = description.entities()
    return thing


def _phrase(tokens: Sequence[Token]) -> Thing:
    words = [
        t
        for t in tokens
        if t.tag in (*_HEADS, "adjective") and (t.tag != "adjective" or t.lower not in _PRAISE)
    ]
    kept = words[-_LONGEST_PHRASE:]
    while kept and kept[0].tag != "name" and kept[0].lower in grammar.VAGUE:
        kept = kept[1:]
    head = tokens[-1]
    is_a_thing = (
        head.tag == "noun" and bool(kept) and len(kept[-1].text) > 1 and not re.search(r"\d{3}", head.text)
    )
    is_a_thing = is_a_thing and (head.lower not in grammar.VAGUE or any(t.tag in _HEADS for t in kept[:-1]))
    thing = Thing(
        _spelled(kept or tokens), "thing", "phrase" if is_a_thing else "", head.form, words=_spelled(words)
    )
    thing.inner = [Entity(token.text, token.type) for token in tokens if token.tag == "name"]
    return thing


def _spelled(tokens: Sequence[Token]) -> str:
    """An ordinary word has its capital only from its place in the sentence."""
    return " ".join(
        t.lower if t.tag != "name" and lexicon.parts_of_speech(t.lower) else t.text for t in tokens
    )
