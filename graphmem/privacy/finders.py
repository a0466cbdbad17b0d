"""Which finders run on what.

A key is looked up as it was stored, so the screen must always make the same of it: if it did not, a
correction would miss its memory, and a file imported again would be saved twice. So `FIXED` and the
patterns behind it must not change what they match. Text gets the same finders, less what the words around
a find show to be ordinary, and those of `phrases` and `banking`: improve the screen there.

A key gets `FIXED` and then `IN_TEXT`, and is looked up in both forms. So `IN_TEXT` may come to find a value
in more keys, but a key in which it has found one must keep its form.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from graphmem.privacy import banking, contacts, credentials, identifiers, lookalikes, phrases, places
from graphmem.privacy.spans import Span

Finder = Callable[[str], Iterable[Span]]


def _unless(is_ordinary: Callable[[str, int, int], bool], *finders: Finder) -> Finder:
    return lambda text: (span for find in finders for span in find(text) if not is_ordinary(text, *span))


FIXED: Mapping[str, Sequence[Finder]] = {
    "secret": [credentials.find_recognisable, credentials.find_named],
    "card": [identifiers.find_cards],
    "national_id": [identifiers.find_national_ids],
    "email": [contacts.find_emails],
    "phone": [contacts.find_phones],
    "address": [contacts.find_addresses],
}
IN_TEXT: Mapping[str, Sequence[Finder]] = {
    "secret": [
        credentials.find_recognisable,
        partial(credentials.find_named, unless=lookalikes.is_ordinary_value),
        phrases.find_secrets,
        phrases.find_plain_passwords,
        banking.find_pins,
    ],
    "card": [
        partial(
            banking.find_card_details, find_cards=_unless(lookalikes.is_other_id, identifiers.find_cards)
        ),
        banking.find_ibans,
    ],
    "national_id": [_unless(lookalikes.is_date, identifiers.find_national_ids)],
    "email": [_unless(lookalikes.is_code, contacts.find_emails)],
    "phone": [_unless(lookalikes.is_ordinary_number, contacts.find_phones, phrases.find_phones)],
    "address": [_unless(places.is_no_address, contacts.find_addresses, phrases.find_addresses)],
}
