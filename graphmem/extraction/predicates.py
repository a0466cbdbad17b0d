"""Reads the verbs of an English clause, up to its object, as the words of a relation's label."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

from graphmem.extraction.tagging import AUXILIARIES
from graphmem.extraction.text import word_set
from graphmem.extraction.tokens import Token, at

_LONGEST = 7
_EMPHASIS = word_set(
    """really also just still now currently recently actually absolutely totally definitely finally even
    already so very truly simply personally honestly basically literally then both all quite pretty
    super lately especially particularly strongly ever much more"""
)
"""Adverbs that a label can do without. Any other, such as "rarely" or "formerly", stays."""
_ATTITUDES = word_set(
    """like love enjoy prefer hate dislike avoid detest despise refuse interested allergic afraid averse
    intolerant fond into stand tired sick stop stopped quit only rarely hardly seldom"""
)
_SAY_LITTLE = word_set(
    """look sound seem feel felt mean meant let know knew bet hope thank do did done give gave given put
    remind appreciate help bring brought mention ask agree wait say said tell told become became allow
    enable encourage force turn convert"""
)
"""Verbs that are mostly idiom, or need a second complement to say anything, unless a preposition follows."""
PARTICLES = frozenset({"up", "out", "off", "down", "over"})
_NOT_COMPLEMENTS = word_set(
    """like unlike without despite except than per versus vs. before after during until till including"""
)


@dataclass(frozen=True)
class Predicate:
    chain: Sequence[Token]
    """Its tokens, such as "have not been planning to move back to"."""
    verbs: Sequence[Token]
    end: int

    @property
    def form(self) -> str:
        return self.verbs[0].form or "auxiliary"

    @property
    def preposition(self) -> str:
        return self.chain[-1].lower if self.chain[-1].tag == "preposition" else ""

    @property
    def is_past(self) -> bool:
        return self.form == "d" or self.verbs[0].lower in ("was", "were", "did", "had")

    @property
    def is_passive(self) -> bool:
        return self.verbs[-1].form == "d" and at(self.verbs, len(self.verbs) - 2).tag == "be"

    @property
    def equates(self) -> bool:
        is_copula = self.verbs[-1].tag == "be" or is_one_of({"become", "became"}, self.verbs[-1:])
        return is_copula and not self.preposition

    @property
    def is_negative(self) -> bool:
        return any(token.tag == "not" for token in self.chain)

    @cached_property
    def is_strict(self) -> bool:
        """It holds only of the whole object: whoever dislikes "the noise in bars" may like bars."""
        return self.is_negative or is_one_of(_ATTITUDES, self.chain)

    @property
    def is_telling(self) -> bool:
        says_little = is_one_of(_SAY_LITTLE, self.verbs[-1:]) and not self.preposition and not self.equates
        return not says_little and self.verbs[-1].tag not in ("modal", "do") and len(self.words) <= _LONGEST

    @cached_property
    def words(self) -> list[str]:
        """The present tense's auxiliaries go, and a verb is spelled as it is after "she"."""
        words: list[str] = []
        for index, token in enumerate(self.chain):
            word = token.lower
            rest = [each for each in self.chain[index + 1 :] if each.tag not in ("adverb", "not")]
            is_first = not any(verb.lower in words for verb in self.verbs)
            if word in _EMPHASIS or (word in ("was", "were") and self.verbs[-1].lower == "born"):
                continue
            helps = is_first and at(rest, 0).tag in ("verb", "be", "have", "adjective")
            if helps and word in ("am", "is", "are", "do", "does", "has", "have", "been"):
                continue
            is_finite = token is self.verbs[0] or (not words and self.verbs[0].lower in ("do", "does"))
            if is_finite and (token.form == "v" or word in ("am", "are", "have", "were")):
                word = _third_person(word)
            words.append(word)
        has_got = words == ["got"] and self.verbs[0].tag == "have"
        return ["has"] if has_got else words or ["is"]


def read_predicate(tokens: Sequence[Token], start: int, before: Sequence[Token] = ()) -> Predicate | None:
    """None unless a finite verb starts here. `before` is what it shares with an earlier one: "wants to"."""
    own = _chain(tokens, start)
    chain = [*before, *own]
    verbs = [token for token in chain if token.tag == "verb" or token.tag in AUXILIARIES]
    if not own or not verbs or verbs[0].form == "g" or verbs[0].lower in ("be", "been", "being", "having"):
        return None
    return Predicate(chain, verbs, start + len(own))


def is_one_of(stems: Collection[str], tokens: Sequence[Token]) -> bool:
    cut = (token.lower.removesuffix(ending) for token in tokens for ending in ("s", "ed", "ing"))
    return any(stem in stems or f"{stem}e" in stems for stem in cut)


def _chain(tokens: Sequence[Token], start: int) -> list[Token]:
    chain: list[Token] = []
    last = at(chain, 0)  # The last word that is no adverb.
    for index in range(start, len(tokens)):
        token, following = tokens[index], at(tokens, index + 1)
        is_open = not last.text or last.tag in AUXILIARIES
        if token.tag in ("adverb", "not", "time"):
            chain += [token] * (token.tag != "time")
            continue
        if token.tag in AUXILIARIES:
            fits = is_open or last.lower == "to" or token.lower in ("being", "having")
            fits &= not is_one_of({"find", "found"}, chain)
        elif token.tag == "verb":
            fits = is_open or token.form == "g" or (last.lower == "to" and token.form == "v")
            fits |= token.form == "d" and last.lower in ("get", "gets", "got")
        elif token.tag == "adjective":
            fits = last.tag == "be" and (following.tag == "preposition" or following.form == "g")
        elif token.tag == "thing":  # "Quit my job at" and "got a job with".
            is_post = token.lower in ("job", "position", "role", "internship")
            fits = is_post and last.tag in ("verb", "have") and following.lower in ("at", "with")
        else:
            fits = token.tag == "preposition" and bool(last.text) and token.lower not in _NOT_COMPLEMENTS
            fits |= token.lower == "after" and last.lower.startswith(("look", "named"))
            fits &= token.lower != "of" or at(tokens, index - 1).lower not in ("more", "most")
            is_second = token.lower == "by" or (last.lower in PARTICLES and token.lower not in PARTICLES)
            fits &= last.tag != "preposition" or is_second
        if not fits:
            break
        chain.append(token)
        last = token
    return chain if last.text else []


def _third_person(verb: str) -> str:
    if irregular := {"am": "is", "are": "is", "were": "was", "have": "has"}.get(verb):
        return irregular
    if verb.endswith("y") and verb[-2] not in "aeou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
