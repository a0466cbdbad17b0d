"""An import loses and changes nothing in silence."""

import asyncio
import json
import os
import shutil
import threading
import time
import zipfile

import pytest
from sqlalchemy import select

from graphmem import GraphMemory
from graphmem.files.importing import import_paths
from graphmem.files.saving import syncing
from graphmem.files.saving.origins import path_in
from graphmem.ledger.queries import Filter
from graphmem.ledger.schema import versions
from graphmem.scope import Scope

DOCS = Scope("docs")


def page(name, count):
    return "".join(f"Boat {name}{number} leaves from pier {number}.\n\n" for number in range(count))


def held(store):
    return {memory.text: memory for memory in store.page([DOCS], Filter(), 1000)}


def empty_folder(folder):
    shutil.rmtree(folder)
    folder.mkdir()


ACCIDENTS = {
    "an unmounted drive": (empty_folder, 11),
    "an unmounted subfolder": (lambda docs: empty_folder(docs / "sub"), 1),
    "most files gone": (lambda docs: (docs / "long.md").unlink(), 8),
    "a file of 0 bytes": (lambda docs: (docs / "short.md").write_text(""), 2),
    "a file of NUL bytes": (lambda docs: (docs / "short.md").write_bytes(bytes(64)), 2),
    "a file cut short": (lambda docs: (docs / "long.md").write_text(page("L", 2)), 6),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_a_doubtful_removal_needs_the_opt_in_and_is_logged(store, write, accident):
    docs = write("docs/long.md", page("L", 8)).parent
    write("docs/short.md", page("S", 2))
    write("docs/sub/one.md", page("O", 1))
    import_paths(store, docs, DOCS)
    before, (happen, lost) = list(store.dump()), ACCIDENTS[accident]
    happen(docs)
    (refused,) = import_paths(store, docs, DOCS).failed
    assert refused.held_back == lost and "--allow-reset" in refused.error
    assert list(store.dump()) == before and not store.audit()

    report = import_paths(store, docs, DOCS, allow_reset=True)
    assert (report.retired, len(held(store)), report.failed) == (lost, 11 - lost, ())
    logged = sorted((entry.action, entry.subject) for entry in store.audit())
    assert logged == sorted(("import", memory.id) for memory in report.replaced) and len(logged) == lost


def test_putting_the_file_back_brings_back_the_same_memories(store, write):
    path = write("a.md", page("A", 3))
    import_paths(store, path, DOCS)
    last = held(store)["Boat A2 leaves from pier 2."]
    store.update(last.id, last.text, pinned=True, metadata={"by": "kim"})
    before = {(m.id, m.text, m.pinned, repr(m.metadata)) for m in held(store).values()}
    write("a.md", page("A", 2).replace("pier 1", "pier 7"))
    assert len(import_paths(store, path, DOCS).replaced) == 2
    write("a.md", page("A", 3))
    import_paths(store, path, DOCS)
    assert {(m.id, m.text, m.pinned, repr(m.metadata)) for m in held(store).values()} == before


async def test_an_import_can_be_undone_without_the_file(write, tmp_path):
    path = write("a.md", page("A", 3))
    async with GraphMemory(tmp_path / "store", allow_reset=True) as memory:
        await memory.import_files(path, scope=DOCS)
        before = {(old.id, old.text) for old in await memory.list(scope=DOCS)}
        write("a.md", "Boat A0 leaves from pier 9.")
        report = await memory.import_files(path, scope=DOCS)
        assert (report.updated, report.retired) == (1, 2)
        for entry in await memory.audit():
            assert (entry.subject, (await memory.history(entry.subject))[0].text) in before
        store = await memory._runtime.call(lambda store: store)  # So that saving starts no builder.
        for old in report.replaced:
            row = {"text": old.text, "key": old.key, "pinned": old.pinned, "metadata": old.metadata}
            store.add(old.scope, [row])
        assert {(now.id, now.text) for now in await memory.list(scope=DOCS)} == before


@pytest.mark.parametrize("shared", [1, 3])
def test_files_in_folders_named_after_emails_stay_apart(store, write, shared):
    kim = write("mail/kim@example.com/notes.md", page("Both", shared) + page("Kim", 1))
    lu = write("mail/lu@example.com/notes.md", page("Both", shared) + page("Lu", 1))
    for path in (kim, lu, kim.parent.parent):
        assert not import_paths(store, path, DOCS).replaced
    assert len(store.page([DOCS], Filter(), 100)) == 2 * (shared + 1)
    shutil.rmtree(kim.parent)
    assert import_paths(store, kim.parent.parent, DOCS).retired == shared + 1


def test_a_namesake_with_half_the_text_is_no_moved_file(store, write):
    import_paths(store, first := write("one/notes.md", page("Both", 1) + page("Kim", 1)), DOCS)
    first.unlink()
    assert not import_paths(store, write("two/notes.md", page("Both", 1) + page("Lu", 1)), DOCS).replaced


def test_a_key_that_another_file_holds_is_refused(store, write):
    boats, piers = (
        write("d/boats.csv", "key,text\n1,Heron\n"),
        write("d/piers.csv", "key,text\n1,North\n2,South\n"),
    )
    for _ in range(2):
        (refused,) = import_paths(store, boats.parent, DOCS).failed
        assert refused.path == piers and "'1'" in refused.error and "boats.csv" in refused.error
    assert [record["text"] for record in store.dump() if "text" in record] == ["Heron"]
    assert [old.text for old in import_paths(store, piers, DOCS, allow_reset=True).replaced] == ["Heron"]


@pytest.mark.parametrize("text", ["North", "North pier"])
def test_a_keyed_row_may_move_to_another_file(store, write, text):
    folder = write("d/a.csv", "key,text\n1,Heron\n").parent
    write("d/z.csv", "key,text\n2,North\n3,South\n")
    import_paths(store, folder, DOCS)
    write("d/a.csv", f"key,text\n1,Heron\n2,{text}\n")
    write("d/z.csv", "key,text\n3,South\n")
    assert not import_paths(store, folder, DOCS).failed
    assert set(held(store)) == {"Heron", text, "South"}


def test_deep_json_stops_no_other_file(store, write):
    deep = '{"a":' * 700 + "1" + "}" * 700
    write("d/a.json", deep)
    write("d/b.csv", "text,metadata\nGreen," + '"' + deep.replace('"', '""') + '"\n')
    report = import_paths(store, write("d/c.txt", "Red.").parent, DOCS)
    assert ["100 levels" in file.error for file in report.failed] == [True, True]
    assert set(held(store)) == {"Red."}


def test_the_report_names_the_encoding_and_a_correction_lasts(store, write):
    path = write("a.txt", "Klíč leží v knihovně.", "cp1250")
    assert import_paths(store, path, DOCS, encoding="cp1252").files[0].encoding == "cp1252"
    assert import_paths(store, path, DOCS).unchanged == 1
    import_paths(store, path, DOCS, encoding="cp1250")
    again = import_paths(store, [path, write("b.txt", "Café.")], DOCS)
    assert [file.encoding for file in again.files] == ["cp1250", None]
    assert set(held(store)) == {"Klíč leží v knihovně.", "Café."}


async def test_a_cancelled_import_stops_and_says_what_it_saved(write, tmp_path, monkeypatch, caplog):
    folder = write("d/a.md", page("A", 2)).parent
    write("d/b.json", json.dumps(["Halfway.", "Too late."]))
    write("d/c.md", page("C", 2))
    halfway, cancelled, save = threading.Event(), threading.Event(), syncing._save

    def pausing(writer, draft, changes):
        if draft.text == "Halfway.":
            halfway.set()
            cancelled.wait()
        return save(writer, draft, changes)

    monkeypatch.setattr(syncing, "_save", pausing)
    async with GraphMemory(tmp_path / "store") as memory:
        task = asyncio.create_task(memory.import_files(folder, scope=DOCS))
        await asyncio.to_thread(halfway.wait)
        task.cancel()
        await asyncio.sleep(0)
        cancelled.set()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert "Files saved whole: 1 (2 added" in caplog.text
        assert {found.source[:4] for found in await memory.list(scope=DOCS)} == {"a.md"}
        assert (await memory.import_files(folder, scope=DOCS)).added == 4


def test_utf_8_that_was_cut_inside_a_character_is_not_read_as_something_else(store, write):
    text = page("A", 20) + "The café is open.\n\nSo is the crêperie."
    import_paths(store, write("a.md", text), DOCS)
    report = import_paths(store, write("a.md", text.encode()[:-7]), DOCS)
    assert "not valid utf-8" in report.failed[0].error


def without_stored_encodings(store):
    """As the release before left its imports."""
    with store.database.write() as connection:
        for seq, origin in connection.execute(select(versions.c.seq, versions.c.origin)).all():
            connection.execute(versions.update().where(versions.c.seq == seq).values(origin=path_in(origin)))


@pytest.mark.parametrize("since", ["nothing", "moved", "upgraded"])
@pytest.mark.parametrize("encoding", ["cp1250", "cp1252", "koi8-r", "cp852"])
def test_no_guess_rewrites_a_file_that_has_not_changed(store, write, since, encoding):
    path = write("old/a.txt", "Klíč leží v knihovně.", "cp1250")
    import_paths(store, path, DOCS, encoding=encoding)
    before = held(store)
    if since == "moved":
        path = path.parent.rename(path.parent.with_name("new")) / path.name
    elif since == "upgraded":
        without_stored_encodings(store)
    (file,) = import_paths(store, path, DOCS).files
    assert (file.unchanged, file.error, held(store)) == (1, None, before)
    assert file.encoding == encoding or (since == "upgraded" and "not on record" in file.remarks[0])


def test_an_edited_file_with_no_stored_encoding_is_read_only_if_no_character_is_lost(store, write):
    paths = write("a.txt", "Größe: 5 €.", "cp1252"), write("b.txt", "Ключ: 5.", "cp855")
    for path, encoding in zip(paths, ("cp1252", "cp855"), strict=True):
        import_paths(store, path, DOCS, encoding=encoding)
        path.write_bytes(path.read_bytes().replace(b"5", b"6"))
        os.utime(path, (time.time() + 5,) * 2)
    without_stored_encodings(store)
    (refused,) = import_paths(store, paths, DOCS).failed
    assert "--encoding" in refused.error and set(held(store)) == {"Größe: 6 €.", "Ключ: 5."}
    import_paths(store, paths[1], DOCS, encoding="cp855")
    assert import_paths(store, paths, DOCS).unchanged == 2 and "Ключ: 6." in held(store)


def test_a_file_keeps_its_encoding_when_all_its_words_change(store, write):
    import_paths(store, write("a.txt", "Ключ.", "koi8_r"), DOCS, encoding="KOI8_R")
    import_paths(store, write("a.txt", "Дом.", "koi8_r"), DOCS)
    assert set(held(store)) == {"Дом."}


def test_a_file_that_is_saved_again_in_another_form_is_unchanged(store, write):
    for number, encoding in enumerate(["utf-8", "cp1252", "utf-16", "cp1252", "utf-8-sig", "utf-16-le"]):
        report = import_paths(store, write("a.txt", "The café is open.", encoding), DOCS)
        assert (report.unchanged, set(held(store))) == (bool(number), {"The café is open."})


def test_each_file_in_a_zip_keeps_its_encoding_and_the_report_names_them(store, tmp_path):
    def pack(*members):
        with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
            for name, text, encoding in members:
                archive.writestr(name, text.encode(encoding))
        return tmp_path / "all.zip"

    first = ("a.txt", "Ключ.", "koi8-r")
    import_paths(store, pack(first), DOCS, encoding="koi8-r")
    report = import_paths(store, pack(first, ("b.txt", "Größe: 5 €.", "cp1252")), DOCS)
    assert (report.files[0].encoding, set(held(store))) == ("cp1252, koi8-r", {"Ключ.", "Größe: 5 €."})


def test_a_file_in_another_encoding_is_retired_when_it_has_gone(store, write):
    folder = write("d/a.txt.txt", page("A", 2)).parent
    path = write("d/a.txt", "Größe: 5 €.", "cp1252")
    import_paths(store, folder, DOCS)
    assert import_paths(store, folder, DOCS).unchanged == 3
    path.unlink()
    assert [file.path for file in import_paths(store, folder, DOCS).files if file.retired] == [path]
