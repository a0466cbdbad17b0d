"""Applies a policy to text, to a key and to JSON data."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from graphmem.errors import PrivacyError
from graphmem.privacy.policy import CATEGORIES

_PLACEHOLDER = re.compile(rf"\[redacted (?:{'|'.join(CATEGORIES)})(?: [0-9a-f]{{12}})?\]")
# One character for one, so that positions hold: full-width forms, and word processors' punctuation.
_PLAIN_FORMS = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F) if chr(code) not in "，；！？"},
    **dict.fromkeys(map(ord, "\u00a0\u2007\u2009\u202f\u3000"), ord(" ")),
    **dict.fromkeys(map(ord, "\u2010\u2011\u2012\u2013\u2212"), ord("-")),
    **dict.fromkeys(map(ord, "“”"), ord('"')),
    **dict.fromkeys(map(ord, "‘’"), ord("'")),
}
# A value glued to another is found only in the next round, so a long chain would take quadratic time.
_MOST_ROUNDS = 10
_SIX_DIGITS = r"[0-9](?:[^0-9A-Za-z]{0,3}[0-9]){5}"
# What a text must hold before a category's finders are worth running.
_NEEDS = {"card": "[0-9]{2}", "national_id": _SIX_DIGITS, "phone": _SIX_DIGITS, "address": "[0-9号號]"}


@dataclass(frozen=True)
class Screened:
    """Text that may be stored, and the categories that were taken out of it."""

    text: str
    redacted: tuple[str, ...] = ()


def screen(
    text: str, policy: Mapping[str, str], *, label: str = "", is_key: bool = False, fixed: bool = False
) -> Screened:
    """Put `[redacted CATEGORY]` for what the policy redacts; raise `PrivacyError` for what it refuses.

    The finders see `label` before the text. A key's placeholders have its digest, so keys stay distinct.
    """
    digest = f" {hashlib.sha256(text.encode(errors='surrogatepass')).hexdigest()[:12]}" if is_key else ""
    found, rounds = set[str](), 0
    # Redacting moves words closer together, so look again until nothing is left: the result is then stable.
    while findings := sorted(_find(text, label, policy, fixed), key=lambda each: (each[0], -each[1])):
        if (rounds := rounds + 1) > _MOST_ROUNDS and not is_key:
            raise PrivacyError(
                f"This holds over {_MOST_ROUNDS} sensitive values that run into each other, which the "
                "privacy screen cannot tell apart. Put spaces between them, or take them out."
            )
        pieces, done = [], 0
        for start, end, category in findings:
            if start >= done:
                pieces += [text[done:start], f"[redacted {category}{digest}]"]
                found.add(category)
            done = max(done, end)
        text = "".join([*pieces, text[done:]])
    return Screened(text, in_order(found))


def screen_key(key: str, policy: Mapping[str, str]) -> Screened:
    """The fixed rules run first, so that a key from an export comes out as the caller's own does."""
    fixed = fixed_key(key, policy)
    rest = screen(fixed.text, policy, is_key=True)
    return Screened(rest.text, in_order(fixed.redacted + rest.redacted))


def fixed_key(key: str, policy: Mapping[str, str]) -> Screened:
    """What the fixed rules alone make of a key. A store may hold it in this form, so look for both."""
    return screen(key, policy, is_key=True, fixed=True)


def screen_data(data: Any, policy: Mapping[str, str]) -> tuple[Any, tuple[str, ...]]:
    """A screened copy of JSON data, and the categories that were taken out of it."""
    found: set[str] = set()

    def screened(name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            copy, uses = dict[Any, Any](), Counter[str]()
            for key, item in value.items():
                new = base = screened("", key)
                while new != key and (new in value or new in copy):  # Names that redact alike are numbered.
                    uses[base] += 1
                    new = f"{base} ({uses[base] + 1})"
                copy[new] = screened(str(key), item)
            return copy
        if isinstance(value, list | tuple):
            return [screened(name, item) for item in value]
        if isinstance(value, bool) or not isinstance(value, str | int | float):
            return value
        text = str(value).removesuffix(".0") if isinstance(value, float) else str(value)
        result = _screen_field(name, text, policy)
        found.update(result.redacted)
        return result.text if result.redacted else value

    return screened("", data), in_order(found)


def in_order(categories: Collection[str]) -> tuple[str, ...]:
    return tuple(category for category in CATEGORIES if category in categories)


def _screen_field(name: str, value: str, policy: Mapping[str, str]) -> Screened:
    from graphmem.privacy.fields import is_secret_field

    if policy["secret"] != "keep" and is_secret_field(name, value):
        _check_allowed("secret", policy)
        return Screened("[redacted secret]", ("secret",))
    # The field's name is the value's context: {"phone": "4155550132"} reads as "phone: 4155550132".
    label = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name[-40:])
    return screen(value, policy, label=label and f"{label}: ")


def _find(text: str, label: str, policy: Mapping[str, str], fixed: bool) -> Iterator[tuple[int, int, str]]:
    # Imported on first use: a process that only searches need not compile the patterns.
    from graphmem.privacy.finders import FIXED, IN_TEXT
    from graphmem.privacy.spans import MASK

    seen = _PLACEHOLDER.sub(lambda match: MASK * len(match[0]), label + text).translate(_PLAIN_FORMS)
    for category, finders in (FIXED if fixed else IN_TEXT).items():
        if policy[category] != "keep" and re.search(_NEEDS.get(category, ""), seen):
            for start, end in (span for find in finders for span in find(seen)):
                if start >= len(label) and seen[start:end].strip(MASK):
                    _check_allowed(category, policy)
                    yield start - len(label), end - len(label), category


def _check_allowed(category: str, policy: Mapping[str, str]) -> None:
    if policy[category] == "refuse":
        raise PrivacyError(
            f"This holds something of the category {category!r}, which the scope's privacy policy refuses. "
            f"Take it out, or set the scope's policy for {category} to redact or keep."
        )
