"""Cuts prose into sentences of tokens."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from graphmem.extraction import english as en
from graphmem.extraction import lexicon
from graphmem.extraction.dates import CALENDAR_DATE, RELATIVE_DATE
from graphmem.extraction.text import UNSPACED, WORD, word_set
from graphmem.graph import Entity

_LONGEST_NAME = 80
_LONGEST_SENTENCE = 300  # Tokens.
_TOKEN = re.compile(
    rf"""(?P<title>[“"](?=[A-Z])[^"“”\n]{{2,60}}[”"])
      | ``?(?P<code>[^`\n]+)``?
      | (?P<link>https?://\S+|\S+@\S+\.\w+)
      | (?P<word>(?:[A-Za-z]\.){{2,}}|(?i:[a-hj-z]|{"|".join(sorted(en.ABBREVIATIONS))})\.(?=\ \w)
          | {WORD}(?:(?:[-_]|\.(?=[a-z0-9])|['’](?![sS]\b)){WORD})*(?:\+\+|\#)?)
      | (?P<unspaced>[{UNSPACED}]+)
      | (?P<stop>[.!?…]+(?!\w)|[\[\]。！？])
      | (?P<mark>['’][sS]\b|\S)""",
    re.VERBOSE,
)
# "Sun Li" is a name, and "sat" a verb.
_SHORT_WEEKDAY = re.compile(
    r"\b(?i:(?:last|next|this) )?(?:(?i:mon|tues?|weds|thu(?:rs?)?|fri)|Wed|Sat|(?<!he )Sun)\b"
    r"(?! (?!Jan|Feb|Mar|Apr|May|Ju[nl]|Aug|Sep|Oct|Nov|Dec)[A-Z][a-z])"
)
_ADVERBIALS = re.compile(
    r"\b(?:these days|nowadays|right now|at the moment|so far|by default|in fact|of course"
    r"|(?<!\w )(?:heads up|(?:it )?turns out(?: that)?))\b",
    re.IGNORECASE,
)
_OTHER_PETS = word_set("kitty turtle bunny labrador cockatiel")  # The lexicon has another sense first.
_CONTRACTION = re.compile(r"(.+?)(n't|'m|'re|'ve|'ll|'d)")
_IN_FULL = {"n't": "not", "'m": "am", "'re": "are", "'ve": "have", "'ll": "will", "'d": "would"}
_NEGATED = word_set("do does did is are was were has have had would could should")
_SPELLED_OUT = {
    **{f"{verb}nt": f"{verb} not" for verb in _NEGATED},
    **dict.fromkeys(("can't", "cant", "cannot"), "can not"),
    **dict.fromkeys(("won't", "wont"), "will not"),
    **{"ain't": "is not", "im": "i am", "ive": "i have", "u": "you", "ur": "your", "em": "them"},
    **{f"{word}s": f"{word} is" for word in ("that", "there", "what", "he", "she")},
    **{"gonna": "going to", "wanna": "want to", "gotta": "have to", "bc": "because", "cuz": "because"},
}


@dataclass(slots=True)
class Token:
    """A word, a mark, or several words that act as one.

    `tag` starts as "word", "mark", "time", "date" or "name". `tagging` gives each word its part of speech,
    and `things` joins a noun phrase into a "thing".
    """

    text: str
    tag: str
    type: str = ""
    """Its type as an entity. Empty if it names nothing, as "a lot" and "some stuff" do."""
    form: str = ""
    """A noun's or a verb's letter in the lexicon."""
    determiner: str = ""
    owner: Token | None = None
    role: str = ""
    """What a name is said to be: "sister" in "my sister Ana"."""
    inner: Sequence[Entity] = ()
    lower: str = field(init=False)

    def __post_init__(self) -> None:
        self.lower = self.text.lower().replace("’", "'")

    @property
    def is_name(self) -> bool:
        return self.type not in ("", "phrase", "date")

    @property
    def head(self) -> str:
        return self.lower.rpartition(" ")[2]

    @property
    def being(self) -> str:
        """Whether its last noun is one for a "person" or an "animal"."""
        entry = lexicon.entry(self.head)
        is_a_pet = "A" in entry or self.head.removesuffix("s") in _OTHER_PETS
        return "animal" if is_a_pet else "person" * ("H" in entry)

    def entities(self) -> list[Entity]:
        own = [Entity(self.text, self.type)] if self.type else []
        return [*(self.owner.entities() if self.owner else []), *self.inner, *own]


EDGE = Token("", "mark")


def at(tokens: Sequence[Token], index: int) -> Token:
    return tokens[index] if 0 <= index < len(tokens) else EDGE


def sentences(text: str) -> Iterator[tuple[list[Token], str]]:
    """Each sentence, with the marks that end it."""
    sentence: list[Token] = []
    for token in _tokens(text):
        if token.tag != "stop":
            sentence.append(token)
        if sentence and (token.tag == "stop" or len(sentence) == _LONGEST_SENTENCE):
            yield sentence, token.text if token.tag == "stop" else "?"  # What is cut short states nothing.
            sentence = []


def _tokens(text: str) -> Iterator[Token]:
    start = 0
    for date in CALENDAR_DATE.finditer(text):
        if text.count("`", 0, date.start()) % 2 == 0:
            yield from _plain_tokens(text[start : date.start()])
            yield Token(date[0], "date", "date")
            start = date.end()
    yield from _plain_tokens(text[start:])
    yield Token("", "stop")


def _plain_tokens(text: str) -> Iterator[Token]:
    # "Last week" is another week in each memory, so it would join memories that share nothing.
    text = RELATIVE_DATE.sub(lambda date: date[0] if date[0].lower() in en.WEEKDAYS else " \0 ", text)
    text = _ADVERBIALS.sub(" \0 ", _SHORT_WEEKDAY.sub(" \0 ", text)).replace(" w/ ", " with ")
    for match in _TOKEN.finditer(text):
        kind = str(match.lastgroup)
        found = match[kind]
        if kind == "word" and len(found) <= _LONGEST_NAME:
            yield from _words(found)
        elif kind == "title" and found.count(" ") < 8 and not re.search(r"\b(?:I|[Yy]ou)\b ?[a-z'’]", found):
            yield Token(found[1:-1].strip(" ,."), "name", "title")
        elif kind == "code" and re.fullmatch(r"[-@.\w/]{0,3}[^\W\d][-@.\w/:]{1,40}(?:\(\))?", found):
            yield Token(found, "name", "name")
        elif kind in ("stop", "mark"):
            yield Token(found, "time" if found == "\0" else kind)
        else:
            yield Token("~", "other")


def _words(written: str) -> Iterator[Token]:
    lower = written.lower().replace("’", "'")
    if lower in en.WEEKDAYS:
        yield Token(written, "date", "date")
    elif lower in _SPELLED_OUT:
        yield from (Token(word, "word") for word in _SPELLED_OUT[lower].split())
    elif short := _CONTRACTION.fullmatch(lower):
        yield from (Token(written[: short.end(1)], "word"), Token(_IN_FULL[short[2]], "word"))
    else:
        yield Token(written, "word")
