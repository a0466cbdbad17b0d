"""Which relations a later memory has replaced. When in doubt, a relation stands.

A user's statements have stored links, and those decide first. Other memories have none, so the labels
decide too: "left" ends "works at", and one lives in one place.
"""

from __future__ import annotations

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from graphmem.answers.graph.claims import Claim, Triple
from graphmem.extraction import lexicon, speech
from graphmem.extraction.dates import CALENDAR_DATE, RELATIVE_DATE
from graphmem.graph import entity_key
from graphmem.index.graph_parts import GraphPart
from graphmem.recall import weights
from graphmem.recall.names import entity_types, name_terms
from graphmem.recall.terms import is_latin, terms
from graphmem.statements.linking import LIFTS
from graphmem.stretches import statement_id


class Replacement(NamedTuple):
    part: GraphPart
    by: Triple | None = None
    """None where the later statement has no relation of its own."""


class _Topic(NamedTuple):
    """Patterns for the labels that say that something holds, that it began, and that it ended."""

    holds: str
    began: str = ""
    ended: str = ""
    only_one: bool = True


_HOME = _Topic(
    "(?:lives|living|resides|based|located|headquartered)_in|住在|居住在|位于|在…(?:住|生活|定居)",
    "(?:moved|relocated)_(?:back_)?to|settled_in|搬(?:家)?[到去]了?",
    "left|moved_(?:away_)?from|moved_out_of|离开了?|从…搬走",
)
_JOB = _Topic(
    "(?:works|working|employed)_(?:at|for|by)|在…(?:工作|上班|任职)|[就任]职于",
    "joined|started_(?:working_|job_)?at|got_job_(?:at|with)|加入了?|入职了?|跳槽[到去]了?",
    "(?:left|quit|lost)(?:_job_at)?|(?:resigned|retired|fired)_from|离开了?|从…(?:离职|辞职|退休|跳槽走)",
)
_ROLES = "manager|boss|supervisor|wife|husband|spouse|girlfriend|boyfriend|landlord|ceo|capital"
_TOPICS = (
    _HOME,
    _JOB,
    _Topic("reports_to|向…汇报"),
    _Topic("(?:is_)?(?:run|led|managed|headed)_by"),
    _Topic("married_to", "married", "divorced(?:_from)?"),
    *(_Topic(f"has_(?:new_)?{role}") for role in _ROLES.split("|")),
    *(_Topic(f"的{role}是") for role in ("经理", "老板", "上司", "妻子", "丈夫", "负责人")),
    _Topic("has|owns|drives|rides|有|养了?", "bought|买了", "sold|got_rid_of|卖了|卖掉了?", False),
    _Topic("drinks|eats|smokes|plays|uses|takes|喝|吃|使?用", "", "quit|g[ai]ven?_up|戒了?", False),
)
_DENIAL = re.compile("^(?:stopped|quit|used_to)_|(?<![^_])(?:no_longer|not|never|no)(?:_|$)|^不再?")
_BESIDES = re.compile(r"\b(?:also|too|both|as well|second|part.time|weekends?)\b|[也还兼]", re.IGNORECASE)
_CLAUSE_END = re.compile(r"[,.;:!(–—]| - |\b(?:and|but|so|because|after|since|from|with|instead)\b")
_NO_EMPLOYER = re.compile(r"\b(?:team|club|group|society|project|gym|class|meeting|call)\b|[队组会]")
_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_LONG_AGO = re.compile(r"\byears ago\b|年前")


def replacements(
    claims: Mapping[Triple, Sequence[Claim]], parts: Sequence[GraphPart]
) -> dict[Triple, Replacement]:
    """For each relation that was replaced since it was last stated, the first memory to do so."""
    last = {triple: max(said, key=lambda claim: claim.order) for triple, said in claims.items()}
    found = dict(_by_links(last, claims, parts))
    later: defaultdict[object, list[tuple[int, Triple]]] = defaultdict(list)
    # Of one memory's relations, "joined Norvane" replaces better than "left Acme" does.
    ordered = sorted(last, key=lambda triple: (last[triple].order, _has_ended(triple.label)))
    for place, old in reversed(list(enumerate(ordered))):
        groups = [later[old.source, about] for about in (old.target, *_exclusive(old.label))]
        for _, new in () if old in found else sorted(each for group in groups for each in group):
            if (_ends if old.target == new.target else _succeeds)(last[new], last[old]):
                found[old] = Replacement(last[new].part, new)
                break
        for group in groups:
            group.append((place, old))
    return found


def rival_labels(label: str) -> list[str]:
    """Patterns for the labels by which a relation to another target may replace one with this label."""
    return [f"{topic.holds}|{topic.began}".rstrip("|") for topic in _exclusive(label)]


@functools.lru_cache(maxsize=5000)
def _phases(label: str) -> dict[_Topic, str]:
    """What the label says of each topic that it is about."""
    if _DENIAL.search(label):
        rest = "_".join(_affirmed(label))
        denied = _phases(rest) or _phases(re.sub("_|$", r"s\g<0>", rest, count=1))  # "Used to live in".
        if "holds" in denied.values():
            return dict.fromkeys(denied, "ended")
    phases = ("holds", "began", "ended")
    return {
        topic: phase for topic in _TOPICS for phase in phases if re.fullmatch(getattr(topic, phase), label)
    }


def _exclusive(label: str) -> list[_Topic]:
    return [topic for topic in _phases(label) if topic.only_one]


def _has_ended(label: str) -> bool:
    return "ended" in _phases(label).values() or bool(_DENIAL.search(label))


def _affirmed(label: str) -> list[str]:
    """The label's words, without its denial and its auxiliaries."""
    words = _DENIAL.sub("", label, count=1).split("_")
    return [word for word in words if word not in ("do", "does", "is", "are", "has", "have", "")]


def _ends(new: Claim, old: Claim) -> bool:
    """Between the same two entities, whether one label undoes the other."""
    a, b = new.relation.label, old.relation.label
    if _has_ended(a) == _has_ended(b) or not _is_news(new, old):
        return False
    stems = [{stem for word in _affirmed(label) for stem in terms(word) or [word]} for label in (a, b)]
    is_denial = stems[0] == stems[1] and any(map(_DENIAL.search, (a, b)))
    return is_denial or not _phases(a).keys().isdisjoint(_phases(b))


def _succeeds(new: Claim, old: Claim) -> bool:
    """On a topic that has one answer at a time, whether a relation to another target takes over."""
    phases, claims = _phases(new.relation.label), (new, old)
    types = [entity_types(claim.part.graph)[claim.relation.target] for claim in claims]
    has_begun = "began" in phases.values()
    # "A flat" is no other place than "Ghent". What is saved together has no order, unless it is a change.
    if "phrase" in types or (new.order[0] == old.order[0] and not has_begun):
        return False
    if _has_ended(new.relation.label) or not _is_news(new, old):
        return False
    if _is_additional(new) and not (_HOME in phases and has_begun):
        return False
    wording = new.quote.replace(new.relation.target, "")  # "New York" tells of nothing new.
    is_change = has_begun or _has_ended(old.relation.label) or bool(speech.CHANGE.search(wording))
    if _HOME in phases:
        return _is_elsewhere(new.relation.target, old.relation.target, is_change)
    if _JOB in phases:  # One can have two jobs, and Acme Labs may be a part of Acme.
        joined = (entity_key(c.relation.target) for c in claims if re.match("joined|加入", c.relation.label))
        narrow, wide = sorted((set(name_terms(claim.relation.target)) for claim in claims), key=len)
        return is_change and not narrow <= wide and not any(map(_NO_EMPLOYER.search, joined))
    return is_change or types.count("organisation") != 1  # Ana may be in the team that runs it.


def _is_elsewhere(new: str, old: str, is_change: bool) -> bool:
    """Whether neither place lies in the other. An unknown place may lie in any known one."""
    here, there = lexicon.locations(entity_key(new)), lexicon.locations(entity_key(old))
    if not there:
        return is_change and all(path.count("/") == 4 for path in here)  # A move to a town.
    return bool(here) and not any(a.startswith(b) or b.startswith(a) for a in here for b in there)


def _is_additional(claim: Claim) -> bool:
    """It says "also", or narrows itself after its target: "on Saturdays", "as an adviser"."""
    rest = entity_key(claim.quote).partition(entity_key(claim.relation.target))[2]
    for harmless in (CALENDAR_DATE, RELATIVE_DATE, speech.CHANGE):
        rest = harmless.sub(" ", rest)
    return bool(_BESIDES.search(claim.quote)) or any(map(is_latin, terms(_CLAUSE_END.split(rest)[0])))


def _is_news(new: Claim, old: Claim) -> bool:
    """Not so within one memory, nor for "I moved to Ghent in 2010" after a memory of 2020."""
    years = [int(year) for year in _YEAR.findall(new.quote)]
    since = max(map(int, _YEAR.findall(old.quote)), default=old.part.memory.at.year)
    is_past = _LONG_AGO.search(new.quote) or max(years, default=since) < since
    return new.part.seq != old.part.seq and (not is_past or "holds" in _phases(new.relation.label).values())


def _by_links(
    last: Mapping[Triple, Claim], claims: Mapping[Triple, Sequence[Claim]], parts: Sequence[GraphPart]
) -> Iterator[tuple[Triple, Replacement]]:
    statements = {statement_id(p.memory.id, s.name): (p, s) for p in reversed(parts) for s in p.stretches}
    links: defaultdict[str, list[tuple[tuple[float, int], str, float]]] = defaultdict(list)
    for id, (part, stretch) in statements.items():
        for other, sure in (link for link in stretch.links if link[0] in statements):
            its_part, its_stretch = statements[other]
            links[id].append(((its_stretch.at or its_part.at, its_part.seq), other, sure))
            links[other].append(((stretch.at or part.at, part.seq), id, sure))
    stated: defaultdict[str, dict[Triple, Claim]] = defaultdict(dict)
    for triple, said in claims.items():
        for claim in said:
            stated[claim.statement_id][triple] = claim
    for old, claim in last.items():
        # When "my sister Ana lives in Ghent" is replaced, she is still a sister.
        is_aside = len(stated[claim.statement_id]) > 1 and old.label.startswith(("has_", "的"))
        if is_aside or not claim.stretch or claim.stretch.pinned or claim.part.memory.pinned:
            continue
        # A guessed link needs a sign of change too, and a verb that goes on: "drives", but not "visited".
        verb = old.label.partition("_")[0]
        goes_on = verb.endswith("s") and old.label not in ("has", "is", "was") and not _exclusive(old.label)
        for _, id, sure in sorted(link for link in links[claim.statement_id] if link[0] > claim.order):
            part, stretch = statements[id]
            rival = next((new for new in stated[id] if new[:2] == old[:2]), None)
            is_change = goes_on and sure >= weights.SURELY_LATER and stretch.change >= weights.CHANGES
            if sure >= LIFTS or (is_change and rival and not _is_additional(stated[id][rival])):
                yield old, Replacement(part, rival)
                break
