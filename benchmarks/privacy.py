"""Measures the privacy screen both ways, in a user scope: what it misses, and what it takes needlessly.

`privacy_data/` holds the labels. In `tuning.txt` and `held_out.txt` a line is a text, or metadata if it is
a JSON object, under its [category]. What must go stands between « and ». A ¦ is dropped: it keeps
scanners from taking the made-up keys for leaks. `recall.txt` labels what is redacted in the data folder.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import re
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from benchmarks.data import BenchmarkError, DataSet, read_sets
from benchmarks.running import table
from graphmem.privacy import CATEGORIES, policy_for, screen, screen_data

LABELS = Path(__file__).with_name("privacy_data")
_POLICY = policy_for(True, {})
_PLACEHOLDER = re.compile(rf"\[redacted ({'|'.join(CATEGORIES)})\]")
_VERDICTS = ("right", "public", "false", "unlabelled")


@dataclass(frozen=True)
class Item:
    category: str
    marked: str

    @property
    def is_metadata(self) -> bool:
        return self.marked.startswith('{"')

    @property
    def group(self) -> str:
        if self.category != "ordinary":
            return f"Missed: {self.category}"
        return f"Falsely redacted: {'metadata' if self.is_metadata else 'text'}"

    def is_wrong(self) -> bool:
        """An ordinary item must not change. Of any other, no four characters in a row of a value may stay."""
        given = re.sub("[«»]", "", self.marked)
        if self.is_metadata:
            data, redacted = screen_data(json.loads(given), _POLICY)
            left = json.dumps(data, ensure_ascii=False)
        else:
            screened = screen(given, _POLICY)
            left, redacted = screened.text, screened.redacted
        if self.category == "ordinary":
            return bool(redacted)
        left, around = _PLACEHOLDER.sub("\0", left), re.sub("«.*?»", "\0", self.marked)
        values = re.findall("«(.*?)»", self.marked)
        runs = {value[at : at + 4] for value in values for at in range(len(value) - 3)}
        return any(left.count(run) > around.count(run) for run in runs)


def read_items(name: str) -> Iterator[Item]:
    category = ""
    for line in _lines(f"{name}.txt"):
        if heading := re.fullmatch(r"\[(\w+)\]", line):
            category = heading[1]
        else:
            yield Item(category, line.replace("¦", ""))


def _lines(file: str) -> list[str]:
    lines = (LABELS / file).read_text(encoding="utf-8").splitlines()
    return [line for line in lines if line and not line.startswith("# ")]


def redactions(text: str) -> Iterator[tuple[str, str]]:
    """Each category and value that the screen takes out of a text."""
    pieces = _PLACEHOLDER.split(screen(text, _POLICY).text)
    if len(pieces) > 1 and (
        taken := re.fullmatch("(.+?)".join(map(re.escape, pieces[::2])), text, re.DOTALL)
    ):
        yield from zip(pieces[1::2], taken.groups(), strict=True)


def _labelled_report(show: bool) -> str:
    sets = {name: list(read_items(name)) for name in ("tuning", "held_out")}
    wrong = {name: [item for item in items if item.is_wrong()] for name, items in sets.items()}
    if show:
        print(*(f"{item.group}: {item.marked}" for item in wrong["tuning"]), sep="\n", file=sys.stderr)

    def cell(name: str, group: str) -> str:
        bad, total = (sum(i.group.startswith(group) for i in items[name]) for items in (wrong, sets))
        return f"{bad} of {total}"

    groups = [*dict.fromkeys(item.group for item in sets["tuning"])]
    groups.insert(len(CATEGORIES), "Missed")
    return table(
        ["", "Tuning", "Held out"], ([group, *(cell(name, group) for name in sets)] for group in groups)
    )


def _recall_report(sets: list[DataSet], show: bool) -> str:
    """The labels name a value by its digest, since the data may not be copied."""
    labels = {
        digest: verdict for verdict, *digests in map(str.split, _lines("recall.txt")) for digest in digests
    }
    rows = []
    for data in sets:
        texts = [row["text"] for corpus in data.corpora for row in corpus.memories]
        counts: Counter[str] = Counter()
        for category, value in (found for text in texts for found in redactions(text)):
            digest = hashlib.sha256(f"{category} {value}".encode()).hexdigest()[:8]
            verdict = labels.get(digest, "unlabelled")
            counts[verdict] += 1
            if show and verdict in ("false", "unlabelled"):
                print(f"{data.name}: {verdict} {digest} {category} {value!r}", file=sys.stderr)
        rows.append([data.name, f"{len(texts):,}", *(str(counts[verdict]) for verdict in _VERDICTS)])
    return table(["Set", "Texts", *map(str.capitalize, _VERDICTS)], rows)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.privacy", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of *.memories.jsonl and *.questions.jsonl")
    parser.add_argument("--show", action="store_true", help="list the errors, except the held-out set's")
    options = parser.parse_args()
    try:
        sets = read_sets(options.data)
    except BenchmarkError as error:
        sys.exit(str(error))
    print(_labelled_report(options.show), _recall_report(sets, options.show), sep="\n\n")


if __name__ == "__main__":
    main()
