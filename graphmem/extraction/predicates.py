"""Reads the verbs of an English clause, up to its object, as the words of a relation's label."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from graphmem.extraction.tagging import AUXILIARIES
from graphmem.extraction.text import word_set
from graphmem.extraction.tokens import Token, at

_LONGEST = 7
_EMPHASIS = word_set(
    """really also just still now currently recently actually absolutely totally definitely finally even
    already so very too truly simply personally honestly basically literally then both all quite pretty
    super lately especially particularly strongly ever"""
)
"""Adverbs that a label can do without. Any other, such as "rarely" or "formerly", stays."""
_ATTITUDES = word_set(
    """like love lov enjoy prefer hate hat dislike dislik avoid detest despise despis refuse refus
    interested allergic afraid averse intolerant fond into stand tired sick stop stopp quit only rarely
    hardly seldom"""
)
_SAY_LITTLE = word_set(
    """look sound seem feel felt mean meant find found keep kept let know knew bet hope thank see saw do
    did done doing give gave giving given put remind make makes making appreciate help bring brings
    brought show shows shown mention ask agree wait come came take takes taking took taken"""
)
"""Verbs that are mostly idiom, or need a second complement to say anything."""
_POSTS = frozenset({"job", "position", "role", "internship"})
_PARTICLES = frozenset({"up", "out", "off", "down", "over"})
_NOT_COMPLEMENTS = word_set(
    """like unlike without despite except than of per versus vs. before after during until till including"""
)


@dataclass(frozen=True, slots=True)
class Predicate:
    words: list[str]
    end: int
    form: str
    """The first verb's form, or "auxiliary"."""
    is_past: bool
    equates: bool
    """It is a form of "be", with no more after it."""
    ends_in_preposition: bool
    governs: bool
    """It has a "not", a modal or a second verb, which may reach into the next clause."""
    is_negative: bool
    is_strict: bool
    """It holds only of the whole object: whoever dislikes "the noise in bars" may like bars."""


def read_predicate(tokens: Sequence[Token], start: int) -> Predicate | None:
    """None unless a finite verb starts here."""
    chain = _chain(tokens, start)
    verbs = [token for token in chain if token.tag == "verb" or token.tag in AUXILIARIES]
    if not verbs or verbs[0].form == "g" or verbs[0].lower in ("be", "been", "being", "having"):
        return None
    first, main = verbs[0], verbs[-1]
    words = _words(chain, verbs)
    is_negative = any(token.tag == "not" for token in chain)
    ends_in_preposition = chain[-1].tag == "preposition"
    says_little = _has(_SAY_LITTLE, [main.lower]) and not (
        main.lower in ("gave", "given") and chain[-1].lower == "up"
    )
    is_usable = not says_little and main.tag not in ("modal", "do") and len(words) <= _LONGEST
    is_usable &= chain[-1].tag not in ("adjective", "not") or (main.tag == "be" and chain[-1].tag == "not")
    return Predicate(
        words or ["is"],
        start + len(chain) if is_usable else len(tokens),
        first.form or "auxiliary",
        is_past=first.form == "d" or first.lower in ("was", "were", "did", "had"),
        equates=main.tag == "be" and not ends_in_preposition,
        ends_in_preposition=ends_in_preposition,
        governs=is_negative or first.tag == "modal" or sum(verb.tag == "verb" for verb in verbs) > 1,
        is_negative=is_negative,
        is_strict=is_negative or _has(_ATTITUDES, words),
    )


def _has(stems: frozenset[str], words: Sequence[str]) -> bool:
    return any(
        not stems.isdisjoint(
            (word, word.removesuffix("s"), word.removesuffix("ed"), word.removesuffix("ing"))
        )
        for word in words
    )


def _chain(tokens: Sequence[Token], start: int) -> list[Token]:
    """Such as "have not been planning to move back to"."""
    chain: list[Token] = []
    last = ""  # The tag of the last word that is no adverb.
    for index in range(start, len(tokens)):
        token, following = tokens[index], at(tokens, index + 1)
        if token.tag in ("adverb", "not"):
            chain.append(token)
            continue
        if token.tag in AUXILIARIES:
            fits = last in ("", *AUXILIARIES) or chain[-1].lower == "to" or token.lower in ("being", "having")
        elif token.tag == "verb":
            fits = (
                last in ("", *AUXILIARIES)
                or token.form == "g"
                or (chain[-1].lower == "to" and token.form == "v")
            )
        elif token.tag == "adjective":
            fits = last == "be" and following.tag == "preposition"
        elif token.tag == "thing":  # "Quit my job at" and "got a job with".
            fits = last in ("verb", "have") and token.lower in _POSTS and following.lower in ("at", "with")
        elif token.tag == "preposition" and last:
            fits = last != "preposition" or (chain[-1].lower in _PARTICLES and token.lower not in _PARTICLES)
            is_bound = token.lower == "of" and (
                last == "adjective" or following.form == "g" or chain[-1].form != "v"
            )
            fits &= token.lower not in _NOT_COMPLEMENTS or (is_bound and last != "be")
        else:
            fits = False
        if not fits:
            break
        chain.append(token)
        last = token.tag
    return chain


def _words(chain: Sequence[Token], verbs: Sequence[Token]) -> list[str]:
    """The present tense's auxiliaries go, and a verb is spelled as it is after "she"."""
    words: list[str] = []
    for index, token in enumerate(chain):
        word = token.lower
        rest = [each for each in chain[index + 1 :] if each.tag not in ("adverb", "not")]
        helps = at(rest, 0).tag in ("verb", "be", "adjective") and not any(
            each.lower in words for each in verbs
        )
        if word in _EMPHASIS or (word in ("was", "were") and verbs[-1].lower == "born"):
            continue
        if helps and word in ("am", "is", "are", "do", "does", "has", "have", "been"):
            continue
        is_first = token is verbs[0] or (not words and verbs[0].lower in ("do", "does"))
        if is_first and (token.form == "v" or word in ("am", "are", "have", "were")):
            word = _third_person(word)
        words.append(word)
    return words


def _third_person(verb: str) -> str:
    if irregular := {"am": "is", "are": "is", "were": "was", "have": "has"}.get(verb):
        return irregular
    if verb.endswith("y") and verb[-2] not in "aeou":
        return verb[:-1] + "ies"
    return verb + ("es" if verb.endswith(("s", "x", "z", "ch", "sh", "o")) else "s")
