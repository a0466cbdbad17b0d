"""What the writers do. A step follows from the seed and its number, so a restarted writer can resume."""

from __future__ import annotations

import random
import re
from dataclasses import dataclass

from graphmem import Scope

WRITERS = READERS = 4
WORKERS = 2
SCOPES = [Scope.user(f"user-{n}") if n >= 10 else Scope(f"team_{n}") for n in range(20)]
"""Writer n resets scope n, and erases scope 16 + n again and again. All write to the first 16."""
TOKEN = re.compile(r"zq\d\dw\d[sc]\d+x", re.IGNORECASE)
"""The word that names a text, and the scope that it was saved in."""
CHORES_IN_A_LAP = 16
KEEPING = ("add", "rename", "say")
"""After one of these, its texts are in their scope until one of the REMOVING names them."""
REMOVING = ("erase", "erase scope", "erase statement", "purge")

_OPEN_SCOPES = 16
_WHOLE_RESETS = (0, 3, 6)  # The first writer's laps of chores in which it resets the whole store.
_PEOPLE = ("Ana Reis", "Tomas Berg", "Mei Tanaka", "Omar Haddad", "Ivy Okafor", "Lena Novak")
_DEEDS = ("repaired", "ordered", "sold", "inspected", "painted", "borrowed", "shipped")
_THINGS = ("water pump", "ferry", "loom", "telescope", "beehive", "printing press", "kiln", "crane")
_PLACES = ("Porto", "Oslo", "Kyoto", "Tunis", "Lagos", "Brno", "Quito")


@dataclass(frozen=True)
class Step:
    """`scope` is a place in SCOPES, or None for all. `tokens` name the texts that it saves or erases."""

    action: str
    scope: int | None
    tokens: tuple[str, ...] = ()


def text_of(token: str, who: str | None = None) -> str:
    choose = random.Random(token).choice
    person = choose(_PEOPLE)
    return f"{who or person} {choose(_DEEDS)} the {choose(_THINGS)} {token} in {choose(_PLACES)}."


def statement_of(token: str) -> str:
    return f"My allergy medicine is {token}."


def scope_of(token: str) -> int:
    return int(token[2:4])


def saving(seed: int, writer: int, number: int) -> Step:
    chance = random.Random(f"{seed} {writer} {number}")
    scope = chance.randrange(_OPEN_SCOPES)
    return Step("append" if chance.random() < 0.2 else "add", scope, (f"zq{scope:02}w{writer}s{number}x",))


def chore(seed: int, writer: int, number: int) -> Step:
    """A lap saves four texts and erases them: one from a snapshot, one live, two with their scope.

    Then a guest's text is renamed and merged into a user's scope, one of that user's two statements is
    erased, and a text that has expired is purged.
    """
    lap, place = divmod(number, CHORES_IN_A_LAP)
    doomed, elsewhere = _OPEN_SCOPES + writer, random.Random(f"{seed} {writer} lap {lap}").randrange(4, 16)
    emptied = None if writer == 0 and lap in _WHOLE_RESETS else writer
    user = 10 + elsewhere % 6
    homes = (doomed, doomed, writer, elsewhere, user, user, user, elsewhere)
    tokens = [f"zq{scope:02}w{writer}c{number - place + n}x" for n, scope in enumerate(homes)]
    return [
        Step("add", doomed, (tokens[0],)),
        Step("append", doomed, (tokens[1],)),
        Step("add", writer, (tokens[2],)),
        Step("add", elsewhere, (tokens[3],)),
        Step("reset", emptied),
        Step("erase", writer, (tokens[2],)),
        Step("restore", emptied),
        Step("erase", elsewhere, (tokens[3],)),
        Step("erase scope", doomed, (tokens[0], tokens[1])),
        Step("add as a guest", user, (tokens[4],)),
        Step("rename the guest", user),
        Step("rename", user, (tokens[4],)),
        Step("say", user, (tokens[5], tokens[6])),
        Step("erase statement", user, (tokens[6],)),
        Step("add briefly", elsewhere, (tokens[7],)),
        Step("purge", elsewhere, (tokens[7],)),
    ][place]
