"""Whether a value is a secret because of the name it is kept under, as in {"password": ...}.

"Key", "token", "pass" and "secret" have everyday senses too, so the word before them decides.
Where that word is unknown, the look of the value does.
Stored keys depend on exactly what `is_stand_in` and `looks_generated` accept: see `finders`.
"""

from __future__ import annotations

import re

from graphmem.privacy.spans import MASK

# A variable, a call, a path or a blank to fill in: it says where the secret is, not what it is.
_STAND_IN = re.compile(
    r"\$[{(]|\$[A-Z_]+\Z|[<{\[(]|%\w+%|~?/[a-z]+/|https?:|[A-Za-z_.]+[(\[]|(?:self|os|env|config|settings)\."
    r"|[A-Z]+(?:_[A-Z]+)+\Z|(?i:your|x+\Z|[*.]+\Z|(?:none|null|true|false|str|string|required"
    r"|optional|unknown|unchanged|yes|no|n/a|password|api_key)\Z)"
)
_WORD = re.compile(r"[A-Z]+[0-9]*(?![a-z])|[A-Z]?[a-z][a-z0-9]*|[0-9]+|[一-鿿]+")
_PLACEHOLDER = re.compile(r"\[redacted [a-z_]+\]")
_STAGE = re.compile("prod|production|dev|staging|old|new|value|[0-9]+")
_PASSWORD = re.compile(r"(?:pass(?:word|wd|phrase|code)s?|(?<![a-z])pwd|密码|口令)[0-9]?\Z")
_CREDENTIAL = re.compile(
    r"(?:(?:api|access|secret|private|signing|encryption) ?key|(?:client|jwt|webhook|app|api|oauth) ?secret"
    r"|(?:access|auth|api|refresh|session|bearer) ?token|密钥|秘钥|令牌)s?\Z"
)
_NOUN = re.compile(r"(?:\Apass|(?:\Akey|token|secret|authorization)s?)\Z")
_NAMES_A_LOGIN = re.compile(
    "db|database|sql|mysql|pg|postgres|mongo|redis|smtp|imap|mail|email|s?ftp|ssh|ldap|vpn|proxy|wifi|router"
    "|user|admin|root|login|auth|account|keystore"
)
_NAMES_A_CREDENTIAL = re.compile(
    "api|auth|secret|master|admin|licen[sc]e|activation|subscription|recovery|ssh|hmac|aes|jwt|crypto|decryption"
    "|heroku|hubspot|pinecone|postmark"  # Their keys are UUIDs.
)
_NAMES_A_CALLER = re.compile("app|application|client|consumer|service|account")
_EVERYDAY = {
    "key": re.compile(
        "s3|gcs|blob|object|bucket|file|path|asset|image|photo|thumbnail|media|upload|attachment|doc|document"
        "|cache|memo|lookup|index|hash|content|idempoten(?:cy|ce|t)|dedupe?|deduplication|unique|lock"
        "|partition|sort|range|shard|row|column|foreign|composite|natural|surrogate|join|group|grouping"
        "|record|entity|item|parent|routing|message|event|topic|queue|correlation|thread|conversation"
        "|issue|ticket|jira|epic|task|job|run|build|order|page|translation|i18n|locale|flag|feature"
        "|public|pub|publishable|host"
    ),
    "token": re.compile(
        "page|pagination|next|prev|previous|continuation|cursor|sync|delta|change|resume|idempotency"
        "|lock|fencing|concurrency|design|colou?r|theme|[be]os|pad|unk|stop|start|end"
    ),
    "pass": re.compile(
        "boarding|bus|rail|train|metro|transit|travel|ski|lift|gym|park|parking|season|day|annual|battle|game"
        "|first|second|third|last|final|render|compiler|forward|backward|low|high|band|mountain"
    ),
    "secret": re.compile("trade|open|k8s|kubernetes|pull|existing"),
}
_ASKS = re.compile("has|is|uses?|needs?|requires?|show|remember|forgot|num|min|max")
_DATES_IT = re.compile("changed?|reset|updated?|rotated?|last|expired?")
_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[T ][\d:.+Z-]*)?")
_ANSWER = re.compile(r"[yn]|on|off|always|never|sometimes|maybe|\d{1,2}", re.IGNORECASE)
_PATH = re.compile(r"~?/|[A-Za-z]:[\\/]")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/]{22,}==?")
_LOCATOR = re.compile(r"\A[a-z][a-z0-9_-]{1,30}[:/#]|\.[a-z][a-z0-9]{1,6}\Z")
_READABLE_PIECE = re.compile(
    r"[0-9]*(?:[a-z]+|[A-Z]+|[a-z]*(?:[A-Z][a-z]{2,})+)?[0-9]*(?:[a-z]{4,}|[A-Za-z])?"
)
_REAL_WORD = re.compile(r"(?=[a-z]{0,20}[g-z])[a-z]{3}", re.IGNORECASE)
_UNSPEAKABLE = re.compile(r"[b-df-hj-np-tv-xz]{6}|q[a-tv-z][a-z]{2}")
_PASSWORD_LIKE = re.compile(r"(?=.*[a-z])(?=.*[0-9!@#$%^&*])\S{6,200}")


def is_secret_field(name: str, value: str) -> bool:
    words = [word.lower() for word in _WORD.findall(_PLACEHOLDER.sub(" x ", name[-80:]))]
    while len(words) > 1 and _STAGE.fullmatch(words[-1]):
        words.pop()
    if not words or not (value := value.strip()) or is_stand_in(value):
        return False
    if _PASSWORD.search(words[-1]):
        if _ASKS.fullmatch(words[0]):  # As in has_password.
            return not _ANSWER.fullmatch(value)
        if _DATES_IT.fullmatch(words[0]):  # As in changed_password.
            return not _ISO_DATE.fullmatch(value)
        return not (words[-1] == "pwd" and _PATH.match(value))
    if _CREDENTIAL.search(" ".join(words)):
        return True
    if not (last := _NOUN.search(words[-1])):
        return False
    noun, qualifier = last[0].removesuffix("s") if last[0] != "pass" else "pass", "".join(words[-2:-1])
    if noun in _EVERYDAY and _EVERYDAY[noun].fullmatch(qualifier):
        return False
    if noun == "pass":
        if _NAMES_A_LOGIN.fullmatch(qualifier) or (qualifier and name.isupper()):
            return True
        is_slug = re.search("[-./]", value) and is_readable(value)
        return bool(_PASSWORD_LIKE.fullmatch(value)) and not is_slug
    value = value.split()[-1]  # Less a scheme, such as "Bearer".
    if not looks_generated(value, 16):
        return False
    if noun in ("secret", "authorization") or any(map(_NAMES_A_CREDENTIAL.fullmatch, words[:-1])):
        return True
    if noun == "token" or _NAMES_A_CALLER.fullmatch(qualifier):
        return not is_readable(value)
    is_an_id = is_readable(value) or _LOCATOR.search(value) or (_UUID.fullmatch(value) and not name.isupper())
    return bool(qualifier) and (not is_an_id or bool(_BASE64.fullmatch(value)))


def looks_generated(value: str, length: int) -> bool:
    if len(value) < length or " " in value or not re.search(r"[A-Za-z]", value):
        return False
    return bool(re.search(r"[0-9]", value)) or len(re.findall(r"[a-z][A-Z]", value)) >= 4


def is_stand_in(value: str) -> bool:
    return MASK in value or _STAND_IN.match(value) is not None


def is_readable(value: str) -> bool:
    """Whether a value is put together from words and numbers, as a slug is, and not drawn at random."""
    if len(value) > 200 or not _REAL_WORD.search(value) or (value.isalnum() and _UNSPEAKABLE.search(value)):
        return False
    return all(
        len(piece) <= 24 and _READABLE_PIECE.fullmatch(piece) for piece in re.split(r"[-_./:#|]", value)
    )
