"""Finds card numbers with their details, IBANs and national ids. python-stdnum checks each candidate."""

from __future__ import annotations

import re
from collections.abc import Iterator

from stdnum import iban, luhn
from stdnum.cn import ric
from stdnum.exceptions import ValidationError
from stdnum.us import itin, ssn

from graphmem.privacy.spans import DATE, END, IS, SIGNS, START, WHICH, Span, digits_of, follows, is_reference

# Stored keys depend on exactly what this part matches: see `finders`.
# A look-ahead, so that a candidate that fails does not hide a card that starts inside it.
_CARD = re.compile(
    rf"""{START}(?=
        (?P<plain>[0-9]{{13,19}}){END}
      | (?P<grouped>[0-9]{{4}}(?P<gap>[-.]|\s{{1,2}}|\ -\ )
          (?:[0-9]{{6}}(?P=gap)[0-9]{{4,5}} | [0-9]{{4}}(?P=gap)[0-9]{{4}}(?P=gap)[0-9]{{2,4}}))
        (?P<more>(?P=gap)[0-9]{{3}})?{END})""",
    re.VERBOSE,
)
_ISSUER = re.compile(
    r"""4\d{15}(?:\d{3})?  # Visa
      | (?:5[1-5]|2[2-7])\d{14}  # Mastercard, Mir
      | 3[47]\d{13} | 3(?:0[0-5]|[689]\d)\d{11} | 35[2-8]\d{13}  # American Express, Diners Club, JCB
      | (?:6011|64[4-9]\d|6[25]\d\d)\d{12,15}  # Discover, UnionPay""",
    re.VERBOSE,
)
_CARD_CUE = re.compile(r"(?:card|visa|amex|maestro|卡)\D{0,16}\Z", re.IGNORECASE)

_US = re.compile(rf"{START}[0-9]{{3}}([- ])[0-9]{{2}}\1[0-9]{{4}}{END}")
_CHINESE = re.compile(rf"{START}[1-8][0-9]{{5}}[- ]?(?:19|20)[0-9]{{6}}[- ]?[0-9]{{3}}[0-9Xx]{END}")
_NAMED_ID = re.compile(
    rf"""(?:(?<![a-z])(?:ssn|itin|ss\#|social[ _]security|national[ _](?:id|identity|insurance)
                |aadhaar|cpf|dni|social[ _]insurance|passport|(?:resident|identity|id)[ _]card)
            (?:[ _]?(?:number|no\.?|num))?(?:\ is|\ was)?
          | (?:身份证|护照|社保)件?号?码?[是为]?)
        [ :\#="'()]{{0,4}}
        (?P<id>[a-z]{{0,2}}\ ?[0-9](?:[-. ]?[0-9]){{5,17}}(?-i:[a-z]|\ ?[A-Z])?){END}""",
    re.VERBOSE | re.IGNORECASE,
)
_DATES = re.compile(r"(?:[a-z]{2} )?(?:19|20)\d\d[-.](?:\d\d[-.]\d\d|(?:19|20)\d\d)")


def find_cards(text: str) -> Iterator[Span]:
    for match in _CARD.finditer(text):
        start = match.start()
        if match["plain"] and is_reference(text, start):
            continue
        for part in ("plain", "more", "grouped"):
            if match[part] and _is_card(text, start, match.end(part)):
                yield start, match.end(part)
                break


def find_national_ids(text: str) -> Iterator[Span]:
    for pattern, is_valid in ((_US, _is_us_id), (_CHINESE, _is_chinese_id)):
        for match in pattern.finditer(text):
            if not is_reference(text, match.start()) and is_valid(match[0]):
                yield match.span()
    # What is called an id is one, even with a typing mistake in it.
    for match in _NAMED_ID.finditer(text):
        if not _DATES.fullmatch(match["id"]):
            yield match.span("id")


def _is_card(text: str, start: int, end: int) -> bool:
    number = digits_of(text[start:end])
    return bool(_ISSUER.fullmatch(number) or follows(_CARD_CUE, text, start)) and luhn.is_valid(number)


def _is_us_id(candidate: str) -> bool:
    number = digits_of(candidate)
    return ssn.is_valid(number) or itin.is_valid(number)


def _is_chinese_id(candidate: str) -> bool:
    # Not ric.is_valid: it also wants the birthplace in its table, and ids outlive districts.
    number = re.sub("[- ]", "", candidate).upper()
    try:
        ric.get_birth_date(number)
    except ValidationError:
        return False
    return number[-1] == ric.calc_check_digit(number)


# This part may be improved.
# A look-ahead, since a candidate takes in the words after it, and they may be another IBAN.
_IBAN = re.compile(rf"{START}(?=([A-Za-z]{{2}} ?[0-9]{{2}}(?:[ -]?[A-Za-z0-9]){{11,30}}))")
_GROUP = re.compile("[A-Za-z0-9]+")
_SHORTEST_IBAN = 15
_AN_ID = re.compile(r"\b(?!(?:card|payment|account)[ _])[a-z]{2,20}[ _]id[ :=\"']{1,4}\Z", re.IGNORECASE)
_CODE = rf"{START}[0-9]{{3,4}}{END}(?![,/:][0-9])"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_EXPIRY = rf"{START}{_MONTH}[ ]?[/-][ ]?(?:20)?[2-9][0-9]{END}(?!/[0-9])"
_EXPIRES = r"""(?:exp(?:iry|ires?|iring|iration)?\.?(?:[ _]date)?
                 | (?:valid|good)[ ](?:thru|through|until|till|to) | 有效期至?)"""
_NAMED_DETAIL = re.compile(
    rf"""(?<![a-z])(?:(?:cv[vc]2?|card[ _](?:security|verification)[ _](?:code|value))
            (?:[ ](?:code|number))?{WHICH}?{IS}?{SIGNS}(?P<code>{_CODE})
          | card[ _]{_EXPIRES}["']?[ ]?[:=]{SIGNS}(?P<expiry>{_EXPIRY}))""",
    re.VERBOSE | re.IGNORECASE,
)
# Away from a card, these are a door's code and a voucher's date.
_NEAR_A_CARD = re.compile(
    rf"""(?:(?<![a-z])(?:sec(?:urity)?[ _]code|csc|cid|pin|安全码|on[ ]the[ ]back)|[,;][ ]?code)
            (?:{IS}|[ ]are)?{SIGNS}(?P<code>{_CODE})
       | (?<![a-z]){_EXPIRES}{IS}?(?:[ ](?:in|on))?{SIGNS}
            (?P<expiry>{_EXPIRY}|{START}(?:[a-z]{{3,9}}[ ]20|{_MONTH}[ .]?(?:20)?)[2-9][0-9]{END})""",
    re.VERBOSE | re.IGNORECASE,
)
# With no name, a number is the card's code only beside its date, or if nothing follows that it could count.
_STRAIGHT_AFTER = re.compile(
    rf"""[\s,;|/]{{1,3}}(?:(?P<first>{_CODE})(?=[\s,;|/]{{1,3}}{_EXPIRY}|[.,;]?[ ]*(?:\n|\Z))[\s,;|/]{{0,3}})?
         (?:(?P<expiry>{_EXPIRY})(?:[\s,;|/]{{1,3}}(?P<last>{_CODE}))?)?""",
    re.VERBOSE,
)
_NEAR = 100


def find_card_details(text: str) -> Iterator[Span]:
    """Card numbers, with their security codes and expiry dates."""
    matches = list(_NAMED_DETAIL.finditer(text))
    for start, end in find_cards(text):
        if text[start:end].isdigit() and follows(_AN_ID, text, start):
            continue  # One long id in ten passes a card's check by chance.
        yield start, end
        matches += _NEAR_A_CARD.finditer(text, max(0, start - _NEAR), end + _NEAR)
        matches += filter(None, [_STRAIGHT_AFTER.match(text, end)])
    yield from (match.span(name) for match in matches for name, value in match.groupdict().items() if value)


def find_ibans(text: str) -> Iterator[Span]:
    for match in _IBAN.finditer(text):
        start = match.start()
        for group in _GROUP.finditer(text, start + _SHORTEST_IBAN - 1, match.end(1)):
            if iban.is_valid(text[start : group.end()], check_country=False):
                yield start, group.end()
                break


def is_date(text: str, start: int, end: int) -> bool:
    """As after "passport", where it is the day that it expires."""
    return re.fullmatch(rf"(?:[a-z]{{2}} )?{DATE}", text[start:end].strip()) is not None
