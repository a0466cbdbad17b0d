"""A small fault run on each back end, and proof that each of its checks can fail."""

import subprocess
from contextlib import closing
from dataclasses import replace

import psutil
import pytest

from benchmarks.faults import cluster, journal, kills, verdict
from benchmarks.faults.run import run
from benchmarks.faults.workload import scope_of
from tests.conftest import BACK_ENDS
from tests.support import needs_server

KILLS = len(kills.AIMS) + 5  # One during each kind of chore, and one for each other kind of process.


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_kills_lose_nothing_and_each_check_can_fail(back_end, tmp_path):
    with needs_server():
        evidence = run(tmp_path, back_end, count=KILLS, seed=1, pause=1, max_seconds=600)
    assert verdict.faults(evidence) == {check: [] for check in verdict.CHECKS}
    figures = verdict.figures(evidence)
    assert figures["kills"] == KILLS
    assert {"writer", "builder", "owner", "worker", "redis", back_end} - figures["victims"].keys() <= {
        "sqlite"
    }
    assert all(figures["writers killed in their own"].values())
    assert figures["hits checked"]

    for check, spoiled in spoilings(evidence):
        assert verdict.faults(spoiled)[check], check


def test_a_line_that_is_being_written_is_read_once_it_is_whole(tmp_path):
    (tmp_path / "journals").mkdir()
    follower = journal.Follower(tmp_path)
    with (tmp_path / "journals" / "writer-0").open("wb", buffering=0) as file:
        for written, times in ((b'{"ti', []), (b'me": 1}\n{"time"', [1]), (b": 2}\n", [2]), (b"", [])):
            file.write(written)
            assert [event["time"] for event in follower.news()] == times


def spoilings(evidence):
    """The same evidence, each time with one fault put in."""
    remains, events = evidence.remains, evidence.events
    scope, token = remains.listed[0]
    erased = evidence.of_kind("done", "erase")[0]["tokens"][0]
    end = events[-1]["time"]

    def holding(**changes):
        return replace(evidence, remains=replace(remains, **changes))

    def searching(**changes):
        search = {"started": end + 1, "time": end + 2, "scope": scope, "wanted": token, "found": [token]}
        search = evidence.of_kind("search")[0] | search | {"on_pending": "build", "mentioned": []} | changes
        return replace(evidence, events=[*events, search])

    assert not any(verdict.faults(searching()).values())
    for place in ("listed", "found", "in_sessions"):
        held = getattr(remains, place)
        yield "lost", holding(**{place: held[1:]})
        yield "doubled", holding(**{place: [*held, held[0]]})
        yield "erased text back", holding(**{place: [*held, (scope_of(erased), erased)]})
    yield "lost", holding(in_cognee={scope: []})
    yield "lost", searching(found=[])
    yield "from another scope", searching(scope=scope + 1)
    yield "searchable before confirmed", searching(started=0, time=1)
    yield "erased text back", searching(scope=scope_of(erased), found=[erased])
    yield "erased text back", replace(evidence, traces=evidence.traces | {erased})
    yield "text or passwords in logs", replace(evidence, logs=f"Could not save {token}")
    yield "text or passwords in logs", replace(evidence, logs=f"redis://:{evidence.passwords[1]}@")


def test_a_seed_fixes_the_plan():
    first, again, other = (kills.plan(seed, 100, 2, ["redis", "postgres"]) for seed in (1, 1, 2))
    assert first == again != other
    assert len(first) == 100


def test_a_child_that_outlives_its_killed_parent_is_an_orphan(redis_server, tmp_path, monkeypatch):
    monkeypatch.setattr(cluster, "_ORPHAN_SECONDS", 0)
    monkeypatch.setattr(cluster.Cluster, "start", lambda self, name: self.processes.pop(name))
    careless = psutil.Popen(["sh", "-c", "sleep 60 & echo started; wait"], stdout=subprocess.PIPE)
    with careless.stdout, closing(cluster.Cluster(tmp_path, 1, redis_server, None)) as processes:
        careless.stdout.readline()
        (child,) = careless.children()
        processes.processes["writer-0"] = careless
        processes.kill_and_restart("writer-0", down=0)
        processes.look_after()
    assert processes.orphans == [f"process {child.pid}"]
