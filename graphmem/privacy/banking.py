"""Finds IBANs, PINs, and the security code and expiry date that go with a card."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from graphmem.privacy.spans import END, START, Span, follows

# A look-ahead, since a candidate takes in the words after it, and they may be another IBAN.
_IBAN = re.compile(rf"{START}(?=([A-Za-z]{{2}} ?[0-9]{{2}}(?:[ -]?[A-Za-z0-9]){{11,30}}))")
_GROUP = re.compile("[A-Za-z0-9]+")
_SHORTEST_IBAN = 15


def find_ibans(text: str) -> Iterator[Span]:
    for match in _IBAN.finditer(text):
        from stdnum import iban

        start = match.start()
        for group in _GROUP.finditer(text, start + _SHORTEST_IBAN - 1, match.end(1)):
            if iban.is_valid(text[start : group.end()], check_country=False):
                yield start, group.end()
                break


_IS = r"(?:[ ](?:is|was|ist|es|est|è|é)(?:[ ]now|[ ]still)?|'s|[是为])"
_SIGNS = r"""[ :=\#"'*(-]{0,5}"""
_WHICH = r"(?:[ ](?:for|to|of|on)(?:[ ][a-z'-]{1,20}){1,4}?)"
_PIN = r"(?<![a-z])pin(?:[ _-]?(?:code|number|码))?"
_PIN_DIGITS = rf"{START}(?P<value>[0-9]{{4,8}}){END}"
# In lower case it is also a verb and a part of a chip, so the words around it must make it a code.
_PINS = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        rf"{_PIN}{_WHICH}?(?:{_IS}|[\"'*]{{0,2}}[ ]?[:=]){_SIGNS}{_PIN_DIGITS}",
        rf"""(?:(?=(?-i:PIN))|\b(?:my|his|her|our|their|new|card|debit|atm|bank|sim|phone)[ ])
             {_PIN}(?:{_WHICH}?[ ]to)?{_SIGNS}{_PIN_DIGITS}""",
        rf"{_PIN_DIGITS}[ ](?:is|as)[ ](?:my|his|her|our|their|the)[ ](?:[a-z]{{1,20}}[ ]){{0,2}}pin\b",
    )
]
_POSTCODE = re.compile(r"[A-Z][a-z]+[, -]{1,3}(?i:pin(?: ?code)?)[ :-]{1,3}\Z")  # India's have six digits.


def find_pins(text: str) -> Iterator[Span]:
    if "pin" in text.lower():
        for match in (match for pattern in _PINS for match in pattern.finditer(text)):
            if len(match["value"]) != 6 or not follows(_POSTCODE, text, match.start("value")):
                yield match.span("value")


_CODE = rf"{START}[0-9]{{3,4}}{END}(?![,/:][0-9])"
_MONTH = r"(?:0?[1-9]|1[0-2])"
_EXPIRY = rf"{START}{_MONTH}[ ]?[/-][ ]?(?:20)?[2-9][0-9]{END}(?!/[0-9])"
_EXPIRES = r"""(?:exp(?:iry|ires?|iring|iration)?\.?(?:[ _]date)?
                 | (?:valid|good)[ ](?:thru|through|until|till|to) | 有效期至?)"""
_NAMED_DETAIL = re.compile(
    rf"""(?<![a-z])(?:(?:cv[vc]2?|card[ _](?:security|verification)[ _](?:code|value))
            (?:[ ](?:code|number))?{_WHICH}?{_IS}?{_SIGNS}(?P<code>{_CODE})
          | card[ _]{_EXPIRES}["']?[ ]?[:=]{_SIGNS}(?P<expiry>{_EXPIRY}))""",
    re.VERBOSE | re.IGNORECASE,
)
# Away from a card, these are a door's code and a voucher's date.
_NEAR_A_CARD = re.compile(
    rf"""(?:(?<![a-z])(?:sec(?:urity)?[ _]code|csc|cid|pin|安全码|on[ ]the[ ]back)|[,;][ ]?code)
            (?:{_IS}|[ ]are)?{_SIGNS}(?P<code>{_CODE})
       | (?<![a-z]){_EXPIRES}{_IS}?(?:[ ](?:in|on))?{_SIGNS}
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


def find_card_details(text: str, find_cards: Callable[[str], Iterable[Span]]) -> Iterator[Span]:
    """Card numbers, with their security codes and expiry dates."""
    matches = list(_NAMED_DETAIL.finditer(text))
    for start, end in find_cards(text):
        yield start, end
        matches += _NEAR_A_CARD.finditer(text, max(0, start - _NEAR), end + _NEAR)
        matches += filter(None, [_STRAIGHT_AFTER.match(text, end)])
    yield from (match.span(name) for match in matches for name, value in match.groupdict().items() if value)
