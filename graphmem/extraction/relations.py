"""Relations between the entities of one sentence, labelled with the words that join them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from graphmem.extraction import english as en
from graphmem.extraction.mentions import Token
from graphmem.graph import Relation

_LIST_WORDS = frozenset({",", "and", "or", "、", "和", "与", "と", "the", "a", "an"})
_NEGATIONS = en.NEGATIONS | {"不", "没有"}
_POSSESSIVES = frozenset({"'s", "的", "の", "my", "our", "his", "her", "its", "their"})
_FIRST_PERSON = en.FIRST_PERSON | {"我", "私"}


def relate(sentence: Sequence[Token], speaker: str, topic: str) -> Iterator[Relation]:
    """A verb links the sentence's subject to what follows it; other words link neighbours.

    "I" stands for the speaker, and an opening "he", "she" or "it" for the topic.
    """
    subject = topic if sentence and sentence[0].lower in en.THIRD_PERSON else ""
    previous = subject
    last: Relation | None = None
    gap: list[Token] = []
    for index, token in enumerate(sentence):
        if not token.is_entity:
            if speaker and token.lower in _FIRST_PERSON and (token.lower.startswith("i") or not previous):
                subject, previous, gap = speaker, speaker, []
            gap.append(token)
            continue
        words = [word.lower for word in gap]
        if previous:
            if last and words and _LIST_WORDS.issuperset(words) and token.kind != "date":
                last = Relation(last.source, last.label, token.text)
            elif last and last.label == "has" and last.target == subject and words in (["is"], ["was"]):
                last = _about_role(last, words[0], token)
            elif label := _verb_label(gap) or _closing_verb(sentence[index + 1 :]):
                last = Relation(subject, label, token.text)
            else:
                last = Relation(previous, _plain_label(words, token), token.text)
                if last.label == "has" and previous == subject:
                    subject = token.text  # The subject of "Ana's sister lives in Porto" is the sister.
            yield last
        subject, previous, gap = subject or token.text, token.text, []


def _about_role(having: Relation, verb: str, token: Token) -> Relation:
    """In "Maya's manager is Tom", the manager is not a third party but what Tom is to Maya."""
    if token.kind in ("phrase", "date"):
        return Relation(having.target, verb, token.text)
    return Relation(having.source, "_".join(["has", *having.target.lower().split()]), token.text)


def _verb_label(gap: Sequence[Token]) -> str:
    """The last verb between two entities with its preposition, such as "works_at" or "not_like"."""
    words = [token.lower for token in gap]
    verbs = [index for index, token in enumerate(gap) if token.kind == "verb"]
    verbs = verbs or [index for index, word in enumerate(words) if word in en.LINKING_VERBS]
    if not verbs:
        return ""
    before, verb, after = words[: verbs[-1]], words[verbs[-1]], words[verbs[-1] + 1 :]
    negated = any(word in _NEGATIONS or word.endswith("n't") for word in [*before, *after])
    preposition = [word for word in after if word in en.PREPOSITIONS][-1:]
    return "_".join(["not"] * negated + [verb, *preposition])


def _closing_verb(rest: Sequence[Token]) -> str:
    """Japanese puts the verb after its object, and Chinese does so in "对花生过敏"."""
    for token in rest[:2]:
        if token.is_entity or token.text.isascii():
            break
        if token.kind == "verb" and len(token.text) > 1 and token is rest[-1]:
            return token.text
    return ""


def _plain_label(words: Sequence[str], target: Token) -> str:
    if target.kind == "date":
        return "dated"
    if prepositions := [word for word in words if word in en.PREPOSITIONS]:
        return prepositions[-1]
    if not _POSSESSIVES.isdisjoint(words):
        return "has"
    return "in" if words == [","] and target.kind == "place" else "mentioned_with"
