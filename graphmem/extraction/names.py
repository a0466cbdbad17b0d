"""Finds the names in an English sentence, with capitals or without, and says what each one names."""

from __future__ import annotations

import re
from collections.abc import Sequence

from graphmem.extraction import english as en
from graphmem.extraction import grammar, lexicon
from graphmem.extraction.text import word_set
from graphmem.extraction.tokens import Token, at
from graphmem.graph import entity_key

_LONGEST = 8
_OPENERS = frozenset({"", ":", "-", "–", "—", '"', "“", "•"})
_GENERAL = word_set("""group team party club band company co systems software state""")
_INSTITUTIONS = (en.ORGANISATION_WORDS | en.PLACE_WORDS) - _GENERAL
_NAME_LINKS = en.NAME_JOINERS - {"of", "the", "do", "upon", "&"}
_TITLES = en.HONORIFICS | {"st", "saint", "mount", "lake"}
_FEASTS = word_set("""easter christmas halloween thanksgiving ramadan diwali passover hanukkah eid""")
_CALENDAR = _FEASTS | {month[:3] for month in en.MONTHS}
_COMMANDS = word_set("""click double-click right-click tap press select choose hit open toggle""")
_ALSO_NAMES = word_set("""mark bill frank will jack rose""")
_NAMING = word_set("""called named""")
_MET = grammar.GREETINGS | {"met", "married", "told", "asked"}
_SUFFIX = re.compile(r"(?:e?s|ing|e?d|ly|er|ness|ful|less|ish|able|y)$")
_EMPLOYER = re.compile(r"\b(?:(?:work(?:s|ed|ing)?|job|intern\w*) (?:at|for)|(?:employed|hired) by)$")
_WHERE = re.compile(
    r"\b(?:(?:liv(?:e|es|ed|ing)|born|based|located|city|town|up) in"
    r"|(?:mov(?:e|es|ed|ing)|relocat\w+|trip|flew|travel\w*) (?:back )?(?:to|from))$"
)
_OF_A_PERSON = re.compile(r"(?:said|married|was born|li(?:ves|ved) in|work(?:s|ed) at|is allergic)\b")
_NO_PLACE_DOES = re.compile(
    r"(?:and \S+ (?:\S+ )?)?(?:(?:\w+ly|almost|just|also|still|never|no longer|used to|might|may|will) )?"
    r"(?:(?:mov|liv|lik|lov|hat|manag)e[sd]?|(?:work|join|ask|want|start)(?:s|ed)?|quit|left|told|thinks)\b"
)
_DESCRIBED = re.compile(
    r"(?:(?:is|was|[,(]) (?:an?|my|our|his|her|their)|the) (?:[\w-]+ ){0,2}?(\w+)(?:$| \W| and)"
)
_INTRODUCED = re.compile(r"\b(?:my name(?: is| 's)|call me)$")


def with_names(tokens: Sequence[Token], *, casual: bool, is_heading: bool) -> list[Token]:
    """Each name as one token. In `casual` text, a name may lack its capitals."""
    joined: list[Token] = []
    start = 0
    while start < len(tokens):
        end = _capitalised_end(tokens, start, is_heading)
        if end == start and casual:
            end = _lower_case_end(tokens, start)
        if end == start:
            joined.append(tokens[start])
        else:
            text = re.sub(" (?=['’]s )", "", " ".join(token.text for token in tokens[start:end]))
            joined.append(Token(text, "name", _type(tokens, start, end)))
        start = max(end, start + 1)
    return joined


def _entry(token: Token) -> str:
    return lexicon.entry(token.lower if token.lower.isascii() else entity_key(token.lower))


def _is_ordinary(token: Token) -> bool:
    return token.lower in grammar.CLOSED or bool(lexicon.parts_of_speech(token.lower))


def _words(tokens: Sequence[Token], start: int, end: int) -> str:
    return " ".join(token.lower for token in tokens[max(0, start) : end])


def _has_capital(token: Token) -> bool:
    return token.tag == "word" and token.text != token.text.lower() and token.lower != "i"


def _is_verb(token: Token) -> bool:
    """Whether it is likeliest a main verb in the third person."""
    return token.lower not in grammar.CLOSED and lexicon.parts_of_speech(token.lower)[:1] in ("z", "d")


def _verb_at(tokens: Sequence[Token], index: int) -> bool:
    """Whether a verb or an auxiliary comes next, so that the word before is its subject."""
    while grammar.CLOSED.get(word := at(tokens, index).lower) in ("adverb", "not") or word == "no":
        index += 1
    is_auxiliary = word in ("is", "was", "has", "had", "does", "did", "'s")
    return is_auxiliary or grammar.CLOSED.get(word) == "modal" or _is_verb(at(tokens, index))


def _capitalised_end(tokens: Sequence[Token], start: int, is_heading: bool) -> int:
    """Where the name that starts here ends. If none does, `start`."""
    if not _has_capital(tokens[start]):
        return start
    end = start + 1
    while end - start < _LONGEST:
        ahead = end
        while ahead - end < 2 and at(tokens, ahead).text in en.NAME_JOINERS:
            ahead += 1
        ahead += at(tokens, end).lower == "'s" and _entry(tokens[end - 1])[:1] == "p"  # "Women's League".
        if not _has_capital(at(tokens, ahead)) or at(tokens, end).text == "the":
            break
        end = ahead + 1
    return end if _is_a_name(tokens, start, end, is_heading) else start


def _is_a_name(tokens: Sequence[Token], start: int, end: int, is_heading: bool) -> bool:
    """Of a run of capitalised words."""
    first, after, is_lone = tokens[start], at(tokens, end), end == start + 1
    opens, is_closed = at(tokens, start - 1).text in _OPENERS, first.lower in grammar.CLOSED
    is_vague = first.lower in grammar.VAGUE and at(tokens, start - 1).lower not in ("in", "uses")  # Nice, Go.
    if is_lone and (len(first.text) < 2 or is_vague):
        return False
    if not _is_ordinary(first):  # In "Heyy, ..." and "Soo I ...", the capital is only the sentence's.
        exclaims = after.text in ("", ",") or grammar.CLOSED.get(after.lower) in ("pronoun", "determiner")
        return not (opens and is_lone and exclaims and first.text.istitle() and not _entry(first))
    if first.text.isupper() and len(first.text) > 1:  # An acronym, or shouting.
        is_common = is_closed or lexicon.commonness(first.lower)
        return first.text == "US" or (len(first.text) < 4 and not is_common)
    is_caption = (is_heading or (opens and after.text == ":")) and not _is_a_full_name(tokens, start)
    if (is_closed and "G" not in _entry(first)) or (is_caption and all(map(_is_ordinary, tokens[start:end]))):
        return False
    if not opens:
        return True
    # Any word has a capital at the start of a sentence, so what follows it decides.
    is_subject = _verb_at(tokens, end)
    if is_lone:
        is_rare = lexicon.entry(first.lower) in ("n", "nA")  # "Kestrel uses Redis."
        return (is_rare and is_subject) or (_may_be_a_name(first) and (is_subject or after.text == "and"))
    likeliest = lexicon.parts_of_speech(first.lower)[:1]
    if first.lower in _COMMANDS or likeliest in ("r", "g") or (is_closed and not is_subject):
        return False
    is_telling = first.lower == "new" or first.lower not in grammar.VAGUE
    is_noun = is_telling and (likeliest in ("n", "a") or "G" in _entry(first))
    return is_subject or (is_noun and _has_capital(tokens[start + 1])) or first.lower in _INSTITUTIONS


def _may_be_a_name(token: Token) -> bool:
    """Of an ordinary word, such as "tom", "mark" or "china"."""
    if "G" in _entry(token):
        return lexicon.commonness(token.lower) < 2 or token.lower in _ALSO_NAMES
    return "L" in _entry(token) and lexicon.commonness(token.lower) < 2


def _is_a_full_name(tokens: Sequence[Token], start: int) -> bool:
    """A given name and a surname, though either may be an ordinary word: "Rose Miller", "grace kelly"."""
    first, last = tokens[start], at(tokens, start + 1)
    is_given = "G" in _entry(first) and (lexicon.commonness(first.lower) < 3 or first.lower in _ALSO_NAMES)
    is_surname = "N" in _entry(last) and lexicon.commonness(last.lower) < 2
    return is_given and is_surname and last.lower not in grammar.CLOSED


def _is_name_word(token: Token) -> bool:
    """A word that is only a name, or an unknown one that does not come from an ordinary word."""
    word = token.lower
    if token.tag != "word" or not word[0].isalpha() or _is_ordinary(token) or word in grammar.VAGUE:
        return False
    if entry := _entry(token):
        return entry[0] != "J"
    stem = _SUFFIX.sub("", word)
    is_derived = any(lexicon.parts_of_speech(each) for each in (stem, stem + "e", stem[:-1]) if len(each) > 3)
    return len(word) > 2 and not is_derived


def _lower_case_end(tokens: Sequence[Token], start: int) -> int:
    """As `_capitalised_end`, for a name with no capital."""
    first = tokens[start]
    if first.tag != "word" or first.lower in grammar.CLOSED:
        return start
    rest = start + 1 + (first.lower in _INSTITUTIONS and at(tokens, start + 1).lower == "of")
    if (rest > start + 1 or first.lower.rstrip(".") in _TITLES) and _is_name_word(at(tokens, rest)):
        return _run_end(tokens, rest)  # "university of leeds", "dr patel".
    for end in (start + 3, start + 2):
        if end <= len(tokens) and "L" in lexicon.entry(entity_key(_words(tokens, start, end))):
            return _run_end(tokens, end)
    if _is_a_full_name(tokens, start) and _is_name_word(tokens[start + 1]):
        return _run_end(tokens, start + 2)
    if not (_is_name_word(first) or _may_be_a_name(first)):
        return start
    end, before = _run_end(tokens, start + 1), _words(tokens, start - 3, start)
    previous = at(tokens, start - 1).lower
    if previous in grammar.RELATIVES | _NAMING or _INTRODUCED.search(before):
        return end
    is_bare = grammar.CLOSED.get(previous) not in ("determiner", "possessive")
    if not _is_ordinary(first) and _entry(first) not in ("", "G"):
        is_name = len(first.text) > 2
    elif not _is_ordinary(first):  # It may as well be slang or a typo.
        is_placed = _EMPLOYER.search(before) or _WHERE.search(before) or _verb_at(tokens, end)
        is_placed = is_placed or (_entry(first) == "G" and previous in _MET | {"with", "and", "to"})
        is_name = end > start + 1 or bool(is_bare and is_placed)
    elif "L" in _entry(first):
        is_name = previous in ("in", "to", "from", "of", "visited")
    else:
        is_subject = previous in ("", "and", "but", ",") and _is_verb(at(tokens, end))
        is_name = is_subject or previous in _MET or (is_bare and end > start + 1)
    return end if is_name else start


def _run_end(tokens: Sequence[Token], start: int) -> int:
    """Where a name in lower case ends: it takes further names, and a word such as "university"."""
    for end in range(start, start + 4):
        token = at(tokens, end)
        is_surname = _is_a_full_name(tokens, end - 1) and not _is_verb(token)
        is_link = token.lower in _NAME_LINKS and not _is_ordinary(at(tokens, end + 1))
        if not (_is_name_word(token) or is_surname or is_link):
            return end + (token.lower in _INSTITUTIONS)
    return start + 4


def _type(tokens: Sequence[Token], start: int, end: int) -> str:
    """The type that the name's own words give it, or the words before it."""
    run, before = tokens[start:end], _words(tokens, start - 3, start)
    words, previous = [token.lower.rstrip(".") for token in run], at(tokens, start - 1).lower
    is_given, is_lone = "G" in _entry(run[0]), len(run) == 1
    is_a_day = _CALENDAR.issuperset(words) and (not is_lone or words[0] in _FEASTS)
    if previous in _COMMANDS or words[0] in grammar.KINDS or is_a_day:
        return "name"
    if not en.ORGANISATION_WORDS.isdisjoint(words[0 if words[1:2] == ["of"] else 1 :]):
        return "organisation"
    if _EMPLOYER.search(before) and (previous == "at" or not is_given):
        return "organisation"
    if not is_lone and not en.PLACE_WORDS.isdisjoint(words):
        return "name" if len(run) == 2 and is_given else "place"
    if not is_lone and words[0] in en.HONORIFICS and ("G" in _entry(run[1]) or not _is_ordinary(run[-1])):
        return "person"
    if is_lone and _is_a_pet(tokens, start):
        return "animal"
    if _WHERE.search(before):
        return "place"
    is_place = "L" in lexicon.entry(entity_key(" ".join(words)))
    return "person" if _is_a_person(tokens, start, end, is_place) else "place" if is_place else "name"


def _is_a_person(tokens: Sequence[Token], start: int, end: int, is_place: bool) -> bool:
    run, before, after = tokens[start:end], _words(tokens, start - 3, start), _words(tokens, end, end + 6)
    previous, following = at(tokens, start - 1).lower, at(tokens, end).lower
    is_given, is_lone = "G" in _entry(run[0]), len(run) == 1
    if previous in ("the", "a", "an", "in") or not {"vs", "vs.", "/"}.isdisjoint((previous, following)):
        return False
    is_sure = len(run) == 2 and is_given and _OF_A_PERSON.match(after)  # "Ada Quill works at".
    if not (is_sure or _is_like_a_person(run)) or (is_lone and "J" in _entry(run[0])):
        return False
    role = at(tokens, start - 2).lower if previous in (",", "is", "was", *_NAMING) else previous
    if role in grammar.RELATIVES or _INTRODUCED.search(before) or _OF_A_PERSON.match(after):
        return True
    if is_place:  # Sofia and Austin may be either.
        return is_given and previous in ("", "and", "but") and bool(_NO_PLACE_DOES.match(after))
    if role in grammar.GREETINGS and not _is_ordinary(run[0]):
        return True
    # "Julia packages" and "the band Travis" are not people.
    modifies = following not in grammar.CLOSED and lexicon.parts_of_speech(following)[:1] in ("n", "p")
    is_labelled = previous not in grammar.CLOSED and lexicon.parts_of_speech(previous)[:1] == "n"
    if modifies or previous in _NAMING or (is_labelled and "H" not in lexicon.entry(previous)):
        return False
    if is_lone and _is_ordinary(run[0]):
        return is_given and _may_be_a_name(run[0]) and (previous in _MET | {"with"} or _verb_at(tokens, end))
    return is_given


def _is_a_pet(tokens: Sequence[Token], index: int) -> bool:
    """As in "Luna is my cat" and "we got a pup and named her Molly"."""
    kind = _DESCRIBED.match(_words(tokens, index + 1, index + 7))
    before = tokens[max(0, index - 8) : index]
    is_named = any(token.lower in ("name", "names", *_NAMING) for token in before[-4:])
    nouns = [Token(kind[1], "word")] if kind else reversed(before) if is_named else []
    return next((noun.being for noun in nouns if noun.being), "") == "animal"


def _is_like_a_person(run: Sequence[Token]) -> bool:
    """Up to four words of letters, where an ordinary word after the first is also a surname."""
    return len(run) <= 4 and all(
        re.fullmatch(r"[^\W\d_]+(?:['’-][^\W\d_]+)*\.?", token.text)
        and not re.fullmatch("[A-Z]{2,}|of|the", token.text)
        and (not _is_ordinary(token) or {"G", "N"} & set(_entry(token)))
        for token in run
    )
