"""Finds passwords and PINs that only a turn of phrase or a command gives away."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphmem.privacy.fields import is_readable, is_stand_in
from graphmem.privacy.spans import END, IS, SIGNS, START, WHICH, Span, follows

_VALUE = r"""["'`]?(?P<value>[!#-&(-_a-~]{4,200})"""
_PASSWORD = (
    "парол[ьяеюі]|лозинка|κωδικ[όο]ς|パスワード|暗証番号|비밀번호|비번|密碼|mật.khẩu|kata.sandi|รหัสผ่าน|पासवर्ड"
    "|senha|palavra-passe|contrase[ñn]a|passwort|kennwort|mot.de.passe|parola.d.ordine|wachtwoord|has[łl]o"
    "|heslo|lösenord|passord|adgangskode|salasana|jelsz[óa]|[şs]ifre"
    "|كلمة.(?:ال)?(?:مرور|سر)|رمز.عبور|סיסמה"
)
# A few words may follow the name, as in "my password for the bank is". Then the value must mix its signs.
_SAID_IN_ANY_LANGUAGE = re.compile(
    rf"""(?<![a-z])(?:{_PASSWORD})
        (?:\w{{0,3}}?\ ?[:：=—は은는]\ ?
          | [^\n.。?？0-9]{{1,40}}?(?<![!-~])(?=[!-~]{{6}})
            (?=[!-~]{{0,60}}[a-z])(?=[!-~]{{0,60}}[0-9@\#$%^&*+=])
        )["'`«「]?(?P<value>[!#-&(-_a-~À-ӿ]{{4,200}})""",
    re.VERBOSE | re.IGNORECASE,
)
_SAID = re.compile(
    rf"""(?:(?<![\w-])(?:pw|passcode|passwort|kennwort|contraseña|mot\ de\ passe)
              (?:\ ?[:=]\ ?|\ (?:is|was|ist|es|est)\ )
          | \b(?:user|username|login)[:=]?\ ?[\w.@-]{{1,40}}[,;/\s]{{1,3}}pass[:=]\ ?
          | password(?:'s|\ ?(?:->|→)|,?\ it(?:'s|\ is)(?:\ now)?)[ ]
          | \b(?:changed?|set|reset|updated?)\ (?:[a-z']{{1,20}}\ ){{0,3}}password\ to[ ]
          | 密码(?:已经?)?(?:改|修改|换|设|设置|重置)[成为]了?[:\ ]?
        ){_VALUE}""",
    re.VERBOSE | re.IGNORECASE,
)
_UNLIKE_A_WORD = re.compile(r"[0-9@#$%^&*+=]|!.")
_IN_PLACE = [
    re.compile(pattern, re.ASCII)
    for pattern in (
        rf"\b(?:mysql|mysqldump|mariadb)\b[^\n]{{0,80}}? -p(?![0-9]+:){_VALUE}",
        rf"\bcurl\b[^\n]{{0,120}}? (?:-u|--user) ?[\"']?[\w.@-]{{1,60}}:{_VALUE}",
        r"<(?i:password)>(?P<value>[^<\n]{1,200})</",
        r"(?<![0-9])(?P<value>[0-9]{8,10}:AA[\w-]{33})(?![\w-])",  # Telegram
        r"discord(?:app)?\.com/api/webhooks/[0-9]{1,20}/(?P<value>[\w-]{30,})",
    )
]
# What is said of a password, and what goes on with the sentence. Any other word there is taken to be it.
_SAID_OF_ONE = r"""(?:[a-z]{2,}[^\We]ed|[a-z]{3,}(?:[ai]ble|ous|less|ful|ive|some|ly(?=[ ]\w{3}))
    |[a-z]+(?=[ ]of\b)|(?:some|any|no|every)(?:thing|one|where|how|times)?|not|nor|auto
    |the|this|that|these|those|one|all|both|each|its|his|her|our|your|their|mine|hers|y?ours|they|you|she|what|whatever
    |which|when|where|why|how|and|but|because|since|then|though|unless|until|for|from|with|without|under|over
    |inside|behind|below|above|about|like|via|near|out|off|back|here|there|now|today|yesterday|last|again|too|also|very|quite
    |pretty|rather|super|way|kinda|more|less|most|just|still|only|even|ever|never|always|often|already|almost
    |maybe|either|neither|okay|please|pls|thanks|btw|lol|remember|keep|dont|can|will|has|was|are|being|going|getting
    |wrong|right|(?:in)?correct|(?:in)?valid|(?:in|un)?(?:secure|safe)|weak(?:er)?|strong(?:er)?|long(?:er)?
    |short(?:er)?|good|bad|fine|great|better|easy|hard|simple|complex|old|new|same|different|identical|similar
    |unique|random|common|blank|empty|null|none|missing|working|failing|expiring|changing|showing|pending|due
    |set|reset|sent|kept|lost|gone|used|made|known|unknown|hidden|written|given|shown|stolen|broken|forgotten
    |taken|chosen|found|built|held|read|case|plain(?:text)?|secret|private|public|optional|mandatory|necessary
    |temporary|important|essential|crucial|critical|key|enough|ready|fake|stupid|dumb|silly|weird|annoying
    |six|eight|ten|twelve|sixteen)\b"""
_PLAIN_WORD = rf"(?!{_SAID_OF_ONE})[^\W\d_]{{3,30}}(?![\w'(\0-]|\.\w)"
# An ordinary word, as in "my password is sunshine".
_PLAIN_PASSWORD = re.compile(
    rf"""(?:(?<!\ba[ ])\bpass(?:word|phrase|code)
              (?:(?:[ ](?:for|to|on|at)(?:[ ][\w.'-]{{1,30}}){{1,3}}?)?[ ](?:is|was)|'s|,?[ ]it'?s)
              (?:[ ](?:now|still|just|always|actually|literally))?:?
          | \b(?:changed|set|reset|updated)[ ](?:[a-z']{{1,20}}[ ]){{1,3}}password[ ]to
              (?=[ ]\w+(?:[.,;!\n]|\Z|[ ](?:ok|and|but|so|now|today|yesterday|last|this)\b))
          | \b(?:my|our|wi-?fi|new)[ ]password:
        )[ ](?P<value>{_PLAIN_WORD}(?:[ ]{_PLAIN_WORD}){{0,5}})""",
    re.VERBOSE | re.IGNORECASE,
)
_PIN = r"(?<![a-z])pin(?:[ _-]?(?:code|number|码))?"
_PIN_DIGITS = rf"{START}(?P<value>[0-9]{{4,8}}){END}"
# In lower case it is also a verb and a part of a chip, so the words around it must make it a code.
_PINS = [
    re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for pattern in (
        rf"{_PIN}{WHICH}?(?:{IS}|[\"'*]{{0,2}}[ ]?[:=]){SIGNS}{_PIN_DIGITS}",
        rf"""(?:(?=(?-i:PIN))|\b(?:my|his|her|our|their|new|card|debit|atm|bank|sim|phone)[ ])
             {_PIN}(?:{WHICH}?[ ]to)?{SIGNS}{_PIN_DIGITS}""",
        rf"{_PIN_DIGITS}[ ](?:is|as)[ ](?:my|his|her|our|their|the)[ ](?:[a-z]{{1,20}}[ ]){{0,2}}pin\b",
    )
]
_POSTCODE = re.compile(r"[A-Z][a-z]+[, -]{1,3}(?i:pin(?: ?code)?)[ :-]{1,3}\Z")  # India's have six digits.


def find_passwords(text: str) -> Iterator[Span]:
    for match in (*_SAID.finditer(text), *_SAID_IN_ANY_LANGUAGE.finditer(text)):
        value = match["value"].rstrip(".,;:)]}?")
        is_description = "-" in value and value.islower() and is_readable(value)
        if _UNLIKE_A_WORD.search(value) and not is_description and not is_stand_in(value):
            yield match.start("value"), match.start("value") + len(value)
    for pattern in (*_IN_PLACE, _PLAIN_PASSWORD):
        yield from (m.span("value") for m in pattern.finditer(text) if not is_stand_in(m["value"]))


def find_pins(text: str) -> Iterator[Span]:
    if "pin" in text.lower():
        for match in (match for pattern in _PINS for match in pattern.finditer(text)):
            if len(match["value"]) != 6 or not follows(_POSTCODE, text, match.start("value")):
                yield match.span("value")
