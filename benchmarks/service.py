"""Measures a chat service, which saves one memory at a time for many users, on both back ends and Mem0."""

from __future__ import annotations

import itertools
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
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
_USER, _TURNS, _SAVES, _ROUNDS = "regular", 40, 20, 4
_CROWD, _LONG_TEXT, _SHARED = 40, 990_000, 1200


def service(lives: Sequence[Life], options: Namespace) -> Results:
    life, said = lives[0], [said for life in lives[1:] for said, _ in life.exchanges]
    with ExitStack() as stores:
        workers = {
            back_end: stores.enter_context(_workers(options.work, back_end)) for back_end in options.back_ends
        }
        with ExitStack() as running:
            systems = {name: worker() for name, worker in workers.items()}
            systems["Mem0"] = System(options.work, "mem0", "service", empty=True)
            columns = _one_user({n: running.enter_context(s) for n, s in systems.items()}, life, said)
        for name, worker in workers.items():
            columns[name] |= _under_load(worker, lives, said)
    return columns


@contextmanager
def _workers(work: Path, back_end: str) -> Iterator[Callable[[], System]]:
    """Gives a maker of processes on one empty store."""
    environment = {}
    with ExitStack() as running:
        if back_end == "PostgreSQL":
            try:
                environment["GRAPHMEM_DATABASE_URL"] = running.enter_context(
                    servers.Postgres()
                ).new_database()
            except servers.MissingServer as missing:
                raise BenchmarkError(f"{missing}, or pass `--back-ends SQLite`.") from None
        System(work, "service", back_end, empty=True)
        yield lambda: System(work, "service", back_end, empty=False, **environment)


def _one_user(systems: Mapping[str, System], life: Life, said: Sequence[str]) -> Results:
    """The systems take turns in short rounds, so that a machine whose speed drifts favours none."""
    for system in systems.values():
        system.build(_USER, life.corpus.memories[:-_TURNS], user=True)
        system.search(_USER, said[:_TURNS], user=True)
    texts, step = list(dict.fromkeys(said))[:_SAVES], _TURNS // _ROUNDS
    times: dict[str, dict[str, list[float]]] = {name: defaultdict(list) for name in systems}
    for number, (name, system) in itertools.product(range(_ROUNDS), systems.items()):
        these = slice(number * step, (number + 1) * step)
        exchanges, rows = life.exchanges[-_TURNS:][these], life.corpus.memories[-_TURNS:][these]
        asked, taken = [said for said, _ in exchanges], times[name]
        taken["search"] += [each["seconds"] for each in system.search(_USER, asked, user=True)]
        if name == "Mem0":
            turns = [
                system.search(_USER, [query], 20, user=True)[0]["seconds"]
                + system.build(_USER, [row], user=True)
                for query, row in zip(asked, rows, strict=True)
            ]
        else:
            turns = _ask(system, "turns", user=_USER, exchanges=exchanges)["added"]
            system.build(_USER, [], user=True)
        taken["turn"] += turns[1:]  # The first follows no save.
        taken["confirmed"] += [system.build(_USER, [{"text": t}], user=True) for t in texts[number::_ROUNDS]]
    return {name: {what: median(each) for what, each in taken.items()} for name, taken in times.items()}


def _under_load(worker: Callable[[], System], lives: Sequence[Life], said: Sequence[str]) -> Results:
    with worker() as first:
        first.build(_USER, [{"text": "My bicycle is green."}], user=True)
        few, many = (_ask(first, "correct", user=f"fickle-{n}", times=n)["seconds"] for n in (100, 1000))
        results = {"corrections": many / few} | _many_users(first, lives, said)
        _ask(first, "save", user=_USER, text="My ferry leaves at seven.")
    with ExitStack() as running:
        three = [running.enter_context(worker())]
        _ask(three[0], "resident")  # Its imports are over.
        opening = lives[0].exchanges[:1]
        (results["first turn"],) = _ask(three[0], "turns", user=_USER, exchanges=opening)["added"]
        three += [running.enter_context(worker()) for _ in range(2)]
        for number, each in enumerate(three):
            _ask(each, "at_once", texts={_USER: f"My locker is number {number}."})
        sizes = [_ask(each, "resident") for each in three]
    return results | {"resident": sum(size["own"] + size["builders"] for size in sizes)}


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
    parser.add_argument("--one-offs", type=size, default=100, help="one-off requests mixed into each life")

    def read(options: Namespace) -> list[Life]:
        lives = [life for life in read_lives(_HERE / "lives" / "tuning") if life.exchanges[0][0].isascii()]
        return [with_noise(life, options.one_offs, options.seed) for life in lives]

    run("service", parser.parse_args(), {"service": service}, report, read)


if __name__ == "__main__":
    main()
