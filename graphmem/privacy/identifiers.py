"""Finds card numbers and national ids. python-stdnum does the checking, once a candidate is seen.

What it matches is fixed: see `finders`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphmem.privacy.spans import END, START, Span, digits_of, follows, is_reference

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
    if not _ISSUER.fullmatch(number) and not follows(_CARD_CUE, text, start):
        return False
    from stdnum import luhn

    return luhn.is_valid(number)


def _is_us_id(candidate: str) -> bool:
    from stdnum.us import itin, ssn

    number = digits_of(candidate)
    return ssn.is_valid(number) or itin.is_valid(number)


def _is_chinese_id(candidate: str) -> bool:
    from stdnum.cn import ric
    from stdnum.exceptions import ValidationError

    # Not ric.is_valid: it also wants the birthplace in its table, and ids outlive districts.
    number = re.sub("[- ]", "", candidate).upper()
    try:
        ric.get_birth_date(number)
    except ValidationError:
        return False
    return number[-1] == ric.calc_check_digit(number)
