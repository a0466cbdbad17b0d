"""Finds email addresses, phone numbers and street addresses. What it matches is fixed: see `finders`."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphmem.privacy.spans import END, START, Span, digits_of, follows, is_reference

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
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


def _international_length(candidate: str) -> int:
    """How much of the candidate is a phone number, since other digits may follow one."""
    import phonenumbers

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


_STREET = "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Terrace|Parkway|Pkwy|Crescent"
# Also the last word of many titles and institutions.
_MAYBE_STREET = "Drive|Dr|Court|Ct|Place|Pl|Way|Circle|Square|Close|Highway|Hwy|Loop|Trail|Plaza|Row|Gardens"
_UNIT = (
    r"(?i:\.?,? (?:(?:apt|apartment|suite|ste|unit|flat|floor)\.? #?|#)(?:[a-z]?[0-9]{1,5}[a-z]?|[a-z])\b)"
)
_TOWN = (
    r"\.?,?\s(?:[A-Z][A-Za-z.]{1,20},? ){1,4}"
    r"(?:[0-9]{5}(?:-[0-9]{4})?|[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2})\b"
)
_HOUSE = rf"{START}(?<![0-9][,:])(?P<house>[0-9]{{1,5}})(?:[A-Za-z]|-[0-9]{{1,4}})?"
_ENGLISH = re.compile(
    rf"{_HOUSE} (?:(?:[A-Z][A-Za-z'-]{{0,20}}|[NSEW]\.|St\.|[0-9]{{1,3}}(?:st|nd|rd|th)) ){{1,4}}"
    rf"(?i:(?P<sure>{_STREET})|(?-i:{_MAYBE_STREET}))\b(?: [NS][EW]\b)?(?P<rest>{_UNIT}?(?:{_TOWN})?)"
)
_LOWER_CASE = re.compile(
    rf"{_HOUSE} (?:(?!(?:the|a|in|on|at|to|of|by|and|[ap]m|minutes?|hours?|miles?) )"
    r"[a-z0-9'.-]{1,20} ){1,3}"
    rf"(?:{_STREET}|{_MAYBE_STREET})\b{_UNIT}?",
    re.IGNORECASE,
)
_HOME_CUE = re.compile(
    r"(?:address\b[^.\n]{0,12}|\b(?:live[sd]?|living|moved?|moving|ship|deliver|i'm) (?:at|to|on) )\Z",
    re.IGNORECASE,
)
_PLACE_CUE = re.compile(r"(?:\b(?:at|to|is) |[:\n] ?|\A)\Z", re.IGNORECASE)
_OTHER_ADDRESS = re.compile(
    rf"""\b(?i:P\.?\ ?O\.?\ Box)\ [0-9]{{1,6}}\b(?:{_TOWN.replace(" ", "[ ]")})?
      | \b(?:[A-ZÄÖÜ][\w-]{{1,30}}(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|straat|gatan)
            | [A-ZÄÖÜ][\w-]{{1,30}}[ -](?:Stra(?:ß|ss)e|Str\.|Allee))\ [0-9]{{1,3}}[a-z]?\b
      | \b[0-9]{{1,4}},?\ (?:[Rr]ue|avenue|boulevard|chemin|impasse|quai)[ ]
            (?:(?:de|du|des|la)\ |[dl]'){{0,2}}
            [A-ZÉ][\w-]{{1,30}}(?:\ [A-ZÉ][\w-]{{1,30}}){{0,2}}
      | \b(?:Calle|Avenida|Rua)\ (?:(?:de|del|la|da|do)\ ){{0,2}}
            (?:[A-Z]\w{{1,30}},?\ ){{1,3}}[0-9]{{1,3}}\b""",
    re.VERBOSE,
)
_COUNT = "[0-9A-Za-z一二三四五六七八九十百零-]{1,6}"
_CHINESE_NUMBER = re.compile(
    rf"(?:[路街巷弄]|大道|胡同) ?[甲乙]?{_COUNT} ?[号號弄](?!线)院?"
    rf"(?: ?{_COUNT} ?(?:号楼|单元|[号栋幢座楼层室])){{0,4}}"
)
# Chinese marks no start of a name, so this reaches back to the nearest word that usually comes before one.
_CHINESE_STREET = re.compile(r"(?:(?![在是到于住址往至为的])[一-鿿]){1,20}\Z")


def find_addresses(text: str) -> Iterator[Span]:
    for match in _ENGLISH.finditer(text):
        could_be_year = 1700 <= int(match["house"]) < 2100
        signs = bool(match["sure"]) + (not could_be_year) + follows(_PLACE_CUE, text, match.start())
        if signs >= 2 or match["rest"]:
            yield match.span()
    for match in _LOWER_CASE.finditer(text):
        if follows(_HOME_CUE, text, match.start()):
            yield match.span()
    yield from (match.span() for match in _OTHER_ADDRESS.finditer(text))
    for match in _CHINESE_NUMBER.finditer(text):
        if street := _CHINESE_STREET.search(text, max(0, match.start() - 20), match.start()):
            yield street.start(), match.end()
