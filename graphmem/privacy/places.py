"""Tells a street address from a date, title, count or seat of the same shape, by the words around it."""

from __future__ import annotations

import re

from graphmem.privacy.spans import follows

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
_NAME_GOES_ON = re.compile(r" (?!I\b)[A-Z][a-z]")
_SAINT_OR_DOCTOR = re.compile(r"(?<=St|Dr)\.? [A-Z][a-z]")
_PLURAL = re.compile(
    r" (?!(?:\w{1,20}(?:ss|us)|was|has|does|needs|looks|seems|belongs|its|his|this|thanks|pls)\b)"
    r"[a-z]{2,20}s\b"
)
_HAVING = re.compile(
    r"\b(?:bought|got|ha(?:ve|s|d)|owns?|ordered|sold|need|want|wrote|the|all|about) \Z", re.IGNORECASE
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
    if follows(_AT_A_PLACE, text, start) or (
        _ABBREVIATED.search(found) and not _NAME_GOES_ON.match(text, end)
    ):
        return False
    if (topic := _topic(text, start, end)) is not None:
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
    return follows(_BEFORE_A_DAY, text, start) or (
        " " in day["rest"] and not follows(_AT_A_PLACE, text, start)
    )


def _is_count(text: str, start: int, end: int) -> bool:
    """As in "3 Wall Street Journal articles" and "bought 2 Abbey Road posters"."""
    if _NAME_GOES_ON.match(text, end):
        name = re.match(r"(?: [A-Z][a-z]+){1,3}", text[end : end + _REACH])
        return bool(name and _PLURAL.match(text, end + name.end())) or follows(_HAVING, text, start)
    return _PLURAL.match(text, end) is not None and re.match(r"[2-9] |1\d ", text[start:end]) is not None


def _topic(text: str, start: int, end: int) -> re.Match[str] | None:
    """The nearest word in the sentence that speaks of a home or of a work. Those before it come first."""
    before = _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1]
    after = _SENTENCE_END.split(text[end : end + _REACH])[0]
    earlier = list(_TOPIC.finditer(before))
    return earlier[-1] if earlier else _TOPIC.search(after)
