import json
import os
import shutil

import pytest

from graphmem.errors import InvalidInputError, UnknownScopeError
from graphmem.files.importing import import_paths
from graphmem.ledger.queries import Filter
from graphmem.scope import Scope

DOCS = Scope("docs")
GREEN, SEATS, DOGS = (
    "The Heron is painted green.",
    "It has seats for 40 people.",
    "Dogs ride free on Sundays.",
)


def page(*paragraphs):
    return "\n\n".join(paragraphs) + "\n"


def held(store, scope=DOCS):
    return {memory.text: memory for memory in store.page([scope], Filter(), 1000)}


def counts(report):
    assert not report.failed
    return report.added, report.updated, report.unchanged, report.retired


def versions(store):
    """Each one costs a build."""
    return sum(record["type"] == "memory" for record in store.dump())


def test_inserting_a_paragraph_adds_one_memory_and_moves_the_others_source(store, write):
    path = write("guide.md", page(GREEN, SEATS))
    assert counts(import_paths(store, [path], DOCS)) == (2, 0, 0, 0)
    write("guide.md", page(DOGS, GREEN, SEATS))
    assert counts(import_paths(store, [path], DOCS)) == (1, 0, 2, 0)
    assert versions(store) == 3
    assert held(store)[SEATS].source == "guide.md:5"


def test_an_edited_paragraph_is_a_new_version_and_a_removed_one_is_retired(store, write):
    path = write("guide.md", page(GREEN, SEATS, DOGS))
    import_paths(store, [path], DOCS)
    id = held(store)[SEATS].id
    write("guide.md", page(SEATS.replace("40", "60"), DOGS))
    assert counts(import_paths(store, [path], DOCS)) == (0, 1, 1, 1)
    assert [memory.text for memory in store.history(id)] == [SEATS, SEATS.replace("40", "60")]
    assert GREEN not in held(store)


def test_a_row_whose_date_moves_back_still_replaces_the_old_one(store, write):
    path = write("log.csv", "text,at\nThe pier was shut,2024-05-01\n")
    import_paths(store, [path], DOCS)
    write("log.csv", "text,at\nThe pier was shut,2024-04-01\n")
    import_paths(store, [path], DOCS)
    assert [memory.at.month for memory in store.page([DOCS], Filter(), 10)] == [4]


def test_importing_again_adds_no_version(store, write):
    store.add(DOCS, [DOGS])
    paths = [
        write("twice.md", page(GREEN, GREEN, DOGS, "Pay with 4111 1111 1111 1111.")),
        write("keys.csv", "key,text\nroom,Room 4\nroom,Room 9\n"),
    ]
    import_paths(store, paths, DOCS)
    before = versions(store)
    assert counts(import_paths(store, paths, DOCS)) == (0, 0, 6, 0)
    assert versions(store) == before == 5
    assert "Room 9" in held(store)


def test_a_file_that_has_gone_is_retired_and_a_broken_one_retires_nothing(store, write):
    gone, broken = write("docs/a.md", GREEN), write("docs/sub/b.json", json.dumps([SEATS]))
    import_paths(store, [gone.parent], DOCS)
    assert held(store)[SEATS].source == "sub/b.json, item 1"
    gone.unlink()
    broken.write_text("[")
    write("docs/z.txt", DOGS)
    report = import_paths(store, [gone.parent], DOCS)
    assert [file.path for file in report.failed] == [broken]
    assert set(held(store)) == {SEATS, DOGS}


def test_files_of_one_name_in_two_folders_stay_apart(store, write):
    first, second = write("one/readme.md", page(GREEN, SEATS)), write("two/readme.md", page(GREEN, DOGS))
    import_paths(store, [first.parent], DOCS)
    import_paths(store, [second.parent], DOCS)
    second.write_text(DOGS)
    import_paths(store, [second.parent], DOCS)
    assert set(held(store)) == {GREEN, SEATS, DOGS}


def test_another_working_folder_or_a_moved_folder_rebuilds_nothing(store, write, tmp_path, monkeypatch):
    folder = write("old/a.md", page(GREEN, SEATS)).parent
    write("old/b.md", DOGS)
    import_paths(store, [folder], DOCS)
    monkeypatch.chdir(folder)
    assert counts(import_paths(store, ["."], DOCS)) == (0, 0, 3, 0)
    monkeypatch.chdir(tmp_path)
    shutil.move("old", "new")
    (tmp_path / "new/b.md").unlink()
    assert counts(import_paths(store, ["new"], DOCS)) == (0, 0, 2, 1)
    assert versions(store) == 3


def test_each_bad_file_is_named_and_the_others_go_on(store, write, tmp_path):
    huge = write("huge.txt", "")
    os.truncate(huge, 100_000_001)
    bad_row = write("rows.jsonl", '{"text": "Fine."}\n\n{"text": "Odd.", "kind": "gossip"}\n')
    report = import_paths(store, [huge, tmp_path / "missing.md", bad_row, write("good.txt", GREEN)], DOCS)
    errors = {file.path.name: file.error for file in report.failed}
    assert "100 MB" in errors["huge.txt"] and "No such file" in errors["missing.md"]
    assert errors["rows.jsonl"].startswith("Line 3: kind")
    assert set(held(store)) == {GREEN}


def test_a_folder_import_passes_over_the_store_hidden_files_and_links_out(store, write, tmp_path):
    outside = write("outside.txt", SEATS)
    folder = write("docs/a.txt", GREEN).parent
    write("docs/.git/notes.txt", DOGS)
    (folder / "link.txt").symlink_to(outside)
    photo = write("docs/photo.jpg", b"\xff\xd8")
    assert set(import_paths(store, [folder], DOCS).skipped) == {photo, folder / "link.txt"}
    assert set(held(store)) == {GREEN}
    (store.settings.root / "inner.txt").write_text(DOGS)
    import_paths(store, [tmp_path], DOCS)
    assert DOGS not in held(store)


def test_imports_are_screened_with_their_file_names(store, write):
    sam, body = Scope.user("sam"), "c2VjcmV0IGtleSBtYXRlcmlhbA"
    key = "-----BEGIN PGP " + f"PRIVATE KEY BLOCK-----\n\n{body}\n-----END PGP PRIVATE KEY BLOCK-----"
    path = write("from sam@example.com.txt", page("Call 415-555-2671.", key))
    assert import_paths(store, [path], sam).files[0].redacted == ("secret", "email", "phone")
    stored = json.dumps(list(store.dump()))
    assert not any(value in stored for value in ("sam@example", "555-2671", body))
    assert counts(import_paths(store, [path.parent], sam)) == (0, 0, 2, 0)


def test_mem0_users_go_to_their_own_scopes_and_never_into_one(store, write):
    memories = [{"id": name, "memory": f"{name} is vegan", "user_id": name} for name in ("sam", "kim")]
    path = write("mem0.json", json.dumps(memories))
    assert "private" in import_paths(store, [path], DOCS).failed[0].error
    assert counts(import_paths(store, [path], None)) == (2, 0, 0, 0)
    assert set(held(store, Scope.user("kim"))) == {"kim is vegan"}


def test_a_scope_is_needed_and_must_be_spelled_right(store, write):
    path = write("a.txt", GREEN)
    assert "--scope" in import_paths(store, [path], None).failed[0].error
    with pytest.raises(UnknownScopeError):
        import_paths(store, [path], "dosc")


@pytest.mark.parametrize(
    "arguments", [{"encoding": "utf-9"}, {"date_order": "uk"}, {"paths": []}, {"paths": [""]}]
)
def test_bad_arguments_are_refused(store, write, arguments):
    with pytest.raises(InvalidInputError):
        import_paths(store, **{"paths": [write("a.txt", GREEN)], "scope": DOCS, **arguments})


def test_a_forgotten_paragraph_stays_out_until_it_has_left_the_file(store, write):
    path = write("a/guide.md", page(GREEN, SEATS, DOGS))
    import_paths(store, [path], DOCS)
    store.forget(held(store)[SEATS].id)

    path.unlink()
    path = write("b/guide.md", page("Bikes cost extra.", GREEN, SEATS, DOGS))
    assert counts(import_paths(store, [path], DOCS)) == (1, 0, 2, 0)
    assert counts(import_paths(store, [path], DOCS)) == (0, 0, 3, 0)
    assert SEATS not in held(store)

    for paragraphs in ((GREEN, DOGS), (GREEN, SEATS, DOGS)):
        import_paths(store, [write("b/guide.md", page(*paragraphs))], DOCS)
    assert set(held(store)) == {GREEN, SEATS, DOGS}


@pytest.mark.parametrize("rows", ["key,text\na,Yes\nb,Yes\n", "date,text\n2024-01-05,Yes\n2024-01-06,Yes\n"])
def test_forgetting_a_row_keeps_out_no_other_with_its_text(store, write, rows):
    path = write("log.csv", rows)
    import_paths(store, [path], DOCS)
    first, second = store.page([DOCS], Filter(), 10)
    store.forget(first.id)
    assert counts(import_paths(store, [path], DOCS)) == (0, 0, 1, 0)
    assert [memory.id for memory in store.page([DOCS], Filter(), 10)] == [second.id]
