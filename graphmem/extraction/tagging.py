"""Gives each word of an English sentence its part of speech, from the lexicon and the words beside it."""

from __future__ import annotations

import re
from collections.abc import Sequence

from graphmem.extraction import grammar, lexicon
from graphmem.extraction.text import word_set
from graphmem.extraction.tokens import Token, at

NOUNS, VERBS = frozenset("np"), frozenset("vzdg")
AUXILIARIES = frozenset({"be", "have", "do", "modal"})
_TAGS = dict.fromkeys(NOUNS, "noun") | dict.fromkeys(VERBS, "verb") | {"a": "adjective", "r": "adverb"}
_GUESSES = {"s": "p", "ly": "r", "ed": "d", "ing": "gn"}
_CORRECTIONS = {"lives": "zp", "using": "g", "like": "v", "texted": "d"}
_SUBJECTS = word_set("""i we you they he she it who which that""")
_BEFORE_NOUNS = frozenset({"determiner", "possessive", "adjective", "number", "owns"})
_AFTER_IS = ("determiner", "not", "possessive")
_TAKES_A_GERUND = re.compile(
    "start|beg[aiu]n|stop|quit|finish|continu|keep|kept|lov|lik|enjoy|prefer|hat|dislik|avoid|consider|tr[iy]"
    "|suggest|recommend|miss|go|went|support|involv"
)
_TAKE_A_VERB = word_set(
    """want wants wanted need needs needed plan plans planned planning used like likes love loves hope
    hopes hoping try tries tried trying decided have has had prefer prefers started able how refuse
    refuses supposed eager excited happy glad keen ready willing unable afraid"""
)


def tag(tokens: Sequence[Token]) -> None:
    last_verb = ""  # The form of the clause's verb, once it has one.
    previous = at(tokens, -1)
    for index, token in enumerate(tokens):
        following = at(tokens, index + 1)
        if token.lower == "'s":
            is_verb = previous.tag not in ("noun", "name") or _closed(following) in _AFTER_IS
            token.tag, token.lower = ("be", "is") if is_verb else ("owns", "'s")
        elif token.tag == "word":
            token.tag = _closed_tag(token, previous, following)
        if token.tag == "word":
            token.form = _form(tokens, index, previous, last_verb)
            token.tag = _TAGS[token.form]
        if token.tag == "verb" or token.tag in AUXILIARIES:
            last_verb = token.form or "v"
        elif token.tag == "subordinator" or token.lower in ("i", "we", "he", "she", "they", ";", ":", "but"):
            last_verb = ""
        if token.tag not in ("adverb", "not", "time", "filler"):
            previous = token


def _closed(token: Token) -> str:
    return grammar.CLOSED.get(token.lower, "") if token.tag == "word" else ""


def _forms(token: Token) -> str:
    if token.tag != "word" or token.lower in grammar.CLOSED:
        return ""
    word = token.lower
    forms = _CORRECTIONS.get(word) or lexicon.parts_of_speech(word)
    if "-" in word and forms[:1] in ("r", "d"):
        return "a"
    return forms or next((guess for ending, guess in _GUESSES.items() if word.endswith(ending)), "n")


def _is_nominal(token: Token) -> bool:
    """Whether a noun phrase may go on with this token."""
    return token.tag == "name" or not (NOUNS | {"a"}).isdisjoint(_forms(token))


def _opens_object(token: Token) -> bool:
    is_pronoun = token.lower in ("me", "him", "us", "them", "it", "you")
    return token.tag == "name" or _closed(token) in ("determiner", "possessive") or is_pronoun


def _closed_tag(token: Token, previous: Token, following: Token) -> str:
    word = token.lower
    if word[0].isdigit():
        return "number"
    if word == "no" and following.lower == "longer":
        return "not"
    if word == "like":
        is_verb = previous.lower in _SUBJECTS - {"it", "that"} | {"to"} or previous.tag in ("do", "modal")
        return "word" if is_verb else "preposition"
    if word == "that" and (previous.tag in ("noun", "name", "adjective", "date") or following.tag == "name"):
        return "subordinator"
    if word in ("this", "that", "these", "those", "her") and not _is_nominal(following):
        return "pronoun"
    if word in ("can", "will", "wait", "right", "longer") and previous.tag in _BEFORE_NOUNS:
        return "word"
    return grammar.CLOSED.get(word, "word")


def _form(tokens: Sequence[Token], index: int, previous: Token, last_verb: str) -> str:
    token, following = tokens[index], at(tokens, index + 1)
    forms = "an" if lexicon.entry(token.lower)[:1] == "J" else _forms(token) or "n"

    def first(wanted: str) -> str:
        return next((form for form in wanted if form in forms), "")

    noun = first("np") or "n"
    modifies = _is_nominal(following) and (_forms(following)[:1] not in ("z", "d") or bool(last_verb))
    modifies |= previous.tag == "determiner" and forms[0] in "ad" and _forms(following) == "v"
    if _is_in_a_row(tokens, index, forms, previous):
        return "a"
    if previous.tag in ("be", "have") and token.lower.endswith(("run", "come")) and not modifies:
        return "d"
    as_thing = "a" if modifies and ("a" in forms or "d" in forms) and forms[0] not in NOUNS else noun
    if forms[0] == "r" and not (previous.tag in _BEFORE_NOUNS and len(forms) > 1):
        return "r"
    if previous.tag == "adjective" and "g" in forms and at(tokens, index - 2).tag in ("be", "adverb"):
        return "g"  # "Is busy painting the shed".
    if previous.tag in _BEFORE_NOUNS:
        return as_thing if first("npg") or modifies or "a" not in forms else "a"
    if previous.tag in ("do", "modal") and first("v"):
        return "v"
    if previous.tag == "be":
        return (first("g") if not modifies or forms[0] == "g" else "") or first("da") or noun
    if previous.tag == "have" and first("d"):
        return "d"
    if previous.lower in _SUBJECTS and first("zdv"):
        return first("zdv")
    is_infinitive = at(tokens, index - 2).lower in _TAKE_A_VERB or forms[0] == "v" or _opens_object(following)
    if previous.lower == "to" and "v" in forms and is_infinitive:
        return "v"
    if previous.tag in ("preposition", "verb", "have"):
        takes_more = _opens_object(following) or modifies or _closed(following) == "preposition"
        if "g" in forms and modifies and previous.tag == "verb" and not _TAKES_A_GERUND.match(previous.lower):
            return "a"  # "Uses breathing exercises".
        if "g" in forms and takes_more and (forms[0] == "g" or _opens_object(following)):
            return "g"
        return as_thing if first("npg") or modifies else forms[0]
    if previous.tag in ("noun", "name", "date"):
        return _after_noun(forms, previous, following, last_verb)
    # After "and" or an aside, as in "Tom, my manager, lives ...", a verb is like the one before.
    is_verb = (forms[0] in VERBS and not first("np")) or _opens_object(following)
    is_verb |= tokens[0].tag == "name" and not last_verb and _closed(following) == "preposition"
    if previous.text in (",", "and", "but") and is_verb and first(last_verb or "zd"):
        return first(last_verb or "zd")
    # "Use the key" and "Use Redis" start with a verb; "Work is hard" and "Support tickets pile up" do not.
    if first("vzdg") and _opens_object(following):
        return next(form for form in forms if form in VERBS)
    if forms[0] in VERBS and first("np") and _closed(following) in AUXILIARIES:
        return noun
    return forms[0]


def _is_in_a_row(tokens: Sequence[Token], index: int, forms: str, previous: Token) -> bool:
    """Whether it is one of the adjectives in "a quiet, welcoming corner"."""
    joint, second, third = (at(tokens, index + ahead) for ahead in (1, 2, 3))
    if previous.text in (",", "and") and at(tokens, index - 2).tag == "adjective":
        return _is_nominal(joint) and not {"a", "d", "g"}.isdisjoint(forms)
    is_placed = previous.tag in _BEFORE_NOUNS or (previous.tag in ("verb", "preposition") and forms[0] != "n")
    is_pair = "a" in forms and joint.text in (",", "and") and "a" in _forms(second)
    return is_placed and is_pair and _is_nominal(third)


def _after_noun(forms: str, noun: Token, following: Token, last_verb: str) -> str:
    """A noun's verb, or the next noun of a compound."""
    as_noun = next((form for form in forms if form in NOUNS), "")
    agreeing = "vd" if noun.form == "p" else "vzd" if noun.tag == "name" else "zd"
    verb = next((form for form in forms if form in agreeing), "")
    if not as_noun:
        return verb or forms[0]
    if "g" in forms and (following.tag == "name" or (noun.tag == "name" and forms[0] == "g")):
        return "g"
    if _closed(following) in AUXILIARIES or following.tag == "mark":
        return verb if verb == forms[0] == "d" else as_noun
    if _opens_object(following) and following.tag != "name":
        return verb or next((form for form in forms if form in VERBS), as_noun)
    is_likely = forms[0] == verb or following.tag == "name" or (noun.tag == "name" and verb != "v")
    if verb and not last_verb and is_likely:
        return verb
    if verb == forms[0] and (verb == "d" or (verb == "z" and noun.tag == "name")):
        return verb
    is_other = forms[0] == "a" or (forms[0] == "g" and _closed(following) == "preposition")
    return forms[0] if is_other else as_noun
