"""Reads a verb's objects: each with all the words that narrow it down, or not at all."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from graphmem.extraction import grammar, lexicon
from graphmem.extraction.predicates import PARTICLES, Predicate, is_one_of, read_predicate
from graphmem.extraction.text import word_set
from graphmem.extraction.tokens import Token, at

_LONGEST = 8  # Words.
_UNSPECIFIC = word_set("this that these those such few either neither other your their")
_CLOSERS = word_set(
    """. ; - – — : , ! ) and but so because since though although while whereas i now anymore too either
    again recently lately instead soon yet before here there"""
)
_NARROWERS = word_set("for with without about in on from by to at along")
_REFUSALS = word_set("avoid hate dislike detest despise refuse stop stopped quit only rarely allergic")
_TAKE_A_CLAUSE = word_set(
    """want need expect cause get got getting require like love prefer find found have has had see saw keep
    kept make made consider leave left ask invite teach"""
)
"""Verbs whose object may be the subject of what follows: "wants Redis to restart", "found it moving"."""


def is_closed(tail: Token) -> bool:
    return not tail.text or tail.lower in _CLOSERS or tail.tag in ("time", "filler")


class Objects:
    """A place in a sentence's tokens, from which objects are read."""

    def __init__(self, tokens: Sequence[Token], start: int) -> None:
        self.tokens, self.place = tokens, start

    def peek(self, ahead: int = 0) -> Token:
        return at(self.tokens, self.place + ahead)

    def joint(self, also: str = "&") -> int:
        """How many tokens join what was read to a next item: ",", "and" or both."""
        comma = int(self.peek().text == ",")
        return comma + (self.peek(comma).lower in ("and", also))

    def in_full(self, predicate: Predicate) -> list[str]:
        """Its words, with those after the object: "turned the job down", "not eat meat any more"."""
        words, tail = predicate.words, self.peek().lower
        if words[0] == "not" and "anymore" in (tail, tail + self.peek(1).lower):
            return ["no longer", *words[1:]]
        return [*words, tail] if tail in PARTICLES and self.peek(1).tag != "thing" else words

    def objects(self, predicate: Predicate, subject: Token) -> list[Token]:
        found: list[Token] = []
        ends, joint = [], ""
        while thing := self._whole(predicate):
            found.append(thing)
            ends.append(self.place)
            step = self.joint("or" if predicate.is_negative else "&")
            if self.peek(step).lower == "or":
                return []
            is_listed = step and joint in ("", ",") and self._is_listed(step, thing)
            if not is_listed or self._is_a_subject(step, predicate, subject, found[0]):
                break
            joint = self.peek(step - 1).lower
            self.place += step
        if joint == "," and len(found) > 1 and not any(t.is_name or t.determiner for t in found[:2]):
            return []  # "Vegan, plant-based soap".
        if joint == ",":  # "I live in Porto, Portugal" and "I met Ana, my sister" list nothing.
            self.place, found = ends[found[-1].type == "place" and len(found) == 2], found[:1]
        if not found or any(thing.determiner == "no" for thing in found[:-1]):
            return []  # "No meat and dairy".
        if not self._ends_plainly(predicate, found[-1]):
            found = [] if predicate.is_strict or is_one_of(_TAKE_A_CLAUSE, predicate.verbs) else found[:-1]
        elif " of " in found[-1].text and not found[-1].determiner and found[0].determiner == "the":
            return []  # "The history and culture of Peru".
        return [thing for thing in found if _is_an_object(thing, predicate, subject)]

    def gapped(self, predicate: Predicate, subject: Token, first: Token) -> tuple[Token, str, Token] | None:
        """The subject, preposition and object of "and Greta at Volvo", which leaves out its verb."""
        step = self.joint()
        other, link = self.peek(step), self.peek(step + 1)
        has_link = link.tag == "preposition"
        is_parallel = step and has_link == bool(predicate.preposition) and not predicate.is_negative
        if not is_parallel or not self._is_a_subject(step, predicate, subject, first):
            return None
        start, self.place = self.place, self.place + step + 1 + has_link
        if (thing := self._whole(predicate)) and thing.type and is_closed(self.peek()):
            return other, link.lower * has_link, thing
        self.place = start
        return None

    def _is_listed(self, step: int, last: Token) -> bool:
        other, after = self.peek(step), self.peek(step + 1)
        has_a_verb = read_predicate(self.tokens, self.place + step + 1) or after.lower == "i"
        is_a_verb = "v" in lexicon.parts_of_speech(other.lower) and after.tag == "preposition"
        has_a_verb = has_a_verb or (is_a_verb and not other.determiner and not other.is_name)
        is_inner = not other.determiner and last.determiner in _UNSPECIFIC  # "Their routines and hobbies".
        return other.tag in ("thing", "date") and not has_a_verb and not is_inner

    def _is_a_subject(self, step: int, predicate: Predicate, subject: Token, first: Token) -> bool:
        """Whether the phrase after an "and" is more like the clause's subject than like its object."""
        other, link, last = self.peek(step), self.peek(step + 1), self.peek(step + 2)
        if other.tag != "thing" or predicate.equates:
            return False
        is_given = other.text[:1].isupper() and "G" in lexicon.entry(other.lower.partition(" ")[0])
        is_someone = other.head in grammar.RELATIVES or (is_given and other.type in ("person", "phrase"))
        if link.lower == predicate.preposition and last.type not in ("", "date"):
            return other.is_name or is_someone
        is_unlike = is_someone and subject.is_name and "person" not in (first.type, first.being)
        return is_unlike or (link.tag == "thing" and bool(link.type))

    def _whole(self, predicate: Predicate) -> Token | None:
        """The next phrase, joined to those that complete it: "a corner for young parents"."""
        thing = self.peek()
        if thing.tag != "thing" and (thing.tag != "date" or self.peek(-1).tag != "preposition"):
            return None
        self.place += 1
        if thing.owner and not thing.is_name:
            thing = replace(thing, text=_spelled(thing), determiner=thing.owner.determiner)
        while (rest := self.peek(1)).tag == "thing" and self._completes(predicate, thing, rest):
            article = [rest.determiner] * (rest.determiner in ("a", "an", "the") and not rest.is_name)
            text = " ".join([thing.text, self.peek().lower, *article, _spelled(rest)])
            is_whole = rest.type and rest.determiner not in _UNSPECIFIC and text.count(" ") < _LONGEST
            thing = replace(thing, text=text, type="phrase" if is_whole else "")
            self.place += 2
        return thing

    def _completes(self, predicate: Predicate, thing: Token, rest: Token) -> bool:
        link, is_bare = self.peek().lower, not rest.determiner and not rest.is_name
        if link == "and":  # "A film and television actor".
            if self.peek(-1).text != thing.text and not thing.owner:  # "A mix of tea and coffee".
                is_alike = not rest.determiner and rest.is_name == self.peek(-1).is_name
                return is_alike and not read_predicate(self.tokens, self.place + 2)
            is_compound = is_bare and " " in rest.text and (rest.form == "n" or " " not in thing.text)
            return is_compound and thing.determiner in ("a", "an", "the") and not thing.being
        is_refused = predicate.is_negative or is_one_of(_REFUSALS, predicate.chain)
        if thing.is_name or thing.tag == "date" or is_refused or _is_no_noun(thing) or thing.lower == "lot":
            return False
        if predicate.is_strict and link in _NARROWERS:
            return link != "to" or not is_one_of({"prefer"}, predicate.chain)
        # After "thinking about" or "is", it is the noun that takes a "to": "a visit to the museum".
        is_the_nouns = predicate.equates or predicate.preposition not in ("", "to", "from")
        is_the_nouns = is_the_nouns and link in ("for", "to") and " " not in thing.text
        is_had = predicate.verbs[-1].tag == "have" and link in ("for", "to", "with") and not rest.is_name
        is_its_purpose = link == "for" and is_bare and bool(rest.type)
        return link in ("of", "about") or is_had or is_the_nouns or is_its_purpose

    def _ends_plainly(self, predicate: Predicate, last: Token) -> bool:
        """Whether what follows the object leaves the statement true: not so in "I avoid films with gore"."""
        tail, after = self.peek(), self.peek(1)
        if tail.lower in ("and", ",") and not last.is_name and after.tag == "adjective":
            return False  # "I dislike loud and crowded bars".
        if is_closed(tail) or (tail.lower, after.lower) in (("at", "all"), ("any", "more")):
            return True
        if tail.tag in ("mark", "owns") or tail.lower in ("of", "than") or predicate.is_negative:
            return tail.tag == "mark" and tail.text not in "/=+%'’<>"
        if tail.form in ("g", "d") or (tail.lower == "to" and after.tag in ("verb", "be", "have", "do")):
            takes_a_clause = is_one_of(_TAKE_A_CLAUSE, predicate.verbs[-1:]) and not predicate.preposition
            is_narrowed = predicate.is_strict or (predicate.equates and tail.lower == "to")
            return not (is_narrowed or takes_a_clause or "J" in lexicon.entry(last.lower))
        if not last.is_name and (predicate.is_strict or is_one_of({"keep", "kept"}, predicate.verbs[-1:])):
            return tail.lower in ("over", "to") and is_one_of({"prefer"}, predicate.chain)
        if tail.tag == "subordinator":  # "Projects that ..." is cut short.
            return last.is_name or " " in last.text or predicate.equates or tail.lower in ("when", "where")
        if tail.tag == "adverb":
            is_a_verb = "g" in lexicon.parts_of_speech(last.lower)  # "Started caring more".
            goes_on = after.tag in ("thing", "adjective") or (after.form == "d" and not predicate.equates)
            return not goes_on and not is_a_verb
        return tail.tag in ("preposition", "date") or (tail.tag == "thing" and not tail.type)


def _spelled(thing: Token) -> str:
    return f"{thing.owner.text}'s {thing.text}" if thing.owner and not thing.is_name else thing.text


def _is_no_noun(thing: Token) -> bool:
    """As in "became sick" and "got lost"."""
    likeliest = "" if thing.is_name else lexicon.parts_of_speech(thing.lower)[:1]
    return likeliest in ("a", "r") or (likeliest == "d" and not thing.determiner)


def _is_an_object(thing: Token, predicate: Predicate, subject: Token) -> bool:
    if thing.type != "phrase":
        return bool(thing.type)
    is_anothers = thing.determiner in ("his", "her", "its") and subject.lower == "i"
    is_taken = thing.being and is_one_of({"take", "took"}, predicate.chain[-1:])  # But where to?
    is_any = thing.determiner == "any" and not predicate.is_strict
    if thing.determiner in _UNSPECIFIC or is_anothers or is_any or is_taken or _is_no_noun(thing):
        return False
    if " " in thing.text or thing.determiner:
        return " " in thing.text or thing.determiner != "the" or not predicate.is_strict
    # One bare word is often a verb: "was broadcast", "wants to experiment".
    forms = lexicon.parts_of_speech(thing.lower)[: None if predicate.preposition == "to" else 1]
    return "v" not in forms and not (thing.form == "n" and (predicate.equates or "-" in thing.text))
