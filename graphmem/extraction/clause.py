"""Reads one English clause: its subjects, then each verb with its objects."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from graphmem.extraction import lexicon
from graphmem.extraction.grammar import RELATIVES
from graphmem.extraction.objects import Objects, is_closed
from graphmem.extraction.predicates import Predicate, read_predicate
from graphmem.extraction.text import label_of, word_set
from graphmem.extraction.tokens import Token
from graphmem.graph import USER, Relation

_OWN_DOINGS = word_set("moved joined bought adopted started quit left visited met married switched went")
"""Verbs with which people start a message, and leave out the "I"."""
_FURTHER = word_set("to from at in with as since until by on")
_ARTICLES = ("a", "an", "the")
_BE = [Token("is", "be")]


class Voice(NamedTuple):
    """Who "I", "we", "he" or "she", and "it" are. Empty where that is not known."""

    i: str
    we: str
    he: str
    it: str

    def owner_of(self, thing: Token) -> str:
        if thing.owner:
            return self.name_of(thing.owner) if thing.owner.is_name or thing.owner.determiner == "my" else ""
        we = self.i if thing.role else self.we
        return {"my": self.i, "our": we, "his": self.he, "her": self.he}.get(thing.determiner, "")

    def name_of(self, subject: Token) -> str:
        """The entity that a subject stands for, or nothing."""
        if subject.type != "phrase":
            named = {"i": self.i, "we": self.we, "he": self.he, "she": self.he, "it": self.it}
            return subject.text if subject.is_name else named.get(subject.lower, "")
        if owner := self.owner_of(subject):
            return subject.text if owner == USER else f"{owner}'s {subject.text}"
        is_a_term = subject.determiner in ("the", "our") or (
            subject.determiner in ("", "a", "an") and not self.we
        )
        return subject.text if is_a_term and not subject.owner else ""


class Clause(Objects):
    """Reads on from a subject. `place` is how far it has understood."""

    def __init__(self, tokens: Sequence[Token], start: int, voice: Voice) -> None:
        super().__init__(tokens, start)
        self._voice, self._subjects, self._found = voice, [tokens[start]], list[Relation]()

    def relations(self, *, only_past: bool) -> list[Relation]:
        start = self.place
        predicate = self._read_subjects() and read_predicate(self.tokens, self.place)
        if not predicate or not self._agrees(predicate):
            self.place = start
            return []
        while predicate and predicate.is_telling and (predicate.is_past or not only_past):
            self._complete(predicate)
            predicate = self._next_verb(predicate)
        return [relation for relation in self._found if relation.source and relation.target]

    def _read_subjects(self) -> bool:
        first = self.peek()
        if first.tag == "verb":
            self._subjects = [Token("i", "pronoun")]
            is_opening = all(t.tag in ("adverb", "filler", "time", "mark") for t in self.tokens[: self.place])
            return is_opening and first.lower in _OWN_DOINGS and bool(self._voice.we)
        self.place += 1
        if self.peek().lower == "of" and self.peek(1).is_name and self.peek(2).tag == "be":
            first.owner = self.peek(1)  # "The capital of Peru" is "Peru's capital".
            self.place += 2
        comma = int(self.peek().text == ",")
        if first.is_name and comma and self._read_aside():
            return True
        if first.is_name and self.peek(comma).lower in ("who", "which"):
            self.place += comma + 1
            return True
        while (step := self.joint()) and (self.peek(step).tag == "thing" or self.peek(step).lower == "i"):
            self._subjects.append(self.peek(step))
            self.place += step + 1
        is_ended = len(self._subjects) == 1 or self.peek(-2).text != ","
        last = self._subjects[-1]  # In "the import and export jobs", the two share a noun.
        is_one = first.determiner == "the" and not (last.determiner or last.is_name) and " " in last.text
        self.place += self.peek().lower in ("both", "all")
        return is_ended and not is_one

    def _read_aside(self) -> bool:
        """What stands between commas in "Ana, a nurse, runs ..." and "Ana, born in Graz, runs ..."."""
        first = self.peek(1)
        is_relative = first.lower in ("who", "which")
        predicate = read_predicate(self.tokens, self.place + 1 + is_relative)
        if first.determiner in _ARTICLES and not first.is_name:
            predicate = Predicate(_BE, _BE, self.place + 1)
        commas = (i for i in range(self.place + 2, len(self.tokens)) if self.tokens[i].text == ",")
        main = next((i + 1 for i in commas if read_predicate(self.tokens, i + 1)), None)
        if main is None or not predicate or not (is_relative or predicate.equates or predicate.form == "d"):
            return False
        if predicate.is_telling:
            self._complete(predicate)
        self.place = main
        return True

    def _agrees(self, predicate: Predicate) -> bool:
        """Whether it is these subjects' verb. Not in "the files stored in Redis" or "URL attributes are"."""
        one, link = self._subjects[0], predicate.preposition
        is_single = len(self._subjects) == 1 and one.form != "p" and one.lower not in ("i", "we")
        if len(self._subjects) > 1 and predicate.verbs[0].lower in ("is", "was", "has"):
            return False  # One name with an "and" in it.
        is_a_person = one.tag != "thing" or one.type == "person" or one.head in RELATIVES
        if is_a_person or predicate.form == "auxiliary":
            return predicate.form != ("v" if is_single else "z")
        if predicate.form == "d" and self.peek(-2).lower == "and":
            return False  # "Supports Linux and BSD based systems".
        if predicate.form == "d":
            return not link or len(predicate.verbs) > 1 or (one.is_name and link in ("to", "from", "at"))
        may_be_a_noun = not one.is_name and lexicon.parts_of_speech(predicate.verbs[0].lower)[:1] in "np"
        return is_single == (predicate.form == "z") and not may_be_a_noun

    def _next_verb(self, earlier: Predicate) -> Predicate | None:
        """The same subject's next verb: after "and" or "but", or one that goes on describing it."""
        while self.peek().tag in ("adverb", "time"):
            self.place += 1
        step, main = self.joint("but"), earlier.verbs[-1]
        joint = self.peek(step - 1).lower if step else ""
        if earlier.equates and self.peek(step).lower in ("who", "that", "which"):
            return None if self.peek(-1).is_name else read_predicate(self.tokens, self.place + step + 1)
        further = read_predicate(self.tokens, self.place + step)
        if joint == "but" or (joint and further and further.form == "auxiliary"):
            return further
        if earlier.is_negative or not (joint or earlier.equates):
            return None  # "I did not quit and move": the second verb may or may not share the "not".
        if joint and len(earlier.verbs) > 1 and main.form in ("v", "g") and self.peek(step).form == main.form:
            shared = list(takewhile(lambda token: token is not main, earlier.chain))
            return read_predicate(self.tokens, self.place + step, shared)
        if not further or (earlier.equates and joint != "and"):  # "Is a song written by".
            return further if further and further.form == "d" and further.preposition else None
        return further if further.form in ("z", earlier.form, "d" if earlier.is_past else main.form) else None

    def _complete(self, predicate: Predicate) -> None:
        self.place = predicate.end
        if predicate.equates:
            self._equate(predicate)
            return
        objects = self.objects(predicate, self._subjects[0])
        words = self.in_full(predicate)
        objects = [thing for thing in objects if self._is_telling(predicate, thing)]
        for thing in objects:
            is_role = thing.role and words == ["has"]
            self._say([*words, thing.role if is_role else "no" * (thing.determiner == "no")], [thing])
        if objects:
            self._further(predicate, objects[-1])
        while objects and (gap := self.gapped(predicate, self._subjects[0], objects[0])):
            subject, link, thing = gap
            label = label_of(*words[: -1 if link else None], link)
            self._found.append(Relation(self._voice.name_of(subject), label, thing.text))

    def _is_telling(self, predicate: Predicate, thing: Token) -> bool:
        """ "The function receives arguments" is true, but of which function? One end must be particular."""
        one = self._subjects[0]
        if one.tag != "thing" or "person" in (one.type, one.being) or thing.type != "phrase":
            return True
        if (_is_particular(one) or self._voice.owner_of(one)) and not predicate.is_passive:
            return is_closed(self.peek()) or self.peek().lower in ("in", "at", "from") or " " in thing.text
        is_rare = " " in one.text or lexicon.commonness(one.lower) < 3
        is_bound = predicate.verbs[-1].tag == "be" or predicate.preposition == "by" or one.is_name
        is_plain = is_closed(self.peek()) or "by" in (predicate.preposition, self.peek().lower)
        return is_plain and (is_bound or (is_rare and bool(one.determiner)))

    def _further(self, predicate: Predicate, last: Token) -> None:
        """ "Moved from Oslo" goes on "to Berlin", and "bought a bike" goes on "from Ana"."""
        link, used = predicate.preposition, {predicate.preposition}
        verb = predicate.words[:-1] if link else [*predicate.words, last.text]
        while not predicate.is_strict and (word := self.peek().lower) in _FURTHER - used:
            thing = self.peek(1)
            is_role = word == "as" and thing.being == "person"
            is_when = thing.type == "date" and (predicate.is_past or predicate.is_passive)
            is_bound = (word == "to" and "from" in used) or (word == "by" and predicate.verbs[-1].form == "d")
            is_open = link and (last.type != "phrase" or predicate.is_passive)
            is_known = thing.is_name and used == {""} and not last.is_name and word not in ("since", "until")
            if not ((is_open and (is_role or is_when or is_bound)) or (is_known and len(verb) < 4)):
                return
            self.place += 1
            used.add(word)
            self._say([*verb, word], self.objects(predicate, self._subjects[0]))

    def _equate(self, predicate: Predicate) -> None:
        """As in "Tom is a nurse", "Tom is Ana's manager" and "Lima is the capital of Peru"."""
        subject, what, words = self._subjects[0], self.peek(), predicate.words
        if subject.lower == "name" and subject.owner:
            subject = subject.owner  # "My cat's name is Tom."
        sense = [word for word in words if word not in ("is", "was", "be")]
        having = [*sense, "had" if "was" in words else "have" if "be" in words else "has"]
        owner = self._voice.owner_of(subject)
        is_known = owner or _is_particular(subject) or (what.is_name and " " in subject.text)
        if what.is_name and not subject.is_name and owner:
            names = [thing.text for thing in self.objects(predicate, subject) if is_closed(self.peek())]
            self._found += (Relation(owner, label_of(*having, subject.text), name) for name in names)
        elif not what.is_name and (holder := self._voice.owner_of(what)) and is_closed(self.peek(1)):
            self.place += 1
            names = [self._voice.name_of(s) for s in self._subjects if s.is_name or s.lower in ("he", "she")]
            self._found += (Relation(holder, label_of(*having, what.text), name) for name in names)
        elif not is_known or subject.lower == "we" or (what.is_name and not is_closed(self.peek(1))):
            self.place = len(self.tokens)
        elif self.peek(1).lower == "of" and (self.peek(2).is_name or what.head == "fan"):
            self.place += 2
            label = [*(word for word in words if word != "is"), what.text, "of"]
            self._say(label, self.objects(predicate, subject))
        elif kinds := self.objects(predicate, subject):
            self._say(words, kinds)
            self._further(predicate, kinds[-1])
        else:
            self.place = len(self.tokens)

    def _say(self, label: Sequence[str], things: Sequence[Token]) -> None:
        names = map(self._voice.name_of, self._subjects)
        self._found += (Relation(name, label_of(*label), thing.text) for name in names for thing in things)


def _is_particular(thing: Token) -> bool:
    return thing.tag != "thing" or thing.is_name or not lexicon.parts_of_speech(thing.head)
