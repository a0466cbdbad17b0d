"""Different texts stay different memories, though the privacy screen leaves the same of them."""

import secrets
import time

import pytest

from graphmem.ledger import inputs
from tests.support import texts

ANN, BO = "Write to ann@example.org.", "Write to bo@example.org."
STORED = "Write to [redacted email]."


@pytest.fixture
def new_process(monkeypatch):
    def start():
        monkeypatch.setattr(inputs, "_PROCESS_KEY", secrets.token_bytes(32))
        monkeypatch.setattr(inputs, "STARTED", time.time_ns())

    return start


async def test_they_are_two_memories_and_saving_them_again_adds_none(fresh, user):
    saved = [await fresh.add(text, scope=user) for text in (ANN, BO, ANN, BO, STORED)]
    assert [each.outcome for each in saved] == ["added"] * 2 + ["unchanged"] * 3
    assert saved[0].id == saved[2].id != saved[1].id == saved[3].id
    assert texts(await fresh.list(scope=user)) == [STORED] * 2


async def test_nothing_stored_lets_another_process_test_a_guess(local, user, new_process):
    saved = await local.add(ANN, scope=user)
    for guess in (ANN, BO):
        new_process()
        again = await local.add(guess, scope=user)
        assert (again.id, again.outcome) == (saved.id, "unchanged")


async def test_running_a_program_again_adds_only_what_is_more(fresh, user, new_process):
    for run in ([ANN, BO], [ANN, BO, ANN], [BO, ANN], [ANN, BO, "Write to cy@example.org."]):
        await fresh.add_many(run, scope=user)
        assert texts(await fresh.list(scope=user, state="all")) == [STORED] * len(set(run))
        new_process()


@pytest.mark.parametrize("other", [{"metadata": {"n": 2}}, {"source": "Bo's call"}, {"ttl": "1d"}])
async def test_a_later_process_never_changes_the_fields_of_what_may_be_another_text(
    local, user, new_process, other
):
    first = await local.add(ANN, scope=user)
    for outcome in ("added", "unchanged" if "ttl" not in other else "updated"):
        new_process()
        saved = await local.add(BO, scope=user, **other)
        assert saved.outcome == outcome and saved.id != first.id


async def test_processes_that_run_side_by_side_keep_their_texts_apart(local, user, new_process, monkeypatch):
    started = inputs.STARTED
    await local.add(ANN, scope=user)
    new_process()
    monkeypatch.setattr(inputs, "STARTED", started + 1)
    assert (await local.add(BO, scope=user)).outcome == "added"


async def test_a_key_or_a_file_keeps_later_runs_from_piling_up(local, user, new_process, tmp_path):
    (tmp_path / "notes.txt").write_text(BO)
    for _ in range(2):
        await local.add(ANN, scope=user, key="contact")
        await local.import_files(tmp_path / "notes.txt", scope=user)
        new_process()
    assert (await local.list(scope=user, state="all")).total == 2


async def test_pinning_one_makes_no_new_version(local, user):
    saved = await local.add(ANN, scope=user)
    await local.update(saved.id, saved.text, pinned=True)
    assert [version.pinned for version in await local.history(saved.id)] == [True]


async def test_a_restore_does_not_join_them(local, user):
    await local.add(ANN, scope=user)
    snapshot = await local.reset(user)
    await local.add(BO, scope=user)
    await local.restore(snapshot)
    assert texts(await local.list(scope=user)) == [STORED] * 2


async def test_two_rows_of_one_file_stay_two(local, user, new_process, tmp_path):
    (tmp_path / "notes.csv").write_text(f"text\n{ANN}\n{BO}\n{ANN}\n")
    for _ in range(2):
        await local.import_files(tmp_path / "notes.csv", scope=user)
        assert texts(await local.list(scope=user, state="all")) == [STORED] * 2
        new_process()
