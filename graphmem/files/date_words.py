"""Dates and times in any language, by the Unicode CLDR's words for months, times of day and zones."""

from __future__ import annotations

import functools
import re
import unicodedata
import zoneinfo
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta

from babel import Locale, localedata
from babel.core import get_global

Phrase = tuple[str, ...]
Meaning = int | frozenset[int]
"""A month, or the hours of a part of the day."""
CLOCK = (
    r"(?<![\d.:])(\d\d?)(?:[:.]|\s?h\s?|[시時时点]\s?)(\d\d|\d(?=[분分]))"
    r"(?:(?:[:.]|[분分]\s?)(\d\d?))?(?![\d/]|\.\d)"
)
MARKS = "\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069"
"""Invisible characters that set the direction of writing."""
_DATE = re.compile(r"(?<![\d:])(\d{1,4})([-/.年년]) ?(\d\d?)(?:\2|[月월]) ?(\d{1,4})(?![\d:])\.?")
_ZONE = re.compile(r"(?:GMT|UTC) ?[-+−]\d\d?(?::?\d\d)?|\b(?:[A-Z]{2,4}[TZ]|MSK|UTC|WI[A-Z]{1,2})\b")
# As in e-mail dates, though PST is also Manila's.
_ZONE_HOURS = {"UTC": 0, "GMT": 0, "Z": 0, "EST": -5, "EDT": -4, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7}
# A character of East Asia, or a run of letters with South Asia's vowel signs.
_WORD = re.compile(r"[\u2e80-\ud7af]|(?:(?![\d_\u2e80-\ud7af])[\w\u0900-\u109f])+")


def in_numbers(stamps: Sequence[str], *, strict: bool = False) -> list[str]:
    """Each as a numeric date and a 24-hour time, or unchanged if it is not one. They share a language.

    Other words, such as "at", are passed over. Unless `strict`, so is an unknown zone.
    """
    plain = [re.sub(f"[{MARKS}]", "", unicodedata.normalize("NFKC", stamp)) for stamp in stamps]
    words = [tuple(_WORD.findall(_ZONE.sub(" ", stamp).casefold())) for stamp in plain]
    meanings = _meanings(frozenset(words))
    return [
        _in_numbers(text, meanings[own], strict) or stamp
        for stamp, text, own in zip(stamps, plain, words, strict=True)
    ]


def _in_numbers(text: str, meanings: set[Meaning], strict: bool) -> str | None:
    zone = ""
    if found := _ZONE.search(text):
        text, zone = text.replace(found[0], " "), found[0].replace(" ", "").replace("−", "-")
    if zone.isalpha() and not strict and zone_offset(zone) is None:
        zone = ""
    if date := _DATE.search(text):
        text = text.replace(date[0], " ", 1)
    clock = re.search(CLOCK, text)
    numbers = [int(each) for each in re.findall(r"\d+", text.replace(clock[0], " ") if clock else text)]
    months = [each for each in meanings if isinstance(each, int)]
    if date and not numbers:
        day = (date[2] if date[2].isascii() else "-").join(_digits(date[n]) for n in (1, 3, 4))
    elif len(numbers) == 2 and len(months) == 1 and (max(numbers) > 1000 or not strict):
        number, year = numbers[::-1] if numbers[0] > 31 else numbers
        day = f"{year + 2000 * (year < 100)}-{months[0]}-{number}"
    elif len(numbers) == 3 and numbers[2] > 1000 and not strict:  # The month's name is a word and a number.
        day = ".".join(map(str, numbers))
    else:
        return None
    if not clock:
        return day
    hour, parts = int(clock[1]), [each for each in meanings if isinstance(each, frozenset)]
    if parts and hour <= 12:
        early, late = (min(_distance(hour % 12 + half, part) for part in parts) for half in (0, 12))
        if early == late:
            return None
        hour = hour % 12 + 12 * (late < early)
    return f"{day} {hour:02}:{int(clock[2]):02}:{int(clock[3] or 0):02} {zone}".strip()


def _digits(number: str) -> str:
    return str(int(number)).zfill(len(number))


def _distance(hour: int, part: frozenset[int]) -> int:
    return min(min((hour - other) % 24, (other - hour) % 24) for other in part)


@functools.lru_cache(maxsize=1000)
def _meanings(stamps: frozenset[Phrase]) -> dict[Phrase, set[Meaning]]:
    """What the words of each stamp mean, in the languages that know most of all the words."""

    def phrases(language: str, words: Phrase) -> list[Phrase]:
        runs = (words[a:b] for a in range(len(words)) for b in range(a + 1, len(words) + 1))
        known = sorted(filter(_vocabulary(language).__contains__, runs), key=len, reverse=True)
        found: list[Phrase] = []
        for phrase in known:
            found += [phrase] * all(set(phrase).isdisjoint(longer) for longer in found)
        return found

    def known(language: str) -> int:
        return sum(len("".join(phrase)) for words in stamps for phrase in phrases(language, words))

    is_english = known("en") == sum(len("".join(words)) for words in stamps)
    scores = Counter({name: known(name) for name in (["en"] if is_english else _languages())})
    best = [name for name, score in scores.items() if score == max(scores.values())]
    return {w: {_vocabulary(name)[p] for name in best for p in phrases(name, w)} for w in stamps}


@functools.cache
def _languages() -> list[str]:
    """Those that are official somewhere. Loading them takes about a second."""
    spoken = (each for where in get_global("territory_languages").values() for each in where.items())
    return sorted({name for name, use in spoken if use["official_status"] and localedata.exists(name)})


@functools.cache
def _vocabulary(language: str) -> dict[Phrase, Meaning]:
    locale = Locale.parse(language)
    hours = {"am": frozenset(range(12)), "pm": frozenset(range(12, 24))}
    for name, (rule, *_) in locale.day_period_rules.get(None, {}).items():
        start = rule.get("from", rule.get("at", 0)) // 3600
        length = (rule["before"] // 3600 - start) % 24 if "before" in rule else 1
        hours[name] = frozenset((start + n) % 24 for n in range(length or 24))
    found: dict[Phrase, Meaning] = {}
    for context in ("stand-alone", "format"):
        for width in ("wide", "abbreviated"):
            named = [*locale.day_periods[context][width].items(), *locale.months[context][width].items()]
            for key, name in named:
                phrase = tuple(_WORD.findall(unicodedata.normalize("NFKC", name).casefold()))
                meaning = key if isinstance(key, int) else hours.get(key)
                if isinstance(meaning, frozenset) and isinstance(other := found.get(phrase), frozenset):
                    meaning |= other  # "Afternoon" may also be the word for p.m.
                if meaning and not re.search(r"\d", name):
                    found[phrase] = found[("".join(phrase),)] = meaning
    if language == "en":
        found |= {("a", "m"): hours["am"], ("p", "m"): hours["pm"], ("sept",): 9}
    return found


def zone_offset(name: str) -> int | None:
    """In seconds. None for a name that no zone has, or several, such as IST."""
    offsets = {timedelta(hours=_ZONE_HOURS[name])} if name in _ZONE_HOURS else _zones()[name]
    return int(min(offsets).total_seconds()) if len(offsets) == 1 else None


@functools.cache
def _zones() -> defaultdict[str, set[timedelta]]:
    found, regions = defaultdict[str, set[timedelta]](set), get_global("meta_zones")
    for key in zoneinfo.available_timezones():
        for month in (1, 7):
            moment = datetime(2025, month, 1, tzinfo=zoneinfo.ZoneInfo(key))
            found[moment.tzname() or ""].add(moment.utcoffset() or timedelta())
            for language in ("de", "pt"):  # They have names of their own, such as MEZ and BRT.
                short = Locale(language).meta_zones.get(regions.get(key), {}).get("short", {})
                if name := short.get("daylight" if moment.dst() else "standard"):
                    found[name].add(moment.utcoffset() or timedelta())
    return found
