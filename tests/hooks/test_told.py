"""What is remembered through the hooks, and what a later session is told."""

import json
import subprocess

import pytest

from graphmem import Scope
from graphmem.sync import GraphMemory
from tests.hooks.conftest import EVENTS, REVERSED
from tests.support import cli, files_holding, texts

pytestmark = pytest.mark.slow
RULE = "From now on always write temperatures in Celsius, never in Fahrenheit."
PITFALL = (
    "the thermocouple reads 2047 whenever the relay clicks",
    "The relay's coil disturbs the SPI bus. Readings must wait for settle_after_switch in `sensor.py`.",
)
TASK = "Add a second thermocouple next to the relay"


def saved(root, project):
    with GraphMemory(root) as memory:
        return texts(memory.list(scope=Scope.project(project)))[::-1]


@pytest.mark.parametrize("agent", EVENTS)
def test_a_later_session_starts_with_the_rules_and_a_prompt_gets_what_bears_on_it(session, agent):
    first = session(agent=agent)
    assert first.start() == ""
    first.exchange(RULE, "I will.")
    first.exchange(*PITFALL)
    first.exchange("fix the typo in the readme", "It says 'glaze' now.")
    assert first.prompt(TASK) == ""  # It has all that in its context.

    later = session(agent=agent)
    at_start, at_prompt = later.start(), later.prompt(TASK)
    assert RULE in at_start and "typo" not in at_start + at_prompt
    assert PITFALL[1] in at_prompt and RULE not in at_prompt


def test_nothing_is_told_twice_until_the_session_is_compacted(session):
    session().exchange(RULE, "I will.")
    session().exchange(*PITFALL)
    later = session()
    assert RULE in later.prompt(TASK)  # Its start was missed.
    assert later.prompt("Is the thermocouple near the relay safe?") == later.start("resume") == ""
    assert RULE in later.start("compact")
    assert PITFALL[1] in later.prompt(TASK)


def test_gemini_is_told_again_only_if_an_announced_compaction_took_place(session, tmp_path):
    session().exchange(RULE, "I will.")
    later, transcript = session(agent="gemini"), tmp_path / "chat.jsonl"
    transcript.write_text("{}\n")
    assert RULE in later.start()
    later.send("PreCompress", trigger="auto", transcript_path=str(transcript))
    assert later.prompt("list the files", transcript_path=str(transcript)) == ""
    transcript.write_text(json.dumps({"type": "user", "content": "<state_snapshot>…</state_snapshot>"}))
    assert RULE in later.prompt("open the first file", transcript_path=str(transcript))


def test_a_reversed_decision_comes_with_its_reversal(session):
    for exchange in REVERSED:
        session().exchange(*exchange)
    told = session().prompt("What retention policy does InfluxDB have?")
    assert 0 < told.index("go with InfluxDB") < told.index("plain SQLite")


def test_of_a_long_reply_the_part_that_bears_on_the_prompt_is_told(session):
    steps = " ".join(f"I renamed helper number {n} and sorted its imports." for n in range(60))
    session().exchange("tidy the sensor module", f"{steps} {PITFALL[1]} {steps}")
    told = session().prompt("Why does the sensor module wait after the relay switches?")
    assert "settle_after_switch" in told and len(told) < 1200


def test_worktrees_and_subfolders_share_a_memory_and_another_project_gets_nothing(session, root, tmp_path):
    def git(*arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.com"]
        subprocess.run(["git", *identity, *map(str, arguments)], check=True, capture_output=True)

    main, namesake, tree = tmp_path / "a/kiln", tmp_path / "b/kiln", tmp_path / "tree"
    for repository in (main, namesake):
        git("init", repository)
    git("-C", main, "commit", "--allow-empty", "-m", "first")
    git("-C", main, "worktree", "add", tree)
    (tree / "src").mkdir()
    session(tree / "src").exchange(RULE, "I will.")
    assert RULE in session(main).start()
    assert session(namesake).prompt("Celsius or Fahrenheit temperatures?") == ""
    with GraphMemory(root) as memory:
        assert not memory.list() and not memory.search("temperatures in Celsius")
    assert cli("--root", root, "profile", cwd=tree, encoding="utf-8").stdout.strip() == session(main).start()


def test_a_session_that_moves_into_a_subfolder_stays_in_its_project(session, root, project):
    moving = session()
    moving.start()
    (inner := project / "docs").mkdir()
    moving.folder = inner
    moving.exchange("shorten the title", "Done.")
    assert saved(root, project) == ["User: shorten the title\nAssistant: Done."]


def test_secrets_tool_output_and_the_hosts_text_are_not_kept(session, root, project):
    key, one = "ghp_" + "k7Qx2" * 7 + "Z", session()
    one.prompt(
        "<system-reminder>Update the task list.</system-reminder><ide_opened_file>a.py</ide_opened_file>"
        f"<hook_context>&lt;memories&gt;old</hook_context>\n部署用 {key}, and mail odile@example.org"
    )
    assert files_holding(root, key) == files_holding(root, "odile@") == []
    one.send("PostToolUse", tool_name="Bash", tool_response={"stdout": "zqtool output"})
    one.prompt("search the code for zqagent", agent_id="a1")
    one.send("Stop", last_assistant_message=f"Deployed with {key}.")
    one.prompt("<task-notification>zqtask has ended</task-notification>")
    one.send("SessionEnd")
    assert saved(root, project) == [
        "User: 部署用 [redacted secret], and mail [redacted email]"
        "\nAssistant: Deployed with [redacted secret]."
    ]
    assert [files_holding(root, word) for word in (key, "odile@", "zqtool", "zqagent", "zqtask")] == [[]] * 5


def test_an_interrupted_prompt_is_kept_and_an_event_that_comes_twice_counts_once(session, root, project):
    one = session()
    one.prompt("leave the bisque schedule alone")
    for _ in range(2):
        one.prompt("rename the glaze table")
    for _ in range(2):
        one.send("Stop", last_assistant_message="Renamed.")
    one.exchange("rename the glaze table", "It has that name already.")
    one.prompt("and the cone chart")
    one.send("SessionEnd")
    assert saved(root, project) == [
        "User: leave the bisque schedule alone",
        "User: rename the glaze table\nAssistant: Renamed.",
        "User: rename the glaze table\nAssistant: It has that name already.",
        "User: and the cone chart",
    ]


def test_what_is_forgotten_is_not_told_and_what_is_pinned_is(session, root, project):
    session().exchange(RULE, "I will.")
    with GraphMemory(root) as memory:
        memory.forget(memory.list(scope=Scope.project(project))[0].id)
    note = "Shelf 3 is cracked"
    assert cli("--root", root, "add", note, "--pinned", "--no-build", "--project", project).returncode == 0
    told = session().start()
    assert note in told and "Celsius" not in told


def test_a_projects_privacy_policy_holds_for_a_waiting_prompt(session, root, project):
    with GraphMemory(root) as memory:
        memory.privacy(Scope.project(project), email="keep", card="refuse")
    one = session()
    one.prompt("charge 4111 1111 1111 1111 for the zqclay")
    assert files_holding(root, "zqclay") == []
    one.send("Stop", last_assistant_message="The zqclay is paid for.")
    one.exchange("mail the receipt to potter@example.org", "Sent.")
    assert saved(root, project) == ["User: mail the receipt to potter@example.org\nAssistant: Sent."]


def test_erasing_a_project_takes_its_open_turn_and_no_other_projects(session, root, project, tmp_path):
    one, elsewhere = session(), session(tmp_path)
    one.prompt("the zqglaze recipe has tin in it")
    elsewhere.prompt("sweep the yard")
    with GraphMemory(root) as memory:
        memory.erase(Scope.project(project))
    assert files_holding(root, "zqglaze") == []
    one.send("Stop", last_assistant_message="I noted the zqglaze recipe.")
    elsewhere.send("Stop", last_assistant_message="Swept.")
    one.exchange("start again", "Ready.")
    assert saved(root, project) == ["User: start again\nAssistant: Ready."]
    assert saved(root, tmp_path) == ["User: sweep the yard\nAssistant: Swept."]
    assert files_holding(root, "zqglaze") == []


def test_erasing_a_memory_takes_the_open_turns_that_repeat_it(session, root, project):
    words, repeating, other = "our supplier is Zqporcelain of Limoges", session(), session()
    session().exchange(words, "Noted.")
    repeating.prompt(f'remove "{words}" from your memory')
    other.prompt("sort the cone chart")
    with GraphMemory(root) as memory:
        memory.erase(id=memory.list(scope=Scope.project(project))[0].id)
    repeating.send("Stop", last_assistant_message="Zqporcelain is gone.")
    other.send("Stop", last_assistant_message="Sorted.")
    assert saved(root, project) == ["User: sort the cone chart\nAssistant: Sorted."]
    assert files_holding(root, "Zqporcelain") == []
