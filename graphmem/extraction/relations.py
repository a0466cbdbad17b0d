"""The relations that an English sentence states. No relation is better than a wrong one.

A clause counts only if its subject, its verbs and its object are all plain to see. The label is the
clause's own verbs, so negation, ending and doubt stay in it: `no_longer_works_at`, `might_move_to`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphmem.extraction import grammar
from graphmem.extraction.clause import Clause, Voice, owner_of
from graphmem.extraction.tagging import AUXILIARIES
from graphmem.extraction.text import label_of, word_set
from graphmem.extraction.things import Thing
from graphmem.extraction.tokens import EDGE, Token, at
from graphmem.graph import Relation

_BREAKS = word_set(""", ; - – — and but so because although though since""")
_NOTES = word_set("""note update fyi btw remember reminder news correction""")


def relate(sentence: Sequence[Token], ending: str, voice: Voice) -> Iterator[Relation]:
    tokens = _without_asides(sentence)
    words = {token.lower for token in tokens} | {t.words.lower() for t in tokens if isinstance(t, Thing)}
    if not words.isdisjoint({'"', "“", "”"}):
        return
    is_hedged = not grammar.HEDGES.isdisjoint(words)
    for thing in (
        tokens if words.isdisjoint({"translate", "imagine", "pretend", "example", "suppose"}) else ()
    ):
        if isinstance(thing, Thing) and thing.role and (owner := owner_of(thing, voice)):
            yield Relation(owner, label_of("has", thing.role), thing.text)
    if is_hedged:
        return
    done = 0
    for start in range(len(tokens)):
        if start >= done and _may_start(tokens, start, done):
            clause = Clause(tokens, start, voice, only_past="when" in words)
            found = list(clause.relations())
            done = max(done, clause.place)
            # Of a question, only what the asker first says of themselves.
            is_told = tokens[start].lower == "i" and at(tokens, clause.place).text in (
                ",",
                "-",
                "–",
                "—",
                "so",
            )
            if "?" not in ending or is_told:
                yield from found


def _without_asides(tokens: Sequence[Token]) -> list[Token]:
    kept, depth = [], 0
    for token in tokens:
        depth += token.text == "("
        if not depth or token.lower in grammar.HEDGES or token.tag == "not":
            kept.append(token)
        depth = max(0, depth - (token.text == ")"))
    return kept


def _may_start(tokens: Sequence[Token], start: int, done: int) -> bool:
    """A subject stands at the start of a clause, after nothing but adverbs, times and places."""
    if tokens[start].tag not in ("thing", "pronoun", "verb"):
        return False
    index = start
    while index > done:
        token, before = tokens[index - 1], at(tokens, index - 2)
        if (
            token.tag in ("thing", "date")
            and before.lower in ("in", "on", "at", "since")
            and index - 2 >= done
        ):
            if (
                index > 2 and tokens[index - 3].tag in ("thing", "verb", "adjective")
            ) or token.type == "phrase":
                break
            index -= 2
        elif token.tag in ("adverb", "filler", "time", "date") or token.lower in _NOTES:
            index -= 1
        else:
            break
    previous = at(tokens, index - 1)
    if previous is EDGE:
        return True
    if previous.text == ":":
        return at(tokens, index - 2).lower in _NOTES
    if tokens[start].lower == "i" and index == done:
        return True
    earlier = tokens[: index - 1]
    if previous.lower not in _BREAKS or (
        earlier and earlier[0].form == "v" and earlier[0].lower not in _NOTES
    ):
        return False
    # After "Ana and", "Tom" is half a subject.
    has_verb = any(token.tag in AUXILIARIES or token.form in ("v", "z", "d") for token in earlier)
    is_lead_in = at(tokens, index - 2).tag != "thing" or (
        at(earlier, 0).tag == "preposition" and previous.text == ","
    )
    is_listed = tokens[start].tag == "thing" and at(tokens, index - 2).tag == "thing" and index - 1 != done
    return is_lead_in or (has_verb and not is_listed) or (tokens[start].lower == "i" and previous.text == ",")
