"""The relations that an English sentence states. No relation is better than a wrong one.

A clause counts only if its subject, its verbs and its object are all plain to see. The label is the
clause's own verbs, so negation, ending and doubt stay in it: `no_longer_works_at`, `might_move_to`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise

from graphmem.extraction import grammar
from graphmem.extraction.clause import Clause, Voice
from graphmem.extraction.tagging import AUXILIARIES
from graphmem.extraction.text import label_of, word_set
from graphmem.extraction.tokens import EDGE, Token, at
from graphmem.graph import Relation

_BREAKS = word_set(", ; - – — and but so because although though since while whereas")
_LEAD_INS = ("adverb", "filler", "time", "date")
_NOTES = word_set("note update fyi btw remember reminder news correction")
_FRAMES = word_set('translate imagine pretend suppose hypothetically " “ ”')
"""Nothing in a sentence with one of these is the writer's own."""
_LONGEST_REMARK = 6  # Tokens, as in ", but that is a lie".


def relate(sentence: Sequence[Token], ending: str, voice: Voice) -> Iterator[Relation]:
    tokens = [] if any(token.lower in _FRAMES for token in sentence) else _without_asides(sentence)
    for thing in (token for token in tokens if token.role):
        if owner := voice.owner_of(thing):
            yield Relation(owner, label_of("has", thing.role), thing.text)
        elif thing.type == "animal":
            yield Relation(thing.text, "is", thing.role)
    part = _unhedged(tokens)
    only_past, done = any(token.lower in ("when", "whenever", "until") for token in part), 0
    for start, token in enumerate(part):
        if _has_a_clause(part, start) or (start >= done and _may_start(part, start, done)):
            clause = Clause(part, start, voice)
            found = clause.relations(only_past=only_past)
            done = max(done, clause.place) if found else done
            # Of a question, only what the asker first says of themselves.
            is_told = at(part, clause.place).text in (",", "-", "–", "—", "so") or len(part) < len(tokens)
            if "?" not in ending or (token.lower == "i" and is_told):
                yield from found


def _without_asides(tokens: Sequence[Token]) -> list[Token]:
    kept, depth = [], 0
    for token in tokens:
        depth += token.text == "("
        if not depth or token.lower in grammar.HEDGES or token.tag == "not":
            kept.append(token)
        depth = max(0, depth - (token.text == ")"))
    return kept


def _unhedged(tokens: Sequence[Token]) -> list[Token]:
    """A hedge reaches from its clause to the next "but". A closing remark or condition covers all."""
    kept, start, is_hedged, is_doubted = list[Token](), 0, False, False
    for index, (word, after) in enumerate(pairwise([*(token.lower for token in tokens), ";", ""])):
        is_hedged |= word in grammar.HEDGES and after != "about"
        if word in (";", "but") or (word in (",", "and", "so", "-") and after in ("i", "we", "if")):
            if is_hedged and start and (index - start <= _LONGEST_REMARK or tokens[start + 1].lower == "if"):
                return []
            is_doubted |= is_hedged
            kept += [] if is_doubted else tokens[start:index]
            is_doubted &= word not in (";", "but")
            start, is_hedged = index, False
    return kept


def _has_a_clause(tokens: Sequence[Token], index: int) -> bool:
    """As in "Priya, who works at Acme". In "the brother of Priya, who", it may be either."""
    word = at(tokens, index + 1 + (at(tokens, index + 1).text == ",")).lower
    is_free = tokens[index].is_name and at(tokens, index - 1).lower not in ("of", "in", "from", "at")
    return is_free and word in ("who", "which")


def _may_start(tokens: Sequence[Token], start: int, done: int) -> bool:
    """A subject stands at the start of a clause, after nothing but adverbs and times."""
    subject, index = tokens[start], start
    if subject.tag not in ("thing", "pronoun", "verb"):
        return False
    if start == 2 and tokens[0].lower in ("in", "on", "at", "since") and tokens[1].type not in ("", "phrase"):
        return True  # "In 2019 I moved".
    while index > done and (tokens[index - 1].tag in _LEAD_INS or tokens[index - 1].lower in _NOTES):
        index -= 1
    previous, before, earlier = at(tokens, index - 1), at(tokens, index - 2), tokens[: max(0, index - 1)]
    runs_on = index == done and previous.type != "phrase"  # But not "the bag I got".
    if previous is EDGE or (subject.lower == "i" and runs_on):
        return True
    is_meanwhile = previous.lower == "while" and subject.tag == "pronoun"  # "I will shop while I am away."
    if previous.lower not in _BREAKS or is_meanwhile:
        return previous.text == ":" and before.lower in _NOTES
    if subject.tag != "thing" or before.tag != "thing" or previous.lower not in (",", "and"):
        return True
    # After "Ana and", "Tom" is half a subject, unless a clause has ended there.
    has_verb = any(token.tag in AUXILIARIES or token.form in ("v", "z", "d") for token in earlier)
    is_first_comma = previous.text == "," and all(token.text != "," for token in earlier)
    is_lead_in = has_verb or at(earlier, 0).tag in ("preposition", "subordinator", "verb")
    return (is_first_comma and is_lead_in) or index - 1 == done
