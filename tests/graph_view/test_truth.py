"""The picture says what the memories say, on a wide screen and on a phone, with a mouse or without."""

import random

import pytest
import pytest_asyncio

from graphmem import Scope
from graphmem.graph_view.page import render
from tests.graph_view.test_browser import CY, assert_lines_are_clear, assert_readable, data_with

pytestmark = pytest.mark.asyncio(loop_scope="module")

PHONE, DESK = {"width": 390, "height": 780}, {"width": 1280, "height": 760}
PAT = Scope.user("picture pat")
LIFE = {
    "I work at Veltrix.": "2019",
    "I live in Ghent.": "2020",
    "I left Veltrix.": "2021",
    "I work at Norvane.": "2022",
    "I live in Porto.": "2023",
    "My mentor is Ivan Roth.": "2023",
    "Ivan's sister is Greta.": "2023",
    "Greta studies at Bergen University.": "2023",
}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def life(shared_store):
    memory = shared_store("sqlite")
    await memory.add_many([{"text": text, "at": f"{year}-06-01"} for text, year in LIFE.items()], scope=PAT)
    return memory


def chat():
    """Three hundred turns between two people, with many types of entity and a long name for the scope."""
    chance, labels = (
        random.Random(1),
        ["likes", "went_to", "thinking_about_going_to", "bought", "struggled_with"],
    )
    names = [
        ("Nora", "person"),
        ("Ivan", "person"),
        *((f"topic {n}", f"kind of thing {n % 12}") for n in range(120)),
    ]
    parts = []
    for turn in range(300):
        a, b = (2 + int(120 * chance.random() ** 2) for _ in range(2))
        relations = [[turn % 2, labels[a % 5], a]] * (turn % 3 == 0)
        parts.append({"text": f"Turn {turn}", "entities": [*{turn % 2, a, b}], "relations": relations})
    return render(
        data_with(names, parts, scopes=["a scope with a name that is far too long for a phone to show"])
    )


async def arrows(tab, selector):
    ends = "[e.source().data('label'), e.style('label'), e.target().data('label')]"
    return set(map(tuple, await tab.evaluate(f"s => {CY}.edges(s).map(e => {ends})", selector)))


@pytest.mark.parametrize("screen", [PHONE, DESK], ids=["phone", "desk"])
async def test_a_long_chat_fits_and_each_arrow_says_its_relation(open_page, screen):
    tab = await open_page("")
    await tab.set_viewport_size(screen)
    await open_page(chat())
    assert await tab.evaluate("document.documentElement.scrollWidth") == screen["width"]
    assert len(await arrows(tab, ".stated")) >= (5 if screen is PHONE else 15)
    assert await tab.evaluate(f"{CY}.zoom()") >= 0.7
    await assert_readable(tab)
    await assert_lines_are_clear(tab)
    await tab.click("#more")
    await assert_lines_are_clear(tab)


async def test_what_holds_stands_out_and_what_it_replaced_is_faded_and_dated(life, open_page):
    tab = await open_page(await life.visualize(scope=PAT))
    assert await arrows(tab, ".latest") == {
        ("User", "lives in (2023)", "Porto"),
        ("User", "works at (2022)", "Norvane"),
    }
    assert await arrows(tab, ".earlier") == {
        ("User", "lives in (2020)", "Ghent"),
        ("User", "works at (2019)", "Veltrix"),
        ("User", "left (2021)", "Veltrix"),
    }
    assert await tab.evaluate(f"{CY}.edges('.earlier').every(e => e.numericStyle('line-opacity') < 0.5)")
    await tab.locator("#panel").get_by_title("Ghent").click()
    assert "replaced 2023-06-01" in await tab.inner_text("#panel .relation")


async def test_the_picture_has_the_relations_that_the_graph_has(life, open_page):
    for as_of in (None, "2020-12-31"):
        tab = await open_page(await life.visualize(scope=PAT, as_of=as_of))
        drawn = {
            (a, label.split(" (")[0].replace(" ", "_"), b) for a, label, b in await arrows(tab, ".stated")
        }
        graph = await life.graph(scope=PAT, as_of=as_of)
        assert drawn == {(a, label, b) for a, b, label in graph.edges(data="label")}


async def test_every_step_from_a_question_to_its_answer_is_drawn(life, open_page):
    question = "Where does my mentor's sister study?"
    tab = await open_page(await life.visualize(question, scope=PAT))
    await tab.locator(".hit", has_text="Bergen").click()
    assert await arrows(tab, ".step.lit") >= {
        (question, "names", "User"),
        ("User", "has mentor", "Ivan Roth"),
        ("Ivan Roth", "has sister", "Greta"),
    }
    assert ("Greta", "studies at", "Bergen University") in await arrows(tab, ".lit")
    await assert_lines_are_clear(tab)


async def test_on_a_phone_the_keyboard_reaches_everything_and_its_focus_stays_in_sight(open_page):
    tab = await open_page("")
    await tab.set_viewport_size(PHONE)
    await open_page(chat())

    async def press(*keys):
        for key in keys:
            await tab.keyboard.press(key)
            top = await tab.evaluate("document.querySelector(':focus-visible').getBoundingClientRect().top")
            assert -2 <= top < PHONE["height"] - 15

    await press("Tab", "Enter", "Tab")
    first = await tab.evaluate("document.activeElement.title")
    await press("Enter")
    assert await tab.inner_text("#panel h2") == first
    await press("Escape")
    assert await tab.evaluate("document.activeElement.title") == first

    await tab.focus("#search")
    await tab.keyboard.type("topic 17")
    await press("Enter", "Enter")
    assert await tab.inner_text("#panel h2") == "topic 17"

    await tab.focus("#graph")
    before = await tab.evaluate(f"[{CY}.pan('x'), {CY}.zoom()]")
    await tab.keyboard.press("ArrowLeft")
    assert await tab.evaluate(f"{CY}.pan('x')") > before[0]
    await tab.keyboard.press("+")
    assert await tab.evaluate(f"{CY}.zoom()") > before[1]
