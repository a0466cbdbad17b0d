"""Session files, in the shapes that each agent's source and published transcripts have."""

import json

import pytest

from graphmem.files.readers import read_file

AT = "2026-02-03T09:00:00Z"


@pytest.fixture
def said(write):
    def said(*lines, name="session.jsonl", tail=""):
        pieces = read_file(write(name, "\n".join(map(json.dumps, lines)) + tail)).pieces
        assert {(p.row["thread"], p.row["at"].day) for p in pieces} <= {("s1", 3)}
        return [f"{piece.row['speaker']}: {piece.row['text']}" for piece in pieces]

    return said


def claude(id, parent, role, content=None, **more):
    line = {"uuid": id, "parentUuid": parent, "sessionId": "s1", "timestamp": AT, "type": role}
    return line | ({"message": {"role": role, "content": content}} if content else {}) | more


def queue(operation, content=None):
    line = {"type": "queue-operation", "operation": operation, "sessionId": "s1", "timestamp": AT}
    return line | {"content": content}


def attached(id, parent, prompt, **more):
    return claude(id, parent, "attachment", attachment={"type": "queued_command", "prompt": prompt, **more})


def test_claude_code_gives_what_was_typed_meanwhile_once(said):
    assert said(
        queue("enqueue", "Port the parser."),
        queue("dequeue"),
        claude("a", None, "user", "Port the parser."),
        queue("enqueue", "Keep the old flags."),
        queue("enqueue", "Only in the queue's log."),
        queue("enqueue", "Thought better of it."),
        queue("popAll", "Thought better of it."),
        queue("enqueue", "/compact"),
        queue("enqueue", "From another agent."),
        attached("b", "a", [{"type": "text", "text": "Keep the old flags."}], commandMode="prompt"),
        attached("c", "b", "The build is done.", commandMode="task-notification"),
        attached("d", "c", "From another agent.", origin={"kind": "coordinator"}),
        claude("e", "d", "user", '<teammate-message teammate_id="x">I am vegan.</teammate-message>'),
        claude("f", "e", "assistant", "Ported."),
        claude("f", "e", "assistant", "Ported."),
    ) == [
        "user: Port the parser.",
        "user: Only in the queue's log.",
        "user: Keep the old flags.",
        "assistant: Ported.",
    ]


def test_claude_code_leaves_out_what_was_rewound(said):
    assert said(
        claude("a", None, "assistant", "Which linter?"),
        claude("b", "a", "user", "Use flake8."),
        claude("c", "b", "assistant", "flake8 it is."),
        claude("d", "a", "user", "Use ruff."),
    ) == ["assistant: Which linter?", "user: Use ruff."]


def codex(kind, **payload):
    return {"timestamp": AT, "type": kind, "payload": payload}


def item(role, *texts):
    return {"type": "message", "role": role, "content": [{"type": "input_text", "text": t} for t in texts]}


META = codex("session_meta", id="s1", timestamp=AT, source="cli")
INJECTED = item(
    "user", "# AGENTS.md instructions for /srv\nBe brief.", "<environment_context></environment_context>"
)
FROM_EDITOR = "# Context from my IDE setup:\n\n## Open tabs:\n- a.py\n\n## My request for Codex:\nSort it."
EVENTS = {
    "older": lambda text: codex("event_msg", type="user_message", message=text),
    "newer": lambda text: codex(
        "event_msg",
        type="item_completed",
        item={"type": "UserMessage", "content": [{"type": "text", "text": text}]},
    ),
    "none": lambda text: codex("event_msg", type="token_count"),
}


@pytest.mark.parametrize("events", EVENTS)
def test_codex_gives_each_message_once_and_none_that_was_rolled_back(said, events):
    def exchange(asked, answer):
        yield from (codex("response_item", **item("user", asked)), EVENTS[events](asked))
        yield codex("response_item", type="function_call_output", output="42 files")
        yield codex("event_msg", type="agent_message", message=answer)
        yield codex("response_item", **item("assistant", answer))

    assert said(
        META,
        codex("response_item", **item("developer", "Sandbox rules.")),
        codex("response_item", **INJECTED),
        *exchange(FROM_EDITOR, "Sorted."),
        *exchange("Delete it.", "Deleted."),
        codex("event_msg", type="thread_rolled_back", num_turns=1),
        codex("compacted", message="A summary."),
        *exchange("Ship it.", "Shipped."),
    ) == ["user: Sort it.", "assistant: Sorted.", "user: Ship it.", "assistant: Shipped."]


def test_codexs_first_format_is_read_and_a_subagents_session_is_nobodys_words(said):
    start = [{"id": "s1", "timestamp": AT, "instructions": None}, {"record_type": "state"}]
    assert said(*start, INJECTED, item("user", "Sort it.")) == ["user: Sort it."]
    spawned = codex("session_meta", id="s1", source={"subagent": "review"})
    assert said(spawned, EVENTS["older"]("Review this.")) == []


def test_gemini_cli_is_read_in_both_its_forms(said):
    def message(id, kind, content):
        return {"id": id, "timestamp": AT, "type": kind, "content": content}

    start = {"sessionId": "s1", "projectHash": "ab"}
    parts = [{"text": "Read @a.md"}, {"text": "\n--- Content from referenced files ---"}, {"text": "I fly."}]
    messages = [
        message("0", "user", [{"text": "<session_context>Linux</session_context>"}]),
        message("1", "user", parts),
        message("2", "info", "Signed in."),
        message("3", "gemini", "Read it."),
    ]
    wanted = ["user: Read @a.md", "assistant: Read it."]
    assert said(start | {"messages": messages}, name="session.json") == wanted
    later = [messages[3], {"$set": {"lastUpdated": AT}}, message("4", "user", "Oops."), {"$rewindTo": "4"}]
    assert said(start, *messages, *later) == wanted


def test_a_prompt_that_the_user_wrapped_in_a_tag_is_kept(said):
    prompt = "<task>Sort it.</task>"
    gemini = {"sessionId": "s1", "projectHash": "ab"}, {"timestamp": AT, "type": "user", "content": prompt}
    assert said(*gemini) == said(META, codex("response_item", **item("user", prompt))) == [f"user: {prompt}"]
