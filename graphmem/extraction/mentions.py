"""Reads a sentence as a row of entities with plain words between them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphmem.extraction import english as en
from graphmem.extraction.cjk import read_unspaced
from graphmem.extraction.dates import CALENDAR_DATE, RELATIVE_DATE
from graphmem.extraction.text import UNSPACED, WORD

_LONGEST_NAME = 80
_LONGEST_PHRASE = 3
_NOT_A_THING = en.STOP_WORDS | en.VAGUE_WORDS
_MID_ADVERBS = frozenset({"also", "always", "never", "often", "just", "still", "now", "only", "sometimes"})
_TOKEN = re.compile(
    rf"""(?P<quoted>[“"](?=[A-Z])[^"“”\n]{{2,60}}[”"]|[《『][^《》『』\n]{{1,40}}[》』])
      | (?P<link>https?://\S+)
      | (?P<word>(?:[A-Z]\.){{2,}}|(?:[A-Z]|{"|".join(map(str.title, sorted(en.ABBREVIATIONS)))})\.(?=\ \w)
          | {WORD}(?:(?:[-_]|\.(?=[a-z0-9])|['’](?!s\b)){WORD})*(?:\+\+|\#)?)
      | (?P<unspaced>[{UNSPACED}]+)
      | (?P<stop>[.!?](?!\w)|[\n。！？])
      | (?P<mark>['’]s\b|\S)""",
    re.VERBOSE,
)


@dataclass(frozen=True, slots=True)
class Token:
    """A stretch of a sentence. Its kind is an entity's type, or "word", "verb" or "mark"."""

    text: str
    kind: str

    @property
    def lower(self) -> str:
        return self.text.lower().replace("’", "'")

    @property
    def is_entity(self) -> bool:
        return self.kind not in ("word", "verb", "mark")


_EDGE = Token("", "mark")


def read_sentences(text: str) -> Iterator[list[Token]]:
    """Each sentence of a text, with its entities joined up and typed."""
    sentence: list[Token] = []
    for token in _tokens(text):
        if token.kind != "stop":
            sentence.append(token)
        elif sentence:
            yield _with_phrases(_with_names(sentence))
            sentence = []


def _tokens(text: str) -> Iterator[Token]:
    start = 0
    for date in CALENDAR_DATE.finditer(text):
        yield from _plain_tokens(text[start : date.start()])
        yield Token(date[0], "date")
        start = date.end()
    yield from _plain_tokens(text[start:])
    yield Token("", "stop")


def _plain_tokens(text: str) -> Iterator[Token]:
    # "Last week" is another week in each memory, so it would join memories that share nothing.
    text = RELATIVE_DATE.sub(lambda date: date[0] if date[0].lower() in en.WEEKDAYS else " ~ ", text)
    for match in _TOKEN.finditer(text):
        found, kind = match[0], str(match.lastgroup)
        if kind == "unspaced":
            yield from (Token(*piece) for piece in read_unspaced(found))
        elif kind == "quoted":
            yield Token(found[1:-1].strip(" ,."), "title")
        elif kind == "link" or len(found) > _LONGEST_NAME:
            yield Token("~", "mark")
        else:
            yield Token(found, "date" if found.lower() in en.WEEKDAYS else kind)


def _at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else _EDGE


def _is_capitalised(token: Token) -> bool:
    return token.kind == "word" and not token.text.islower() and token.text != token.text.lower()


def _is_grammar(word: str) -> bool:
    return word in _NOT_A_THING or word.endswith("n't") or word.partition("'")[0] in en.STOP_WORDS


def _starts_name(tokens: Sequence[Token], index: int) -> bool:
    token, following = tokens[index], _at(tokens, index + 1)
    if not _is_capitalised(token):
        return False
    word = token.lower
    opens = _at(tokens, index - 1).text in ("", ":", "-", "–", "—", "~", '"', "“", "*", "[", "•")
    if token.text.isupper() and len(word) > 1:
        return word not in en.VAGUE_WORDS
    if _is_grammar(word):
        continues = _is_capitalised(following) and not _is_grammar(following.lower)
        return continues and (word == "new" or (not opens and word in en.VAGUE_WORDS))
    if not opens or not token.text.istitle():
        return True
    # Any word has a capital at the start of a sentence, so what follows it decides.
    if word in en.VERBS:
        return False
    after = following.lower
    if after in _MID_ADVERBS or after.endswith("ly"):
        after = _at(tokens, index + 2).lower
    if _is_capitalised(following) and not _is_grammar(after):
        return True
    if after in (":", "'s"):
        return True
    is_subject = after in en.LINKING_VERBS or after in en.VERBS or after.endswith(("ed", "s", "n't"))
    return (
        is_subject or after in ("and", "(", ",", "of", "will", "can", "cannot", "did")
    ) and not word.endswith(("ing", "ly", "ed"))


def _name_end(tokens: Sequence[Token], start: int) -> int:
    end = start + 1
    while end - start < 8:
        ahead = end
        while ahead - end < 2 and _at(tokens, ahead).text in en.NAME_JOINERS:
            ahead += 1
        token = _at(tokens, ahead)
        if not _is_capitalised(token) or token.lower in en.FIRST_PERSON or _at(tokens, end).text == "the":
            break
        end = ahead + 1
    return end


def _with_names(tokens: Sequence[Token]) -> list[Token]:
    joined: list[Token] = []
    start = 0
    while start < len(tokens):
        if _starts_name(tokens, start):
            end = _name_end(tokens, start)
            words = [token.text for token in tokens[start:end]]
            kind = _name_type(words, joined[-2:], tokens[end : end + 1])
            joined.append(Token(" ".join(words), kind if len(words) > 1 or len(words[0]) > 1 else "word"))
        else:
            end = start + 1
            joined.append(tokens[start])
        start = end
    return joined


def _name_type(name: Sequence[str], before: Sequence[Token], after: Sequence[Token]) -> str:
    words = [word.lower().rstrip(".") for word in name]
    previous, following = _at(before, len(before) - 1).lower, [token.lower for token in after]
    if len(words) > 1 and words[0] in en.HONORIFICS:
        return "person"
    if len(words) > 1 and not en.ORGANISATION_WORDS.isdisjoint(words):
        return "organisation"
    if words[-1] in en.PLACES or (len(words) > 1 and not en.PLACE_WORDS.isdisjoint(words)):
        return "place"
    if previous in ("is", "was", "called", "named") and before[0].lower in en.ROLES:
        return "person"
    speaks = not before and following[:1] == [":"]
    is_addressed = previous == "," and not after and len(words) == 1 and not before[0].is_entity
    if (
        speaks
        or is_addressed
        or previous in en.ROLES
        or (previous != "the" and not en.PERSON_VERBS.isdisjoint(following))
    ):
        return "person"
    lead_in = " ".join(token.lower for token in before)
    if re.fullmatch(r"(work\w*|job|intern\w*) (at|for)|employed by", lead_in):
        return "organisation"
    if re.fullmatch(r"(liv\w+|born|based|located|city|town) in|(moved?|trip|flew|travel\w*) to", lead_in):
        return "place"
    return "name"


def _kind_of_word(word: str, previous: Token, following: Token) -> str:
    """Whether a word outside any name is a verb, part of a phrase, or neither."""
    if word in en.VERBS and word not in en.STOP_WORDS:
        # "The report", "a support group" and "the billing report is late" use the word as a noun.
        after_noun = previous.kind == "phrase"
        ends_subject = following.lower in en.LINKING_VERBS or following is _EDGE
        is_noun = previous.lower in en.DETERMINERS or previous.lower == "'s" or (after_noun and ends_subject)
        return "phrase" if is_noun and word not in en.VAGUE_WORDS and not word.endswith("ed") else "verb"
    if _is_grammar(word) or len(word) < 3 or not any(map(str.isalpha, word)):
        return "word"
    if word.endswith("ed") and not word.endswith("eed") and len(word) > 4:
        return "verb"
    if word.endswith("ly") and not word.endswith(("mily", "bly", "pply")):
        return "word"
    # "Is allergic to" says how two things are related, and is not a third.
    if previous.lower in en.LINKING_VERBS and following.lower in en.PREPOSITIONS:
        return "verb"
    takes_object = following.lower in en.DETERMINERS
    return "verb" if takes_object and word.endswith(("s", "ing")) else "phrase"


def _with_phrases(tokens: Sequence[Token]) -> list[Token]:
    joined: list[Token] = []
    phrase: list[str] = []
    previous = _EDGE
    for index, token in enumerate([*tokens, _EDGE]):
        is_word = token.kind == "word" and not re.match(f"[{UNSPACED}]", token.text)
        if is_word:
            token = Token(token.text, _kind_of_word(token.lower, previous, _at(tokens, index + 1)))
        if is_word and token.kind == "phrase":
            phrase.append(token.text)
        else:
            if phrase:
                joined.append(Token(" ".join(phrase[-_LONGEST_PHRASE:]), "phrase"))
            joined.append(token)
            phrase = []
        previous = token
    return joined[:-1]
