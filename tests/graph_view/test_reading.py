"""What a person can read from the page, with a mouse, a keyboard or a phone."""

import pytest
import pytest_asyncio

from graphmem import Scope
from graphmem.graph_view.page import render
from tests.graph_view.test_browser import (
    CY,
    assert_readable,
    click_node,
    data_with,
    labels,
    on_node,
    panel_texts,
)

pytestmark = pytest.mark.asyncio(loop_scope="module")

NOTES = Scope("picture notes")
NECKLACE, PIG = "My necklace is from Sweden.", "Nora’s guinea pig says grace."


@pytest_asyncio.fixture(loop_scope="module")
async def tab(shared_store, open_page):
    memory = shared_store("sqlite")
    rows = [
        {"text": "Ivan left Veltrix.", "at": "2024-05-01"},
        {"text": "Ivan works at Veltrix.", "at": "2020-05-01"},
        {"text": NECKLACE, "speaker": "Nora", "key": "gift-7", "at": "2025-01-01T09:00"},
        {"text": PIG, "source": "pets.md", "at": "2025-01-01T10:00"},
        {"text": "I ran a race.", "speaker": "Ivan", "at": "2025-01-01T11:00"},
        {"text": "仓库的钥匙在抽屉里。", "at": "2025-01-01T11:00"},
    ]
    await memory.add_many(rows, scope=NOTES)
    return await open_page(await memory.visualize(scope=NOTES))


@pytest_asyncio.fixture(loop_scope="module")
async def busy(open_page):
    """Thirty entities that are all linked, so that most links are thinned out."""
    names = [(f"Entity number {n}", "name") for n in range(30)]
    pairs = [(a, b) for a in range(30) for b in range(a)]
    parts = [{"text": "x", "entities": [a, b], "relations": [[a, "works_with", b]]} for a, b in pairs]
    return await open_page(render(data_with(names, parts)))


async def test_both_facts_are_drawn_and_the_later_one_stands_out(tab):
    arrows = await tab.evaluate(
        f"{CY}.edges('.latest, .earlier').map(e => [e.style('label'), e.is('.latest')])"
    )
    assert dict(arrows) == {"left (2024)": True, "works at (2020)": False}


async def test_the_latest_memories_come_first_and_name_their_speakers(tab):
    assert (await panel_texts(tab))[:4] == ["仓库的钥匙在抽屉里。", "I ran a race.", PIG, NECKLACE]
    assert await tab.locator("#panel .speaker").all_text_contents() == ["Ivan", "Nora"]


async def test_the_search_box_finds_words_and_marks_them(tab):
    for typed, text, marks in [
        ("necklace, Sweden", NECKLACE, ["necklace", "Sweden"]),
        ("guinea pig?", PIG, ["guinea", "pig"]),
        ("nora's guinea", PIG, ["Nora", "s", "guinea", "s"]),
        ("gift-7", NECKLACE, ["gift", "7"]),
        ("pets.md", PIG, ["pets", "md"]),
        ("race", "I ran a race.", ["race"]),
        ("钥匙", "仓库的钥匙在抽屉里。", ["钥匙"]),
    ]:
        await tab.fill("#search", typed)
        assert await panel_texts(tab) == [text]
        assert (await tab.locator("#panel mark").all_text_contents())[: len(marks)] == marks


async def test_ids_keys_and_sources_match_only_in_full(open_page):
    parts = [
        {"text": text, "entities": [], "key": f"file:{n}", "source": f"docs/note{n}.md"}
        for n, text in enumerate(["Tea is at four.", "The file is in the van.", "Milk is in the fridge."])
    ]
    tab = await open_page(render(data_with([], parts)))
    for typed, place in [
        ("file", 1),
        ("m", 2),
        ("m_0", 0),
        ("FILE:2", 2),
        ("note0.md", 0),
        ("docs/note1.md", 1),
    ]:
        await tab.fill("#search", typed)
        assert await panel_texts(tab) == [parts[place]["text"]]


async def test_an_entity_in_a_busy_picture_gets_all_its_links_and_back_returns(busy):
    before = await busy.inner_text("#showing")
    await click_node(busy, "Entity number 7")
    await busy.wait_for_selector("#showing:has-text('all 29 links of Entity number 7')")
    assert (
        await busy.evaluate(f"{CY}.edges().filter(e => e.style('target-label').includes('works')).length")
        == 29
    )
    await assert_readable(busy)
    await busy.click("#back")
    assert await busy.inner_text("#showing") == before

    await busy.locator("#graph").dblclick(
        position=await on_node(busy, "Entity number 7", "renderedPosition()")
    )
    await busy.wait_for_selector("#showing:has-text('around Entity number 7')")
    await busy.get_by_text("← Back").click()
    assert await busy.inner_text("#showing") == before


async def test_the_keyboard_keeps_its_place_and_escape_goes_back(busy):
    await busy.locator("#panel").get_by_title("Entity number 3", exact=True).focus()
    await busy.keyboard.press("Enter")
    assert await busy.evaluate("document.activeElement.id") == "panel"
    await busy.keyboard.press("Escape")
    assert await busy.evaluate("document.activeElement.title") == "Entity number 3"
    await busy.fill("#search", "number 12")
    await busy.keyboard.press("Escape")
    assert await busy.input_value("#search") == ""


async def test_on_a_phone_labels_fit_and_results_are_in_sight(busy):
    await busy.set_viewport_size({"width": 390, "height": 780})
    await busy.reload()
    await assert_readable(busy)
    assert await busy.evaluate("document.documentElement.scrollWidth") == 390
    assert await busy.locator("#key li:visible").all_text_contents() == ["stated"]
    await busy.fill("#search", "number 12")
    found = busy.locator("#panel").get_by_title("Entity number 12")
    assert (await found.bounding_box())["y"] < 300
    await found.click()
    await assert_readable(busy)


async def test_hiding_a_type_leaves_a_hits_path_true(open_page):
    names = [("Ada", "person"), ("Kestrel", "name"), ("Leeds", "place"), ("Osprey", "name")]
    hits = [{"part": 0, "via": [], "path": [0, 1, 2]}]
    tab = await open_page(
        render(data_with(names, [{"text": "x", "entities": [0, 1, 2, 3]}], query="q", hits=hits))
    )
    await tab.locator("#types").get_by_title("name").click()
    assert await labels(tab) == await labels(tab, ".on-path") == {"Ada", "Kestrel", "Leeds"}
