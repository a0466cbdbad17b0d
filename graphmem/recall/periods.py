"""Turns the times that a text names into periods. Every time here is local: UTC plus its offset."""

from __future__ import annotations

import functools
import re
from datetime import UTC, date, datetime, timedelta
from typing import NamedTuple

from graphmem.extraction.dates import CALENDAR_DATE, RELATIVE_DATE
from graphmem.extraction.english import MONTHS, WEEKDAYS
from graphmem.recall.weights import DAY

_EPOCH = date(1970, 1, 1)
_YEARS_BACK = 10
_SEASONS = {"spring": 3, "summer": 6, "autumn": 9, "fall": 9, "winter": 12}
_MONTH_NUMBERS = {name[:3]: number for number, name in enumerate(MONTHS, 1)}
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten")
_COUNTS = {word: count for count, word in enumerate(_NUMBERS, 1)} | {"couple": 2, "few": 3}
_UNIT_DAYS = {"day": 1, "week": 7, "weekend": 7, "month": 30, "year": 365}
_CJK_STEPS = {"前": -2, "昨": -1, "去": -1, "上": -1, "先": -1, "今": 0, "本": 0, "明": 1, "来": 1, "下": 1}
_CJK_UNITS = {"天": "day", "日": "day", "周": "week", "週": "week", "期": "week", "月": "month", "年": "year"}
_STEPS = {"yesterday": -1, "last": -1, "past": -1, "tomorrow": 1, "next": 1}


class Period(NamedTuple):
    """From `start` up to `end`, in epoch seconds."""

    start: float
    end: float


def asked_periods(query: str, now: float) -> list[Period]:
    """The periods that a query names. "In May" is May of any recent year."""
    today = _day_of(now)
    periods = relative_periods(query, now)
    for match in CALENDAR_DATE.finditer(query):
        for year in range(today.year - _YEARS_BACK, today.year + 2):
            periods += _calendar(match[0].lower(), year)
    return sorted(set(periods))


def calendar_periods(name: str, at: float) -> list[Period]:
    """The period of a date entity, in the year of `at` unless it has its own."""
    match = CALENDAR_DATE.search(f"in {name}")
    return list(_calendar(match[0].lower(), _day_of(at).year)) if match else []


def relative_periods(text: str, at: float) -> list[Period]:
    """The periods of expressions such as "last week", as said at the time `at`."""
    return [_relative(match[0].lower(), _day_of(at)) for match in RELATIVE_DATE.finditer(text)]


def _day_of(seconds: float) -> date:
    # Kept clear of the calendar's ends, so that "999 years ago" is still a date.
    return _EPOCH + timedelta(days=min(max(seconds // DAY, -300_000), 2_000_000))


def _days(first: date, count: int) -> Period:
    start = (first - _EPOCH).days * DAY
    return Period(start, start + count * DAY)


def _months(year: int, first: int, count: int) -> Period:
    """Month 0 is the December before, and month 13 the January after."""
    starts = (divmod(year * 12 + month - 1, 12) for month in (first, first + count))
    return Period(*(datetime(year, month + 1, 1, tzinfo=UTC).timestamp() for year, month in starts))


@functools.lru_cache(maxsize=4096)
def _calendar(written: str, year: int) -> tuple[Period, ...]:
    numbers = [int(number) for number in re.findall(r"\d+", written)]
    year = max(numbers) if numbers and max(numbers) >= 1000 else year
    small = [number for number in numbers if number < 1000]
    for word in re.findall("[a-z]{3,}", written):
        if word in _SEASONS:
            return (_months(year, _SEASONS[word], 3),)
        small.insert(0, _MONTH_NUMBERS.get(word[:3], 0))
    if not small:
        return (_months(year, 1, 12),)
    try:
        first = date(year, small[0], small[1] if small[1:] else 1)
    except ValueError:
        return ()
    return (_days(first, 1) if small[1:] else _months(year, first.month, 1),)


def _relative(written: str, today: date) -> Period:
    if written[0] in _CJK_STEPS:
        return _stepped(_CJK_UNITS[written[-1]], _CJK_STEPS[written[0]], today)
    said = written.split()
    if said[-1] == "ago" or (len(said) > 2 and said[0] in _STEPS):
        counts = (int(word) if word.isdecimal() else _COUNTS.get(word) for word in said)
        count = next(filter(None, counts), 1)
        if said[-1] == "ago":
            return _stepped(said[-2].removesuffix("s"), -count, today)
        length = count * _UNIT_DAYS.get(said[-1].removesuffix("s"), 1)
        return _days(today - timedelta(length), length + 1)
    if said[0] == "past" and said[-1] in _UNIT_DAYS:
        return _days(today - timedelta(_UNIT_DAYS[said[-1]]), _UNIT_DAYS[said[-1]] + 1)
    return _stepped(said[-1], _STEPS.get(said[0], 0), today)


def _stepped(unit: str, step: int, today: date) -> Period:
    """The day, week, month or the like that is `step` of them from the present one."""
    monday = today - timedelta(today.weekday())
    if unit in WEEKDAYS:
        ahead = WEEKDAYS.index(unit) - today.weekday()
        return _days(today + timedelta(ahead % 7 or 7 if step > 0 else -(-ahead % 7 or -7 * step)), 1)
    if unit in _SEASONS:
        is_over = _SEASONS[unit] + 3 <= today.month
        return _months(today.year + (0 if step < 0 and is_over else step), _SEASONS[unit], 3)
    if unit == "week":
        return _days(monday + timedelta(7 * step), 7)
    if unit == "weekend":
        return _days(monday + timedelta(7 * step + 5), 2)
    if unit == "month":
        return _months(today.year, today.month + step, 1)
    if unit == "year":
        return _months(today.year + step, 1, 12)
    return _days(today + timedelta(step), 1)
