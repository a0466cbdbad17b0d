"""Finds API keys, tokens, private keys, and passwords that are named as such."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphmem.privacy.fields import is_readable, is_secret_field, is_stand_in, looks_generated
from graphmem.privacy.spans import DATE_OR_TIME, Span

# Stored keys depend on exactly what this part matches: see `finders`.
# Formats that their issuers made recognisable.
_ISSUED = re.compile(
    r"""(?<![\w-])(?:
        (?:sk|gsk|xai|pplx|tvly|m0)[-_](?=[\w-]{0,200}(?:\d|[A-Z]))(?=[\w-]{0,60}[A-Za-z0-9]{12})[\w-]{16,}
      | rk_(?:live|test)_\w{16,} | whsec_\w{24,}                               # Stripe
      | (?:AKIA|ASIA)[A-Z0-9]{16}\b | LTAI[A-Za-z0-9]{12,20}\b | AKID[A-Za-z0-9]{32}\b   # cloud accounts
      | gh[pousr]_\w{20,} | github_pat_\w{22,} | glpat-[\w-]{20,}
      | xox[abeprs]-[\w-]{10,} | xapp-\d-[\w-]{10,}                            # Slack
      | AIza[\w-]{30,} | ya29\.[\w-]{20,} | GOCSPX-[\w-]{20,}                  # Google
      | (?:hf|npm|r8|dop_v1|shpat)_[A-Za-z0-9]{30,} | pypi-AgE[\w-]{40,}
      | SG\.[\w-]{16,}\.[\w-]{16,}                                             # SendGrid
      | eyJ[\w-]{8,}\.eyJ[\w-]{4,}\.[\w-]*                                     # JSON Web Token
      | AGE-SECRET-KEY-1[A-Z0-9]{50,}
    )""",
    re.VERBOSE | re.ASCII,
)
_KEY_BEGINS = re.compile(r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----")
_KEY_ENDS = re.compile(r"-----(?:END [A-Z0-9 ]{0,40}-----|(?=BEGIN ))")
_KEY_BODY = re.compile(r"(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,})*+")
_IN_URL = re.compile(
    r"://(?:[^\s:/@]{0,100}:(?P<password>[^\s/]{1,200})@(?=[\w\[])"
    r"|hooks\.slack\.com/services/(?P<webhook>[\w/]{20,}))"
)

_PASSWORD = r"pass(?:word|wd|phrase)|(?<![a-z])pwd|(?<=_)pass|密码|口令"
_KEY = (
    r"(?:api|access|secret|private|account|subscription|signing|encryption)[ _-]?key|client[ _-]?secret"
    r"|(?:access|auth|api|refresh|session|bearer)[ _-]?token|密钥|秘钥|令牌"
)
# Also ordinary words, so what follows them has to look generated.
_MAYBE = r"token|secret|(?<=_)key|(?<=[?&])(?:sig|key)|authorization"
_NAME = rf"(?P<name>(?P<password>{_PASSWORD})|(?P<key>{_KEY})|{_MAYBE})"
_HINT = re.compile(r"pass|pwd|key|token|secret|sig=|authorization|bearer|密码|口令|钥|令牌")
_NAMED = re.compile(
    rf"""(?:{_NAME}(?:\ (?:for|to|of|on)(?:\ [\w.'-]{{1,30}}){{1,3}}?(?=\ is|\ was|:))?["'*]{{0,2}}
            (?:[ \t]{{0,8}}(?P<sign>:=|=>|[:=])\*{{0,2}}
              | \ (?:is|was)(?:\ now)?:?\ |[是为]:?|(?<=[码令钥牌])|\ )
            [ \t]{{0,8}}(?:(?:bearer|basic)\ )?
         | \bbearer\ )
        (?=(?P<quote>["'`])(?P<quoted>[^\n"'`]{{1,2000}})(?P=quote) | (?P<bare>[!#-&(-_a-~]{{1,200}}))""",
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)
_REST_OF_VALUE = re.compile(r"[!#-&(-_a-~]*")
_NEXT_PARAMETER = re.compile(r"[;&,][A-Za-z_]{2,30}=")
_LINE_END = re.compile(r"[ \t]{0,8}(?:[\r\n]|\Z)")


def find_recognisable(text: str) -> Iterator[Span]:
    yield from (match.span() for match in _ISSUED.finditer(text))
    for begin in _KEY_BEGINS.finditer(text):
        end = _KEY_ENDS.search(text, begin.end())
        if end is None or end[0] == "-----":  # A key that was cut short is still most of a key.
            end = _KEY_BODY.match(text, begin.end())
        if end and end.end() > begin.end():
            yield begin.start(), end.end()
    for match in _IN_URL.finditer(text):
        part = "password" if match["password"] else "webhook"
        if not is_stand_in(match[part]):
            yield match.span(part)


def find_named(text: str, *, fixed: bool) -> Iterator[Span]:
    """The values that follow a name such as "password"."""
    if not _HINT.search(text.lower()):
        return
    done = 0
    for match in _NAMED.finditer(text):
        part = "quoted" if match["quoted"] else "bare"
        start, value = match.start(part), match[part]
        cut = _NEXT_PARAMETER.search(value) if part == "bare" else None
        if part == "bare":
            value = (value[: cut.start()] if cut else value).rstrip(".,;:)]}?")
        if start < done or not value or is_stand_in(value) or not _is_secret(match, value):
            continue
        if not fixed and _is_ordinary(match, value):
            continue
        done = start + len(value)
        if part == "bare" and not cut and (rest := _REST_OF_VALUE.match(text, match.end(part))) and rest[0]:
            done = rest.end()
        yield start, done


def _is_secret(match: re.Match[str], value: str) -> bool:
    if not match["password"]:
        return looks_generated(value, 8 if match["key"] else 16)
    if match["sign"] and (match["quoted"] or "=" in match["sign"]):
        return True
    if match["sign"] and _LINE_END.match(match.string, match.end("bare")):
        return True
    # In a sentence, "the password is wrong" must survive.
    unlike_a_word = re.search(r"[0-9@#$%^&*_+=]|[a-z][A-Z]|!.|-.+-", value)
    return bool(match["quoted"] or (len(value) >= 4 and unlike_a_word))


# This part may be improved.
_UNIT = re.compile(
    r" ?[年月次位天元人个条]|[ -](?:char(?:acter)?|digit|letter|bit|byte|time|minute|hour|day|week|month|year"
    r"|view|unit|user|row|dollar|euro|won|yen|rupee)s?\b| ?(?:USD|EUR|GBP|CNY|[kMG]B|km|kg)\b"
)
_NAME_BEGINS = re.compile(r"(?:[A-Za-z0-9]{1,20} )?[A-Za-z0-9_-]{0,40}\Z")
_AMOUNT = re.compile(r"\d{1,4}(?:-\d{1,3})?\+?")
_DESCRIPTION = re.compile(
    r"[\w-]{1,30}-(?:hashed|salted|encoded|encrypted|protected|generated|based|sensitive|only|compliant)"
    r"|(?:out-of|up-to)-date|\w{2,6}-to-(?:guess|remember|type)|(?:SHA|AES)-?\d{1,3}"
    r"|\d{1,3}-(?:char|character|digit|bit|minute|hour|day)s?",
    re.IGNORECASE,
)
_MARKUP = re.compile(r"[A-Za-z][a-z]+[:.]?\*\*|[a-z-]+=")
_STATUS = re.compile(
    "done|ok|todo|set|reset|changed|updated|expired|forgot(?:ten)?|same|hidden", re.IGNORECASE
)
_VARIABLE = re.compile(r"(?:[A-Za-z_]+\.)+[A-Za-z_]*(?i:password|passwd|pwd)")


def _is_ordinary(match: re.Match[str], value: str) -> bool:
    """Whether a value only happens to follow a name such as "password"."""
    if not match["name"]:
        return False
    text, noun = match.string, match["name"].lower()
    begins = _NAME_BEGINS.search(text, max(0, match.start() - 60), match.start())
    name = (begins[0] if begins else "") + match["name"]
    is_said = bool(match["sign"] or re.search(r"\b(?:is|was)\b|[是为]", match[0]))
    if noun == "pass" and "=" in (match["sign"] or ""):
        name = name.upper()  # A setting, as in a .env file.
    if noun == "pass" or (noun == "key" and "_" in name):
        return not is_secret_field(name.split()[-1], value)
    if noun in ("token", "secret"):
        return not is_secret_field(name, value) or (not match["sign"] and is_readable(value))
    if not (match["password"] or match["key"]):
        return False
    if match["sign"] and not is_secret_field(name, value):
        return True
    if DATE_OR_TIME.fullmatch(value) and not is_said:
        return True
    if match["quoted"]:
        return False
    if match["sign"]:
        return bool((match["sign"] == ":" and _STATUS.fullmatch(value)) or _VARIABLE.fullmatch(value))
    is_amount = _AMOUNT.fullmatch(value) and _UNIT.match(text, match.start("bare") + len(value))
    return bool(is_amount or _DESCRIPTION.fullmatch(value) or _MARKUP.fullmatch(value))
