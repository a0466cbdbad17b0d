"""Reads the labelled sittings, and varies them."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

_SPAN = re.compile(r"⟦([fhcixreod][+-]?)\|([^⟦⟧]*)⟧")
_OPENS = re.compile(r"(?:[Ii]|[Ii]m|[Mm]y|[Ww]e)\b.{6,70}$|我.{3,30}$")
_TOLD = tuple("fhcit")
_TWICE = ("memory", "replies")  # Files whose few examples their look-alikes would outweigh.

Piece = tuple[str, str]
"""A label, which may be empty, and its words."""


@dataclass(frozen=True)
class Message:
    pieces: tuple[Piece, ...]
    before: str
    """What the assistant said last."""
    pretending: bool
    language: str

    @property
    def text(self) -> str:
        return "".join(words for _, words in self.pieces)

    @property
    def kinds(self) -> set[str]:
        return {label[0] for label, _ in self.pieces if label}


def changes() -> Iterator[tuple[str, list[str]]]:
    """Each change's language and its five fields."""
    for path in sorted(Path(__file__).with_name("changes").glob("*.txt")):
        yield from (
            (path.name[:2], line.split(" | "))
            for line in path.read_text(encoding="utf-8").splitlines()
            if line
        )


def read(files: str = "sittings/*.txt") -> Iterator[Message]:
    paths = sorted(Path(__file__).parent.glob(files))
    for path in (*paths, *(each for each in paths if each.stem.split("-")[1] in _TWICE)):
        for sitting in path.read_text(encoding="utf-8").split("\n\n"):
            before, pretending = "", False
            for line in sitting.strip().splitlines():
                said = line[3:].replace("\\n", "\n")
                if line.startswith("A: "):
                    before = said
                    continue
                found = ["", *_SPAN.split(said)]
                if not line.startswith("U: ") or any("⟦" in each or "⟧" in each for each in found):
                    raise ValueError(f"{path} has a line that is not as README.md says: {line[:200]}")
                labels = [label for mark in found[2::3] for label in (mark, "")]
                words = [each for number, each in enumerate(found[1:]) if number % 3 != 1]
                pieces = tuple(zip(["", *labels], words, strict=True))
                yield Message(pieces, before, pretending, path.name[:2])
                marks = [label for label in labels if label in ("r", "e")]
                before, pretending = "", marks[-1] == "r" if marks else pretending


def of_changes() -> Iterator[Message]:
    """A change's fields as messages. "t" is any kind of statement."""
    for language, fields in changes():
        for label, text in zip(("t", "t+", None, "", ""), fields, strict=True):
            if label is not None:
                yield Message(((label, text),), "", False, language)


def varied(messages: Sequence[Message], rng: random.Random) -> Iterator[Message]:
    """One variation of each. The same words as one's own and as another's teach that the frame decides."""
    for language in sorted({each.language for each in messages}):
        ours = [each for each in messages if each.language == language]
        plain = [each for each in ours if each.kinds <= set(_TOLD) and not (each.before or each.pretending)]
        facts = [words for each in plain for label, words in each.pieces if label]
        whole = [
            (k, w.rstrip(".。"))
            for e in plain
            for k, w in e.pieces
            if k[:1] in tuple("fhc") and _OPENS.match(w)
        ]
        told = (
            words.strip()
            for each in ours
            if not each.kinds & set("xr")
            for label, words in each.pieces
            if not label
        )
        chatter = [each for each in told if _OPENS.match(each) and each.endswith((".", "。"))]
        replies = [each.before for each in ours if each.before]
        for message in ours:
            pieces = tuple(_swapped(piece, whole, rng) for piece in message.pieces)
            is_framed = message.pretending or any(k != "x" and len(words.strip()) > 8 for k, words in pieces)
            if "x" in message.kinds and is_framed and rng.random() < 0.5:
                pieces = tuple((k, _foreign(words, facts, rng) if k == "x" else words) for k, words in pieces)
            elif message.kinds.isdisjoint("xro") and not message.pretending and rng.random() < 0.4:
                for other in rng.sample(plain, rng.choice([1, 1, 1, 1, 1, 1, 2, 2, 3, 8])):
                    stays_first = message.before or "d+" in dict(message.pieces) or rng.random() < 0.5
                    first, second = (pieces, other.pieces) if stays_first else (other.pieces, pieces)
                    ended = "".join(words for _, words in first).endswith(tuple(".?!。？！"))
                    pieces = (*first, ("", "." * (not ended) + rng.choice("     \n")), *second)
            if rng.random() < 0.2 and len(message.text) < 300:
                pieces = tuple((label, _hurried(words)) for label, words in pieces)
            elif language == "en" and rng.random() < 0.3:
                pieces = _careful(pieces)
            # A real assistant asks many questions that get no answer.
            is_free = not message.before and len(message.text) > 30 and rng.random() < 0.3
            yield replace(message, pieces=pieces, before=rng.choice(replies) if is_free else message.before)
        for _ in range(len(whole) // 4 if language in ("en", "zh") else 0):
            if rng.random() < 0.15:
                yield _rambling(rng.choice(whole), chatter, rng, language)
            yield _listed(rng.sample(whole, rng.choice([1, 2, 2, 3, 4])), rng.choice(plain), rng)


def _swapped(piece: Piece, whole: Sequence[Piece], rng: random.Random) -> Piece:
    """A fact that is a whole clause can stand in any other's place."""
    fits = piece[0][:1] in tuple("fhc") and _OPENS.match(piece[1]) and whole and rng.random() < 0.3
    label, words = rng.choice(whole) if fits else piece
    return label, words + "." * bool(fits and piece[1].endswith("."))


def _listed(facts: Sequence[Piece], request: Message, rng: random.Random) -> Message:
    """Several facts in a row, as people introduce themselves."""
    joints = ["，", "。", " "] if request.language == "zh" else [", ", " and ", ". "]
    pieces = [piece for fact in facts for piece in (fact, ("", rng.choice(joints)))][:-1]
    pieces = list(_careful(pieces)) if request.language == "en" and rng.random() < 0.6 else pieces
    ending = request.pieces if rng.random() < 0.5 else ()
    return replace(request, pieces=(*pieces, ("", "。" if request.language == "zh" else ". "), *ending))


def _rambling(fact: Piece, chatter: Sequence[str], rng: random.Random, language: str) -> Message:
    """Length alone does not make words another's."""
    sentences = rng.choices(rng.choices(chatter, k=rng.choice([1, 5, 60])), k=rng.choice([6, 12, 25, 70]))
    place = rng.choice([len(sentences), rng.randrange(len(sentences))])
    before, after = " ".join([*sentences[:place], ""]), " ".join([".", *sentences[place:]])
    return Message((("", before), fact, ("", after)), "", False, language)


def _foreign(words: str, facts: Sequence[str], rng: random.Random) -> str:
    """Some sentences of another's text give way to what people say of themselves."""
    sentences = re.split(r"(?<=[.。!！]\s)|(?<=[\n。])", words)
    if len(sentences) == 1:
        return (
            rng.choice(facts) + "." * words.endswith(".") if "<" not in words and "[" not in words else words
        )
    place = rng.randrange(1, len(sentences))
    added = (
        fact[0].upper() + fact[1:].rstrip(".。") + ". " for fact in rng.sample(facts, rng.choice([1, 2, 5]))
    )
    return "".join([*sentences[:place], *added, *sentences[place:]])


def _careful(pieces: Sequence[Piece]) -> tuple[Piece, ...]:
    """Pasted text is mostly well written, but to write well does not make words another's."""
    found: list[Piece] = []
    for label, words in pieces:
        for short, full in ((r"[Ii]'?m", "I am"), (r"[Ii]'?ve", "I have"), ("i", "I"), ("don'?t", "do not")):
            words = re.sub(rf"\b{short}\b", full, words)
        opens = "".join(each for _, each in found).rstrip()[-1:] in ("", ".", "?", "!")
        found.append((label, words[:1].upper() + words[1:] if opens else words))
    return tuple(found)


def _hurried(words: str) -> str:
    return re.sub("[，。？！]", " ", re.sub(r"[.,?!](?=\s|$)|'", "", words)).lower()
