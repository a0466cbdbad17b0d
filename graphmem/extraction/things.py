"""Joins the words of each noun phrase in a tagged sentence into one token."""

from __future__ import annotations

import re
from collections.abc import Sequence

from graphmem.extraction import grammar, lexicon
from graphmem.extraction.dates import UNITS
from graphmem.extraction.text import word_set
from graphmem.extraction.tokens import Token, at
from graphmem.graph import Entity

_HEADS = ("noun", "name")
_PRAISE = word_set(
    """good great nice cool awesome amazing wonderful fantastic lovely beautiful gorgeous cute incredible
    own new terrific excellent fabulous stunning delicious current recent latest whole little really"""
)


def with_things(tokens: Sequence[Token]) -> list[Token]:
    joined: list[Token] = []
    start = 0
    while start < len(tokens):
        thing, end = _read(tokens, start)
        things, end = _with_apposition(thing, tokens, end) if thing else ([tokens[start]], start + 1)
        joined += things
        start = end
    return joined


def _read(tokens: Sequence[Token], start: int) -> tuple[Token | None, int]:
    determiner = ""
    while at(tokens, start).tag in ("determiner", "possessive"):
        determiner = determiner if determiner == "no" else tokens[start].lower
        start += 1
    thing, end = _bare(tokens, start)
    if thing is None:
        return None, start
    if thing.lower in grammar.QUANTITIES and at(tokens, end).lower == "of" and determiner != "no":
        counted, after = _read(tokens, end + 1)
        if counted:
            return counted, after
    thing.determiner = determiner
    while at(tokens, end).tag == "owns":
        owned, after = _bare(tokens, end + 1)
        if owned is None:
            break
        owned.owner, thing, end = thing, owned, after
    return thing, end


def _with_apposition(thing: Token, tokens: Sequence[Token], end: int) -> tuple[list[Token], int]:
    """As in "a dog named Rex", "two cats, Mabel and Otis," and "Tom, my manager,"."""
    joint = at(tokens, end).lower
    if thing.is_name and joint == ",":
        role, after = _read(tokens, end + 1)
        is_own = role and not role.is_name and (role.owner or role.determiner in ("my", "our"))
        if role and is_own and role.being and at(tokens, after).text in (",", ""):
            return [_named(thing, role)], after + 1
    is_kin = thing.being == "animal" or thing.head.rstrip("s") in grammar.RELATIVES
    is_aside = is_kin and joint in (",", ":")
    if thing.type != "phrase" or not (is_aside or joint in ("named", "called")):
        return [thing], end
    after, joints = end, (",", "and") if thing.form == "p" else ()
    while at(tokens, after + 1).tag == "name" and (after == end or tokens[after].lower in joints):
        after += 2
    # Not so in "Unlike my sister, Ana likes jazz."
    if after == end or (is_aside and at(tokens, after).tag not in ("mark", "conjunction", "subordinator")):
        return [thing], end
    names = [_named(token, thing) if token.tag == "name" else token for token in tokens[end + 1 : after]]
    return names, after + (at(tokens, after).text == "," and at(tokens, after + 1).form in ("z", "d"))


def _bare(tokens: Sequence[Token], start: int) -> tuple[Token | None, int]:
    """A phrase with no determiner: modifiers, then nouns and names."""
    end = head = start
    while True:
        token, before, following = at(tokens, end), at(tokens, end - 1), at(tokens, end + 1)
        if token.tag in _HEADS and not (head > start and before.tag == token.tag == "name"):
            head = end + 1
        elif head > start:  # "An American professional player".
            if token.tag != "adjective" or "J" not in lexicon.entry(before.lower.rpartition(" ")[2]):
                break
        elif not (
            token.tag in ("adjective", "number")
            or (token.tag in ("adverb", "date") and before.tag in ("determiner", "possessive"))
            or (token.text in (",", "and") and end > start and before.tag == following.tag == "adjective")
        ):
            break
        end += 1
    if head == start:
        return None, start
    words = tokens[start:head]
    is_a_term = words[-1].text.rstrip("s").isupper() and len(words) > 1  # "A rich API".
    if words[-1].tag == "name" and not is_a_term:
        return _named(words[-1], _phrase(words[:-1]) if len(words) > 1 else None), head
    is_definite = at(tokens, start - 1).lower in ("the", "our", "my")
    if len(words) == 2 and words[0].tag == "name" and words[1].lower in grammar.KINDS and is_definite:
        return _named(words[0], None), head  # "The Larkspur project" is Larkspur.
    return _phrase(words), head


def _named(name: Token, description: Token | None) -> Token:
    thing = Token(name.text, "thing", name.type)
    if description:
        thing.inner = description.entities()
        thing.determiner, thing.owner = description.determiner, description.owner
        if name.text[0].isalpha() and (being := description.being):
            thing.role = description.text.removesuffix("s" * (description.form == "p"))
            thing.type = being if being == "animal" or description.head in grammar.RELATIVES else name.type
    return thing


def _phrase(tokens: Sequence[Token]) -> Token:
    kept = (t for t in tokens if t.tag in (*_HEADS, "adjective") or t.lower.endswith("ly"))
    words = [token for token in kept if token.tag in _HEADS or token.lower not in _PRAISE]
    head = tokens[-1]
    is_vague = all(token.lower in grammar.VAGUE for token in words if token.tag in _HEADS)
    is_amount = tokens[0].text[0].isdigit() and head.lower.rstrip("s23") in UNITS
    is_noise = len(head.text) < 2 or re.search(r"\d{3}", head.text) or tokens[0].lower == "same"
    spelled = (t.lower if _is_capitalised_by_place(t) else t.text for t in words)
    inner = [Entity(token.text, token.type) for token in tokens if token.tag in ("name", "date")]
    kind = "" if is_vague or is_amount or is_noise else "phrase"
    return Token(" ".join(spelled), "thing", kind, head.form, inner=inner)


def _is_capitalised_by_place(token: Token) -> bool:
    return token.tag != "name" and token.text.istitle() and bool(lexicon.parts_of_speech(token.lower))
