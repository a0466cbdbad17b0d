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
_FIRST_WORDS = word_set("""new north south east west saint st. mount lake fort port cape""")
_INSTITUTIONS = en.ORGANISATION_WORDS | en.PLACE_WORDS
_NAME_LINKS = en.NAME_JOINERS - {"of", "the", "do", "upon", "&"}
_LEADS = _FIRST_WORDS | en.HONORIFICS | _INSTITUTIONS
_GENERAL = word_set("""group team party club band company software systems co""")
_FEASTS = word_set("""easter christmas halloween thanksgiving ramadan diwali passover hanukkah eid""")
_CALENDAR = _FEASTS | {month[:3] for month in en.MONTHS}
_COMMANDS = word_set("""click double-click right-click tap press select choose hit open toggle""")
_ALSO_NAMES = word_set("""mark bill frank will jack rose""")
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
    r"(?:(?:is|was|[,(]) (?:an?|my|our|his|her|their)|the) (?:[\w-]+ ){0,2}?(\w+)(?:$| [^\w ]| and)"
)
_INTRODUCED = re.compile(r"\b(?:my name(?: is| 's)|call me)$")


def with_names(tokens: Sequence[Token], *, casual: bool, is_heading: bool) -> list[Token]:
    """Each name as one token. In `casual` text, a name may lack its capitals."""
    joined: list[Token] = []
    start = 0
    while start < len(tokens):
        end = start
        if tokens[start].tag == "word":
            end = _capitalised_end(tokens, start, is_heading)
            if end == start and casual:
                end = _lower_case_end(tokens, start)
        if end == start:
            joined.append(tokens[start])
        else:
            text = re.sub(" (?=['’]s )", "", " ".join(token.text for token in tokens[start:end]))
            joined.append(Token(text, "name", _type(tokens, start, end, joined, casual)))
        start = max(end, start + 1)
    return joined


def _entry(token: Token) -> str:
    return lexicon.entry(token.lower if token.lower.isascii() else entity_key(token.lower))


def _is_ordinary(token: Token) -> bool:
    word = token.lower
    return word in grammar.CLOSED or word in grammar.VAGUE or bool(lexicon.parts_of_speech(word))


def _has_capital(token: Token) -> bool:
    return token.tag == "word" and token.text != token.text.lower() and token.lower != "i"


def _acts(tokens: Sequence[Token], index: int) -> bool:
    """Whether a verb in the third person stands here, so that the word before is its subject."""
    while grammar.CLOSED.get(word := at(tokens, index).lower) in ("adverb", "not") or word == "no":
        index += 1
    if word in grammar.CLOSED:
        return word in ("is", "was", "has", "had", "does", "did") or grammar.CLOSED[word] == "modal"
    return lexicon.parts_of_speech(word)[:1] in ("z", "d") or word == "'s"


def _capitalised_end(tokens: Sequence[Token], start: int, is_heading: bool) -> int:
    first = tokens[start]
    if not _has_capital(first):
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
    opens, is_closed = at(tokens, start - 1).text in _OPENERS, first.lower in grammar.CLOSED
    if not _is_ordinary(first):
        # "Heyy, ..." and "Soo I ...": an unknown word has its capital from its place.
        after = at(tokens, end)
        exclaims = after.text in ("", ",") or grammar.CLOSED.get(after.lower) in ("pronoun", "determiner")
        is_noise = opens and first.text.istitle() and end == start + 1 and not _entry(first) and exclaims
        return start if is_noise or len(first.text) < 2 else end
    if first.text.isupper() and len(first.text) > 1:  # An acronym, or shouting.
        is_acronym = len(first.text) < 4 and not (lexicon.commonness(first.lower) or is_closed)
        return end if is_acronym or first.text == "US" else start
    if is_closed and not ("G" in _entry(first) and (not opens or _acts(tokens, end))):
        return start
    run = tokens[start:end]
    is_caption = is_heading or (opens and at(tokens, end).text == ":")
    if is_caption and all(_is_ordinary(token) for token in run):
        is_full_name = len(run) == 2 and "G" in _entry(first) and "N" in _entry(run[1])
        return end if is_full_name and lexicon.commonness(run[1].lower) < 2 else start
    if not opens:
        is_vague = first.lower in grammar.VAGUE and at(tokens, start - 1).lower not in ("in", "uses")
        return start if len(run) == 1 and (is_vague or len(first.text) < 2) else end
    # Any word has a capital at the start of a sentence, so what follows it decides.
    if first.lower in _COMMANDS and not _acts(tokens, end):
        return start
    if len(run) > 1 and _has_capital(run[1]) and run[1].lower not in grammar.CLOSED:
        is_name = "G" in _entry(first) or first.lower in _FIRST_WORDS or first.lower in en.HONORIFICS
        is_noun = lexicon.parts_of_speech(first.lower)[:1] in ("n", "a") and first.lower not in grammar.VAGUE
        is_other = lexicon.parts_of_speech(first.lower)[:1] in ("r", "g")
        return end if is_name or is_noun or (_acts(tokens, end) and not is_other) else start
    if len(run) > 1:
        return end if first.lower in _INSTITUTIONS or _acts(tokens, end) else start
    if lexicon.entry(first.lower) in ("n", "nA") and _acts(tokens, end):  # "Kestrel uses Redis."
        return end
    return end if _may_be_a_name(first) and (_acts(tokens, end) or at(tokens, end).text == "and") else start


def _may_be_a_name(token: Token) -> bool:
    """Of an ordinary word, such as "tom", "mark" or "china"."""
    if "G" in _entry(token):
        return lexicon.commonness(token.lower) < 2 or token.lower in _ALSO_NAMES
    return "L" in _entry(token) and lexicon.commonness(token.lower) < 2


def _is_proper(token: Token) -> bool:
    """A word that is nothing but a name."""
    entry = _entry(token)
    return token.tag == "word" and entry[:1] not in ("", "J") and entry != "G" and not _is_ordinary(token)


def _is_unknown(token: Token) -> bool:
    """A word that may be a name, or as well be slang or a slip. A rare given name counts as one."""
    word = token.lower
    if token.tag != "word" or len(word) < 3 or not word[0].isalpha() or _is_ordinary(token):
        return False
    if _entry(token):
        return _entry(token) == "G"
    stem = _SUFFIX.sub("", word)
    is_derived = any(lexicon.parts_of_speech(each) for each in (stem, stem + "e", stem[:-1]) if len(each) > 3)
    is_sayable = not word.isascii() or re.search("[aeiouy]", word)
    return bool(is_sayable) and not is_derived and not re.search(r"(.)\1\1", word)


def _lower_case_end(tokens: Sequence[Token], start: int) -> int:
    first, second = tokens[start], at(tokens, start + 1)
    for length in (3, 2) if entity_key(first.lower) in lexicon.first_words() else ():
        words = tokens[start : start + length]
        if len(words) == length and "L" in lexicon.entry(entity_key(" ".join(t.lower for t in words))):
            return _run_end(tokens, start + length)
    if first.lower in grammar.CLOSED and first.lower != "will":
        return start
    if _entry(first).islower() and first.lower not in _LEADS:
        return start
    before = " ".join(token.lower for token in tokens[max(0, start - 3) : start])
    previous = at(tokens, start - 1).lower
    is_announced = previous in grammar.RELATIVES | {"called", "named"} or _INTRODUCED.search(before)
    if _is_proper(first) and (len(first.lower) > 2 or is_announced or _is_proper(second)):
        return _run_end(tokens, start + 1)
    if _is_unknown(first):
        end = _run_end(tokens, start + 1)
        is_bare = grammar.CLOSED.get(previous) not in ("determiner", "possessive")
        is_placed = _EMPLOYER.search(before) or _WHERE.search(before) or _acts(tokens, end)
        is_placed = is_placed or (_entry(first) == "G" and previous in _MET | {"with", "and", "to"})
        return end if end > start + 1 or is_announced or (is_bare and is_placed) else start
    leads = first.lower in _FIRST_WORDS or first.lower.rstrip(".") in en.HONORIFICS
    if leads and first.lower != "new" and (_is_proper(second) or _is_unknown(second)):
        return _run_end(tokens, start + 2)
    if first.lower in _INSTITUTIONS - _GENERAL and second.lower == "of" and _is_proper(at(tokens, start + 2)):
        return _run_end(tokens, start + 3)
    is_full_name = "G" in _entry(first) and "N" in _entry(second)
    if is_full_name and _is_proper(second) and lexicon.commonness(first.lower) < 3:
        return _run_end(tokens, start + 2)
    if _may_be_a_name(first) and grammar.CLOSED.get(previous) not in ("determiner", "possessive"):
        end = _run_end(tokens, start + 1)
        if "L" in _entry(first):
            return end if previous in ("in", "to", "from", "of", "visited") else start
        has_surname = is_full_name and end > start + 1 and lexicon.parts_of_speech(first.lower)[:1] != "v"
        after = " ".join(token.lower for token in tokens[end : end + 2])
        is_sure = is_announced or has_surname or previous in _MET or _OF_A_PERSON.match(after)
        if first.lower != "will" and (is_sure or (previous in ("", "and", "but", ",") and _does(second))):
            return end
    return start


def _does(token: Token) -> bool:
    return token.lower not in grammar.CLOSED and lexicon.parts_of_speech(token.lower)[:1] in ("z", "d")


def _run_end(tokens: Sequence[Token], end: int) -> int:
    """Where a name in lower case ends: it takes further names, initials and a word such as "university"."""
    limit = end + 4
    while end < limit:
        token, last = at(tokens, end), tokens[end - 1]
        is_surname = "G" in _entry(last) and "N" in _entry(token) and token.lower not in grammar.CLOSED
        is_surname = is_surname and lexicon.commonness(token.lower) < 3 and not _does(token)
        is_link = token.lower in _NAME_LINKS or bool(re.fullmatch(r"\w\.", token.lower))
        if any(token.lower == each.lower for each in tokens[max(0, end - 3) : end]) or token.tag != "word":
            break
        is_link = is_link and not _is_ordinary(at(tokens, end + 1))
        if not (_is_proper(token) or _is_unknown(token) or is_surname or is_link):
            return end + (token.lower in _INSTITUTIONS - _GENERAL)
        end += 1
    return end


def _type(tokens: Sequence[Token], start: int, end: int, earlier: Sequence[Token], casual: bool) -> str:
    run = tokens[start:end]
    words = [token.lower.rstrip(".") for token in run]
    before = " ".join(token.lower for token in tokens[max(0, start - 3) : start])
    previous = at(tokens, start - 1).lower
    if previous in _COMMANDS or previous == ">" or (len(words) > 1 and words[0] in grammar.KINDS):
        return "name"
    if not en.ORGANISATION_WORDS.isdisjoint(words[0 if words[1:2] == ["of"] else 1 :]):
        return "organisation"
    if _EMPLOYER.search(before) and (previous == "at" or "G" not in _entry(run[0])):
        return "organisation"
    if len(words) > 1 and not en.PLACE_WORDS.isdisjoint(words[1:] if "G" in _entry(run[0]) else words):
        return "name" if len(words) == 2 and "G" in _entry(run[0]) else "place"
    if "st" in words[1:-1]:
        return "place"
    if _CALENDAR.issuperset(words) and (len(words) > 1 or words[0] in _FEASTS):
        return "name"
    if len(words) > 1 and words[0] in en.HONORIFICS and ("G" in _entry(run[1]) or not _is_ordinary(run[-1])):
        return "person"
    if len(run) == 1 and _is_a_pet(tokens, start):
        return "animal"
    is_place = "L" in lexicon.entry(entity_key(" ".join(words)))
    if _WHERE.search(before) or (previous == "to" and at(earlier, len(earlier) - 2).type == "place"):
        return "place"
    after = " ".join(token.lower for token in tokens[end : end + 2])
    is_sure = len(run) == 2 and "G" in _entry(run[0]) and _OF_A_PERSON.match(after)  # "Ada Quill works at".
    if previous in ("the", "a", "an", "in") or not (is_sure or _is_like_a_person(run)):
        return "place" if is_place else "name"
    if len(run) == 1 and _is_no_human(tokens, start):
        return "name"
    role = at(tokens, start - 2).lower if previous in (",", "is", "was", "called", "named") else previous
    if role in grammar.RELATIVES or _INTRODUCED.search(before) or _OF_A_PERSON.match(after):
        return "person"
    if is_place:  # Sofia and Austin may be either.
        is_subject = "G" in _entry(run[0]) and previous in ("", "and", "but")
        deed = " ".join(token.lower for token in tokens[end : end + 6])
        return "person" if is_subject and _NO_PLACE_DOES.match(deed) else "place"
    if casual and role in grammar.GREETINGS and not _is_ordinary(run[0]):
        return "person"
    # "Julia packages" and "a dog called Bailey" are not people.
    following = at(tokens, end).lower
    modifies = following not in grammar.CLOSED and lexicon.parts_of_speech(following)[:1] in ("n", "p")
    is_labelled = before.endswith(("called", "named", "named it")) or (
        at(tokens, start - 1).tag == "word"
        and previous not in grammar.CLOSED
        and lexicon.parts_of_speech(previous)[:1] == "n"
        and "H" not in lexicon.entry(previous)
    )
    is_given = "G" in _entry(run[0]) and (len(run) > 1 or not _is_ordinary(run[0]) or _may_be_a_name(run[0]))
    is_company = casual and (previous in _MET or previous == "with")
    is_bare_word = len(run) == 1 and _is_ordinary(run[0]) and not is_company and not _acts(tokens, end)
    is_doubtful = len(run) == 1 and (
        "J" in _entry(run[0])
        or all(t.text.istitle() or t.text == "and" for t in tokens)
        or before.endswith(("been to", "went to"))
    )
    return "person" if is_given and not (modifies or is_labelled or is_bare_word or is_doubtful) else "name"


def _is_a_pet(tokens: Sequence[Token], index: int) -> bool:
    """As in "Luna is my cat" and "we got a pup and named her Molly"."""
    kind = _DESCRIBED.match(" ".join(token.lower for token in tokens[index + 1 : index + 7]))
    before = tokens[max(0, index - 8) : index]
    is_named = any(token.lower in ("name", "names", "named", "called") for token in before[-4:])
    nouns = [Token(kind[1], "word")] if kind else reversed(before) if is_named else []
    return next((noun.being for noun in nouns if noun.being), "") == "animal"


def _is_no_human(tokens: Sequence[Token], index: int) -> bool:
    """Of a lone name: a team's, or a nationality."""
    previous, following = at(tokens, index - 1).lower, at(tokens, index + 1).lower
    is_nationality = "J" in _entry(tokens[index]) and previous in ("is", "was", "am", "are")
    return is_nationality or not {"vs", "vs.", "/"}.isdisjoint((previous, following))


def _is_like_a_person(run: Sequence[Token]) -> bool:
    """Up to four words of letters, where an ordinary word after the first is also a surname."""
    return len(run) <= 4 and all(
        re.fullmatch(r"[^\W\d_]+(?:['’-][^\W\d_]+)*\.?", token.text)
        and (len(token.text) < 3 or not token.text.isupper())
        and token.lower not in ("of", "the", "&")
        and (not _is_ordinary(token) or {"G", "N"} & set(_entry(token)) or token.lower in en.NAME_JOINERS)
        and (token is run[0] or token.text not in ("CI", "AI", "DB", "OS", "JS"))
        for token in run
    )
