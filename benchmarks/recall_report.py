"""Recall results as Markdown tables and a chart. Parts that have not run are left out."""

from __future__ import annotations

from benchmarks.chart import Bar, Group, bar_chart
from benchmarks.running import Results, table

_ACROSS = 3
_WAYS = {
    "search": "graphmem `search`",
    "CHUNKS": "Plain Cognee `CHUNKS`",
    "cognee_search": "graphmem `cognee_search`",
    "GRAPH_COMPLETION": "Plain Cognee `GRAPH_COMPLETION`",
}


def report(results: Results) -> dict[str, str]:
    files = {}
    if _full_sets(results):
        files["recall.md"] = _headline(results)
        files["recall.svg"] = _chart(results)
    if "graphmem" in results:
        files["floor.md"] = _floor(results["graphmem"])
    if "stages" in results:
        files["stages.md"] = _stages(results["stages"])
    if results.get("weights"):
        files["weights.md"] = _weights(results["weights"])
    if "cognee" in results:
        files["sample.md"] = _sample(results["cognee"])
    return files


def _columns(sets: Results) -> list[str]:
    return [f"{name} Recall@{each['k']}" for name, each in sets.items()]


def _full_sets(results: Results) -> dict[str, Results]:
    """Each system's scores, by set."""
    systems = {
        "graphmem": results.get("graphmem"),
        "Mem0": results.get("mem0", {}).get("sets"),
        "Plain vectors": results.get("vectors", {}).get("sets"),
    }
    return {system: sets for system, sets in systems.items() if sets}


def _recall(sets: Results, name: str, k: int) -> float | None:
    """None where an earlier run left the set out, or scored it at another cut-off."""
    return sets[name]["recall"] if name in sets and sets[name]["k"] == k else None


def _headline(results: Results) -> str:
    systems = _full_sets(results)
    rows = []
    for name, each in next(iter(systems.values())).items():
        scores = (_recall(sets, name, each["k"]) for sets in systems.values())
        sizes = (f"{each[key]:,}" for key in ("k", "memories", "questions"))
        rows.append([name, *("" if score is None else f"{score:.3f}" for score in scores), *sizes])
    note = results.get("mem0", {}).get("description", "")
    return f"{table(['Recall@k, no LLM', *systems, 'k', 'Memories', 'Questions'], rows)}\n\n{note}".strip()


def _floor(sets: Results) -> str:
    measures = [
        ("Recall, all hits", "recall", ".3f"),
        ("Recall, relevant hits only", "above the floor", ".3f"),
        ("The set's own questions that get no hit", "silent when related", ".1%"),
        ("Unrelated questions that get no hit", "silent when unrelated", ".1%"),
    ]
    rows = [
        [label, *("" if each[key] is None else format(each[key], form) for each in sets.values())]
        for label, key, form in measures
    ]
    return table(
        ["Relevance threshold", *(f"{name}, first {each['k']}" for name, each in sets.items())], rows
    )


def _stages(sets: Results) -> str:
    columns = [each["variants"] for each in sets.values()]
    whole, *others = columns[0]
    rows = [[whole, *(f"{scores[whole]:.3f}" for scores in columns)]]
    rows += [[name, *(f"{s[name]:.3f} ({s[name] - s[whole]:+.3f})" for s in columns)] for name in others]
    live = [each.get("on the last day") for each in sets.values()]
    rows += [
        [f"As the conversation ends, {way}", *(f"{each[way]:.3f}" if each else "" for each in live)]
        for way in ("with freshness", "without freshness")
        if any(live)
    ]
    return table(["Stages", *_columns(sets)], rows)


def _weights(sets: Results) -> str:
    labels = {"shipped": "As shipped", "left out": "As the other sets choose"}
    rows = [[label, *(f"{each[key]:.3f}" for each in sets.values())] for key, label in labels.items()]
    return table(["Weights", *_columns(sets)], rows)


def _sample(sets: Results) -> str:
    rows = [
        [label, *(f"{s['recall'][way]:.3f} ({s['characters'][way]:,.0f})" for s in sets.values())]
        for way, label in _WAYS.items()
    ]
    rows.append(["Memories; questions", *(f"{s['memories']:,}; {s['questions']:,}" for s in sets.values())])
    columns = [f"{name} sample, top {each['k']}" for name, each in sets.items()]
    return table(["Evidence in the context (its mean characters)", *columns], rows)


def _chart(results: Results) -> str:
    systems, groups = _full_sets(results), []
    for band in _bands(next(iter(systems.values()))):
        bars = [
            Bar(system, [_recall(sets, name, each["k"]) for name, each in band.items()], system == "graphmem")
            for system, sets in systems.items()
        ]
        groups.append(Group("Whole sets", _columns(band), bars))
    labels = {"search": "graphmem", "CHUNKS": "Cognee, chunks", "GRAPH_COMPLETION": "Cognee, graph"}
    for band in _bands(results.get("cognee", {})):
        bars = [
            Bar(label, [each["recall"][way] for each in band.values()], way == "search")
            for way, label in labels.items()
        ]
        groups.append(Group("Small samples", _columns(band), bars))
    return bar_chart("Share of the evidence found, with no LLM", groups)


def _bands(sets: Results) -> list[Results]:
    """As many sets at a time as fit side by side."""
    items = list(sets.items())
    return [dict(items[start : start + _ACROSS]) for start in range(0, len(items), _ACROSS)]
