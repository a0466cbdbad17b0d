"""Dates as people and spreadsheets write them. One that can be read two ways is never guessed.

dateparser is not used: it guesses at 01/02/2024 and "CST", and takes seconds to load its languages.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta

from dateutil import parser

from graphmem.errors import InvalidInputError
from graphmem.ledger import inputs

ORDERS = ("dmy", "mdy", "ymd")
_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([-/.]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_CHINESE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)
# The zone names that e-mail dates use. Other abbreviations each stand for several zones.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}


def order_shown(values: Iterable[object]) -> str | None:
    """The order of day and month, if some date in a file leaves no doubt and none contradicts it."""
    found = (_NUMERIC.search(value) for value in values if isinstance(value, str))
    orders = {_only_order(match) for match in found if match} - {None}
    return orders.pop() if len(orders) == 1 else None


def parse_date(value: object, order: str | None = None) -> datetime:
    """A time with no zone is UTC."""
    if (match := _NUMERIC.search(str(value))) and not (order := _order_of(match, order)):
        raise InvalidInputError(
            f"The date {str(value)[:40]!r} can be read day first or month first. "
            "Say which with --date-order dmy or --date-order mdy."
        )
    try:
        return inputs.moment(inputs.timestamp(_parse(value, order), "The date"))
    except (ValueError, OverflowError):
        raise InvalidInputError(
            f"{str(value)[:40]!r} is not a whole date that graphmem can read. "
            "Write it as 2024-05-31 or 2024-05-31T09:30:00+02:00."
        ) from None


def _parse(value: object, order: str | None) -> datetime:
    if isinstance(value, date):
        return value if isinstance(value, datetime) else datetime.combine(value, time.min)
    text = " ".join(str(value).split()).lstrip("'")
    if len(text) > 80:
        raise ValueError
    if re.fullmatch(r"\d{5}([.,]\d+)?", text):
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text.replace(",", ".")) * 86400))
    if re.fullmatch(r"\d{9,10}(\.\d+)?|\d{12,13}", text):
        return inputs.moment(float(text) / (1000 if float(text) > 1e11 else 1))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _NUMERIC.sub(r"\1/\3/\4", _CHINESE.sub(r"\1-\2-\3 ", text), count=1)
    style = (
        parser.parserinfo(dayfirst=order == "dmy", yearfirst=order == "ymd")
        if _NUMERIC.search(text)
        else None
    )
    # dateutil takes the sign of "GMT+2" the POSIX way round, which is not what people mean.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    # It also fills in what is missing from a default, so two defaults show whether anything is.
    first, second = (
        parser.parse(text, style, default=datetime.combine(default, time.min), tzinfos=_zone)
        for default in (date(2000, 1, 1), date(2004, 3, 3))
    )
    if first != second:
        raise ValueError
    # dateutil would take 70 for 2070.
    return first if first.year < 2069 or str(first.year) in text else first.replace(year=first.year - 100)


def _only_order(match: re.Match[str]) -> str | None:
    return "dmy" if int(match[1]) > 12 else "mdy" if int(match[3]) > 12 else None


def _order_of(match: re.Match[str], order: str | None) -> str | None:
    if order is None or (order == "ymd" and len(match[4]) == 4):
        # Nobody writes the month first with dots.
        return _only_order(match) or ("dmy" if int(match[1]) == int(match[3]) or match[2] == "." else None)
    return order


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is not None or name is None:
        return offset
    if name not in _ZONE_HOURS:
        raise ValueError
    return _ZONE_HOURS[name] * 3600
