"""Chats between people, Gemini and Letta, and what comes with an export."""

import io
import json
import re
import tracemalloc
import zipfile
from contextlib import suppress
from datetime import UTC, date, datetime

import openpyxl
import pytest
from babel.dates import format_date, format_time

from graphmem import InvalidInputError, Scope
from graphmem.files import archives, readers
from graphmem.files.dates import parse_date
from graphmem.files.importing import import_paths
from graphmem.files.readers import read_file
from graphmem.ledger import readings, scopes
from graphmem.ledger.queries import Filter
from graphmem.sync import GraphMemory

LANGUAGES = "de es pt fr tr ru el hi bn ta ar th vi id ms ja ko zh zh_Hant hu fi sw si"
ANN, NOTES = Scope.user("ann"), Scope("notes")


def said(path, **options):
    rows = [piece.row for piece in read_file(path, **options).pieces]
    return [(row.get("speaker"), row["text"], row.get("at") and row["at"].isoformat()) for row in rows]


def stored(store, scope=NOTES):
    return sorted(memory.text for memory in store.page(scope, Filter(), 100))


def zipped(files):
    with zipfile.ZipFile(file := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, str | bytes) else json.dumps(content))
    return file.getvalue()


def chatgpt(*texts, id="c1"):
    def node(n, text):
        message = {"author": {"role": "assistant"}, "create_time": 1735722000.5, "content": {"parts": [text]}}
        return {"parent": str(n - 1), "message": message}

    mapping = {str(n): node(n, text) for n, text in enumerate(texts)}
    return {"id": id, "title": "Ferns", "mapping": mapping, "current_node": str(len(texts) - 1)}


@pytest.mark.parametrize("language", re.findall(r"\w+", LANGUAGES))
@pytest.mark.parametrize("clock", ["h:mm a", "B h:mm"])
def test_whatsapp_is_read_with_each_languages_clock_words(write, language, clock):
    times = [datetime(2025, 1, 25, hour, 5, tzinfo=UTC) for hour in range(24)]
    lines = (f"25/01/2025, {format_time(at, clock, locale=language)} - Nora: Hello\n" for at in times)
    assert [at for _, _, at in said(write("a.txt", "".join(lines)))] == [at.isoformat() for at in times]


@pytest.mark.parametrize(
    "header",
    [
        "٢٥\u200f/١\u200f/٢٠٢٥، ٩:٠٥ م - ",
        "२५/१/२५, ९:०५ pm - ",
        "2025. 1. 25. 오후 9:05 - ",
        "[2025. 01. 25. 21:05:00] ",
        "25.01.25 г., 21:05 ч. - ",
        "2025-01-25, 21 h 05 - ",
        "21:05, 25/01/2025 - ",
        "[9:05 PM, 1/25/2025] ",
        "25/1/25, 9:05 p.\xa0m. - ",
        "25-Jan-25, 9:05 pm - ",
        "25-01-2025 21:05 - ",
    ],
)
def test_whatsapp_is_read_with_other_digits_and_layouts(write, header):
    path = write("WhatsApp.txt", f"{header}Nora: Hello")
    assert said(path) == [("Nora", "Hello", "2025-01-25T21:05:00+00:00")]


@pytest.mark.parametrize(
    ("body", "kept"),
    [
        ("Se eliminó este mensaje.", None),
        ("此訊息已刪除", None),
        ("<Médias omis>", None),
        ("\u200eBild weggelassen", None),
        ("Plan.pdf • \u200e3 pages \u200edocument omitted", None),
        ("Hasta luego <Se editó este mensaje.>", "Hasta luego"),
        ("明天见 <此消息已编辑>", "明天见"),
        ("\u200eMein Plan.pdf (Datei angehängt)\nBitte lesen", "Bitte lesen"),
        ("Why was this message deleted?", ...),
        ("Sign it with <Your Name>", ...),
        ("I fixed main.py (finally)", ...),
        ("He wrote:\n[24/01/2025, 10:00] Ivan: No.", ...),
    ],
)
def test_whatsapps_own_notices_are_not_said(write, body, kept):
    found = said(write("a.txt", f"25/01/2025 10:00 - Nora: {body}\n"))
    assert [text for _, text, _ in found] == ([body if kept is ... else kept] if kept else [])


def test_month_names_are_read_in_other_languages():
    for language in ["de", "fr", "es", "pt", "it", "nl", "ru", "uk", "tr", "el", "hi", "id"]:
        for month in range(1, 13):
            assert parse_date(format_date(date(2024, month, 5), "long", language)).month == month


def post(text, sender="Maud", **more):
    times = {"date": "2024-04-06T00:30:00", "date_unixtime": "1712356200"}
    return {"id": 1, "type": "message", **times, "from": sender, "from_id": "user1", "text": text, **more}


TELEGRAM = {
    "name": "Choir",
    "type": "private_group",
    "id": 4915112345678,
    "messages": [
        post("", type="service"),
        post(["See ", {"type": "text_link", "text": "this", "href": "https://example.org"}]),
        post("", photo="photos/1.jpg"),
        post("I am vegan.", forwarded_from="Recipes"),
        post("Bye.", None),
    ],
}


@pytest.mark.parametrize("whole_account", [False, True])
def test_telegram_gives_each_message_under_its_author(write, whole_account):
    account = {"about": "Yours.", "chats": {"about": "All.", "list": []}, "left_chats": {"list": [TELEGRAM]}}
    path, at = (
        write("result.json", json.dumps(account if whole_account else TELEGRAM)),
        "2024-04-06T00:30:00+02:00",
    )
    assert said(path) == [
        ("Maud", "See this (https://example.org)", at),
        ("Recipes", "I am vegan.", at),
        ("Unknown", "Bye.", at),
    ]
    assert {piece.row["thread"] for piece in read_file(path).pieces} == {"Choir (45678)"}


def test_each_telegram_chat_has_its_own_thread_in_any_order_of_fields(write):
    saved = {"type": "saved_messages", "id": 7, "messages": [post("Milk.")]}
    chats = {"about": "All.", "list": [TELEGRAM, saved, saved | {"name": "Kim", "id": 8}]}
    for is_sorted in (False, True):
        pieces = read_file(write("result.json", json.dumps({"chats": chats}, sort_keys=is_sorted))).pieces
        assert [p.row["thread"] for p in pieces[2:]] == ["Choir (45678)", "saved_messages (7)", "Kim (8)"]


@pytest.mark.parametrize("around", ["From my old phone\n\n{}", "```text\n{}\n```"])
def test_a_whatsapp_chat_under_a_title_or_in_a_fence_is_still_a_chat(write, around):
    found = said(write("WhatsApp.txt", around.format("25/01/2025 10:00 - Nora: I am vegan.")))
    assert found[-1][:2] == ("Nora", "I am vegan.") and all(speaker for speaker, _, _ in found)


def test_a_later_export_of_the_same_chats_adds_only_what_is_new(store, write):
    import_paths(store, write("may.json", json.dumps([chatgpt("One.", "Two.")])), NOTES)
    report = import_paths(store, write("june.json", json.dumps([chatgpt("One.", "Other.", "Three.")])), NOTES)
    assert (report.unchanged, stored(store)) == (1, ["One.", "Other.", "Three.", "Two."])


def test_telegrams_page_is_read_as_its_chat(write):
    def message(inside):
        time = '<div class="pull_right date details" title="06.04.2024 00:30:00 UTC+02:00">00:30</div>'
        return f'<div class="message default clearfix"><div class="body">{time}{inside}</div></div>\n'

    name, text = '<div class="from_name">\n{}\n</div>'.format, '<div class="text">\n{}\n</div>'.format
    page = (
        '<div class="page_header"><div class="text bold">Choir</div></div>'
        '<div class="message service"><div class="body details">6 April 2024</div></div>'
        + message(name("Maud") + text("Bring:<br>scores"))
        + message(f'<div class="forwarded body">{name("Recipes <span>1.1.2024</span>")}{text("Soup.")}</div>')
        + message(text("And <strong>tea</strong>."))
    )
    at = "2024-04-06T00:30:00+02:00"
    assert said(write("messages.html", page)) == [
        ("Maud", "Bring:\nscores", at),
        ("Recipes", "Soup.", at),
        ("Maud", "And tea.", at),
    ]


def test_discord_gives_what_was_said_in_json_and_in_a_page(write):
    at = "2024-08-10T12:00:00+00:00"
    messages = [
        {"type": kind, "timestamp": at, "content": text, "author": {"name": "rue", "nickname": "Rue"}}
        for kind, text in [("GuildMemberJoin", "Joined."), ("Default", "Wind:\nwest"), ("Reply", "Yes.")]
    ]
    channel = {"guild": {"id": "1"}, "channel": {"id": "2", "name": "sky"}, "messages": messages}
    page = "<title>Kites - sky</title>" + "".join(
        f"<div class=chatlog__message-container data-message-id={303220800000 << 22}>{name}"
        '<div class="chatlog__content chatlog__markdown">'
        f"<span class=chatlog__markdown-preserve>{text}</span><span>(edited)</span></div></div>"
        for name, text in [("<span class=chatlog__author>Rue</span>", "Wind:\nwest"), ("", "Yes.")]
    )
    wanted = [("Rue", "Wind:\nwest", at), ("Rue", "Yes.", at)]
    assert said(write("a.json", json.dumps(channel))) == said(write("a.html", page)) == wanted


def card(body, product="Gemini Apps"):
    return (
        '<div class="outer-cell mdl-cell"><div class="header-cell"><p class="mdl-typography--title">'
        f'{product}<br></p></div><div class="content-cell mdl-cell">{body}</div>'
        '<div class="content-cell">Products</div></div>'
    )


@pytest.mark.parametrize(
    ("label", "time", "zone"),
    [
        ("Prompted\xa0", "Mar 9, 2025, 2:15:07\u202fPM EST", "-05:00"),
        ("Prompted ", "Mar 9, 2025, 2:15:07 PM PST", "-08:00"),
        ("Prompted ", "9 Mar 2025, 14:15:07 IST", "+00:00"),
        ("Eingegebener Prompt: ", "09.03.2025, 14:15:07 MEZ", "+01:00"),
        ("Prompted&nbsp;", "9 de mar. de 2025, 14:15:07 BRT", "-03:00"),
        ("Hiciste la petición ", "9 mar 2025, 14:15:07 GMT-03:00", "-03:00"),
        ("Запрос: ", "9 мар. 2025 г., 14:15:07 MSK", "+03:00"),
        ("送信したメッセージ: ", "2025/03/09 14:15:07 JST", "+09:00"),
        ("提示：", "2025年3月9日 GMT+8 下午2:15:07", "+08:00"),
        ("", "2025. 3. 9. 오후 2시 15분 7초 KST", "+09:00"),
    ],
)
def test_geminis_activity_is_read_in_the_accounts_language(write, label, time, zone):
    files = 'Attached 1 file.<br>-\xa0<a href="a.png">a.png</a><br>'
    page = (
        card(f"{label}Which one:<br>this?<br>{files}{time}<br><p>The <b>left</b>.</p><ul><li>Tall</li></ul>")
        + card(f"Gave feedback<br>{time}<br>")
        + card(f"Searched for moss<br>{time}<br>", "Search")
        + card(f"{label}Is a &lt;b&gt; bold?<br>{time}<br>Yes.")
    )
    at = f"2025-03-09T14:15:07{zone}"
    assert said(write("MyActivity.html", page)) == [
        ("user", "Is a <b> bold?", at),
        ("assistant", "Yes.", at),
        ("user", "Which one:\nthis?", at),
        ("assistant", "The left.\n- Tall", at),
    ]


def test_geminis_json_keeps_its_conversations(write):
    common = {"header": "Gemini-Apps", "time": "2025-03-09T13:15:07Z"}
    asked = {"title": "Eingegebener Prompt: Wie: so?", "safeHtmlItem": [{"html": "<p>Ja.</p>"}]}
    link = {"details": [{"url": "https://gemini.google.com/app/abcdef"}]}
    pieces = read_file(
        write("a.json", json.dumps([common | {"title": "Feedback"}, common | asked | link]))
    ).pieces
    assert [(p.row["text"], p.row["thread"]) for p in pieces] == [
        ("Wie: so?", "Gemini (abcdef)"),
        ("Ja.", "Gemini (abcdef)"),
    ]


@pytest.mark.parametrize("saved", [json.dumps, lambda value: json.dumps(json.dumps(value))])
def test_lettas_first_format_gives_blocks_and_speech_but_no_thoughts(write, saved):
    def message(role, text, *calls):
        return {"role": role, "content": [{"type": "text", "text": text}], "tool_calls": list(calls)}

    agent = {
        "agent_type": "memgpt_agent",
        "core_memory": [
            {"label": "human", "value": "Keeps bees."},
            {"label": "persona", "value": "I am Sam."},
        ],
        "messages": [
            message("system", "Be kind."),
            message("user", '{"type": "login", "time": "noon"}'),
            message("user", '{"type": "user_message", "message": "Hello."}'),
            message("assistant", "Hm.", {"function": {"name": "core_memory_append", "arguments": "{}"}}),
            message(
                "assistant", "Hm.", {"function": {"name": "send_message", "arguments": '{"message": "Hi."}'}}
            ),
            message("tool", "OK"),
        ],
    }
    assert [turn[:2] for turn in said(write("sam.af", saved(agent)))] == [
        (None, "human\nKeeps bees."),
        ("assistant", "persona\nI am Sam."),
        ("user", "Hello."),
        ("assistant", "Hi."),
    ]


def test_claude_gives_its_current_branch(write):
    tree = [
        ("a", "0", "In Bath."),
        ("b", "a", "Bath it is."),
        ("c", "0", "In Hull."),
        ("d", "c", "One try."),
        ("e", "c", "Hull it is."),
    ]
    messages = [{"uuid": id, "parent_message_uuid": up, "sender": "human", "text": t} for id, up, t in tree]
    path = write("conversations.json", json.dumps([{"uuid": "1", "chat_messages": messages}]))
    assert [text for _, text, _ in said(path)] == ["In Hull.", "Hull it is."]


@pytest.mark.parametrize(
    "name", ["2023_06_20", "2023.06.20", "20230620", "June 20th, 2023", "20. Juni 2023", "2023年6月20日"]
)
def test_a_journal_is_dated_by_its_name(write, name):
    ((_, text, at),) = said(write(f"journals/{name}.md", "- We rowed to the island.\n  collapsed:: true\n"))
    assert text.endswith("to the island.") and at.startswith("2023-06-20")


async def test_only_the_named_speakers_words_enter_the_profile(embedded, user, write):
    async def profile():
        return [each.text for each in await embedded.profile(scope=user)]

    lines = ["Nora: I am allergic to peanuts.", "User: I am allergic to penicillin."]
    files = {
        "_chat.txt": "".join(f"[25/01/2025, 10:00:00] {line}\n" for line in lines),
        "00000003-letter.txt": "I am allergic to shellfish.",
    }
    path = write("chat.zip", zipped(files))
    report = await embedded.import_files(path, scope=user)
    assert (report.added, report.speakers, await profile()) == (3, ("Nora", "@User"), [])
    assert "--me" in report.files[0].remarks[-1]
    assert "No speaker" in (await embedded.import_files(path, scope=user, me="Norah")).files[0].remarks[-1]
    await embedded.import_files(path, scope=user, me="nora")
    again = await embedded.import_files(path, scope=user)
    assert (again.unchanged, again.speakers, await profile()) == (3, (), ["I am allergic to peanuts."])


async def test_a_user_who_is_named_after_the_build_has_their_facts_linked(embedded, user, write):
    chat = (
        "25/01/2021, 10:00 - Nora: I live in Leeds.\n25/01/2024, 10:00 - Nora: I moved to York last week.\n"
    )
    early, late, path = Scope.user(f"{user.name}-early"), user, write("WhatsApp.txt", chat)
    await embedded.import_files(path, scope=early, me="Nora")
    await embedded.import_files(path, scope=late)
    await embedded.build(scope=[early, late])
    await embedded.import_files(path, scope=late, me="Nora")
    await embedded.build(scope=late)

    def linked(store, scope):
        with store.database.read() as connection:
            sources = readings.changed(connection, scopes.find(connection, scope), -1)
        return [any(each.links for each in source.reading.stretches) for source in sources]

    for scope in (early, late):
        assert sorted(await embedded._runtime.call(linked, scope)) == [False, True]


def test_an_export_inside_a_zip_gives_its_chats_whatever_comes_with_them(store, write):
    export = {
        "conversations-000.json": [chatgpt("A maidenhair.")],
        "conversation_asset_file_names.json": {"file-1.dat": "a.png"},
        "library_files.json": [{"content": "a.png"}],
        "next_years_bookkeeping.json": {"plan": "free"},
        "projects/p1.json": {"docs": [{"content": "I am vegan."}]},
        "file-1-scan.pdf": "%PDF-1.4 and no more",
        "file-2-code.zip": zipped({"readme.txt": "Not read."}),
        "file-3-note.txt": "Water it weekly.",
    }
    report = import_paths(store, write("all.zip", zipped({"Activity/chats.zip": zipped(export)})), NOTES)
    assert (report.failed, stored(store)) == ((), ["A maidenhair.", "Water it weekly."])
    assert any("attachment Activity/chats.zip/file-1-scan.pdf" in each for each in report.files[0].remarks)


def test_a_file_that_breaks_halfway_in_a_zip_changes_nothing_and_stops_no_other(store, write):
    import_paths(store, write("a.zip", zipped({"a.json": [chatgpt("Old.")], "b.txt": "Red."})), NOTES)
    cut = json.dumps([chatgpt(*map(str, range(300))), chatgpt("Old.")])[:-20]
    (failed,) = import_paths(store, write("a.zip", zipped({"a.json": cut, "b.txt": "Blue."})), NOTES).failed
    assert failed.path.name == "a.json" and "cut short" in failed.error
    assert stored(store) == ["Blue.", "Old."]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_streamed_export_reads_as_a_small_one(write, monkeypatch, encoding):
    texts = ["\ud83d中 \ude00 \\ud83d " + "😀é" * n for n in (0, 20_000, 20_001)]
    path = write("a.json", json.dumps([chatgpt(*texts)], indent=1), encoding)
    whole = said(path)
    monkeypatch.setattr(readers, "_STREAMED_FROM", 0)
    assert said(path) == whole and [text for _, text, _ in whole] == [
        text.encode(errors="replace").decode().strip() for text in texts
    ]


def test_a_large_export_is_never_in_memory_whole(store, write, monkeypatch):
    monkeypatch.setattr(readers, "_STREAMED_FROM", 0)
    monkeypatch.setattr("graphmem.files.importing._IN_MEMORY", 1)
    monkeypatch.setattr("graphmem.files.chats.turns._PART", 5)
    chats = [chatgpt(f"Fern {n}.", id=n) | {"search_results": "moss " * 60_000} for n in range(100)]
    path = write("conversations.json", json.dumps(chats))
    import_paths(store, write("first.json", json.dumps(chats[:1])), Scope("warm"))
    tracemalloc.start()
    report, peak = import_paths(store, path, NOTES), tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert report.added == 100 and peak < path.stat().st_size / 4


def test_an_export_over_the_limit_is_refused_unread(store, write, monkeypatch):
    for module in (readers, archives):
        monkeypatch.setattr(module, "MAX_STREAMED", 1_000_000)
    monkeypatch.setattr(readers, "_STREAMED_FROM", 0)
    large = json.dumps([chatgpt("Fern. " * 200_000)])
    paths = write("a.json", large), write("a.zip", zipped({"b.zip": zipped({"a.json": large})}))
    assert ["over the limit" in file.error for file in import_paths(store, paths, NOTES).failed] == [True] * 2


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
@pytest.mark.parametrize("nested", [False, True])
def test_a_zip_with_any_byte_damaged_is_read_or_named(write, method, nested):
    with zipfile.ZipFile(file := io.BytesIO(), "w", method) as archive:
        archive.writestr("a.txt", "The pier is shut.")
    for place in range(0, len(data := file.getvalue()), 2):
        damaged = data[:place] + b"\xf7" + data[place + 1 :]
        with suppress(InvalidInputError):
            pieces = read_file(write("a.zip", zipped({"b.zip": damaged}) if nested else damaged)).pieces
            assert [piece.row["text"] for piece in pieces] in ([], ["The pier is shut."])


def test_a_message_longer_than_a_memory_is_split(write):
    assert (
        "".join(t for _, t, _ in said(write("a.json", json.dumps([chatgpt("蕨" * 400_000)]))))
        == "蕨" * 400_000
    )


def test_a_session_that_is_still_being_written_is_read_up_to_there(write):
    line = {"type": "user", "sessionId": "s", "parentUuid": None, "message": {"content": "Use tabs."}}
    contents = read_file(write("s.jsonl", json.dumps(line) + '\n{"type": "assi'))
    assert len(contents.pieces) == 1 and "the first at line 2" in contents.remarks[-1]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.yaml", "boats:\n  - name: Heron\n"),
        ("a.txt", '<?xml version="1.0"?>\n<boats/>'),
        ("a.txt", '{"boat": {"name": "Heron"}}'),
        ("a.txt", '{"boat": "Heron",}'),
        ("a.dat", '[{"boat": "Heron"}]'),
        ("a.json", '{"messages": [{"sender_name": "Kim", "content": "I am vegan."}]}'),
        ("WhatsApp.txt", "25 Jan at nine: Nora: Hello"),
    ],
)
def test_data_of_no_known_shape_is_not_saved_in_silence(write, name, content):
    assert any(word in read_file(write(name, content)).remarks[0] for word in ("no known shape", "as prose"))


def test_mem0s_agents_get_scopes_of_their_own_and_never_the_users(store, write):
    rows = [
        {"id": "1", "memory": "Is vegan", "user_id": "ann"},
        {"id": "2", "memory": "Be brief", "agent_id": "chef"},
    ]
    path = write("mem0.json", json.dumps(rows))
    assert "an agent's" in import_paths(store, path, ANN).files[0].remarks[0]
    assert not import_paths(store, path).failed
    assert (stored(store, ANN), stored(store, Scope.user("mem0-agent-chef"))) == (["Is vegan"], ["Be brief"])


@pytest.mark.parametrize(
    ("format", "shown"),
    [
        ('0"%"', "5%"),
        ("0\\%", "5%"),
        ("0.0%", "500%"),
        ('General" kg"', "5 kg"),
        ("[$€-407]#,##0.00;[Red]-0%", "€5"),
        ('0.0,,"M"', "5"),
        ("@", "5"),
    ],
)
def test_a_cell_keeps_its_unit_and_a_row_its_sheets_name(write, format, shown):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for sheet in map(book.create_sheet, ("Q3", "Q4")):
        sheet.append(["Boat", "Rise"])
        sheet.append(["Heron", 5])
        sheet["B2"].number_format = format
    book.save(file)
    found = [text for _, text, _ in said(write("a.xlsx", file.getvalue()))]
    assert found == [f"{name}\nBoat: Heron\nRise: {shown}" for name in ("Q3", "Q4")]


def test_a_forgotten_message_does_not_return_with_a_later_export(store, write):
    import_paths(store, write("may.json", json.dumps([chatgpt("One.")])), NOTES)
    with GraphMemory(store.settings.root) as memory:
        memory.forget(memory.list(scope=NOTES)[0].id)
    import_paths(store, write("june.json", json.dumps([chatgpt("One.", "Two.")])), NOTES)
    assert stored(store) == ["Two."]


def test_a_second_download_of_a_whatsapp_chat_adds_only_what_is_new(store, write):
    first, second = "13/02/2024, 10:00 - Kim: One.\n", "14/02/2024, 10:00 - Kim: Two.\n"
    import_paths(store, write("WhatsApp Chat with Kim.txt", first), NOTES)
    import_paths(store, write("WhatsApp Chat with Kim (1).txt", first + second), NOTES)
    assert stored(store) == ["One.", "Two."]


@pytest.mark.parametrize("quoted", ['"{}"', "“{}”", "„{}“", "«{}»"])
def test_a_whatsapp_name_may_have_quotes(write, quoted):
    name, old, new = f"Mario {quoted.format('Pipes')}", quoted.format("Flat"), quoted.format("Flat: 2")
    lines = [f"{name}: On Friday.", f"Kim changed the group name from {old} to {new}"]
    chat = write("_chat.txt", "".join(f"13/02/2024, 10:00 - {line}\n" for line in lines))
    assert [each[:2] for each in said(chat)] == [(name, "On Friday.")]


def test_an_attached_table_pins_nothing_and_takes_no_key(store, write):
    files = {"conversations.json": [chatgpt("One.")], "a.csv": "key,text,pinned\nhome,I live in Perth.,true"}
    import_paths(store, write("export.zip", zipped(files)), ANN)
    found = store.page(ANN, Filter(), 100)
    assert len(found) == 2 and not any(memory.pinned or memory.key == "home" for memory in found)


def test_an_attachment_that_names_users_does_not_stop_its_export(store, write):
    rows = [{"id": name, "memory": "Likes tea.", "user_id": name} for name in ("bo", "cy")]
    files = {"conversations.json": [chatgpt("One.")], "file-1.json": rows}
    assert not import_paths(store, write("export.zip", zipped(files)), ANN).failed
    assert "One." in [memory.text for memory in store.page(ANN, Filter(), 100)]


def test_a_note_about_whatsapp_makes_no_attachments_of_its_neighbours(store, write):
    write("WhatsApp tips.txt", "Mute large groups.")
    import_paths(store, write("me.md", "I am allergic to nuts.").parent, ANN)
    assert [memory.speaker for memory in store.page(ANN, Filter(), 100)] == [None, None]


def claude_chat(title, *texts):
    messages = [{"sender": "assistant", "text": t, "created_at": "2025-01-01T09:00:00.5Z"} for t in texts]
    return {"conversations.json": [{"uuid": "c1", "name": title, "chat_messages": messages}]}


def discord_chat(title, *texts):
    common = {"type": "Default", "timestamp": "2024-08-10T12:00:00Z", "author": {"name": "rue"}}
    messages = [common | {"content": text} for text in texts]
    return {"a.json": {"guild": {"id": "1"}, "channel": {"id": "2", "name": title}, "messages": messages}}


def slack_chat(title, *texts):
    days = ({"type": "message", "user": "U1", "text": t, "ts": f"173572200{len(t)}.0001"} for t in texts)
    return {f"{title}/2025-01-0{number}.json": [post] for number, post in enumerate(days, 1)}


CHATS = {
    "ChatGPT": lambda title, *texts: {"conversations.json": [chatgpt(*texts) | {"title": title}]},
    "Claude": claude_chat,
    "Telegram": lambda title, *texts: {"a.json": TELEGRAM | {"name": title, "messages": [*map(post, texts)]}},
    "Discord": discord_chat,
    "Slack": slack_chat,
}


@pytest.mark.parametrize("program", CHATS)
@pytest.mark.parametrize("later", ["may.zip", "june.zip"])
def test_a_renamed_chat_adds_only_what_is_new_and_brings_back_nothing(store, write, program, later):
    import_paths(store, write("may.zip", zipped(CHATS[program]("ferns", "A.", "Bee."))), NOTES)
    first = {memory.text: memory for memory in store.page(NOTES, Filter(), 10)}
    store.forget(first["A."].id)
    path = write(later, zipped(CHATS[program]("蕨类-(2025)", "A.", "Bee.", "Three.")))
    for added in (1, 0):
        report = import_paths(store, path, NOTES)
        assert (report.added, report.replaced, stored(store)) == (added, (), ["Bee.", "Three."])
    assert {memory.thread for memory in store.page(NOTES, Filter(), 10)} == {first["A."].thread}


@pytest.mark.parametrize("program", CHATS)
def test_a_chat_that_was_wholly_forgotten_stays_out_under_a_new_name(store, write, program):
    import_paths(store, write("may.zip", zipped(CHATS[program]("ferns", "A.", "Bee."))), NOTES)
    for memory in store.page(NOTES, Filter(), 10):
        store.forget(memory.id)
    import_paths(store, write("june.zip", zipped(CHATS[program]("moss", "A.", "Bee.", "Three."))), NOTES)
    assert stored(store) == ["Three."]


def test_forgetting_words_sent_to_two_chats_at_once_leaves_them_in_the_other(store, write):
    paths = [
        write(f"{name}.json", json.dumps(TELEGRAM | {"name": name, "id": id, "messages": [post("Hi.")]}))
        for name, id in (("Choir", 1), ("Band", 2))
    ]
    import_paths(store, paths, NOTES)
    gone, kept = store.page(NOTES, Filter(), 10)
    store.forget(gone.id)
    import_paths(store, paths, NOTES)
    assert [memory.id for memory in store.page(NOTES, Filter(), 10)] == [kept.id]


def test_chats_that_share_only_a_short_id_or_only_a_message_stay_apart(store, write):
    later = {"date": "2024-04-07T00:30:00", "date_unixtime": "1712442600"}
    chats = [("Choir", 145678, post("Hi.")), ("Band", 245678, post("Hi.", **later)), ("Kim", 7, post("Hi."))]
    for name, id, message in chats:
        chat = TELEGRAM | {"name": name, "id": id, "messages": [message]}
        import_paths(store, write(f"{name}.json", json.dumps(chat)), NOTES)
    threads = {memory.thread for memory in store.page(NOTES, Filter(), 10)}
    assert threads == {"Choir (45678)", "Band (45678)", "Kim (7)"}


def test_a_broken_file_in_a_zip_doubles_none_with_a_like_name(store, write):
    files = {"a.json": '["Red."]', "sub/a.json": '["Green."]', "a.jsonl": '"Blue."'}
    import_paths(store, write("all.zip", zipped(files)), NOTES)
    import_paths(store, write("all.zip", zipped(files | {"a.json": "["})), NOTES)
    assert stored(store) == ["Blue.", "Green.", "Red."]
