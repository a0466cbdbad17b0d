"""Dates as people write them, in English, Chinese and Japanese."""

from __future__ import annotations

import itertools
import re

from graphmem.extraction.english import MONTHS, WEEKDAYS

_MONTH = "|".join([*MONTHS, "sept", *(month[:3] for month in MONTHS)])
_FULL_MONTH = "|".join(MONTHS)
_WEEKDAY = "|".join(WEEKDAYS)
_DAY = r"(?:[12]\d|3[01]|0?[1-9])(?:st|nd|rd|th)?"
_YEAR = r"(?:1\d|20)\d\d"
_SEASON = "spring|summer|autumn|fall|winter"
_COUNT = r"\d{1,3}|an?|one|two|three|four|five|six|seven|eight|nine|ten|(?:a )?few|(?:a )?couple(?: of)?"


def _any(words: str) -> str:
    return "|".join(words.split())


def _after(words: str, gap: str = "[ ]") -> str:
    """A pattern for the place after one of these words. Each length needs a look-behind of its own."""
    by_length = itertools.groupby(sorted(words.split(), key=len), len)
    return "(?:" + "|".join(rf"(?<=\b(?:{'|'.join(same)}){gap})" for _, same in by_length) + ")"


# Four digits are as often a locker, a ticket or a price. Anything can be numbered, so the patterns
# below list what marks a year, and a number after any other word is not one.
_TIME_WORDS = """in since during until till throughout year years circa early late mid born died dated
    founded fiscal fy q1 q2 q3 q4 en em nel dal im jahr jahre seit depuis desde sinds roku tahun năm
    в عام سنة"""
_YEARLY = """taxes return report review plan plans goals budget season election elections census olympics
    games cup final championship contest festival conference expo christmas easter eve holiday holidays
    vacation trip edition spring summer autumn fall winter"""
_LEADING_WORDS = "the a an my our your his her their that this from by before after between around through"
_AMOUNTS = "price cost total sum fee rent salary budget balance deposit payment value limit number code pin"
_NUMBERED = "locker room ticket port gate seat flight order invoice code pin extension error"
_UNITS = """dollar euro pound buck yen yuan rupee franc peso cent usd eur gbp chf jpy cny inr rmb kr percent
    km kilometre kilometer metre meter mile ft feet kg kilo gram mg ml litre liter lb kcal calorie watt rpm
    px pixel kb mb gb byte ms second minute hour hr step word page line row item unit piece point token"""
UNITS = frozenset(_UNITS.split())
_BARE_YEAR = rf"""(?={_YEAR})(?<![€£¥₹₩№])(?:
        {_after(_TIME_WORDS, "[ -]")} | (?<=year:\ ) | (?<=year\ is\ ) | (?<=year\ was\ )
      | (?<=[在于从自]) | (?=\d{{4}}(?:\ ?년|\ (?:{_any(_YEARLY)})\b)) | (?<=\d{{4}}–) | (?<=\d{{4}}\ [–-]\ )
      | (?!\d\d00)(?:  # A round number needs one of the surer marks above.
            {_after(_LEADING_WORDS)} | {_after(_YEARLY)} | {_after("for")}(?=20[0-4])
          | {_after("of")}(?!{_after(_AMOUNTS, "[ ]of[ ]")})
          | (?<=\d{{4}}\ (?:to|or|vs)\ ) | (?<=\d{{4}}\ and\ ) | (?<=back\ to\ )
          | (?<=(?<!\bit)(?<!that)['’]s\ ) | (?=\d{{4}}\ ?[–-]\ ?{_YEAR})
          | (?:^ | (?<=[\n(\[“"*。，]) | (?<=[,.!?*(-]\ ))(?!{_after(_NUMBERED + " no nr", "[^a-z0-9]{2}")})
        )
    ){_YEAR}(?!\ ?[%€$£元块円원号號室房个米호번]|[\ -](?:{_any(_UNITS)}|{_any(_NUMBERED)})s?\b)"""

CALENDAR_DATE = re.compile(
    rf"""(?:(?<![a-z0-9.:/#$-]) | (?<=mid-) | (?<=late-) | (?<=early-))(?:
        {_YEAR}[-/]\d\d?[-/]\d\d?
      | {_YEAR}\ ?年(?:\ ?\d\d?\ ?月(?:\ ?\d\d?\ ?[日号])?)? | \d\d?月(?:\d\d?[日号])?
      | (?: {_DAY}\ (?:of\ )?(?:{_MONTH})(?:,?\ {_YEAR})?
          | (?:{_MONTH})\.?\ {_DAY}(?:,\ ?{_YEAR}|\ {_YEAR})?
          | (?:{_MONTH}|{_SEASON}),?\ (?:of\ )?{_YEAR}
          | (?<=[a-z]\ )(?=(?-i:[A-Z]))(?:{_FULL_MONTH})(?!\ (?-i:[A-Z][a-z]))
          | (?<=\bin\ )(?:{_FULL_MONTH})
          | {_BARE_YEAR}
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
