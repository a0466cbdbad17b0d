"""Which relations a later memory has replaced.

A user's statements have stored links, and those decide first. Other memories have none, so the labels
decide too: one lives in one place, and "left" ends "works at". When in doubt, a relation stands.
"""

from __future__ import annotations

import functools
import heapq
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from graphmem.answers.graph.claims import Claim
from graphmem.index.graph_parts import GraphPart
from graphmem.recall import weights
from graphmem.recall.names import entity_types
from graphmem.recall.terms import terms
from graphmem.statements.linking import LIFTS
from graphmem.stretches import Stretch, statement_id


class Triple(NamedTuple):
    source: int
    label: str
    target: int


class Replacement(NamedTuple):
    part: GraphPart
    by: Triple | None = None
    """None where the later statement has no relation of its own."""


class _Subject(NamedTuple):
    """Patterns for the labels that say that something holds, that it began, and that it ended."""

    holds: str
    began: str = ""
    ended: str = ""
    only_one: bool = True


_ROLES = "manager|boss|supervisor|wife|husband|spouse|girlfriend|boyfriend|landlord|ceo|capital"
_SUBJECTS = (
    _Subject(
        "(?:lives|living|resides|based|located|headquartered)_in|住在|居住在|位于|在…(?:住|生活|定居)",
        "(?:moved|relocated)_(?:back_)?to|settled_in|搬(?:家)?[到去]了?",
        "left|moved_(?:away_)?from|moved_out_of|离开了?|从…搬走",
    ),
    _Subject(
        "(?:works|working|employed)_(?:at|for|by)|在…(?:工作|上班|任职)|[就任]职于",
        "joined|started_(?:working_|job_)?at|got_job_(?:at|with)|加入了?|入职了?|跳槽[到去]了?",
        "(?:left|quit|lost)(?:_job_at)?|(?:resigned|retired|fired)_from|离开了?|从…(?:离职|辞职|退休|跳槽走)",
    ),
    _Subject("reports_to|向…汇报"),
    _Subject("(?:is_)?(?:run|led|managed|headed)_by"),
    _Subject("married_to", "married", "divorced(?:_from)?"),
    *(_Subject(f"has_(?:new_)?{role}") for role in _ROLES.split("|")),
    *(_Subject(f"的{role}是") for role in ("经理", "老板", "上司", "妻子", "丈夫", "负责人")),
    _Subject("has|owns|drives|rides|有|养了?", "bought|买了", "sold|got_rid_of|卖了|卖掉了?", only_one=False),
    _Subject(
        "drinks|eats|smokes|plays|uses|takes|喝|吃|使?用", ended="quit|g[ai]ven?_up|戒了?", only_one=False
    ),
)
_DENIAL = re.compile("^(?:stopped|quit|used_to)_|(?<![^_])(?:no_longer|not|never|no)(?:_|$)|^不再?")
_AUXILIARIES = ("do", "does", "is", "are", "has", "have", "")
_BESIDES = re.compile(r"\b(?:also|too|both|as well|second|part.time|weekends?)\b|[也还兼]", re.IGNORECASE)
_NO_EMPLOYER = re.compile(
    r"\b(?:team|club|group|society|project|gym|class|meeting|call)\b|[队组会]", re.IGNORECASE
)
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LONG_AGO = re.compile(r"\byears ago\b|年前")


def rival_labels(label: str) -> list[str]:
    """Patterns for the labels by which a relation to another target may replace one with this label."""
    subjects = (_SUBJECTS[number] for number in _phases(label))
    return [f"{each.holds}|{each.began}".rstrip("|") for each in subjects if each.only_one]


def has_ended(label: str) -> bool:
    return "ended" in _phases(label).values() or bool(_DENIAL.search(label))


def replacements(
    claims: Mapping[Triple, Sequence[Claim]], parts: Sequence[GraphPart]
) -> dict[Triple, Replacement]:
    """For each relation that was replaced since it was last stated, the first memory to do so."""
    last = {triple: max(said, key=lambda claim: claim.order) for triple, said in claims.items()}
    found = dict(_by_links(last, claims, parts))
    # Of one memory's relations, "joined Norvane" replaces better than "left Acme" does.
    places = {t: n for n, t in enumerate(sorted(last, key=lambda t: (last[t].order, has_ended(t.label))))}
    later: defaultdict[tuple[object, ...], list[Triple]] = defaultdict(list)
    for old in reversed(places):
        subjects = [(old.source, "on", number) for number in _phases(old.label) if _SUBJECTS[number].only_one]
        groups = [later[key] for key in ((old.source, "to", old.target), *subjects)]
        for new in () if old in found else heapq.merge(*map(reversed, groups), key=places.__getitem__):
            if (_ends if old.target == new.target else _succeeds)(last[new], last[old]):
                found[old] = Replacement(last[new].part, new)
                break
        for group in groups:
            group.append(old)
    return found


@functools.lru_cache(maxsize=5000)
def _phases(label: str) -> dict[int, str]:
    """By a subject's number, what the label says of it."""
    if _DENIAL.search(label):
        rest = "_".join(_denied(label))
        denied = _phases(rest) or _phases(re.sub("_|$", r"s\g<0>", rest, count=1))  # "Used to live in".
        if "holds" in denied.values():
            return dict.fromkeys(denied, "ended")
    return {
        number: phase
        for number, subject in enumerate(_SUBJECTS)
        for phase in ("holds", "began", "ended")
        if re.fullmatch(getattr(subject, phase), label)
    }


def _denied(label: str) -> list[str]:
    """The words of what a label says, or denies."""
    return [word for word in _DENIAL.sub("", label, count=1).split("_") if word not in _AUXILIARIES]


def _stems(label: str) -> set[str]:
    return {stem for word in _denied(label) for stem in terms(word) or [word]}


def _ends(new: Claim, old: Claim) -> bool:
    """Between the same two entities, whether one label undoes the other."""
    labels = new.relation.label, old.relation.label
    if new.part.seq == old.part.seq or has_ended(labels[0]) == has_ended(labels[1]) or _is_history(new, old):
        return False
    if _phases(labels[0]).keys() & _phases(labels[1]).keys():
        return True
    return any(map(_DENIAL.search, labels)) and _stems(labels[0]) == _stems(labels[1])


def _succeeds(new: Claim, old: Claim) -> bool:
    """On a subject that has one answer at a time, whether a relation to another target takes over."""
    if has_ended(new.relation.label) or new.part.seq == old.part.seq or _BESIDES.search(new.quote):
        return False
    # What is saved together has no order, unless it tells of a change.
    if new.order[0] == old.order[0] and "began" not in _phases(new.relation.label).values():
        return False
    if any(
        c.relation.label.startswith(("joined", "加入")) and _NO_EMPLOYER.search(c.relation.target)
        for c in (new, old)
    ):
        return False
    # "A flat" is no other place than "Ghent".
    types = [entity_types(claim.part.graph)[claim.relation.target] for claim in (new, old)]
    return "phrase" not in types and not _is_history(new, old)


def _is_history(new: Claim, old: Claim) -> bool:
    """ "I moved to Ghent in 2010" is older news than it looks."""
    if "holds" in _phases(new.relation.label).values():
        return False
    years = [int(year) for year in _YEAR.findall(new.quote)]
    since = max(map(int, _YEAR.findall(old.quote)), default=old.part.memory.at.year)
    return bool(_LONG_AGO.search(new.quote)) or (bool(years) and max(years) < since)


def _by_links(
    last: Mapping[Triple, Claim], claims: Mapping[Triple, Sequence[Claim]], parts: Sequence[GraphPart]
) -> Iterator[tuple[Triple, Replacement]]:
    statements = {_id(part, each): (part, each) for part in reversed(parts) for each in part.stretches}
    links, stating = defaultdict(list), defaultdict(list)
    for id, (_, stretch) in statements.items():
        for other, sure in stretch.links:
            links[id].append((other, sure))
            links[other].append((id, sure))
    for triple, said in claims.items():
        for claim in said:
            if claim.stretch:
                stating[_id(claim.part, claim.stretch)].append(triple)
    for old, claim in last.items():
        if not claim.stretch or claim.stretch.pinned or claim.part.memory.pinned:
            continue
        own = _id(claim.part, claim.stretch)
        # When "my sister Ana lives in Ghent" is replaced, she is still a sister.
        is_aside = len(stating[own]) > 1 and old.label.startswith(("has_", "的"))
        later = [
            (order, id, sure)
            for id, sure in links[own]
            if id in statements and (order := _order(*statements[id])) > claim.order and not is_aside
        ]
        for _, id, sure in sorted(later):
            part, stretch = statements[id]
            rival = next((new for new in stating[id] if new[:2] == old[:2]), None)
            # A guess alone only orders the two. It takes a sign of change and the same relation, too.
            is_change = sure >= weights.SURELY_LATER and stretch.change >= weights.CHANGES
            if sure >= LIFTS or (
                rival and is_change and _replaces_its_like(old.label, stretch.span.of(part.memory.text))
            ):
                yield old, Replacement(part, rival)
                break


def _replaces_its_like(label: str, words: str) -> bool:
    """Only what goes on can be replaced: "drives", but not "visited"."""
    return (
        label.partition("_")[0].endswith("s")
        and label not in ("has", "is", "was")
        and not _BESIDES.search(words)
    )


def _id(part: GraphPart, stretch: Stretch) -> str:
    return statement_id(part.memory.id, stretch.name)


def _order(part: GraphPart, stretch: Stretch) -> tuple[float, int]:
    return stretch.at or part.at, part.seq
