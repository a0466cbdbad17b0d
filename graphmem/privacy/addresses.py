"""Finds street addresses, and tells them from dates, titles, counts and seats of the same shape."""

from __future__ import annotations

import re
from collections.abc import Iterator

from graphmem.privacy.spans import START, Span, follows

# Stored keys depend on exactly what this part matches: see `finders`.
_STREET = "Street|St|Avenue|Ave|Road|Rd|Boulevard|Blvd|Lane|Ln|Terrace|Parkway|Pkwy|Crescent"
# Also the last word of many titles and institutions.
_MAYBE_STREET = "Drive|Dr|Court|Ct|Place|Pl|Way|Circle|Square|Close|Highway|Hwy|Loop|Trail|Plaza|Row|Gardens"
_UNIT = (
    r"(?i:\.?,? (?:(?:apt|apartment|suite|ste|unit|flat|floor)\.? #?|#)(?:[a-z]?[0-9]{1,5}[a-z]?|[a-z])\b)"
)
_TOWN = (
    r"\.?,?\s(?:[A-Z][A-Za-z.]{1,20},? ){1,4}"
    r"(?:[0-9]{5}(?:-[0-9]{4})?|[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2})\b"
)
_HOUSE = rf"{START}(?<![0-9][,:])(?P<house>[0-9]{{1,5}})(?:[A-Za-z]|-[0-9]{{1,4}})?"
_ENGLISH = re.compile(
    rf"{_HOUSE} (?:(?:[A-Z][A-Za-z'-]{{0,20}}|[NSEW]\.|St\.|[0-9]{{1,3}}(?:st|nd|rd|th)) ){{1,4}}"
    rf"(?i:(?P<sure>{_STREET})|(?-i:{_MAYBE_STREET}))\b(?: [NS][EW]\b)?(?P<rest>{_UNIT}?(?:{_TOWN})?)"
)
_LOWER_CASE = re.compile(
    rf"{_HOUSE} (?:(?!(?:the|a|in|on|at|to|of|by|and|[ap]m|minutes?|hours?|miles?) )"
    r"[a-z0-9'.-]{1,20} ){1,3}"
    rf"(?:{_STREET}|{_MAYBE_STREET})\b{_UNIT}?",
    re.IGNORECASE,
)
_HOME_CUE = re.compile(
    r"(?:address\b[^.\n]{0,12}|\b(?:live[sd]?|living|moved?|moving|ship|deliver|i'm) (?:at|to|on) )\Z",
    re.IGNORECASE,
)
_PLACE_CUE = re.compile(r"(?:\b(?:at|to|is) |[:\n] ?|\A)\Z", re.IGNORECASE)
_OTHER_ADDRESS = re.compile(
    rf"""\b(?i:P\.?\ ?O\.?\ Box)\ [0-9]{{1,6}}\b(?:{_TOWN.replace(" ", "[ ]")})?
      | \b(?:[A-ZÄÖÜ][\w-]{{1,30}}(?:stra(?:ß|ss)e|str\.|weg|platz|allee|gasse|straat|gatan)
            | [A-ZÄÖÜ][\w-]{{1,30}}[ -](?:Stra(?:ß|ss)e|Str\.|Allee))\ [0-9]{{1,3}}[a-z]?\b
      | \b[0-9]{{1,4}},?\ (?:[Rr]ue|avenue|boulevard|chemin|impasse|quai)[ ]
            (?:(?:de|du|des|la)\ |[dl]'){{0,2}}
            [A-ZÉ][\w-]{{1,30}}(?:\ [A-ZÉ][\w-]{{1,30}}){{0,2}}
      | \b(?:Calle|Avenida|Rua)\ (?:(?:de|del|la|da|do)\ ){{0,2}}
            (?:[A-Z]\w{{1,30}},?\ ){{1,3}}[0-9]{{1,3}}\b""",
    re.VERBOSE,
)
_COUNT = "[0-9A-Za-z一二三四五六七八九十百零-]{1,6}"
_CHINESE_NUMBER = re.compile(
    rf"(?:[路街巷弄]|大道|胡同) ?[甲乙]?{_COUNT} ?[号號弄](?!线)院?"
    rf"(?: ?{_COUNT} ?(?:号楼|单元|[号栋幢座楼层室])){{0,4}}"
)
# Chinese marks no start of a name, so this reaches back to the nearest word that usually comes before one.
_CHINESE_STREET = re.compile(r"(?:(?![在是到于住址往至为的])[一-鿿]){1,20}\Z")


def find_addresses(text: str) -> Iterator[Span]:
    for match in _ENGLISH.finditer(text):
        could_be_year = 1700 <= int(match["house"]) < 2100
        signs = bool(match["sure"]) + (not could_be_year) + follows(_PLACE_CUE, text, match.start())
        if signs >= 2 or match["rest"]:
            yield match.span()
    for match in _LOWER_CASE.finditer(text):
        if follows(_HOME_CUE, text, match.start()):
            yield match.span()
    yield from (match.span() for match in _OTHER_ADDRESS.finditer(text))
    for match in _CHINESE_NUMBER.finditer(text):
        if street := _CHINESE_STREET.search(text, max(0, match.start() - 20), match.start()):
            yield street.start(), match.end()


# This part may be improved.
_TYPED_IN_HASTE = re.compile(
    r"""(?:\b(?:at|to|from)|\baddr:?)[ ]
        (?P<address>[0-9]{1,5}[a-z]?[ ]
          (?:(?!(?:the|an?|in|on|at|to|of|by|and|or|for|[ap]m|mins?|minutes?|hours?|miles?|km|lane|per)\ )
             [a-z'-]{2,20}\ ){1,2}
          (?:street|st|road|rd|avenue|ave|blvd)\b(?:,?\ (?:apt|flat|unit)\ [0-9]{1,5}[a-z]?\b)?)
        (?=[,.!?;\n]|\Z|\ (?:in|on|at|by|and|if|for|now|today|tomorrow|please|pls|thanks)\b)""",
    re.VERBOSE,
)
_ESTATE = re.compile(
    r"(?:住在?|家在|址[是为:]|[寄送搬]到了?)(?P<address>[一-鿿]{2,20}[0-9]{1,3}(?:号楼|[栋幢座])"
    r"(?:[0-9]{1,2}单元(?:[0-9]{3,4}室?)?|[0-9]{3,4}室?))"
)


def find_more_addresses(text: str) -> Iterator[Span]:
    for pattern in (_TYPED_IN_HASTE, _ESTATE):
        yield from (match.span("address") for match in pattern.finditer(text))


_REACH = 80
_SENTENCE_END = re.compile(r"(?<!\b[A-Z][a-z])(?<!\b[A-Z])[.!?]\s|[\n。！？]")
# A flat or a postcode settles it.
_DETAILS = re.compile(
    r"(?i:\b(?:apt|apartment|suite|ste|unit|flat|floor|box)\b)|#| (?:\d{5}(?:-\d{4})?|\d[A-Z]{2})\Z"
)
_CALLED_AN_ADDRESS = re.compile(
    r"(?:\b(?:addr(?:ess)?|adresse|street)\b[^.\n]{0,12}"
    r"|\b(?:live[sd]?|living|reside[sd]?|wohne\w{0,2}) \w{2,3} )\Z",
    re.IGNORECASE,
)
_AT_A_PLACE = re.compile(r"(?:\b(?:at|to|on|from|near|outside|opposite)|@) \Z", re.IGNORECASE)
_AT_A_WORK = re.compile(
    r"\b(?:(?:sequel|prequel|soundtrack|ending|tickets?|listen\w{0,3}|compared|similar|forward) to"
    r"|(?:scenes?|quotes?|songs?|lines?|characters?|actors?|guy|clip) from|laugh\w{0,3} at"
    r"|(?:based|opinion|thoughts|put|take) on|(?:great|good|brilliant|best|acted|appear\w{1,2}) in) \Z",
    re.IGNORECASE,
)
_TOPIC = re.compile(
    r"""\b(?:(?P<home>live[sd]?|living|home|house|flat|apartment|office|address|moved?|moving|rent\w{0,3}
              |deliver\w{0,3}|ship\w{0,4}|located|building|venue|landlord|neighbou?r\w{0,4}|place)
          | films?|movies?|cinema|(?:re-?)?watch(?:ed|ing)?|saw|seen|stream(?:ed|ing)?|netflix|dvd|trailer
          | series|sitcom|episodes?|season|sequel|remake|thriller|comedy|horror|musical
          | star(?:s|red|ring)|direct(?:ed|or)|actor|actress|cast|plays|role
          | (?:books?|show)(?!\ (?:an?|the|me|us)\b)
          | novels?|(?:re-?)?read(?:ing)?|author|title|albums?|songs?|soundtrack|listen\w{0,3}
          | favou?rite|loved?|liked|enjoyed|hated?|recommend\w{0,3}|funny|funnier|hilarious|scary|rated)\b
        | (?P<chinese_home>住|地址|寄|搬)|电影|影片|小说|专辑|电视剧|看[了过]""",
    re.VERBOSE | re.IGNORECASE,
)
_MONTH = (
    "Jan(?:uary)?|Feb(?:ruary)?|Mar(?:ch)?|Apr(?:il)?|May|June?|July?|Aug(?:ust)?|Sep(?:t|tember)?"
    "|Oct(?:ober)?|Nov(?:ember)?|Dec(?:ember)?"
)
_DAY = re.compile(rf"(?:\d\d?-)?(?:[0-2]?\d|3[01]) (?:{_MONTH}) (?P<rest>.*)")
_BEFORE_A_DAY = re.compile(r"\b(?:on|by|until|till|since|before|after|\w{3,6}day,?) \Z", re.IGNORECASE)
_STREET_WORD = re.compile(r"Street|Road|Rd|Avenue|Ave|Lane")
_ABBREVIATED = re.compile(r" (?:St|Rd|Ave|Blvd|Ln|Dr|Ct|Pl|Pkwy|Hwy)\Z")
_MEASURE = re.compile(r"\d+(?:K\b| (?:[KMGT]B|Minute|Wheel) )")
_NUMBERED = re.compile(
    r"\b(?:chapter|page|part|day|week|step|level|stage|round|season|episode|track|top|lesson|volume) \Z",
    re.IGNORECASE,
)
_NAME_GOES_ON = re.compile(r"(?: [A-Z][a-z]+){1,3}")
_SAINT_OR_DOCTOR = re.compile(r"(?<=St|Dr)\.? [A-Z][a-z]")
_PLURAL = re.compile(
    r" (?!(?:\w{1,20}(?:ss|us)|was|has|does|needs|looks|seems|belongs|its|his|this|thanks|pls)\b)"
    r"[a-z]{2,20}s\b"
)
_BY_AN_AUTHOR = re.compile(r"""["'*_]{0,2} (?:by [A-Z][a-z]+ [A-Z]|\((?:19|20)\d\d\))""")

_GERMAN_THING = re.compile(
    r"(?:(?:Sitz|Steh|Fenster|Gang|Liege|Schlaf|Park|Stell|Lager|Arbeits|Start|Listen|Tabellen|Ranglisten|Steck"
    r"|Speicher|Tennis|Camping|Zelt|Warte)platz|(?:Wander|Rad|Rund|Flucht|Rettungs|L(?:ö|oe)sungs|Rechen)weg"
    r"|(?:Bundes|Kreis|Staats|Landes)stra(?:ß|ss)e) "
)
_POSTCODE = re.compile(r",? \d{4,5} [A-ZÄÖÜ]")

_CHINESE_THING = re.compile(r"(?:[走线思电铁网上迷修条套带赶0-9]路|[逛上条]街) ?[^号號路街]{1,6}[号號]\Z")
_CHINESE_PLACE = re.compile("[市区县镇住址]|[寄送搬]到")
_CHINESE_GATE = re.compile(r"[出入]?口|站台|航站楼|车厢|》")


def is_no_address(text: str, start: int, end: int) -> bool:
    found = text[start:end]
    if re.search("[一-鿿]", found):
        is_thing = _CHINESE_THING.search(found) and not _CHINESE_PLACE.search(text, max(0, start - 3), end)
        return bool(is_thing or _CHINESE_GATE.match(text, end))
    if _DETAILS.search(found) or follows(_CALLED_AN_ADDRESS, text, start):
        return False
    if _GERMAN_THING.match(found):
        return not _POSTCODE.match(text, end)
    if not found[0].isdigit():
        return False
    if _is_date(text, start, end) or _MEASURE.match(found) or follows(_NUMBERED, text, start):
        return True
    if follows(_AT_A_WORK, text, start) or _BY_AN_AUTHOR.match(text, end):
        return True
    is_abbreviated = _ABBREVIATED.search(found) and not _NAME_GOES_ON.match(text, end)
    if is_abbreviated or follows(_AT_A_PLACE, text, start):
        return False
    if topic := _topic(text, start, end):
        return not (topic["home"] or topic["chinese_home"])
    return _is_count(text, start, end)


def _is_date(text: str, start: int, end: int) -> bool:
    """As in "5 June St Louis" and "on 3 May High Court", but not "5 June Street"."""
    if not (day := _DAY.match(text[start:end])):
        return False
    if _SAINT_OR_DOCTOR.match(text, end):
        return True
    if _STREET_WORD.fullmatch(day["rest"]):
        return False
    is_followed_by_name = " " in day["rest"] and not follows(_AT_A_PLACE, text, start)
    return is_followed_by_name or follows(_BEFORE_A_DAY, text, start)


def _is_count(text: str, start: int, end: int) -> bool:
    """As in "3 Wall Street Journal articles" and "bought 2 Abbey Road posters"."""
    if name := _NAME_GOES_ON.match(text, end):
        return _PLURAL.match(text, name.end()) is not None
    return _PLURAL.match(text, end) is not None and re.match(r"[2-9] |1\d ", text[start:end]) is not None


def _topic(text: str, start: int, end: int) -> re.Match[str] | None:
    """The nearest word in the sentence that speaks of a home or of a work. Those before it come first."""
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _REACH])[0]
    earlier = list(_TOPIC.finditer(before))
    return earlier[-1] if earlier else _TOPIC.search(after)
