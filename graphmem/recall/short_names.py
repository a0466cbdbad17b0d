"""Short names. "Mel" is Melanie if she is the only person in the scope whom it could mean.

Nothing is rewritten: a join is worked out from the current memories on each read, so a second Mel, or a
memory that says "Mel is not Melanie", undoes it.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Collection

from graphmem.errors import InvalidInputError
from graphmem.extraction.english import HONORIFICS
from graphmem.extraction.text import HAN, SURNAMES, word_set
from graphmem.graph import Extraction, Relation
from graphmem.recall.names import entity_types, name_key

# A name that starts with one of these may be cut down to it. Names in their own right, as Paul is beside
# Paula, are left out.
_CLIPPED = word_set(
    """abe al alex andy bea ben brad cam caro cath chris dan deb doug ed eli em ev fran fred gab gabe
    geoff greg gwen jeff jen jess jo jon josh kat kath ken kim len leo les lou marg matt max meg mel mich
    mitch nat nic pam pat pete phil raj ray rich rob ron russ sal sam seb sid stan steph theo tim val vic
    vin viv will zac zach"""
)
_GIVEN_THEN_SHORT = """andrew andy drew | anthony tony | charles charlie chuck | david dave | edward ted eddie
    | elizabeth liz beth lizzie betty | jacob jake | james jim jimmy | john johnny | joseph joe joey
    | katherine,catherine,kathryn kate katie | margaret maggie peggy | michael mike | nathan,nathaniel nate
    | nicholas,nicolas nick | rebecca becky | richard rick dick | robert bob bobby | stephen,steven steve
    | susan sue | thomas tom tommy | victoria vicky | william bill billy"""
_NICKNAMES = {
    name: shorts
    for names, *shorts in map(str.split, _GIVEN_THEN_SHORT.split("|"))
    for name in names.split(",")
}
_CHINESE_NAME = re.compile(rf"([{SURNAMES}]) ((?:[{HAN}] )?([{HAN}]))")
_CHINESE_TITLES = ("总", "老 师", "经 理", "医 生", "先 生", "女 士", "哥", "姐")
_TOLD_APART = re.compile(r"(.{1,120}?)(?: is not | isn['’]t |不是)(.{1,120}?)[.。]?")
_INTRODUCES = re.compile(
    r"\b(?:call(?:s|ed)?|short for|nickname|aka|known as|goes by)\b|[(（]|叫|昵称", re.IGNORECASE
)


@functools.lru_cache(maxsize=20_000)
def short_forms(name: str) -> frozenset[str]:
    """What a person may also be called. The name and the forms are `name_key`s."""
    if chinese := _CHINESE_NAME.fullmatch(name):
        surname, given, last = chinese.groups()
        if given in _CHINESE_TITLES:
            return frozenset()
        familiar = (f"小 {surname}", f"老 {surname}", f"小 {last}", f"阿 {last}", *[given] * (given != last))
        return frozenset([*familiar, *(f"{surname} {title}" for title in _CHINESE_TITLES)])
    said = name.split()
    said = said[1:] if len(said) > 2 and said[0] in HONORIFICS else said
    if not said or said[0] in HONORIFICS or not all(len(word) > 1 for word in (said[0], said[-1])):
        return frozenset()
    first, last = said[0], said[-1]
    clipped = [short for short in _CLIPPED if first.startswith(short) and len(first) > len(short) + 1]
    endings = [
        short + end
        for short in clipped
        if len(short) > 2
        for end in (short[-1], f"{short[-1]}y", f"{short[-1]}ie")
    ]
    forms = {*clipped, *endings, *_NICKNAMES.get(first, ())}
    if len(said) > 1:
        titled = (f"{title} {last}" for title in ("mr", "mrs", "ms", "dr", "prof"))
        forms |= {first, last, f"{first} {last}", *titled, *(f"{short} {last}" for short in forms)}
    return frozenset(forms - {name})


def only_bearer(names: Collection[str]) -> str | None:
    """Of the people whom a short name fits, the one, if they are one: Melanie and Melanie Ito are."""
    fullest = [name for name in names if not any(name in short_forms(other) for other in names)]
    return fullest[0] if len(fullest) == 1 else None


def told_apart(short: str, full: str) -> str:
    """The memory that undoes a join."""
    if not _are_one(name_key(short), name_key(full)):
        raise InvalidInputError(
            f"{short!r} is never taken to be short for {full!r}. "
            "Give two names that the graph view shows as one."
        )
    return f"{short} is not {full}."


def doubted(text: str, speaker: str | None, graph: Extraction) -> set[str]:
    """The `name_key`s that one part shows not to be short for another name."""
    types = {name_key(name): kind for name, kind in entity_types(graph).items()}
    relations = [Relation(name_key(r.source), r.label, name_key(r.target)) for r in graph.relations]
    # Read from the text, so that it holds with any extractor.
    if len(text) < 250 and (denial := _TOLD_APART.fullmatch(text.strip())):
        relations.append(Relation(name_key(denial[1]), "is_not", name_key(denial[2])))
    people = [name for name, kind in types.items() if kind == "person"]
    found = {name_key(speaker)} if speaker else set()
    found |= {name for name, kind in types.items() if kind in ("place", "organisation") and " " not in name}
    is_introduction = bool(_INTRODUCES.search(text))
    for name in people:
        others = (short_forms(other) for other in people if other != name and not _are_one(name, other))
        found.update(*(short_forms(name) & theirs for theirs in others))
        # "Tom Becker" and then "Tom" is one man. "Anna" and then "Ann" may be two women.
        nicknames = {short for short in short_forms(name) & types.keys() if short not in name.split()}
        found |= set() if is_introduction else nicknames
    for relation in relations if not is_introduction else ():
        ends = (relation.source, relation.target)
        if _are_one(*ends):
            found.add(ends[0] if ends[0] in short_forms(ends[1]) else ends[1])
    # "My brother Tom" has been told apart from other Toms.
    roles = (r for r in relations if re.fullmatch("has_(?!name).+|的(?!名字).+是", r.label))
    return found | {role.target for role in roles if types.get(role.target) == "person"}


def _are_one(name: str, other: str) -> bool:
    return name in short_forms(other) or other in short_forms(name)
