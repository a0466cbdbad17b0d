"""What the finders share. A finder takes text and yields the spans that hold its category.

Every repeat in a finder's patterns is bounded or cannot restart inside itself, so time stays linear.
"""

from __future__ import annotations

import re

Span = tuple[int, int]

# Finders see an earlier placeholder as a run of NULs. It counts as part of a word, so that redacting one
# value does not turn its neighbour into a match.
MASK = "\0"
# A number that stands alone, and is not a piece of a word, a decimal, a version or a longer id.
# Chinese sets no spaces around numbers, so `\b` would not do.
START = r"(?<![A-Za-z0-9\0])(?<![0-9][-.])"
END = r"(?![A-Za-z0-9\0])(?![-.][0-9])"
# What may stand between a name and its value, as in "the PIN for my card is: ".
IS = r"(?:[ ](?:is|was|ist|es|est|è|é)(?:[ ]now|[ ]still)?|'s|[是为])"
SIGNS = r"""[ :=\#"'*(-]{0,5}"""
WHICH = r"(?:[ ](?:for|to|of|on)(?:[ ][a-z'-]{1,20}){1,4}?)"

_REFERENCE = re.compile(
    r"(?:\b(?:order|invoice|tracking|ticket|serial|part|model|item|sku|isbn|imei|ref|reference|build|version"
    r"|transaction|confirmation|booking|commit|timestamp|ord|inv)"
    r"(?:[ _]?(?:number|no\.?|id|code))?(?: is| was)?"
    r"|(?:订单|单号|发票|编号|流水|序列)号?码?[是为]?)[ :#=\"'-]{0,4}\Z",
    re.IGNORECASE,
)
_DAY, _MONTH, YEAR = r"(?:[0-2]?\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_TIME = r"(?:[01]?\d|2[0-3])[:. ]?[0-5]\d"
DATE = (
    rf"(?:{YEAR}[-./ ]{_MONTH}[-./ ]{_DAY}"
    rf"|(?:{_DAY}[-./ ]{_MONTH}|{_MONTH}[-./ ]{_DAY})(?:[-./ ]{YEAR}|[-./]\d\d))"
)
DATE_OR_TIME = re.compile(
    rf"{DATE}(?:[T ](?:{_TIME}|\d\d?)(?::\d\d)?Z?)?|{YEAR}[-/](?:{_MONTH}|[QH]\d)"
    rf"|\d\d?[-/]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{{0,6}}[-/]{YEAR}"
    r"|\d\d?(?::\d\d){1,2}(?:[ap]m)?|\d\d?(?:\.\d\d)?[ap]m|\d\d?(?:st|nd|rd|th)|\d\d?/\d\d?",
    re.IGNORECASE,
)


def follows(cue: re.Pattern[str], text: str, position: int) -> bool:
    """Whether `cue` matches in the few words before `position`."""
    return cue.search(text, max(0, position - 48), position) is not None


def is_reference(text: str, position: int) -> bool:
    """Whether the number at `position` is introduced as an order number or the like."""
    return follows(_REFERENCE, text, position)


def digits_of(text: str) -> str:
    return re.sub(r"[^0-9]", "", text)
