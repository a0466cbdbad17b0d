"""Reads one English clause: its subjects, its verbs and its objects."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from graphmem.extraction import grammar, lexicon
from graphmem.extraction.predicates import Predicate, read_predicate
from graphmem.extraction.text import label_of, word_set
from graphmem.extraction.things import Thing
from graphmem.extraction.tokens import Token, at
from graphmem.graph import USER, Relation

_UNSPECIFIC = word_set(
    """this that these those such no few any either neither other another your his her its their"""
)
_FURTHER = word_set("""to from at in with as since until by on""")
_OWN_DOINGS = word_set("""moved joined bought adopted started quit left visited met married switched went""")
_PLAIN_TAILS = frozenset(
    {"", ".", ";", "-", "–", "—", ":", ",", "and", "but", "so", "because", "since", "though", "i"}
)


@dataclass(frozen=True, slots=True)
class Voice:
    """Who "I", "we" and an opening "he" or "she" are. Empty where that is not known."""

    i: str
    we: str
    he: str


def owner_of(thing: Thing, voice: Voice) -> str:
    if thing.owner:
        return thing.owner.text if thing.owner.type not in ("", "phrase") else ""
    return {"my": voice.i, "our": voice.we}.get(thing.determiner, "")


class Clause:
    """Reads on from a subject. `place` is how far it has understood."""

    def __init__(self, tokens: Sequence[Token], start: int, voice: Voice, *, only_past: bool) -> None:
        self._tokens, self._voice, self._only_past = tokens, voice, only_past
        self._start = self.place = start

    def _peek(self, ahead: int = 0) -> Token:
        return at(self._tokens, self.place + ahead)

    def relations(self) -> Iterator[Relation]:
        subjects = self._subjects()
        earlier: Predicate | None = None
        while subjects and (predicate := read_predicate(self._tokens, self.place)):
            if not self._agrees(subjects, predicate, earlier) or (self._only_past and not predicate.is_past):
                break
            self.place, earlier = predicate.end, predicate
            yield from self._complements(subjects, predicate)
            while self._peek().tag in ("adverb", "time", "adjective"):
                self.place += 1
            joint = 1 + (self._peek().text == "," and self._peek(1).lower in ("and", "but"))
            further = read_predicate(self._tokens, self.place + joint)
            if self._peek().lower not in ("and", "but", ",") or not further:
                break
            stands_alone = further.form in ("auxiliary", "z") or "but" in (
                self._peek().lower,
                self._peek(1).lower,
            )
            if predicate.governs and not stands_alone:
                break  # "I did not quit and move": the second verb may share the first one's "not".
            self.place += joint
        if earlier is None:
            self.place = self._start

    def _agrees(self, subjects: Sequence[Token], predicate: Predicate, earlier: Predicate | None) -> bool:
        one = subjects[0]
        is_single = len(subjects) == 1 and one.form != "p" and one.lower not in ("i", "we")
        if predicate.form == "v":
            return not is_single and (
                earlier is None or (earlier.form in ("v", "auxiliary") and not earlier.governs)
            )
        if predicate.form == "d" and earlier:
            return earlier.is_past
        if (
            predicate.form == "d"
            and one.tag == "thing"
            and one.type != "person"
            and one.lower not in grammar.RELATIVES
        ):
            # "The files stored in Redis" and "RFC 3986 used as the default" are no clauses.
            return not predicate.ends_in_preposition or (
                one.type != "phrase" and predicate.words[-1] in ("to", "from")
            )
        return predicate.form != "z" or is_single or (one.type != "phrase" and len(subjects) == 1)

    def _subjects(self) -> list[Token]:
        if self._peek().tag == "verb":  # "Just moved to Porto."
            is_own = (
                self._peek().lower in _OWN_DOINGS
                and self._voice.we
                and all(
                    token.tag in ("adverb", "filler", "time", "mark") for token in self._tokens[: self.place]
                )
            )
            return [Token("i", "pronoun")] if is_own else []
        subjects = [self._peek()]
        self.place += 1
        if isinstance(first := subjects[0], Thing) and self._peek().lower == "of" and first.type == "phrase":
            whole = self._peek(1)
            if isinstance(whole, Thing) and whole.type not in ("", "phrase") and self._peek(2).tag == "be":
                first.owner = whole  # "The capital of Peru" is "Peru's capital".
                self.place += 2
        listed, closed = self.place, True
        while self._peek().lower in (",", "and"):
            step = 1 + (self._peek().text == "," and self._peek(1).lower == "and")
            if self._peek(step).tag != "thing" and self._peek(step).lower != "i":
                break
            closed = self._peek(step - 1).lower == "and"
            subjects.append(self._peek(step))
            self.place += step + 1
        if not closed:
            self.place = listed
            return []
        if self._peek().lower in ("both", "all"):
            self.place += 1
        return subjects

    def _name(self, subject: Token) -> str:
        """The entity that a subject stands for, or nothing."""
        if not isinstance(subject, Thing):
            he = self._voice.he if self._start == 0 else ""
            return {"i": self._voice.i, "we": self._voice.we, "he": he, "she": he}.get(subject.lower, "")
        if subject.type != "phrase":
            return subject.text if subject.type and subject.determiner not in _UNSPECIFIC else ""
        if subject.owner or subject.determiner in ("my", "our"):
            owner = owner_of(subject, self._voice)
            if not owner or not subject.is_whole:
                return ""
            return subject.text if owner == USER else f"{owner}'s {subject.text}"
        is_definite = subject.determiner == "the"
        is_term = not subject.determiner and not self._voice.we and not lexicon.parts_of_speech(subject.lower)
        return subject.text if (is_definite or is_term) and subject.is_whole else ""

    def _complements(self, subjects: Sequence[Token], predicate: Predicate) -> Iterator[Relation]:
        objects = self._objects(predicate)
        if not objects:
            return
        found = list(self._equated(subjects, predicate, objects)) if predicate.equates else None
        if found is None:
            found = [
                Relation(self._name(subject), self._labelled(predicate, thing), thing.text)
                for subject in subjects
                for thing in objects
                if self._is_object(thing, predicate) and self._is_telling(subject, predicate, thing)
            ]
            if not self._ends_plainly(predicate, objects[-1]):
                return
            if predicate.ends_in_preposition and not predicate.is_strict and objects[-1].type != "phrase":
                found += self._further(subjects, predicate)
        yield from (relation for relation in found if relation.source and relation.target)

    def _labelled(self, predicate: Predicate, thing: Token) -> str:
        if isinstance(thing, Thing) and thing.role and predicate.words == ["has"]:
            return label_of("has", thing.role)
        ended = predicate.words[0] == "not" and "anymore" in (
            self._peek().lower,
            self._peek().lower + self._peek(1).lower,
        )
        words = ["no longer", *predicate.words[1:]] if ended else predicate.words
        return label_of(*words, "no" * (getattr(thing, "determiner", "") == "no"))

    def _objects(self, predicate: Predicate) -> list[Token]:
        found: list[Token] = []
        step, is_open = 0, False
        while self._peek(step).tag == "thing" or (
            self._peek(step).tag == "date" and predicate.ends_in_preposition
        ):
            following = self._peek(step + 1)
            if found and (read_predicate(self._tokens, self.place + step + 1) or following.lower == "i"):
                break  # The next clause's subject.
            found.append(self._peek(step))
            self.place += step + 1
            step = 1 + (self._peek().text == "," and self._peek(1).lower in ("and", "or"))
            joint = self._peek(step - 1).lower
            if joint == "or" and not predicate.is_negative:
                return []
            if len(found) > 1 and not is_open:
                break
            if joint not in (",", "and", "or", "&"):
                break
            is_open = joint == ","
        # "I live in Porto, Portugal" and "I met Ana, my sister" list nothing.
        closed = any(token.lower in ("and", "or", "&") for token in self._tokens[predicate.end : self.place])
        if len(found) > 1 and closed and any(getattr(thing, "determiner", "") == "no" for thing in found):
            return []
        return found if closed else found[:1]

    def _is_object(self, thing: Token, predicate: Predicate) -> bool:
        if not isinstance(thing, Thing) or thing.type != "phrase":
            return bool(thing.type)
        if thing.owner or thing.determiner in _UNSPECIFIC - {"no", "any"} or not thing.is_whole:
            return False
        forms = (
            lexicon.parts_of_speech(thing.lower) if " " not in thing.lower and not thing.determiner else ""
        )
        may_be_verb = predicate.words[-1] == "to" or (predicate.governs and self._peek().tag == "preposition")
        if forms[:1] in ("a", "v", "d") or (may_be_verb and "v" in forms):
            return False  # "Became sick", "to learn from experts and network with nurses".
        return thing.determiner != "the" or not predicate.is_strict

    def _is_telling(self, subject: Token, predicate: Predicate, thing: Token) -> bool:
        """ "The function receives arguments" is true, but of which function? One end must be particular."""
        is_own = getattr(subject, "determiner", "") in ("my", "our") or getattr(subject, "owner", None)
        if subject.tag == "pronoun" or subject.type == "person" or is_own:
            return True
        if predicate.words[0] in ("is", "was") and len(predicate.words) == 2:  # "The key is in the drawer."
            return self._peek().lower in _PLAIN_TAILS
        if predicate.form == "d" and thing.type == "phrase" and not getattr(thing, "determiner", ""):
            return False  # A caption: "Apache combined log output".
        vague = [each for each in (subject, thing) if each.type == "phrase"]
        if vague and (
            self._peek().lower not in _PLAIN_TAILS - {":"} or (predicate.governs and len(vague) > 1)
        ):
            return False
        return all(" " in each.text for each in vague) or (
            len(vague) == 1 and thing.type != "phrase" and not predicate.governs
        )

    def _ends_plainly(self, predicate: Predicate, last: Token) -> bool:
        """Whether what follows the object leaves the statement true: not so in "I avoid films with gore"."""
        ahead = 0
        while self._peek(ahead).tag in ("time", "filler") or self._peek(ahead).lower in (
            *("now", "anymore", "too", "either", "again", "though", "recently", "lately", "instead", "ago"),
        ):
            ahead += 1
        tail, after = self._peek(ahead), self._peek(ahead + 1)
        if tail.lower in _PLAIN_TAILS or (tail.lower, after.lower) in (("at", "all"), ("any", "more")):
            # "I dislike loud and crowded bars", "I like tea, but only green".
            return not (
                tail.lower in ("and", "or", ",")
                and last.type == "phrase"
                and after.tag in ("adjective", "not")
            )
        if tail.tag == "mark":
            return tail.text not in ("/", "=", "+", "'s", "%", "'", "’")
        if predicate.is_negative:
            return False
        if last.type != "phrase":
            return tail.tag in ("preposition", "subordinator", "adverb", "date") and tail.lower not in (
                "of",
                "than",
            )
        if predicate.is_strict:
            return False
        is_place_or_time = tail.lower in ("in", "at", "on", "from", "for", "since", "as", "after", "during")
        if tail.lower == "with":
            return predicate.is_past or last.form != "p"
        return is_place_or_time or tail.lower in ("that", "which", "who", "where") or tail.tag == "date"

    def _further(self, subjects: Sequence[Token], predicate: Predicate) -> Iterator[Relation]:
        """ "Moved from Oslo" goes on "to Berlin"."""
        used = {predicate.words[-1]}
        while (word := self._peek().lower) in _FURTHER - used and self._peek(1).tag in ("thing", "date"):
            thing = self._peek(1)
            is_route = word == "to" and "from" in used
            is_role = word == "as" and "H" in lexicon.entry(thing.lower.rpartition(" ")[2])
            is_when = thing.type == "date" and word in ("in", "on", "since", "until") and predicate.is_past
            self.place += 2
            if (is_role or is_when or (is_route and thing.type)) and self._ends_plainly(predicate, thing):
                label = label_of(*predicate.words[:-1], word)
                yield from (Relation(self._name(subject), label, thing.text) for subject in subjects)

    def _equated(
        self, subjects: Sequence[Token], predicate: Predicate, objects: Sequence[Token]
    ) -> Iterator[Relation]:
        """As in "Tom is a nurse", "Tom is Ana's manager" and "Lima is the capital of Peru"."""
        what, tail = objects[0], self._peek()
        if not isinstance(what, Thing) or what.determiner in _UNSPECIFIC or len(subjects) > 1:
            return
        if lexicon.parts_of_speech(what.lower)[:1] in ("a", "d") and what.type == "phrase":
            return  # "A fully-managed, fast service".
        subject, sense = subjects[0], [word for word in predicate.words if word != "is"]
        is_plain = tail.lower in _PLAIN_TAILS or tail.lower == "now"
        if isinstance(subject, Thing) and subject.type == "phrase" and what.type not in ("", "phrase"):
            if is_plain and (owner := owner_of(subject, self._voice)):
                yield from (
                    Relation(owner, label_of(*_having(sense), subject.words), each.text) for each in objects
                )
            return
        name, is_named = self._name(subject), subject.type != "phrase"
        if what.type == "phrase" and (what.owner or what.determiner in ("my", "our")):
            if is_named and is_plain and subject.lower not in ("i", "we"):
                yield Relation(owner_of(what, self._voice), label_of(*_having(sense), what.words), name)
        elif what.type == "phrase" and tail.lower == "of":
            self.place += 1
            wholes = self._objects(predicate)
            is_fan = what.lower.endswith("fan")
            for whole in wholes if wholes and is_named and self._ends_plainly(predicate, wholes[-1]) else ():
                if self._is_object(whole, predicate) and (is_fan or whole.type != "phrase"):
                    yield Relation(name, label_of(*sense, what.words, "of"), whole.text)
        elif what.type and tail.lower != "to" and (what.is_whole or not predicate.is_negative):
            is_relative = "H" in lexicon.entry(subject.lower.rpartition(" ")[2])
            may_go_on = not predicate.is_negative and tail.tag in (
                "preposition",
                "subordinator",
                "verb",
                "date",
            )
            if (is_named or is_relative) and (is_plain or (may_go_on and tail.form not in ("v", "z"))):
                is_kind = what.determiner in ("a", "an") or (is_plain and what.determiner != "the")
                if is_kind and (subject.lower != "we"):
                    yield Relation(name, label_of(*predicate.words), what.text)


def _having(sense: Sequence[str]) -> list[str]:
    """ "Was not Ana's manager" as the words before "manager": "not had"."""
    verb = "had" if "was" in sense or "were" in sense else "have" if "be" in sense else "has"
    return [*(word for word in sense if word not in ("was", "were", "be")), verb]
