"""The relations that an English sentence states. No relation is better than a wrong one.

A clause counts only if its subject, its verbs and its object are all plain to see. The label is the
clause's own verbs, so negation, ending and doubt stay in it: `no_longer_works_at`, `might_move_to`.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphmem.extraction import grammar
from graphmem.extraction.clause import Clause, Voice
from graphmem.extraction.tagging import AUXILIARIES
from graphmem.extraction.text import label_of, word_set
from graphmem.extraction.tokens import EDGE, Token, at
from graphmem.graph import Relation

_BREAKS = word_set(", ; - – — and but so because although though since while whereas")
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
    for part in _asserted(tokens):
        only_past, done = any(token.lower in ("when", "whenever", "until") for token in part), 0
        for start, token in enumerate(part):
            if _has_a_clause(part, start) or (start >= done and _may_start(part, start, done)):
                clause = Clause(part, start, voice)
                found = clause.relations(only_past=only_past)
                done = max(done, clause.place) if found else done
                # Of a question, only what the asker first says of themselves.
                is_told = (
                    at(part, clause.place).text in (",", "-", "–", "—", "so") or part[-1] is not tokens[-1]
                )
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


def _asserted(tokens: Sequence[Token]) -> list[Sequence[Token]]:
    """The parts of a sentence that no hedge reaches. One holds until a "but"; a closing remark covers all."""
    words = [token.lower for token in tokens]
    pairs = list(zip(words, [*words[1:], ""], strict=False))
    cuts = [
        index
        for index, (word, after) in enumerate(pairs)
        if word in (";", "but") or (word in (",", "and", "so", "-") and after in ("i", "we", "if"))
    ]
    kept, is_doubted = list[tuple[int, int]](), False
    for start, end in zip([0, *cuts], [*cuts, len(tokens)], strict=True):
        if words[start + 1 : start + 4] in (["if", "i", "remember"], ["if", "i", "recall"]):
            continue
        hedges = [word for word, after in pairs[start:end] if word in grammar.HEDGES and after != "about"]
        if hedges and start and (end - start <= _LONGEST_REMARK or pairs[start] == (",", "if")):
            return []
        is_doubted = bool(hedges) or (is_doubted and words[start] not in (";", "but"))
        if start < end and not is_doubted:
            kept.append((kept.pop()[0] if kept and kept[-1][1] == start else start, end))
    return [tokens[start:end] for start, end in kept]


def _has_a_clause(tokens: Sequence[Token], index: int) -> bool:
    """As in "Priya, who works at Acme". In "the brother of Priya, who", it may be either."""
    place = index + 1 + (at(tokens, index + 1).text == ",")
    word, is_past = at(tokens, place).lower, at(tokens, place + 1).form == "d"
    is_free = tokens[index].is_name and at(tokens, index - 1).lower not in ("of", "in", "from", "at")
    return is_free and (word == "who" or (word == "which" and not is_past))


def _may_start(tokens: Sequence[Token], start: int, done: int) -> bool:
    """A subject stands at the start of a clause, after nothing but adverbs, times and places."""
    subject, index = tokens[start], start
    if subject.tag not in ("thing", "pronoun", "verb"):
        return False
    while index > done:
        token, before = tokens[index - 1], at(tokens, index - 2)
        is_set = before.lower in ("in", "on", "at", "since") and (token.is_name or token.tag == "date")
        if is_set and index - 2 >= done and at(tokens, index - 3).tag not in ("thing", "verb", "adjective"):
            index -= 2
        elif token.tag in ("adverb", "filler", "time", "date") or token.lower in _NOTES:
            index -= 1
        else:
            break
    previous, before, earlier = at(tokens, index - 1), at(tokens, index - 2), tokens[: max(0, index - 1)]
    runs_on = index == done and previous.type != "phrase"  # But not "the bag I got".
    if previous is EDGE or (subject.lower == "i" and (runs_on or previous.text == ",")):
        return True
    if previous.lower == "while" and subject.tag == "pronoun":
        return False  # "I will shop while I am in Tokyo."
    if previous.lower not in _BREAKS or (at(earlier, 0).form == "v" and earlier[0].lower not in _NOTES):
        explains = subject.is_name and any(token.tag == "be" for token in earlier)
        return previous.text == ":" and (before.lower in _NOTES or explains)
    if subject.tag != "thing" or before.tag != "thing" or previous.lower not in (",", "and"):
        return True
    # After "Ana and", "Tom" is half a subject, unless a clause has ended there.
    has_verb = any(token.tag in AUXILIARIES or token.form in ("v", "z", "d") for token in earlier)
    is_first_comma = previous.text == "," and all(token.text != "," for token in earlier)
    is_lead_in = has_verb or at(earlier, 0).tag in ("preposition", "subordinator", "verb")
    return (is_first_comma and is_lead_in) or index - 1 == done
