import json
import subprocess
import sys

from graphmem import GraphMemory


def graphmem(root, *arguments):
    command = [sys.executable, "-c", "from graphmem.cli import main; main()", "--root", root, *arguments]
    return subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)


def test_a_folder_goes_in_and_moves_to_another_store(write, tmp_path):
    folder = write("docs/guide.md", "# Guide\n\nThe Heron is green.\n").parent
    write("docs/broken.pdf", "%PDF-1.4 and no more")
    imported = graphmem(
        tmp_path / "a", "import", folder, "--scope", "docs", "--create", "--no-build", "--json"
    )
    assert (imported.returncode, json.loads(imported.stdout)["added"]) == (2, 1)
    (complaint,) = imported.stderr.splitlines()
    assert "broken.pdf: It is not a readable PDF" in complaint

    assert graphmem(tmp_path / "a", "export", tmp_path / "all.jsonl").stdout.startswith("Wrote 1 current")
    moved = graphmem(tmp_path / "b", "import", tmp_path / "all.jsonl", "--no-build")
    assert (moved.returncode, moved.stdout) == (0, "1 added, 0 updated, 0 unchanged, 0 retired.\n")

    write("docs/guide.md", "Größe: 5 €. The Heron is green.", "cp1252")
    again = graphmem(tmp_path / "a", "import", folder / "guide.md", "--scope", "docs", "--no-build")
    assert "Read as cp1252" in again.stderr


async def test_hits_carry_file_and_line_and_only_changes_are_rebuilt(embedded, scope, write):
    path = write("guide.md", "# Ferry\n\nThe Heron is painted green.\n\nDogs ride free on Sundays.\n")
    await embedded.import_files(path, scope=scope)
    assert (await embedded.build(scope=scope)).built == 2

    path.write_text("# Ferry\n\nTickets cost four euros.\n\nThe Heron is painted green.\n")
    await embedded.import_files(path, scope=scope)
    assert (await embedded.build(scope=scope)).built == 1
    hits = await embedded.search("what colour is the Heron?", scope=scope)
    assert (hits[0].text, hits[0].source) == ("Ferry\nThe Heron is painted green.", "guide.md:5")
    assert not any("Dogs" in hit.text for hit in hits)


async def test_held_back_removals_and_a_users_sessions_on_each_back_end(new_store, write, tmp_path, user):
    path = write("docs/a.md", "The Heron is green.")
    async with GraphMemory(**new_store) as careful, GraphMemory(**new_store, allow_reset=True) as willing:
        await careful.import_files(path.parent, scope=user)
        path.unlink()
        assert (await careful.import_files(path.parent, scope=user)).failed[0].held_back == 1
        assert (await willing.import_files(path.parent, scope=user)).retired == 1
        assert [entry.action for entry in await careful.audit()] == ["import"]

        session = careful.session("chat", scope=user)
        await session.append({"role": "user", "content": "I am vegan."})
        done = await careful.export(tmp_path / "user.jsonl", scope=user)
        await session.clear()
        await careful.import_files(done.path)
        assert (done.versions, await session.messages()) == (1, [{"role": "user", "content": "I am vegan."}])
