"""Finds email addresses and phone numbers."""

from __future__ import annotations

import re
from collections.abc import Iterator

import phonenumbers

from graphmem.privacy.spans import DATE_OR_TIME, END, START, YEAR, Span, digits_of, follows, is_reference

# Stored keys depend on exactly what this part matches: see `finders`.
_LETTER = "A-Za-z0-9À-ÖØ-öø-ɏЀ-ӿ"
_DOMAIN = re.compile(rf"@(?:[{_LETTER}-]{{1,63}}\.){{1,8}}(?P<top>[A-Za-z]{{2,24}}|рф)(?![A-Za-z0-9\0])")
_MAILBOX = re.compile(rf"[{_LETTER}_][{_LETTER}_.%+'-]{{0,63}}\Z")
_URL_LOGIN = re.compile(r"://[^\s/]*\Z")
_IMAGE_ENDINGS = ("png", "jpg", "jpeg", "gif", "svg", "webp")  # logo@2x.png


def find_emails(text: str) -> Iterator[Span]:
    for domain in _DOMAIN.finditer(text):
        mailbox = _MAILBOX.search(text, max(0, domain.start() - 64), domain.start())
        if not mailbox or mailbox[0] == "git" or domain["top"].lower() in _IMAGE_ENDINGS:
            continue
        if not follows(_URL_LOGIN, text, mailbox.start()):
            yield mailbox.start(), domain.end()


_EXTENSION = r"(?:,? ?(?:x|ext\.?|转) ?[0-9]{1,5})?"
_AMERICAN = re.compile(
    rf"{START}(?:\+?1[-. ]?)?(?P<number>(?:\([0-9]{{3}}\)[-. ]?|[0-9]{{3}}[-./ ])[0-9]{{3}}[-. ]?[0-9]{{4}})"
    rf"{_EXTENSION}{END}"
)
_CHINESE = re.compile(
    rf"""{START}(?:(?:\+|00)?86[- ]?)?
        (?P<number>1[3-9][0-9][- ]?[0-9]{{4}}[- ]?[0-9]{{4}}
          | (?:\(0[0-9]{{2,3}}\)\ ?|0[0-9]{{2,3}}[- ])[0-9]{{3,4}}[- ]?[0-9]{{4}}
          | [48]00-[0-9]{{3}}-[0-9]{{4}})(?:转[0-9]{{1,5}})?{END}""",
    re.VERBOSE,
)
_FICTIONAL = re.compile(rf"{START}555-[0-9]{{4}}{END}")
_GROUPS = r"[0-9]{1,15}(?:(?:[-. ]|[- ]?\(|\)[- ]?)[0-9]{1,12}){0,6}"
_INTERNATIONAL = re.compile(rf"{START}\(?\+(?=[1-9]){_GROUPS}")
_NAMED_PHONE = re.compile(
    rf"""(?:(?<![a-z])(?:(?:tele|cell)?phone|tel\.?|mobile|cell|fax|whatsapp|landline
              | (?:my|his|her|their)\ number)
            (?:[ _]?(?:number|no\.?))?(?:\ is|\ was|'s)?(?:\ now)?
          | \b(?:call|text|ring|dial|reach|reached|contact|phone)(?:\ [a-z]{{2,20}}){{0,2}}?\ (?:at|on)
          | \b(?:call|text|dial)(?:\ me|\ us)?
          | (?:电话|手机|座机|传真|致电|拨打|联系方式)号?码?[是为]?)
        [ :\#="']{{0,4}}(?<![a-z])(?P<number>\(?\+?{_GROUPS}){END}""",
    re.VERBOSE | re.IGNORECASE,
)
_OTHER_NUMBER = re.compile(
    r"""(?:19|20)\d\d(?:[-.]\d\d?[-.]\d\d?|\ ?-\ ?(?:19|20)\d\d)\b   # a date or a range of years
      | \d\d?[-.]\d\d?[-.](?:19|20)\d\d\b
      | \d{1,3}(?:\.\d{1,3}){3}(?![.\d])                            # an IP address
      | \+?\d{1,3}\.\d+(?![.\d])(?<!\.\d{10})                       # a decimal or a coordinate""",
    re.VERBOSE,
)


def find_phones(text: str) -> Iterator[Span]:
    for pattern, region in ((_AMERICAN, "US"), (_CHINESE, "CN"), (_FICTIONAL, None)):
        for match in pattern.finditer(text):
            if is_reference(text, match.start()):
                continue
            if region is None or _is_national(match["number"], region):
                yield match.span()
    for match in _INTERNATIONAL.finditer(text):
        if not _OTHER_NUMBER.match(match[0]) and (length := _international_length(match[0])):
            yield match.start(), match.start() + length
    for match in _NAMED_PHONE.finditer(text):
        if 7 <= len(digits_of(match["number"])) <= 15 and not _OTHER_NUMBER.match(match["number"]):
            yield match.span("number")


def _is_national(number: str, region: str) -> bool:
    # Brackets or two hyphens say "phone" by themselves, even where no such area code is in use.
    if region == "US" and ("(" in number or number.count("-") == 2 or "555" in digits_of(number)[:6]):
        return True
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


def _international_length(candidate: str) -> int:
    """How much of the candidate is a phone number, since other digits may follow one."""
    possible = 0
    for group in reversed(list(re.finditer("[0-9]+", candidate))):
        if not 8 <= len(digits_of(candidate[: group.end()])) <= 16:
            continue
        try:
            number = phonenumbers.parse(candidate[: group.end()].lstrip("("))
        except phonenumbers.NumberParseException:
            continue
        if phonenumbers.is_valid_number(number):
            return group.end()
        if phonenumbers.is_possible_number_with_reason(number) == phonenumbers.ValidationResult.IS_POSSIBLE:
            possible = possible or group.end()
    return possible


# This part may be improved.
_BRITISH_MOBILE = re.compile(rf"{START}(?P<number>07[0-9]{{3}} [0-9]{{3}} ?[0-9]{{3}}){END}")
_CALLED_A_PHONE = re.compile(
    rf"""(?:\b(?:txt|sms|mob|handy|telefon|(?:'s|new|work|home|contact)\ number|my\ number's)(?:\ is|\ me)?
          | [我他她]的号码[是为]?)[\ :.]{{0,3}}
        (?P<number>[0-9](?:[-\ ]?[0-9]){{7,11}}){END}""",
    re.VERBOSE | re.IGNORECASE,
)


def find_more_phones(text: str) -> Iterator[Span]:
    for pattern in (_BRITISH_MOBILE, _CALLED_A_PHONE):
        yield from (m.span("number") for m in pattern.finditer(text) if not is_reference(text, m.start()))


_OTHER_REFERENCE = re.compile(
    r"\b(?:case|policy|claim|flight|parcel|account|member|licen[sc]e|patent|product|catalog|batch|lot)"
    r"[ _](?:number|no\.?|id|code)(?: is| was)?[ :#=\"']{0,4}\Z",
    re.IGNORECASE,
)
_CALL = re.compile(r"\b(?:call|text|ring|dial|reach(?:ed)?|contact|at|on|me|us)[ :]{1,3}\Z", re.IGNORECASE)
_APPOINTMENT = re.compile(
    rf"{YEAR}(?:0[1-9]|1[0-2])(?:[0-2]\d|3[01])|(?:[01]\d|2[0-3])[0-5][05]-(?:[01]\d|2[0-3])[0-5][05]"
    r"|\d\d?\.[0-5]\d[- ]\d\d?\.[0-5]\d"
)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:[ .]\d{3})+(?<=000)")
_ROUND_OR_SIGNED = re.compile(r"\d+00|\+\d+")
# Few units, since in Chinese, any word may come straight after a phone number.
_COUNTED = re.compile(
    r" ?(?:元(?![旦宵月])|美元|次(?![日卧]))| (?:views|units|users|rows|bytes|dollars|USD|EUR)\b"
)
_TEXT_FIELD = re.compile(r"(?:\A|[\n\"'])text[\"']?: ?[\"']?\Z")


def is_ordinary_number(text: str, start: int, end: int) -> bool:
    """Whether what is shaped like a phone number is a date, a time, an amount or a reference."""
    number = text[start:end]
    if DATE_OR_TIME.fullmatch(number) or follows(_OTHER_REFERENCE, text, start):
        return True
    if _APPOINTMENT.fullmatch(number) and follows(_CALL, text, start):
        return True
    if number.isdigit() and len(number) < 10 and follows(_TEXT_FIELD, text, start):
        return True
    if _THOUSANDS.fullmatch(number) and len(number) <= len("10 000 000"):
        return True
    return bool(_ROUND_OR_SIGNED.fullmatch(number) and _COUNTED.match(text, end))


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
    if any(_MAIL_ENDING.fullmatch(label) for label in labels[1:]):
        return False
    return bool(
        _CODE_ENDING.fullmatch(labels[-1]) or _CODE_DOMAIN.match(domain) or follows(_PACKAGE, text, start)
    )
