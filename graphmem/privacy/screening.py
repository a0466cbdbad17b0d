"""Applies a policy to text, to a key and to JSON data."""

from __future__ import annotations

import hashlib
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from graphmem.errors import PrivacyError
from graphmem.privacy.policy import CATEGORIES
from graphmem.privacy.spans import MASK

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
_SIX_DIGITS = re.compile(r"[0-9](?:[^0-9A-Za-z]{0,3}[0-9]){5}")
# What a text must hold before a finder is worth running.
_NEEDS = {
    "secret": re.compile(""),
    "card": re.compile("[0-9]{2}"),
    "national_id": _SIX_DIGITS,
    "email": re.compile("@"),
    "phone": _SIX_DIGITS,
    "address": re.compile("[0-9号號]"),
}


@dataclass(frozen=True)
class Screened:
    """Text that may be stored, and the categories that were taken out of it."""

    text: str
    redacted: tuple[str, ...] = ()


def screen(text: str, policy: Mapping[str, str]) -> Screened:
    """Put `[redacted CATEGORY]` for what the policy redacts; raise `PrivacyError` for what it refuses."""
    return _screen(text, policy)


def screen_key(key: str, policy: Mapping[str, str]) -> Screened:
    """As `screen`, with the key's digest in the placeholder: keys stay distinct."""
    fixed = fixed_key(key, policy)
    # Of the fixed form, so that a key from an export comes out as the caller's own does.
    rest = _screen(fixed.text, policy, digest=_digest(fixed.text))
    return Screened(rest.text, _in_order({*fixed.redacted, *rest.redacted}))


def fixed_key(key: str, policy: Mapping[str, str]) -> Screened:
    """What the fixed rules alone make of a key. A store may hold it in this form, so look for both."""
    return _screen(key, policy, digest=_digest(key), fixed=True)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="surrogatepass")).hexdigest()[:12]


def screen_data(value: Any, policy: Mapping[str, str]) -> tuple[Any, tuple[str, ...]]:
    """A screened copy of JSON data, and the categories that were taken out of it."""
    found: set[str] = set()
    return _screen_value(value, "", policy, found), _in_order(found)


def _screen_value(value: Any, name: str, policy: Mapping[str, str], found: set[str]) -> Any:
    if isinstance(value, Mapping):
        names = _screen_names(value, policy, found)
        return {names[key]: _screen_value(item, str(key), policy, found) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_screen_value(item, name, policy, found) for item in value]
    if isinstance(value, bool) or not isinstance(value, str | int | float):
        return value
    screened = _screen_field(
        name, str(value).removesuffix(".0") if isinstance(value, float) else str(value), policy
    )
    found.update(screened.redacted)
    return screened.text if screened.redacted else value


def _screen_names(data: Mapping[Any, Any], policy: Mapping[str, str], found: set[str]) -> dict[Any, Any]:
    """Each key's new name. Keys that redact alike are numbered."""
    names = {key: key for key in data}
    uses: Counter[str] = Counter()
    taken = set(data)
    for key in data:
        screened = _screen(str(key), policy)
        if screened.redacted:
            found.update(screened.redacted)
            name = screened.text
            while name in taken:
                uses[screened.text] += 1
                name = f"{screened.text} ({uses[screened.text] + 1})"
            taken.add(name)
            names[key] = name
    return names


def _screen_field(name: str, value: str, policy: Mapping[str, str]) -> Screened:
    from graphmem.privacy.fields import is_secret_field

    if policy["secret"] != "keep" and is_secret_field(name, value):
        _check_allowed("secret", policy)
        return Screened("[redacted secret]", ("secret",))
    # The field's name is the value's context: {"phone": "4155550132"} reads as "phone: 4155550132".
    label = re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name[-40:])
    return _screen(value, policy, label=f"{label}: " if label else "")


def _screen(
    text: str, policy: Mapping[str, str], *, digest: str = "", label: str = "", fixed: bool = False
) -> Screened:
    found: set[str] = set()
    mark = digest and f" {digest}"
    rounds = 0
    # Redacting moves words closer together, so look again until nothing is left: the result is then stable.
    while findings := _find(text, label, policy, fixed=fixed):
        if (rounds := rounds + 1) > _MOST_ROUNDS and not digest:
            raise PrivacyError(
                f"This holds over {_MOST_ROUNDS} sensitive values that run into each other, which the "
                "privacy screen cannot tell apart. Put spaces between them, or take them out."
            )
        pieces, done = [], 0
        for start, end, category in sorted(findings, key=lambda finding: (finding[0], -finding[1])):
            if start >= done:
                pieces += [text[done:start], f"[redacted {category}{mark}]"]
                found.add(category)
            done = max(done, end)
        text = "".join([*pieces, text[done:]])
    return Screened(text, _in_order(found))


def _find(text: str, label: str, policy: Mapping[str, str], *, fixed: bool) -> list[tuple[int, int, str]]:
    # Imported on first use: a process that only searches need not compile the patterns.
    from graphmem.privacy.finders import FIXED, IN_TEXT

    finders = FIXED if fixed else IN_TEXT
    seen = _PLACEHOLDER.sub(lambda match: MASK * len(match[0]), label + text)
    if not seen.isascii():
        seen = seen.translate(_PLAIN_FORMS)
    findings = []
    for category in CATEGORIES:
        if policy[category] == "keep" or not _NEEDS[category].search(seen):
            continue
        for start, end in (span for find in finders[category] for span in find(seen)):
            if start >= len(label) and seen[start:end].strip(MASK):
                _check_allowed(category, policy)
                findings.append((start - len(label), end - len(label), category))
    return findings


def _check_allowed(category: str, policy: Mapping[str, str]) -> None:
    if policy[category] == "refuse":
        raise PrivacyError(
            f"This holds something of the category {category!r}, which the scope's privacy policy refuses. "
            f"Take it out, or set the scope's policy for {category} to redact or keep."
        )


def _in_order(categories: set[str]) -> tuple[str, ...]:
    return tuple(category for category in CATEGORIES if category in categories)
