"""Dates as people write them, in English, Chinese and Japanese."""

from __future__ import annotations

import re

from graphmem.extraction.english import MONTHS, WEEKDAYS

_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_FULL_MONTH = "|".join(MONTHS)
_WEEKDAY = "|".join(WEEKDAYS)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_SEASON = "spring|summer|autumn|fall|winter"
_COUNT = r"\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|(?:a )?few|(?:a )?couple(?: of)?"

CALENDAR_DATE = re.compile(
    rf"""(?<![a-z0-9.:/#$-])(?:
        {_YEAR}[-/]\d\d?[-/]\d\d?
      | {_YEAR}\ ?年(?:\ ?\d\d?\ ?月(?:\ ?\d\d?\ ?[日号])?)? | \d\d?月(?:\d\d?[日号])?
      | (?: {_DAY}\ (?:of\ )?(?:{_MONTH})(?:,?\ {_YEAR})?
          | (?:{_MONTH})\.?\ {_DAY}(?:,\ ?{_YEAR}|\ {_YEAR})?
          | (?:{_MONTH}|{_SEASON}),?\ (?:of\ )?{_YEAR}
          | (?<=[a-z]\ )(?=(?-i:[A-Z]))(?:{_FULL_MONTH})(?!\ (?-i:[A-Z][a-z]))
          | (?<=\bin\ )(?:{_FULL_MONTH})
          | {_YEAR}
        )(?![a-z0-9]|[.,]\d)
    )""",
    re.IGNORECASE | re.VERBOSE,
)
"""A day, month or year by its name or number."""

RELATIVE_DATE = re.compile(
    rf"""\b(?: yesterday | today | tonight | tomorrow
      | (?:last|past|this|next)\ (?:night|morning|evening|weekend|week|month|year|{_SEASON}|{_WEEKDAY})
      | (?:last|past)\ (?:{_COUNT})\ (?:day|week|month|year)s
      | (?:{_COUNT})\ (?:day|weekend|week|month|year)s?\ ago
      | (?:{_WEEKDAY})
    )\b | [前昨今明]天 | [昨今明]日 | [去昨今明来]年 | [上本下]个?(?:周|星期|月) | [先今来][週月]""".replace(
        _COUNT, _COUNT.replace(" ", r"\ ")
    ),
    re.IGNORECASE | re.VERBOSE,
)
"""A time that depends on when it was said, such as "last week"."""
