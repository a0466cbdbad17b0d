"""Recall results as Markdown tables and a chart. Parts that have not run are left out."""

from __future__ import annotations

from benchmarks.chart import Bar, Group, bar_chart
from benchmarks.running import Results, table

_WAYS = {
    "search": "graphmem `search`",
    "CHUNKS": "Plain Cognee `CHUNKS`",
    "cognee_search": "graphmem `cognee_search`",
    "GRAPH_COMPLETION": "Plain Cognee `GRAPH_COMPLETION`",
}


def report(results: Results) -> dict[str, str]:
    files = {}
    if "graphmem" in results or "mem0" in results:
        files["recall.md"] = _headline(results)
    if "graphmem" in results:
        files["floor.md"] = _floor(results["graphmem"])
        files["recall.svg"] = _chart(results)
    if "stages" in results:
        files["stages.md"] = _stages(results["stages"])
    if "cognee" in results:
        files["sample.md"] = _sample(results["cognee"])
    return files


def _columns(sets: Results) -> list[str]:
    return [f"{name} Recall@{each['k']}" for name, each in sets.items()]


def _full_sets(results: Results) -> dict[str, dict[str, float]]:
    """Each system's recall, by set."""
    ours, mem0 = results.get("graphmem", {}), results.get("mem0", {}).get("sets", {})
    rows = {
        "graphmem": {name: each["recall"] for name, each in ours.items()},
        "Mem0": {name: each["recall"] for name, each in mem0.items()},
        "Vectors only": {name: each["vectors only"] for name, each in ours.items()},
    }
    return {system: scores for system, scores in rows.items() if scores}


def _headline(results: Results) -> str:
    sets = results.get("graphmem") or results["mem0"]["sets"]
    rows = [
        [system, *(f"{scores[name]:.3f}" if name in scores else "" for name in sets)]
        for system, scores in _full_sets(results).items()
    ]
    rows.append(["Memories; questions", *(f"{s['memories']:,}; {s['questions']:,}" for s in sets.values())])
    note = results.get("mem0", {}).get("description", "")
    return f"{table(['Same embedder, no LLM', *_columns(sets)], rows)}\n\n{note}".strip()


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
    notes = [
        f"Asked as each conversation ends, {name} scores {live['with freshness']:.3f} with freshness "
        f"and {live['without freshness']:.3f} without."
        for name, each in sets.items()
        if (live := each.get("on the last day"))
    ]
    return "\n\n".join([table(["Stages", *_columns(sets)], rows), *notes])


def _sample(sets: Results) -> str:
    rows = [
        [label, *(f"{s['recall'][way]:.3f} ({s['characters'][way]:,.0f})" for s in sets.values())]
        for way, label in _WAYS.items()
    ]
    rows.append(["Memories; questions", *(f"{s['memories']:,}; {s['questions']:,}" for s in sets.values())])
    columns = [f"{name} sample, top {each['k']}" for name, each in sets.items()]
    return table(["Evidence in the context (its mean characters)", *columns], rows)


def _chart(results: Results) -> str:
    sets = results["graphmem"]
    bars = [
        Bar(system, [scores.get(name) for name in sets], ours=system == "graphmem")
        for system, scores in _full_sets(results).items()
    ]
    groups = [Group("Whole sets", bars)]
    if samples := results.get("cognee"):
        labels = {"search": "graphmem", "CHUNKS": "Cognee, chunks", "GRAPH_COMPLETION": "Cognee, graph"}
        bars = [
            Bar(label, [samples.get(name, {}).get("recall", {}).get(way) for name in sets], way == "search")
            for way, label in labels.items()
        ]
        groups.append(Group("Small samples", bars))
    return bar_chart("Share of the evidence found, with the same embedder and no LLM", _columns(sets), groups)
