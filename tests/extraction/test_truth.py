"""What the graph says is what the text says."""

import pytest

from graphmem.extraction.layout import as_said
from graphmem.extraction.local import extract
from graphmem.recall.splitter import split


def relations(text, speaker=None):
    return [f"{r.source} {r.label} {r.target}" for r in extract(text, speaker).relations]


def of_type(kind, text, speaker=None):
    return [entity.name for entity in extract(text, speaker).entities if entity.type == kind]


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Nora no longer works at Veltrix.", ["Nora no_longer_works_at Veltrix"]),
        ("Nora stopped using Trello.", ["Nora stopped_using Trello"]),
        ("Nora used to work at Veltrix.", ["Nora used_to_work_at Veltrix"]),
        ("Nora might move to Ghent.", ["Nora might_move_to Ghent"]),
        ("Nora has never been to Peru.", ["Nora never_been_to Peru"]),
        ("Nora rarely drinks coffee.", ["Nora rarely_drinks coffee"]),
        ("I don't eat meat anymore", ["User no_longer_eat meat"]),
        ("I quit my job at Veltrix.", ["User quit_job_at Veltrix"]),
        ("I have no kids.", ["User has_no kids"]),
        (
            "Ivan Roth and Mia Falk work at Veltrix.",
            ["Ivan Roth works_at Veltrix", "Mia Falk works_at Veltrix"],
        ),
        ("Nora moved from Ghent to Leeds.", ["Nora moved_from Ghent", "Nora moved_to Leeds"]),
        ("Nora is Ivan's manager.", ["Ivan has_manager Nora"]),
        (
            "Ivan Roth, my dentist, lives in Leeds.",
            ["User has_dentist Ivan Roth", "Ivan Roth lives_in Leeds"],
        ),
        ("I'm allergic to nuts, what should I cook?", ["User allergic_to nuts"]),
        ("my sister nora lives in porto", ["User has_sister nora", "nora lives_in porto"]),
        (
            "ok so i moved to lisbon and i work at veltrix now",
            ["User moved_to lisbon", "User works_at veltrix"],
        ),
        ("王芳是刘强的经理。", ["刘强 的经理是 王芳"]),
        ("王芳不再在腾讯工作了。", ["王芳 不再在…工作 腾讯"]),
        ("王芳和刘强都住在杭州", ["王芳 住在 杭州", "刘强 住在 杭州"]),
        ("我以前住在上海，现在搬到杭州了", ["User 以前住在 上海", "User 搬到 杭州"]),
        ("我对花生过敏，不吃香菜", ["User 对…过敏 花生", "User 不吃 香菜"]),
        ("王芳跳槽到了腾讯。", ["王芳 跳槽到了 腾讯"]),
        ("王芳可能搬到成都。", ["王芳 可能搬到 成都"]),
        ("田中さんは東京に住んでいません。", ["田中 住んでいません 東京"]),
    ],
)
def test_a_label_keeps_the_sense(text, stated):
    assert relations(text) == stated


@pytest.mark.parametrize(
    "text",
    [
        "Does Nora work at Veltrix?",
        "Nora works at Veltrix?",
        "do i like green tea",
        "I think Nora works at Veltrix.",
        "If Nora works at Veltrix, call me.",
        "It is not true that Nora works at Veltrix.",
        "Maybe Nora lives in Leeds.",
        "Neither Nora nor Ivan lives in Leeds.",
        'Ivan wrote "I live in Leeds".',
        "Translate this: I live in Leeds.",
        "I avoid films with gore.",
        "I don't eat meat on Fridays.",
        "Nora lives in Leeds or Ghent.",
        "The brother of Nora lives in Leeds.",
        "The function receives three arguments.",
        "```\nNora works at Veltrix.\n```",
        "王芳在腾讯工作吗？",
        "听说王芳住在杭州。",
        "如果我搬到杭州，就买车。",
    ],
)
def test_what_is_asked_doubted_or_narrowed_gives_no_relation(text):
    assert relations(text) == []


def test_a_second_verb_does_not_lose_the_first_ones_negation():
    assert relations("Nora did not leave Veltrix and move to Leeds.") == ["Nora did_not_leave Veltrix"]


def test_a_wrapped_line_is_one_sentence():
    text = "Nobody on the second floor has any reason at all to believe that\nNora works at Veltrix."
    assert relations(text) == []


def test_in_an_exchange_the_user_is_the_subject_and_the_assistant_is_nobody():
    text = "User: I live in Leeds\nAssistant: I love Leeds! You work at Veltrix, and Nora lives in York."
    assert relations(text) == ["User lives_in Leeds"]
    assert of_type("title", text) == []
    assert "Assistant" not in [entity.name for entity in extract(text).entities]


def test_i_is_whoever_speaks():
    assert relations("I play chess.", "Nurse Okoro") == ["Nurse Okoro plays chess"]
    assert relations("I play chess.", "assistant") == []
    assert relations("Nora: I play chess.\nIvan: I play rugby.") == ["Nora plays chess", "Ivan plays rugby"]


def test_the_later_parts_of_a_long_reply_are_still_the_assistants():
    text = "User: I play chess\nAssistant: " + "That is a fine old game to know. " * 40 + "I play rugby."
    first, *later = as_said(text, None, split(text))
    assert relations(first.text) == ["User plays chess"]
    assert later and all(relations(said.text) == [] for said in later)


def test_technical_markdown_has_no_people_and_no_dates():
    text = """# Logging

DEBUG: prints each request. The limit is 1000.

Example: set `retries` to 2048.

**Syntax**: see below. Max Retries: 3

| Name | Default |
|---|---|
| Mark Read | false |

Redis works with the Julia packages, and Travis CI runs them.
"""
    assert of_type("person", text) == of_type("date", text) == []


@pytest.mark.parametrize(
    ("text", "people"),
    [
        ("met priya and tom becker for lunch in oslo", ["priya", "tom becker"]),
        ("nah i like ginger and olive oil, will mark it", []),
        ("Blue is my fave. Nah, see the pic.", []),
        ("周末和老周、欧阳娜娜去看王小明", ["老周", "欧阳娜娜", "王小明"]),
        ("早高峰去吃杨梅，谢谢，跑马拉松会过敏", []),
    ],
)
def test_people_are_found_without_capitals_and_words_are_not_people(text, people):
    assert [name for name in of_type("person", text) if name != "User"] == people


@pytest.mark.parametrize(
    "text",
    [
        "We adopted a cat, her name is Molly.",
        "I saw Arsenal vs Chelsea on Sunday.",
        "It is busy during Easter.",
        "My neighbour is French.",
        "The short forms are Jan Feb and so on.",
        "easy ones are basil, mint and thyme",
    ],
)
def test_pets_teams_feasts_and_plants_are_not_people(text):
    assert [name for name in of_type("person", text) if name != "User"] == []


@pytest.mark.parametrize(
    ("text", "stated"),
    [
        ("Nora works at Veltrix and Ivan at Orbis.", ["Nora works_at Veltrix", "Ivan works_at Orbis"]),
        (
            "Nora lives in Ghent, Ivan in Leeds, and Mia in York.",
            ["Nora lives_in Ghent", "Ivan lives_in Leeds", "Mia lives_in York"],
        ),
        ("Omar runs the depot and Lucy the shop.", ["Omar runs depot", "Lucy runs shop"]),
        ("I work at Veltrix and my wife at Orbis.", ["User works_at Veltrix", "wife works_at Orbis"]),
        ("Nora likes tea and Tom coffee.", ["Nora likes tea"]),
        (
            "Nora flew to Rome and Milan in 2020.",
            ["Nora flew_to Rome", "Nora flew_to Milan", "Nora flew_in 2020"],
        ),
        ("The laundry is run by the Estates Team.", ["laundry run_by Estates Team"]),
        ("The orchard is looked after by volunteers.", ["orchard looked_after_by volunteers"]),
        (
            "Orbis was founded in 2004 by Mia Falk.",
            ["Orbis was_founded_in 2004", "Orbis was_founded_by Mia Falk"],
        ),
        ("Orbis is a search engine written in Rust.", ["Orbis is search engine", "Orbis written_in Rust"]),
        ("Mia is a painter and a sound engineer.", ["Mia is painter", "Mia is sound engineer"]),
        ("Mia is a film and television actor.", ["Mia is film and television actor"]),
        ("Mia leads the Dock Team and lives in Porto.", ["Mia leads Dock Team", "Mia lives_in Porto"]),
        ("Turns out our depot is owned by Orbis.", ["depot owned_by Orbis"]),
        ("The Orbis service uses Redis.", ["Orbis uses Redis"]),
        ("Mia, a nurse, runs the clinic.", ["Mia is nurse", "Mia runs clinic"]),
        ("Mia, a nurse, studies at Orbis.", ["Mia is nurse", "Mia studies_at Orbis"]),
        ("In Porto I met Mia.", ["User met Mia"]),
        ("I met Mia, who works at Orbis.", ["User met Mia", "Mia works_at Orbis"]),
        ("Orbis uses Redis. It is owned by Veltrix.", ["Orbis uses Redis", "Orbis owned_by Veltrix"]),
        ("I built a safe, loving home for stray cats.", ["User built safe loving home for stray cats"]),
        ("I have been busy painting the shed.", ["User busy_painting shed"]),
        ("I love short, funny stories about travel.", ["User loves short funny stories about travel"]),
        ("I live in Leeds, and I think the rent there will go up again.", ["User lives_in Leeds"]),
        ("赵磊住在宁波；孙丽向赵磊汇报", ["赵磊 住在 宁波", "孙丽 向…汇报 赵磊"]),
        ("郑凯在腾讯上班，他的上司是王芳。", ["郑凯 在…上班 腾讯", "郑凯 的上司是 王芳"]),
        ("食堂由后勤部负责。", ["食堂 由…负责 后勤部"]),
        ("我表姐在杭州上班呢。", ["表姐 在…上班 杭州"]),
    ],
)
def test_each_construction_gives_what_it_states_and_no_more(text, stated):
    assert relations(text) == stated


@pytest.mark.parametrize(
    "text",
    [
        "Nora works at Veltrix, I think.",
        "Nora works at Veltrix, but that's a lie.",
        "Ivan thinks that Nora lives in Leeds and works at Veltrix.",
        "I want Ivan to join Veltrix.",
        "I got my bike repaired.",
        "I eat no meat and dairy.",
        "I live in Leeds, I think, and I work at Veltrix.",
        "The team in Ghent uses Redis.",
        "It is a good idea to visit Ghent.",
        "王芳住在哪里？",
    ],
)
def test_a_part_of_a_statement_is_not_taken_for_the_whole(text):
    assert relations(text) == []


def test_a_chinese_name_does_not_take_in_the_verb_after_it():
    graph = extract("张伟住在杭州。陈晓燕去年搬到了成都。")
    assert [entity.name for entity in graph.entities] == ["张伟", "杭州", "陈晓燕", "成都"]


@pytest.mark.parametrize(
    ("text", "pets", "people"),
    [
        ("Oscar, my guinea pig, bit Nora. Nora lives in Leeds.", ["Oscar"], ["Nora"]),
        ("We have two dogs, Molly and Sam.", ["Molly", "Sam"], []),
        ("Ivan adopted a parrot called Henry. Henry likes grapes.", ["Henry"], ["Ivan"]),
        ("Luna is my cat.", ["Luna"], []),
        ("Henry woke me early. He is my parrot.", ["Henry"], []),
    ],
)
def test_a_pet_is_an_animal(text, pets, people):
    assert of_type("animal", text) == pets
    assert [name for name in of_type("person", text) if name != "User"] == people


def test_a_short_weekday_is_no_name():
    graph = extract("Sun Li moved to Ghent last Fri. Nora works at Orbis Mon-Thu, and is away on Sat.")
    assert [entity.name for entity in graph.entities] == ["Sun Li", "Ghent", "Nora", "Orbis"]


def test_a_table_says_things_of_its_rows_and_not_of_its_headings():
    text = """| Service | Owner | Depends on | What it does |
|---|---|---|---|
| `billing` | Mia Falk | Redis, Kafka | Sends the invoices |"""
    assert relations(text) == [
        "billing has_owner Mia Falk",
        "billing depends_on Redis",
        "billing depends_on Kafka",
        "billing sends invoices",
    ]
    assert {"service", "owner"}.isdisjoint(entity.name.lower() for entity in extract(text).entities)


def test_headings_and_buttons_are_no_subjects():
    graph = extract("Getting Started > First Steps\nPress Back. Click Add Company. Orbis uses SQLite.")
    assert {entity.type for entity in graph.entities}.isdisjoint({"title", "organisation", "person"})
    assert [relation.target for relation in graph.relations] == ["SQLite"]
