import csv
import itertools
import json
from contextlib import closing

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from graphmem import GraphMemory
from graphmem.errors import InvalidInputError, StorageError, UnknownScopeError
from graphmem.files import importing
from graphmem.files.exporting import export
from graphmem.files.importing import import_paths
from graphmem.ledger.queries import Filter
from graphmem.scope import Scope
from graphmem.values import KINDS

TEAM, SAM = Scope("Team A"), Scope.user("../sam", tenant="acme")


def current(store, scope=TEAM):
    return {memory.text: memory for memory in store.page([scope], Filter(), 100)}


def take_back(store, path, scope=None):
    report = import_paths(store, [path], scope)
    assert not report.failed
    return report.added, report.updated, report.retired


def note_with(folder, words):
    (path,) = (path for path in folder.rglob("*.md") if words in path.read_text())
    return path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.fixture
def filled(store):
    store.add(TEAM, [{"text": "Demo is in room 4", "key": "room"}, {"text": "Pier shut", "at": "2024-03-05"}])
    store.add(SAM, ["Allergic to peanuts"])
    return store


AWKWARD = st.sampled_from(
    ["=1+1", "'=", "---\n", "\r\n", "\r", '"', ",", ";", "\u2028", "\x85", " ", "no", "\ufeff"]
)
WORDS = st.lists(AWKWARD | st.text(st.characters(codec="utf-8", min_codepoint=1), max_size=5), max_size=3)
TEXTS = st.tuples(WORDS, WORDS).map(lambda ends: "".join([*ends[0], "x", *ends[1]]))
ROWS = st.fixed_dictionaries(
    {"text": TEXTS},
    optional={
        "key": st.sampled_from(["a", "1", "=b"]),
        "kind": st.sampled_from(KINDS),
        "at": st.datetimes().filter(lambda at: 1 < at.year < 9999),
        "thread": TEXTS,
        "speaker": TEXTS,
        "ttl": st.just("30d"),
        "pinned": st.booleans(),
        "source": TEXTS,
        "metadata": st.dictionaries(
            TEXTS, TEXTS | st.integers() | st.none() | st.lists(TEXTS, max_size=2), max_size=2
        ),
    },
)
STEPS = st.lists(
    st.tuples(st.sampled_from([TEAM, SAM, Scope("团队")]), ROWS, st.booleans()), min_size=1, max_size=6
)
NUMBERS = itertools.count()


@pytest.mark.filterwarnings("ignore::graphmem.LanguageHint")
@settings(
    derandomize=True, database=None, deadline=None, max_examples=15, suppress_health_check=list(HealthCheck)
)
@given(steps=STEPS)
def test_any_store_comes_back_whole(make_store, tmp_path, steps):
    with closing(make_store()) as source:
        source.set_policy(SAM, {"email": "keep"})
        for scope, row, forget in steps:
            (saved,) = source.add(scope, [row])
            if forget:
                source.forget(saved.id)
        before = list(source.dump())
        for ending in (".jsonl", "", ".csv"):
            path = export(source, tmp_path / f"out-{next(NUMBERS)}{ending}").path
            with closing(make_store()) as copy:
                take_back(copy, path)
                if ending == ".csv":
                    assert visible(copy) == visible(source)
                else:
                    assert list(copy.dump()) == before
            assert take_back(source, path) == (0, 0, 0)
        assert list(source.dump()) == before


def visible(store):
    fields = ("scope", "text", "key", "kind", "at", "thread", "speaker", "pinned", "source", "metadata")
    live = (record for record in store.dump() if record.get("state") == "current")
    return sorted(repr([record[name] for name in fields]) for record in live)


def test_no_csv_cell_starts_a_formula(store, tmp_path):
    texts = ["=SUM(A1)", "+1", "-2", "@me", " \t=cmd"]
    store.add(Scope("=team"), [{"text": text, "key": text, "speaker": text} for text in texts])
    export(store, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == [f"'{text}" for text in texts]
    assert not any(cell.strip().startswith(tuple("=+-@")) for row in rows for cell in row.values())


def test_an_edited_csv_row_corrects_its_memory(filled, tmp_path):
    path = export(filled, tmp_path / "out.csv", [TEAM]).path
    assert "peanuts" not in path.read_text()
    id = current(filled)["Pier shut"].id
    edit(path, "Pier shut", "Pier open")
    assert take_back(filled, path) == (0, 1, 0)
    assert (current(filled)["Pier open"].id, current(filled)["Pier open"].at.year) == (id, 2024)


@pytest.mark.parametrize("same_store", [True, False])
def test_notes_can_be_edited_added_and_deleted(filled, make_store, tmp_path, same_store):
    folder = export(filled, tmp_path / "notes").path
    id, room = current(filled)["Demo is in room 4"].id, note_with(folder, "room 4")
    edit(room, "room 4", "room 9")
    edit(note_with(folder, "peanuts"), "pinned: false", "pinned: true")
    note_with(folder, "Pier shut").unlink()
    (room.parent / "new.md").write_text("Lunch is at noon.\n")
    store = filled if same_store else make_store()
    assert take_back(store, folder)[1:] == (2, 1)
    assert set(current(store)) == {"Demo is in room 9", "Lunch is at noon."}
    assert [version.text for version in store.history(id)] == ["Demo is in room 4", "Demo is in room 9"]
    assert current(store, SAM)["Allergic to peanuts"].pinned
    assert take_back(store, folder) == (0, 0, 0)


@pytest.mark.parametrize("name", ["notes", "out.csv", "out.jsonl"])
def test_an_old_export_undoes_no_later_change(filled, tmp_path, name):
    path = export(filled, tmp_path / name).path
    filled.add(TEAM, [{"text": "Demo is in room 9", "key": "room"}])
    filled.forget(current(filled)["Pier shut"].id)
    assert take_back(filled, path) == (0, 0, 0)
    assert set(current(filled)) == {"Demo is in room 9"}


def test_a_broken_note_is_named_and_nothing_is_forgotten(filled, tmp_path):
    folder = export(filled, tmp_path / "notes").path
    broken = note_with(folder, "room 4")
    edit(broken, "key: room", "key: [room")
    assert [file.path for file in import_paths(filled, [folder]).failed] == [broken]
    assert len(current(filled)) == 2


def test_edited_notes_can_go_into_another_scope(filled, tmp_path):
    folder = export(filled, tmp_path / "notes", [TEAM]).path
    edit(note_with(folder, "room 4"), "room 4", "room 9")
    take_back(filled, folder, Scope("copy"))
    assert set(current(filled, Scope("copy"))) == {"Demo is in room 9", "Pier shut"}
    assert "Demo is in room 4" in current(filled)


@pytest.mark.parametrize("name", ["notes", "out.csv", "out.jsonl"])
def test_private_memories_are_not_mixed_into_one_scope(filled, tmp_path, name):
    path = export(filled, tmp_path / name).path
    assert import_paths(filled, [path], TEAM).failed
    assert len(current(filled)) == 2


@pytest.mark.parametrize("name", ["notes", "out.csv", "out.jsonl"])
def test_an_export_replaces_an_earlier_one(filled, tmp_path, name):
    export(filled, tmp_path / name)
    path = export(filled, tmp_path / name, [TEAM]).path
    assert not any("peanuts" in file.read_text() for file in [path, *path.rglob("*")] if file.is_file())


def test_an_export_replaces_nothing_else(filled, write, tmp_path):
    own, sheet = write("mine/diary.md", "Dear diary"), write("mine.csv", "a,b")
    edited = note_with(export(filled, tmp_path / "notes").path, "room 4")
    edit(edited, "room 4", "room 9")
    for target in (
        own.parent,
        sheet,
        tmp_path / "notes",
        filled.settings.root / "out.jsonl",
        tmp_path / "a.pdf",
    ):
        with pytest.raises(InvalidInputError):
            export(filled, target)
    assert (own.read_text(), sheet.read_text()) == ("Dear diary", "a,b") and "room 9" in edited.read_text()


def test_a_failed_export_leaves_the_earlier_one(filled, tmp_path, monkeypatch):
    path = export(filled, tmp_path / "out" / "all.jsonl").path
    before = path.read_bytes()
    with pytest.raises(UnknownScopeError):
        export(filled, path, ["taem"])

    def full_disk(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full_disk)
    with pytest.raises(StorageError, match="No space"):
        export(filled, path, [TEAM])
    assert path.read_bytes() == before and list(path.parent.iterdir()) == [path]


def without_checksums(path):
    """As the first release wrote it."""
    with path.open(encoding="utf-8", newline="") as file:
        rows = [row[:-1] for row in csv.reader(file)]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


@pytest.mark.parametrize("form", ["csv", "first csv", "csv in another store", "notes", "one note"])
def test_an_old_export_undoes_no_later_pin_or_metadata(store, make_store, tmp_path, form):
    store.add(TEAM, [{"text": "Pier shut", "metadata": {"by": "kim"}, "ttl": "30d"}])
    path = export(store, tmp_path / ("out.csv" if "csv" in form else "notes")).path
    if form == "first csv":
        without_checksums(path)
    elif form == "csv in another store":
        take_back(store := make_store(), path)
    elif form == "one note":
        path = note_with(path, "Pier shut")
    id = current(store)["Pier shut"].id
    store.update(id, "Pier shut", pinned=True, kind="episodic", metadata={"by": "lu"}, ttl="90d")
    before = list(store.dump())
    report = import_paths(store, path)
    assert list(store.dump()) == before
    assert any("as the store has it" in remark for file in report.files for remark in file.remarks)


def test_only_the_edited_cells_of_a_csv_are_applied(store, tmp_path):
    (saved,) = store.add(TEAM, ["Pier shut"])
    path = export(store, tmp_path / "out.csv").path
    store.update(saved.id, "Pier shut", pinned=True)
    edit(path, '"false"', '"FALSE"')
    edit(path, "semantic", "episodic")
    assert take_back(store, path) == (0, 1, 0)
    assert (current(store)["Pier shut"].kind, current(store)["Pier shut"].pinned) == ("episodic", True)
    import_paths(store, without_checksums(path), allow_reset=True)
    assert not current(store)["Pier shut"].pinned


def test_one_note_can_be_imported_without_its_folder(filled, tmp_path):
    note = note_with(export(filled, tmp_path / "notes").path, "Pier shut")
    edit(note, "pinned: false", "pinned: true")
    edit(note, "'2024-03-05T00:00:00+00:00'", "2024-03-05 09:30:00")
    assert take_back(filled, note) == (0, 1, 0)
    assert (current(filled)["Pier shut"].pinned, current(filled)["Pier shut"].at.hour) == (True, 9)


@pytest.mark.parametrize("name", ["node_modules", "__pycache__", ".git"])
def test_a_scope_with_the_name_of_an_ignored_folder_comes_back(store, tmp_path, name):
    store.add(Scope(name), ["Pier shut", "Bar open"])
    folder = export(store, tmp_path / "notes").path
    edit(note_with(folder, "Bar open"), "Bar open", "Bar shut")
    assert take_back(store, folder) == (0, 1, 0)


def test_an_emptied_note_or_subfolder_forgets_nothing(filled, tmp_path):
    folder = export(filled, tmp_path / "notes").path
    note_with(folder, "room 4").write_text("")
    assert take_back(filled, folder) == (0, 0, 0)
    note_with(folder, "peanuts").unlink()
    assert [file.held_back for file in import_paths(filled, folder).failed] == [1]
    assert [old.text for old in import_paths(filled, folder, allow_reset=True).replaced] == [
        "Allergic to peanuts"
    ]


@pytest.mark.parametrize("name", ["notes", "out.csv"])
def test_a_forget_during_the_import_of_edits_stops_nothing(store, tmp_path, monkeypatch, name):
    saved = store.add(TEAM, ["A pier is shut", "B pier is shut", "C pier is shut"])
    path = export(store, tmp_path / name).path
    for file in [path] if path.is_file() else path.rglob("*.md"):
        edit(file, "is shut", "is open")
    writers = importing.writers

    def after_a_forget(*arguments):
        store.forget(saved[1].id)
        return writers(*arguments)

    monkeypatch.setattr(importing, "writers", after_a_forget)
    assert take_back(store, path) == (0, 2, 0)
    assert set(current(store)) == {"A pier is open", "C pier is open"}


def test_a_csv_with_one_bad_edit_changes_nothing(filled, tmp_path):
    path = export(filled, tmp_path / "out.csv").path
    edit(path, "room 4", "room 9")
    edit(path, "2024-03-05", "2020-03-05")
    assert import_paths(filled, path).failed
    assert "Demo is in room 4" in current(filled) and not filled.audit()


def test_an_export_that_replaces_a_keyed_memory_says_so(filled, make_store, tmp_path):
    other = make_store()
    other.add(TEAM, [{"text": "Demo is in room 1", "key": "room", "at": "2020-01-01"}])
    report = import_paths(other, export(filled, tmp_path / "all.jsonl", [TEAM]).path)
    assert (report.added, report.updated, report.replaced[0].text) == (1, 1, "Demo is in room 1")
    assert [entry.subject for entry in other.audit()] == [report.replaced[0].id]


@pytest.mark.parametrize("name", ["sam.jsonl", "notes"])
async def test_a_users_export_has_their_sessions_and_forgotten_versions(tmp_path, name):
    call = {"id": "call_4111111111111111", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    said = [{"role": "user", "content": "I am vegan."}, {"role": "assistant", "tool_calls": [call]}]
    said.append({"role": "tool", "tool_call_id": call["id"], "content": "Done."})
    async with GraphMemory(tmp_path / "a") as source, GraphMemory(tmp_path / "b") as copy:
        store = await source._runtime.call(lambda store: store)  # So that saving starts no builder.
        store.forget(store.add(SAM, ["Lives in Leeds"])[0].id)
        await source.session("chat", scope=SAM).append(said)
        await source.session("chat", scope=SAM).set_goal("Plan a meal")
        await source.session("chat", scope=Scope.user("kim")).append({"role": "user", "content": "Not Sam."})
        done = await source.export(tmp_path / name, scope=SAM)
        assert (done.sessions, done.versions, done.memories) == (1, 1, 0)
        assert not (await copy.import_files(done.path)).failed
        assert await copy.session("chat", scope=SAM).messages() == said
        first, second = [
            await each.export(tmp_path / f"{n}.jsonl", scope=wanted)
            for n, (each, wanted) in enumerate([(source, SAM), (copy, None)])
        ]
        assert first.path.read_text() == second.path.read_text() and "Plan a meal" in first.path.read_text()
        assert "sessions" in (await source.export(tmp_path / "sam.csv", scope=SAM)).remarks[0]


@pytest.mark.parametrize(
    "value",
    [{"section": "goal", "text": "Call 415-555-2671"}, [{"role": "user", "content": "Call 415-555-2671"}]],
)
def test_an_imported_session_is_screened_and_checked(store, write, tmp_path, value):
    line = {"type": "session", "scope": SAM.to_json(), "session": "a", "expires_at": 4e9}
    report = import_paths(store, write("a.jsonl", json.dumps(line | {"entries": {"goal": [1, value]}})))
    assert report.files[0].redacted == ("phone",)
    assert "555" not in export(store, tmp_path / "out.jsonl").path.read_text().partition('"entries"')[2]
    assert import_paths(store, write("a.jsonl", json.dumps(line | {"entries": {"goal": [1, 2]}}))).failed


async def test_an_export_names_the_snapshots_that_it_leaves_out(write, tmp_path):
    async with GraphMemory(tmp_path / "store", allow_reset=True) as memory:
        await memory.import_files(write("a.txt", "Lives in Leeds."), scope=SAM)
        snapshot = await memory.reset(scope=SAM)
        assert snapshot.id in (await memory.export(tmp_path / "sam.jsonl", scope=SAM)).remarks[0]
        assert not (await memory.export(tmp_path / "kim.jsonl", scope=Scope.user("kim"))).remarks


@pytest.mark.parametrize("damage", ['"origin": []', '"orign": null'])
def test_a_damaged_record_fails_its_file_and_no_other(filled, make_store, write, tmp_path, damage):
    path = export(filled, tmp_path / "all.jsonl", [TEAM]).path
    edit(path, '"origin": null', damage)
    report = import_paths(make_store(), [path, write("a.txt", "Green.")], TEAM)
    assert report.added == 1 and report.failed[0].error.startswith("Line 2")
