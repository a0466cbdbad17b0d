"""Dates as people and spreadsheets write them. One that can be read two ways is never guessed.

dateparser is not used: it guesses at 01/02/2024 and "CST".
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone

from dateutil import parser

from graphmem.errors import InvalidInputError
from graphmem.files.date_words import in_numbers, zone_offset
from graphmem.ledger import inputs

ORDERS = ("dmy", "mdy", "ymd")
_ISO = "Write it as 2024-05-31 or 2024-05-31T09:30:00+02:00"
_NUMERIC = re.compile(r"(?<![\d:./-])(\d{1,2})([-/. ]) ?(\d{1,2})\2 ?(\d{4}|\d{2})(?![\d:])")
_CHINESE = re.compile(r"(\d{4}) ?年 ?(\d\d?) ?月 ?(\d\d?) ?[日号]?")
_SPREADSHEET_EPOCH = datetime(1899, 12, 30, tzinfo=UTC)


def order_shown(values: Iterable[object]) -> str | None:
    """The order of day and month, if some date in a file leaves no doubt and none contradicts it."""
    found = (_NUMERIC.search(value) for value in values if isinstance(value, str))
    orders = {_only_order(match) for match in found if match} - {None}
    return orders.pop() if len(orders) == 1 else None


def parse_date(value: object, order: str | None = None) -> datetime:
    """It keeps its UTC offset. A time with no zone is UTC."""
    text = " ".join(str(value).split()).lstrip("'")
    try:
        try:
            parsed = _parse(text, order)
        except parser.ParserError:
            parsed = _parse(in_numbers([text], strict=True)[0], order)
        inputs.timestamp(parsed, "The date")
    except _Ambiguous as doubt:
        raise InvalidInputError(f"The date {text[:40]!r} can be read {doubt}.") from None
    except (ValueError, ArithmeticError):
        raise InvalidInputError(
            f"{text[:40]!r} is not a whole date that graphmem can read. {_ISO}."
        ) from None
    return parsed.replace(tzinfo=timezone(parsed.utcoffset() or timedelta()))


class _Ambiguous(Exception):
    pass


def _parse(text: str, order: str | None) -> datetime:
    if len(text) > 80:
        raise ValueError
    if re.fullmatch(r"\d+([.,]\d+)?", text):
        return _number(text.replace(",", "."))
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = _NUMERIC.sub(lambda match: _as_iso(match, order), _CHINESE.sub(r"\1-\2-\3 ", text), count=1)
    # dateutil takes the sign of "GMT+2" the POSIX way round, which is not what people mean.
    text = re.sub(r"(?:GMT|UTC)(?=[+-]\d)", "", text)
    # It also fills in what is missing from a default, so two defaults show whether anything is.
    first, second = (
        parser.parse(text, default=datetime.combine(default, time.min), tzinfos=_zone)
        for default in (date(2000, 1, 1), date(2004, 3, 3))
    )
    if first != second:
        raise ValueError
    return first


def _number(text: str) -> datetime:
    """A date with no separators, such as 202405311200, a spreadsheet's serial number, or Unix time."""
    if re.fullmatch(r"(19|20)(\d\d){3,6}", text):
        with suppress(ValueError):
            compact = datetime.fromisoformat(f"{text[:8]}T{text[8:] or '00'}")
            if len(text) == 10:
                raise _Ambiguous(f"as a day and an hour, or as Unix time. {_ISO}")
            return compact
    digits = len(text.partition(".")[0])
    if digits == 5:
        return _SPREADSHEET_EPOCH + timedelta(seconds=round(float(text) * 86400))
    # Twelve digits that start like a year are a mistyped date, and not a millisecond in 1976.
    if digits in (9, 10, 13) or (digits == 12 and not text.startswith(("19", "20"))):
        return inputs.moment(float(text) / (1000 if digits > 10 else 1))
    raise ValueError


def _only_order(match: re.Match[str]) -> str | None:
    return "dmy" if int(match[1]) > 12 else "mdy" if int(match[3]) > 12 else None


def _as_iso(match: re.Match[str], order: str | None) -> str:
    first, second, last = int(match[1]), int(match[3]), int(match[4])
    if order is None or (order == "ymd" and len(match[4]) == 4):
        # Nobody writes the month first with dots.
        order = _only_order(match) or ("dmy" if first == second or match[2] == "." else None)
    if order is None:
        raise _Ambiguous("day first or month first. Say which with --date-order dmy or --date-order mdy")
    orders = {"dmy": (last, second, first), "mdy": (last, first, second), "ymd": (first, second, last)}
    year, month, day = orders[order]
    return date(year if year > 99 else year + (2000 if year < 69 else 1900), month, day).isoformat()


def _zone(name: str | None, offset: int | None) -> int | None:
    if offset is None and name and (offset := zone_offset(name)) is None:
        raise ValueError
    return offset
