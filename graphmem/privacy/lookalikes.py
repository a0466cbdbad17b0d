"""Tells a secret, a phone number, an email address or an id from ordinary text of the same shape."""

from __future__ import annotations

import re

from graphmem.privacy.fields import is_readable, is_secret_field
from graphmem.privacy.spans import follows

_DAY, _MONTH, _YEAR = r"(?:[0-2]?\d|3[01])", r"(?:0?[1-9]|1[0-2])", r"(?:19|20)\d\d"
_TIME = r"(?:[01]?\d|2[0-3])[:. ]?[0-5]\d"
_DATE = (
    rf"(?:{_YEAR}[-./ ]{_MONTH}[-./ ]{_DAY}"
    rf"|(?:{_DAY}[-./ ]{_MONTH}|{_MONTH}[-./ ]{_DAY})(?:[-./ ]{_YEAR}|[-./]\d\d))"
)
_WHEN = re.compile(
    rf"{_DATE}(?:[T ](?:{_TIME}|\d\d?)(?::\d\d)?Z?)?|{_YEAR}[-/](?:{_MONTH}|[QH]\d)"
    rf"|\d\d?[-/]?(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{{0,6}}[-/]{_YEAR}"
    r"|\d\d?(?::\d\d){1,2}(?:[ap]m)?|\d\d?(?:\.\d\d)?[ap]m|\d\d?(?:st|nd|rd|th)|\d\d?/\d\d?",
    re.IGNORECASE,
)
_UNIT = re.compile(
    r" ?[年月次位天元人个条]|[ -](?:char(?:acter)?|digit|letter|bit|byte|time|minute|hour|day|week|month|year"
    r"|view|unit|user|row|dollar|euro|won|yen|rupee)s?\b| ?(?:USD|EUR|GBP|CNY|[kMG]B|km|kg)\b"
)

_NAME_BEGINS = re.compile(r"(?:[A-Za-z0-9]{1,20} )?[A-Za-z0-9_-]{0,40}\Z")
_CHANGED = re.compile(
    r"\b(?:reset|changed?|updated?|rotated?|renewed|forgot)\b(?: [\w'-]{1,20}){0,3} \Z", re.IGNORECASE
)
_AMOUNT = re.compile(r"\d{1,4}(?:-\d{1,3})?\+?")
_VERSION = re.compile(r"v?\d{1,3}(?:\.\d{1,3}){1,2}")
_DESCRIPTION = re.compile(
    r"[\w-]{1,30}-(?:hashed|salted|encoded|encrypted|protected|generated|based|sensitive|only|compliant)"
    r"|(?:out-of|up-to)-date|\w{2,6}-to-(?:guess|remember|type)|(?:SHA|AES)-?\d{1,3}"
    r"|\d{1,3}-(?:char|character|digit|bit|minute|hour|day)s?",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[A-Za-z][a-z]+[:.]?\*\*|[a-z-]+=")
_STATUS = re.compile(
    "done|ok|todo|set|reset|changed|updated|expired|forgot(?:ten)?|same|hidden", re.IGNORECASE
)
_VARIABLE = re.compile(r"(?:[A-Za-z_]+\.)+[A-Za-z_]*(?i:password|passwd|pwd)")


def is_ordinary_value(match: re.Match[str], value: str) -> bool:
    """For a match of `credentials.find_named`: whether the value only happens to follow such a name."""
    if not match["name"]:
        return False
    text, noun = match.string, match["name"].lower()
    start = match.start("quoted" if match["quoted"] else "bare")
    begins = _NAME_BEGINS.search(text, max(0, match.start() - 60), match.start())
    name = (begins[0] if begins else "") + match["name"]
    is_said = bool(match["sign"] or re.search(r"\b(?:is|was)\b|[是为]", match[0]))
    if noun == "pass" and "=" in (match["sign"] or ""):
        name = name.upper()  # A setting, as in a .env file.
    if noun == "pass" or (noun == "key" and "_" in name):
        return not is_secret_field(name.split()[-1], value)
    if noun in ("token", "secret"):
        return not is_secret_field(name, value) or (not match["sign"] and is_readable(value))
    if not (match["password"] or match["key"]):
        return False
    if match["sign"] and not is_secret_field(name, value):
        return True
    if _WHEN.fullmatch(value) or re.fullmatch(_YEAR, value):
        if follows(_CHANGED, text, match.start()) and " is " not in match[0]:
            return True
        if not is_said and not value.isdigit():
            return True
    if match["quoted"]:
        return False
    if _AMOUNT.fullmatch(value) and not match["sign"] and _UNIT.match(text, start + len(value)):
        return True
    if match["sign"]:
        is_status = match["sign"] == ":" and _STATUS.fullmatch(value)
        return bool(is_status or _VARIABLE.fullmatch(value))
    return bool(
        _DESCRIPTION.fullmatch(value)
        or _MARKUP.fullmatch(value)
        or (not is_said and _VERSION.fullmatch(value))
    )


_OTHER_REFERENCE = re.compile(
    r"\b(?:case|policy|claim|flight|parcel|account|member|licen[sc]e|patent|product|catalog|batch|lot)"
    r"[ _](?:number|no\.?|id|code)(?: is| was)?[ :#=\"']{0,4}\Z",
    re.IGNORECASE,
)
_CALL = re.compile(r"\b(?:call|text|ring|dial|reach(?:ed)?|contact|at|on|me|us)[ :]{1,3}\Z", re.IGNORECASE)
_APPOINTMENT = re.compile(
    rf"{_YEAR}(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])|(?:[01]\d|2[0-3])[0-5][05]-(?:[01]\d|2[0-3])[0-5][05]"
    r"|\d\d?\.[0-5]\d[- ]\d\d?\.[0-5]\d"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[ .]\d{3})+(?<=000)")
_ROUND_OR_SIGNED = re.compile(r"\d+00|\+\d+")
# Narrower than _UNIT: in Chinese, any word may come straight after a phone number.
_COUNTED = re.compile(
    r" ?(?:元(?![旦宵月])|美元|次(?![日卧]))| (?:views|units|users|rows|bytes|dollars|USD|EUR)\b"
)
_TEXT_FIELD = re.compile(r"(?:\A|[\n\"'])text[\"']?: ?[\"']?\Z")


def is_ordinary_number(text: str, start: int, end: int) -> bool:
    """Whether what is shaped like a phone number is a date, a time, an amount or a reference."""
    number = text[start:end]
    if _WHEN.fullmatch(number) or follows(_OTHER_REFERENCE, text, start):
        return True
    if _APPOINTMENT.fullmatch(number) and follows(_CALL, text, start):
        return True
    if number.isdigit() and len(number) < 10 and follows(_TEXT_FIELD, text, start):
        return True
    if _THOUSANDS.fullmatch(number) and len(number) <= len("10 000 000"):
        return True
    return bool(_ROUND_OR_SIGNED.fullmatch(number) and _COUNTED.match(text, end))


def is_date(text: str, start: int, end: int) -> bool:
    """As after "passport", where it is the day that it expires."""
    return re.fullmatch(rf"(?:[a-z]{{2}} )?{_DATE}", text[start:end].strip()) is not None


_AN_ID = re.compile(r"\b(?!(?:card|payment|account)[ _])[a-z]{2,20}[ _]id[ :=\"']{1,4}\Z", re.IGNORECASE)


def is_other_id(text: str, start: int, end: int) -> bool:
    """One long id in ten passes a card's check by chance."""
    return text[start:end].isdigit() and follows(_AN_ID, text, start)


_MAIL_ENDING = re.compile(r"com|net|org|edu|gov|info|biz|(?!js|ts|py|rb|md|[ap]m)[a-z]{2}|рф", re.IGNORECASE)
_CODE_ENDING = re.compile(
    "js|ts|py|rb|json|ya?ml|txt|pdf|avif|heic|tiff?|ico|bmp|mp4|service|socket|timer|target|mount|[ap]m"
)
_CODE_DOMAIN = re.compile(r"v?\d+(?:\.|\Z)|\dx\.|(?:self|np|torch)\.")
_PACKAGE = re.compile(r"[\w.\0-]/\Z")
_SHELL = re.compile(r"\b(?:ssh|scp|sftp|rsync|mosh)(?: -\w(?: \S{1,30})?){0,3} \Z")
_REMOTE_PATH = re.compile(r":[~/]")


def is_code(text: str, start: int, end: int) -> bool:
    """Whether what is shaped like an email address is a pinned version, a file, or a login on a host."""
    if follows(_SHELL, text, start) or _REMOTE_PATH.match(text, end):
        return True
    domain = text[start:end].rpartition("@")[2]
    labels = domain.split(".")
    if re.fullmatch(r"v\d+", labels[0]) and follows(_PACKAGE, text, start):
        return True
    if any(_MAIL_ENDING.fullmatch(label) for label in labels[1:]):
        return False
    return bool(
        _CODE_ENDING.fullmatch(labels[-1]) or _CODE_DOMAIN.match(domain) or follows(_PACKAGE, text, start)
    )
