"""Which finders run on what.

A key is looked up as it was stored, so the screen must always make the same of it: if it did not, a
correction would miss its memory, and a file imported again would be saved twice. So `FIXED` and the
patterns behind it must not change what they match. Improve the screen in `IN_TEXT`, which has more
finders, and drops a find if the words around it show it to be ordinary.

A key gets `FIXED` and then `IN_TEXT`, and is looked up in both forms. So `IN_TEXT` may come to find a value
in more keys, but a key in which it has found one must keep its form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from graphmem.privacy import addresses, contacts, credentials, identifiers, passwords
from graphmem.privacy.spans import Span

Finder = Callable[[str], Iterable[Span]]


def _unless(is_ordinary: Callable[[str, int, int], bool], *finders: Finder) -> Finder:
    return lambda text: (span for find in finders for span in find(text) if not is_ordinary(text, *span))


FIXED: Mapping[str, Sequence[Finder]] = {
    "secret": [credentials.find_recognisable, partial(credentials.find_named, fixed=True)],
    "card": [identifiers.find_cards],
    "national_id": [identifiers.find_national_ids],
    "email": [contacts.find_emails],
    "phone": [contacts.find_phones],
    "address": [addresses.find_addresses],
}
IN_TEXT: Mapping[str, Sequence[Finder]] = {
    "secret": [
        credentials.find_recognisable,
        partial(credentials.find_named, fixed=False),
        passwords.find_passwords,
        passwords.find_pins,
    ],
    "card": [identifiers.find_card_details, identifiers.find_ibans],
    "national_id": [_unless(identifiers.is_date, identifiers.find_national_ids)],
    "email": [_unless(contacts.is_code, contacts.find_emails)],
    "phone": [_unless(contacts.is_ordinary_number, contacts.find_phones, contacts.find_more_phones)],
    "address": [_unless(addresses.is_no_address, addresses.find_addresses, addresses.find_more_addresses)],
}
