"""Adds to and removes from the lists of a JSON file, and keeps every other byte, comments included."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

NEW_FILE = "{ \n}\n"
_STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\r\n]*|/\*.*?\*/|\A\ufeff', re.DOTALL)
_BETWEEN = re.compile(r"[\s,:]*")
# The space before the line break tells a container that was made here from an empty one of the user's.
_MADE_HERE = re.compile(r"[\[{] \r?\n[ \t]*[\]}]")


class _Member(NamedTuple):
    key: str | None
    start: int
    value_start: int
    end: int
    value: Any


def append(text: str, path: Sequence[str], item: object) -> str:
    """To the list at the path, which is made if need be. Raises `ValueError` for other JSON, or none."""
    chain = _chain(text, path)
    holder, missing, plain = chain[-1], path[len(chain) - 1 :], _plain(text)
    if not isinstance(holder.value, dict if missing else list):
        raise ValueError(f"{holder.key or 'it'} must be {'an object' if missing else 'a list'}")
    step = found[1] if (found := re.search(r'^([ \t]+)"', text, re.MULTILINE)) else "  "
    line = ("\r\n" if "\r\n" in text else "\n") + step * len(chain)
    new = (
        f"{json.dumps(missing[0])}: {'{['[len(missing) == 1]} {line}{'}]'[len(missing) == 1]}"
        if missing
        else ""
    )
    members = _members(plain, holder)
    at = members[-1].end if members else holder.value_start + 1
    text = f"{text[:at]}{',' * bool(members)}{line}{new or json.dumps(item)}{text[at:]}"
    return append(text, path, item) if missing else text


def length(text: str, path: Sequence[str]) -> int:
    """Of the list at the path, or 0."""
    chain = _chain(text, path)
    return len(chain[-1].value) if len(chain) > len(path) and isinstance(chain[-1].value, list) else 0


def remove(text: str, path: Sequence[str | int], is_unwanted: Callable[[Any], bool]) -> str:
    """From the list at the path, and then each container that `append` made and that is now empty."""
    chain = _chain(text, path)
    for depth in reversed(range(len(chain))):
        members = _members(plain := _plain(text), chain[depth])
        for before, member in zip([None, *members], members, strict=False):
            is_empty = depth < len(path) and _MADE_HERE.fullmatch(text, member.value_start, member.end)
            if is_empty or (depth == len(path) and is_unwanted(member.value)):
                start = len(text[: member.start].rstrip())
                start = start if plain[start - 1] == text[start - 1] else member.start  # After a comment.
                text = text[:start] + text[member.end :]
                if len(members) > 1:
                    comma = _plain(text).index(",", before.end if before else start)
                    text = text[:comma] + text[comma + 1 :]
                return remove(text, path, is_unwanted)
    return text


def _plain(text: str) -> str:
    """With spaces for comments, so that places stay the same."""
    return _STRING_OR_COMMENT.sub(lambda found: found[1] or " " * len(found[0]), text)


def _chain(text: str, path: Sequence[str | int]) -> list[_Member]:
    """The whole, and as many steps of the path as there are."""
    plain = _plain(text)
    start = len(plain) - len(plain.lstrip())
    chain = [_Member(None, start, start, len(plain.rstrip()), json.loads(plain))]
    for key in path:
        members = enumerate(_members(plain, chain[-1]))
        if not (found := [member for place, member in members if key in (member.key, place)]):
            break
        chain.append(found[-1])
    return chain


def _members(plain: str, holder: _Member) -> list[_Member]:
    def skip(at: int) -> int:
        return found.end() if (found := _BETWEEN.match(plain, at)) else at

    members, decode, end = list[_Member](), json.JSONDecoder().raw_decode, holder.value_start + 1
    while isinstance(holder.value, dict | list) and (start := skip(end)) < holder.end - 1:
        key, after_key = decode(plain, start) if isinstance(holder.value, dict) else (None, start)
        value, end = decode(plain, skip(after_key))
        members.append(_Member(key, start, skip(after_key), end, value))
    return members
