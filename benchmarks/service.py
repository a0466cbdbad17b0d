"""Measures a chat service, which saves one memory at a time for many users, on both back ends and Mem0."""

from __future__ import annotations

import itertools
import os
import shutil
from argparse import Namespace
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.data import BenchmarkError
from benchmarks.lives.life import Life, read_lives, with_noise
from benchmarks.running import Results, common_parser, run, size, table
from benchmarks.speed_report import in_bytes, in_time
from benchmarks.systems.driver import System
from tests import servers

_HERE = Path(__file__).parent
_USER, _TURNS, _SAVES = "regular", 40, 15
_CROWD, _LONG_TEXT, _SHARED = 40, 990_000, 1200


def service(lives: Sequence[Life], options: Namespace) -> Results:
    releases = {"": None} | ({", earlier": options.against} if options.against else {})
    columns = {}
    for back_end, (suffix, checkout) in itertools.product(options.back_ends, releases.items()):
        with _workers(options.work, back_end, checkout) as worker:
            columns[back_end + suffix] = _graphmem(worker, lives)
    with System(options.work, "mem0", "service", empty=True) as mem0:
        life = lives[0]
        mem0.build(_USER, life.corpus.memories[:-_TURNS])
        saves, searches = [], []
        for (said, _), row in zip(life.exchanges[-_TURNS:], life.corpus.memories[-_TURNS:], strict=True):
            searches.append(mem0.search(_USER, [said], 20)[0]["seconds"])
            saves.append(mem0.build(_USER, [row]))
    turn = median(map(sum, zip(saves, searches, strict=True)))
    return columns | {"Mem0": {"search": median(searches), "turn": turn, "confirmed": median(saves)}}


@contextmanager
def _workers(work: Path, back_end: str, checkout: Path | None) -> Iterator[Callable[[], System]]:
    """Gives a maker of processes on one empty store."""
    environment = {}
    if checkout:  # Its graphmem, with these benchmarks.
        shutil.rmtree(work / "earlier", ignore_errors=True)
        shutil.copytree(checkout / "graphmem", work / "earlier" / "graphmem")
        environment["PYTHONPATH"] = os.pathsep.join([str(work / "earlier"), str(_HERE.parent)])
    with ExitStack() as running:
        if back_end == "PostgreSQL":
            try:
                environment["GRAPHMEM_DATABASE_URL"] = running.enter_context(
                    servers.Postgres()
                ).new_database()
            except servers.MissingServer as missing:
                raise BenchmarkError(f"{missing}, or pass `--back-ends SQLite`.") from None
        System(work, "service", "store", empty=True)
        yield lambda: System(work, "service", "store", empty=False, **environment)


def _graphmem(worker: Callable[[], System], lives: Sequence[Life]) -> Results:
    life, said = lives[0], [said for life in lives[1:] for said, _ in life.exchanges]
    with worker() as first:
        first.build(_USER, life.corpus.memories[:-_TURNS], user=True)
        results = _one_user(first, life, said) | _many_users(first, lives, said)
        _ask(first, "save", user=_USER, text="My ferry leaves at seven.")
    with ExitStack() as running:
        three = [running.enter_context(worker())]
        _ask(three[0], "resident")  # Its imports are over.
        (results["first turn"],) = _ask(three[0], "turns", user=_USER, exchanges=life.exchanges[:1])["added"]
        three += [running.enter_context(worker()) for _ in range(2)]
        for number, each in enumerate(three):
            _ask(each, "at_once", texts={_USER: f"My locker is number {number}."})
        sizes = [_ask(each, "resident") for each in three]
    return results | {"resident": sum(size["own"] + size["builders"] for size in sizes)}


def _one_user(system: System, life: Life, said: Sequence[str]) -> Results:
    exchanges = life.exchanges[-_TURNS:]
    searches = system.search(_USER, [said for said, _ in exchanges] * 2, user=True)[_TURNS:]
    turns = _ask(system, "turns", user=_USER, exchanges=exchanges)["added"][1:]
    system.build(_USER, [], user=True)
    saves = [system.build(_USER, [{"text": text}], user=True) for text in list(dict.fromkeys(said))[:_SAVES]]
    few, many = (_ask(system, "correct", user=f"fickle-{n}", times=n)["seconds"] for n in (100, 1000))
    return {
        "search": median(each["seconds"] for each in searches),
        "turn": median(turns),
        "confirmed": median(saves),
        "corrections": many / few,
    }


def _many_users(system: System, lives: Sequence[Life], said: Sequence[str]) -> Results:
    waits = _ask(system, "at_once", texts={f"user-{n}": said[n] for n in range(_CROWD)})["waits"]
    sentences = itertools.cycle(
        row["text"] for life in lives for row in life.corpus.memories if row["text"].isascii()
    )
    text = "\n\n".join(f"{n}. {each}" for n, each in zip(range(10_000), sentences, strict=False))[:_LONG_TEXT]
    long, small = _ask(system, "at_once", texts={"author": text, "user-0": "I keep bees."}, stagger=3)[
        "waits"
    ]
    system.build("handbook", [{"text": f"{n}. {said[n % len(said)]}"} for n in range(_SHARED)])
    calls = [{"user": f"user-{n}", "shared": "handbook", "query": said[n]} for n in range(_CROWD)]
    contexts = [
        median(each["seconds"] for each in system.ask("context", calls[:users] * 3)[users:])
        for users in (_CROWD // 2, _CROWD)
    ]
    return {
        "median wait": median(waits),
        "last wait": max(waits),
        "long": long,
        "small": small,
        "few contexts": contexts[0],
        "many contexts": contexts[1],
    }


def _ask(system: System, job: str, **arguments: Any) -> Results:
    return system.ask(job, [arguments])[0]


_ROWS: dict[str, Callable[[Results], str]] = {
    "A warm search, p50": lambda r: in_time(r["search"]),
    "What memory adds to a turn that follows a save, p50": lambda r: in_time(r["turn"]),
    "The same, in warm searches": lambda r: f"{r['turn'] / r['search']:.1f}",
    "The first turn in a new process, with a save pending": lambda r: in_time(r["first turn"]),
    "One save until it is confirmed, p50": lambda r: in_time(r["confirmed"]),
    f"{_CROWD} new users save and search at once: the last wait": lambda r: in_time(r["last wait"]),
    "The median wait, against the last": lambda r: f"{r['median wait'] / r['last wait']:.2f}",
    f"A {_LONG_TEXT // 1000} kB memory until it is confirmed": lambda r: in_time(r["long"]),
    "Another user's small save meanwhile, against that": lambda r: f"{r['small'] / r['long']:.2f}",
    "Three processes and their builders, resident in all": lambda r: in_bytes(r["resident"]),
    "1,000 corrections of one key, against 100": lambda r: f"{r['corrections']:.1f}×",
    f"A context with {_SHARED:,} shared memories, p50: {_CROWD // 2} users; {_CROWD}": lambda r: (
        f"{in_time(r['few contexts'])}; {in_time(r['many contexts'])}"
    ),
}


def report(results: Results) -> dict[str, str]:
    def cell(show: Callable[[Results], str], column: Results) -> str:
        try:
            return show(column)
        except KeyError:  # Mem0 has no builder, so only the first measures apply.
            return ""

    columns = results.get("service", {})
    rows = [[label, *(cell(show, column) for column in columns.values())] for label, show in _ROWS.items()]
    return {"service.md": table(["Measure", *columns], rows)}


def main() -> None:
    parser, back_ends = common_parser("service", __doc__, ["service"]), ["SQLite", "PostgreSQL"]
    parser.add_argument("--back-ends", nargs="+", choices=back_ends, default=back_ends, help="those to run")
    parser.add_argument("--against", type=Path, metavar="CHECKOUT", help="an earlier release to run as well")
    parser.add_argument("--one-offs", type=size, default=100, help="one-off requests mixed into each life")

    def read(options: Namespace) -> list[Life]:
        lives = [life for life in read_lives(_HERE / "lives" / "tuning") if life.exchanges[0][0].isascii()]
        return [with_noise(life, options.one_offs, options.seed) for life in lives]

    run("service", parser.parse_args(), {"service": service}, report, read)


if __name__ == "__main__":
    main()
