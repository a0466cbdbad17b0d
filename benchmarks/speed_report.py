"""Speed results as Markdown tables. Parts that have not run are left out."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from benchmarks.running import Results, table

_NAMES = {"graphmem": "graphmem", "cognee": "Plain Cognee", "mem0": "Mem0"}


def report(results: Results) -> dict[str, str]:
    files = {}
    if results.keys() & {"bulk", "search", "cold"}:
        files["speed.md"] = _peers(results)
    if "scale" in results:
        files["scale.md"] = _scale(results["scale"], results.get("bulk"))
    if "users" in results:
        files["users.md"] = _users(results["users"])
    return files


def in_time(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.2f} s" if seconds < 10 else f"{seconds:,.1f} s"
    return f"{seconds * 1000:.{1 if seconds < 0.1 else 0}f} ms"


def in_bytes(count: float) -> str:
    return f"{count / 1e3:.0f} kB" if count < 1e6 else f"{count / 1e6:,.{1 if count < 1e7 else 0}f} MB"


def _rate(seconds_each: float) -> str:
    return f"{1 / seconds_each:.1f}/s"


def _peers(results: Results) -> str:
    header = ["Measure", *_NAMES.values(), "Against Cognee", "Against Mem0"]
    notes = [f"Machine: {results['machine']}. A ratio above 1 is in graphmem's favour."]
    if bulk := results.get("bulk"):
        notes.append(
            f"The first `cognee_search` on those turns, which finishes the deferred work, took "
            f"{in_time(bulk['deferred']['seconds'])} and brought graphmem's disk to "
            f"{in_bytes(bulk['deferred']['disk'] / bulk['memories'])} per memory."
        )
    return f"{table(header, _peer_rows(results))}\n\n{' '.join(notes)}"


def _peer_rows(results: Results) -> Iterator[list[str]]:
    if search := results.get("search"):
        for share in ("p50", "p95"):
            label = f"Warm search of {search['memories']:,} memories, {share}"
            yield _compared(label, {name: search[name][share] for name in _NAMES}, in_time)
    if bulk := results.get("bulk"):
        count = bulk["memories"]
        warm = {name: bulk[name]["seconds"] / (count - 1) for name in _NAMES}
        whole = {name: (bulk[name]["start-up"] + bulk[name]["seconds"]) / count for name in _NAMES}
        yield _compared(f"Add and build {count:,} turns, after start-up", warm, _rate)
        yield _compared("The same, start-up included", whole, _rate)
        yield _compared("Start-up", {name: bulk[name]["start-up"] for name in _NAMES}, in_time)
        yield _compared("Disk per memory", {name: bulk[name]["disk"] / count for name in _NAMES}, in_bytes)
    if cold := results.get("cold"):
        yield _compared("Cold `graphmem search`, against `import cognee`", cold, in_time)


def _compared(label: str, costs: dict[str, float], show: Callable[[float], str]) -> list[str]:
    values = [show(costs[name]) if name in costs else "" for name in _NAMES]
    ratios = [_ratio(costs[name] / costs["graphmem"]) if name in costs else "" for name in ("cognee", "mem0")]
    return [label, *values, *ratios]


def _ratio(value: float) -> str:
    return f"{value:.{2 if value < 3 else 1}f}×"


def _scale(scale: Results, bulk: Results | None) -> str:
    small, large = scale["small"], scale["large"]
    measures = [
        ("Warm search, p50", "p50", in_time),
        ("Warm search, p95", "p95", in_time),
        (f"Build time per memory, the latest {small['memories']:,}", "build per memory", in_time),
        ("One more add and build", "one more", in_time),
        ("Cold `graphmem search`", "cold", in_time),
        ("Peak memory of a searching process", "searcher memory", in_bytes),
        ("Peak memory of a builder", "builder memory", in_bytes),
        ("Disk per memory", "disk per memory", in_bytes),
    ]
    rows = [
        [label, show(small[key]), show(large[key]), _ratio(large[key] / small[key])]
        for label, key, show in measures
    ]
    header = ["One scope", f"{small['memories']:,} memories", f"{large['memories']:,} memories", "Growth"]
    each = scale["seconds"] / large["memories"]
    note = (
        f"Adding and building all {large['memories']:,} took {in_time(scale['seconds'])} ({_rate(each)}). "
        f"Builder restarts, included in that time: {scale['builders'] - 1}."
    )
    if bulk:
        theirs = bulk["cognee"]["seconds"] / (bulk["memories"] - 1)
        note += f" That is {_ratio(theirs / each)} plain Cognee's rate on {bulk['memories']:,} turns."
    return f"{table(header, rows)}\n\n{note}"


def _users(users: Results) -> str:
    columns = users["columns"]
    measures = [
        ("A new user's first save, until it can be found", "first save", in_time),
        ("One user's search, p50", "p50", in_time),
        ("Disk per user", "disk per user", in_bytes),
    ]
    header = [f"{_NAMES[column['system']]}, {column['users']:,} users" for column in columns]
    rows = [[label, *(show(column[key]) for column in columns)] for label, key, show in measures]
    return table([f"{users['memories each']} memories each", *header], rows)
