"""Gives each word of an English sentence its part of speech, from the lexicon and the words beside it."""

from __future__ import annotations

from collections.abc import Sequence

from graphmem.extraction import grammar, lexicon
from graphmem.extraction.text import word_set
from graphmem.extraction.tokens import Token, at

NOUNS, VERBS = frozenset("np"), frozenset("vzdg")
AUXILIARIES = frozenset({"be", "have", "do", "modal"})
_TAGS = dict.fromkeys(NOUNS, "noun") | dict.fromkeys(VERBS, "verb") | {"a": "adjective", "r": "adverb"}
_SUBJECTS = word_set("""i we you they he she it who which that""")
_BEFORE_NOUNS = frozenset({"determiner", "possessive", "adjective", "number", "owns"})
_READY = word_set("""eager excited happy glad keen ready willing unable afraid""")
_TAKE_A_VERB = word_set(
    """want wants wanted need needs needed plan plans planned planning used like likes love loves hope
    hopes hoping try tries tried trying decided have has had prefer prefers started able how refuse
    refuses supposed"""
)


def tag(tokens: Sequence[Token]) -> None:
    last_verb = ""  # The form of the clause's verb, once it has one.
    previous = at(tokens, -1)
    for index, token in enumerate(tokens):
        following = at(tokens, index + 1)
        if token.lower == "'s":
            is_verb = previous.tag not in ("noun", "name") or _closed(following) in (
                "determiner",
                "not",
                "possessive",
            )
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
    guess = (
        "r" if word.endswith("ly") else "d" if word.endswith("ed") else "gn" if word.endswith("ing") else "n"
    )
    return lexicon.parts_of_speech(word) or ("p" if word.endswith("s") else guess)


def _is_nominal(token: Token) -> bool:
    """Whether a noun phrase may go on with this token."""
    return token.tag == "name" or not (NOUNS | {"a"}).isdisjoint(_forms(token))


def _opens_object(token: Token) -> bool:
    return (
        token.tag == "name"
        or _closed(token) in ("determiner", "possessive")
        or token.lower in ("me", "him", "us", "them", "it", "you")
    )


def _closed_tag(token: Token, previous: Token, following: Token) -> str:
    word = token.lower
    if word[0].isdigit():
        return "number"
    if word == "no" and following.lower == "longer":
        return "not"
    if word == "longer" and previous.tag != "determiner":
        return "adverb"
    if word == "like":
        is_verb = (
            previous.lower in _SUBJECTS - {"it", "that"}
            or previous.tag in ("do", "modal")
            or previous.lower == "to"
        )
        return "word" if is_verb else "preposition"
    if word == "that" and previous.tag in ("noun", "name", "adjective", "date"):
        return "subordinator"
    if word in ("this", "that", "these", "those", "her") and not _is_nominal(following):
        return "pronoun"
    if word in ("can", "will") and previous.tag in _BEFORE_NOUNS:
        return "word"
    return grammar.CLOSED.get(word, "word")


def _form(tokens: Sequence[Token], index: int, previous: Token, last_verb: str) -> str:
    token, following = tokens[index], at(tokens, index + 1)
    forms = "v" if token.lower == "like" else _forms(token) or "n"
    if lexicon.entry(token.lower)[:1] == "J":
        forms = "an"

    def first(wanted: str) -> str:
        return next((form for form in wanted if form in forms), "")

    noun = first("np") or "n"
    modifies = _is_nominal(following) and (_forms(following)[:1] not in ("z", "d") or bool(last_verb))
    as_thing = "a" if modifies and ("a" in forms or "d" in forms) and forms[0] not in NOUNS else noun
    if forms[0] == "r" and not (previous.tag in _BEFORE_NOUNS and len(forms) > 1):
        return "r"
    if previous.tag in _BEFORE_NOUNS:
        return as_thing if first("npg") or modifies or "a" not in forms else "a"
    if previous.tag in ("do", "modal") and first("v"):
        return "v"
    if previous.tag == "be":
        return (first("g") if not modifies or forms[0] == "g" else "") or first("da") or noun
    if previous.tag == "have" and first("d"):
        return "d"
    if previous.lower in _SUBJECTS and previous.tag != "determiner" and first("vzd"):
        return first("dv" if previous.lower in ("i", "we", "you", "they") else "zdv") or forms[0]
    if previous.lower == "to" and "v" in forms:
        is_wanted = at(tokens, index - 2).lower in _TAKE_A_VERB or at(tokens, index - 2).lower in _READY
        if is_wanted or forms[0] == "v" or _opens_object(following):
            return "v"
    if previous.tag in ("preposition", "verb", "have"):
        takes_more = _opens_object(following) or modifies or _closed(following) == "preposition"
        if "g" in forms and takes_more and (forms[0] == "g" or _opens_object(following)):
            return "g"
        return as_thing if first("npg") or modifies else forms[0]
    if previous.tag in ("noun", "name", "date"):
        return _after_noun(forms, previous, following, last_verb)
    if (
        previous.text == ","
        and not last_verb
        and at(tokens, index - 2).lower in grammar.RELATIVES
        and first("zd")
    ):
        return first("zd")  # "Tom, my manager, lives ..."
    if previous.tag == "conjunction" or previous.text == ",":
        if (
            last_verb
            and last_verb in forms
            and ((forms[0] in VERBS and not first("np")) or _opens_object(following))
        ):
            return last_verb
        if first("zd") and forms[0] in "zd" and (last_verb in ("z", "d") or not first("np")):
            return forms[0]
    # "Use the key" and "Use Redis" start with a verb; "Work is hard" and "Support tickets pile up" do not.
    if first("vzdg") and _opens_object(following):
        return next(form for form in forms if form in VERBS)
    if forms[0] in VERBS and first("np") and _closed(following) in AUXILIARIES:
        return noun
    return as_thing if forms[0] == "a" and modifies else forms[0]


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
    if (
        verb
        and not last_verb
        and (forms[0] == verb or following.tag == "name" or (noun.tag == "name" and verb != "v"))
    ):
        return verb
    if verb == forms[0] and (verb == "d" or (verb == "z" and noun.tag == "name")):
        return verb
    return (
        forms[0] if forms[0] == "a" or (forms[0] == "g" and _closed(following) == "preposition") else as_noun
    )
