"""The page in a real browser."""

import asyncio
import random

import pytest
import pytest_asyncio

from graphmem import Scope
from graphmem.graph_view.page import render

pytestmark = pytest.mark.asyncio(loop_scope="module")

PROJECTS, TEAMS = Scope("picture projects"), Scope("picture teams")
QUESTION = "Who should review the invoice export?"
OWNER = "The Harbour Team owns Project Kestrel."
CY = "document.getElementById('graph')._cyreg.cy"
MARKUP = "</script><img src=x onerror='window.hacked=1'><!--<script>$data ${scripts} \"&amp;\" \\u003c"


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def store(shared_store):
    memory = shared_store("sqlite")
    await memory.add_many(
        [
            {
                "text": "The invoice export belongs to Project Kestrel.",
                "at": "2025-03-18",
                "source": "plan.md",
            },
            "Project Osprey keeps its cache in Redis.",
        ],
        scope=PROJECTS,
    )
    await memory.add_many([OWNER, "The Summit Team moved to Zürich."], scope=TEAMS)
    return memory


@pytest_asyncio.fixture(loop_scope="module")
async def tab(store, open_page):
    return await open_page(await store.visualize(scope=[PROJECTS, TEAMS]))


async def labels(tab, selector=".entity"):
    return set(await tab.evaluate(f"s => {CY}.nodes(s).map(node => node.data('label'))", selector))


async def on_node(tab, label, expression):
    return await tab.evaluate(f"l => {CY}.nodes().filter(n => n.data('label') === l)[0].{expression}", label)


async def click_node(tab, label):
    await tab.locator("#graph").click(position=await on_node(tab, label, "renderedPosition()"))


async def panel_texts(tab):
    return await tab.locator("#panel .text").all_text_contents()


async def assert_readable(tab):
    """No node or its label covers another, or lies outside the canvas."""
    boxes = await tab.evaluate(f"{CY}.nodes().map(node => node.renderedBoundingBox())")
    width, height = await tab.evaluate(f"[{CY}.width(), {CY}.height()]")
    for place, a in enumerate(boxes):
        assert 0 <= a["x1"] < a["x2"] <= width and 0 <= a["y1"] < a["y2"] <= height
        for b in boxes[:place]:
            assert a["x2"] <= b["x1"] or b["x2"] <= a["x1"] or a["y2"] <= b["y1"] or b["y2"] <= a["y1"]


def data_with(names, parts, **rest):
    """A page's data, for entities that only a model would extract, or more than a test can build."""
    defaults = {"scope": 0, "date": "2025-01-01", "key": None, "source": None, "relations": []}
    return {
        "query": None,
        "notes": [],
        "scopes": ["notes"],
        "hits": [],
        "entities": [{"name": name, "type": type} for name, type in names],
        "parts": [{"id": f"m_{n}", **defaults, **part} for n, part in enumerate(parts)],
    } | rest


# The ends of each line that passes behind a circle, or whose label is missing or covers one.
_OBSCURED = """cy => cy.edges().filter(edge => {
    const [a, b, [c]] = [edge.source().position(), edge.target().position(), edge.controlPoints()];
    const at = (t, axis) => (1 - t) ** 2 * a[axis] + 2 * t * (1 - t) * c[axis] + t ** 2 * b[axis];
    const on = (node, x, y) => Math.hypot(node.position("x") - x, node.position("y") - y) < node.width() / 2;
    const others = cy.nodes().not(edge.connectedNodes());
    const places = Array.from({ length: 50 }, (_, n) => n / 50);
    const isBehind = places.some(t => others.some(other => on(other, at(t, "x"), at(t, "y"))));
    const [x, y] = ["x", "y"].map(axis => edge.midpoint()[axis] + edge.numericStyle(`text-margin-${axis}`));
    const isLabelled = edge.style("label") && !cy.nodes().some(node => on(node, x, y));
    return isBehind || !(isLabelled || edge.is(".unstated"));
}).map(edge => edge.connectedNodes().map(node => node.data("label")))"""


async def assert_lines_are_clear(tab):
    assert await tab.evaluate(f"({_OBSCURED})({CY})") == []


async def test_clicking_an_entity_shows_its_memories_with_dates_and_sources(tab):
    await click_node(tab, "Project Kestrel")
    assert await panel_texts(tab) == [OWNER, "The invoice export belongs to Project Kestrel."]
    assert "picture projects · 2025-03-18 · plan.md" in await tab.inner_text("#panel")
    assert "Redis" in await labels(tab, ".faded")


async def test_entities_are_coloured_by_scope_or_by_type(tab):
    async def colour(label, name="background-color"):
        return await on_node(tab, label, f"style('{name}')")

    assert await colour("Redis") == await colour("invoice export") != await colour("Harbour Team")
    slices = {await colour("Project Kestrel", f"pie-{n}-background-color") for n in (1, 2)}
    assert slices == {await colour("Redis"), await colour("Harbour Team")}

    await tab.get_by_label("Colour by type").check()
    assert await colour("Harbour Team") == await colour("Summit Team") != await colour("Zürich")


async def test_filters_hide_a_scope_or_a_type_until_starting_over(tab):
    everything = await labels(tab)
    await tab.locator("#scopes").get_by_title("picture teams").click()
    assert "Harbour Team" not in await labels(tab)
    await click_node(tab, "Project Kestrel")
    assert OWNER not in await panel_texts(tab)

    await tab.locator("#types").get_by_title("phrase").click()
    assert "invoice export" not in await labels(tab)
    await tab.get_by_text("Start over").click()
    assert await labels(tab) == everything


async def test_search_finds_entities_and_memories_whatever_their_accents(tab):
    await tab.fill("#search", "zurich")
    assert await labels(tab, ".lit") == {"Zürich"}
    assert await panel_texts(tab) == ["The Summit Team moved to Zürich."]
    await tab.fill("#search", "[.*")
    assert "No entity or memory" in await tab.inner_text("#panel")


async def test_a_query_shows_the_path_to_each_hit(store, open_page):
    hit = next(hit for hit in await store.search(QUESTION, scope=[PROJECTS, TEAMS]) if hit.text == OWNER)
    tab = await open_page(await store.visualize(QUESTION, scope=[PROJECTS, TEAMS]))
    card = tab.locator(".hit", has_text=OWNER)
    rank = await card.locator(".rank").inner_text()
    await card.click()

    steps = await tab.evaluate(
        f"{CY}.edges('.step.lit').map(edge => [edge.source().data('label'), edge.target().data('label')])"
    )
    assert "Project Kestrel" in hit.path
    assert dict(steps) == dict(zip([QUESTION, *hit.path], [*hit.path, rank], strict=True))


async def test_an_irrelevant_query_and_an_empty_scope_say_so(store, open_page, user):
    tab = await open_page(await store.visualize("a recipe for sourdough bread", scope=TEAMS))
    assert "Nothing relevant" in await tab.inner_text("#panel")
    assert "Harbour Team" in await labels(tab)
    tab = await open_page(await store.visualize(scope=user))
    assert await tab.inner_text("#empty") == "No built memories here yet."


async def test_stored_text_stays_text_inside_a_notebook(store, open_page):
    scope, text = Scope(f"<b>{MARKUP}"), f"Ada Reis wrote {MARKUP}\u2028钥匙"
    saved = await store.add(text, scope=scope, key=MARKUP, source=MARKUP)
    page = await store.visualize(f"Ada Reis {MARKUP}", scope=scope)
    tab = await open_page('<!doctype html><meta charset="utf-8">' + page._repr_html_())
    frame = tab.frames[1]

    await frame.wait_for_selector(".hit")
    assert await panel_texts(frame) == [saved.text]
    assert (await frame.text_content(".facts")).count(MARKUP) == 3
    assert await frame.text_content("h2") == f"Ada Reis {MARKUP}"
    for document in (tab, frame):
        assert await document.evaluate("[window.hacked, document.querySelector('img, b')]") == [None, None]
    assert await frame.evaluate("window.origin") == "null"


async def test_in_a_notebook_the_wheel_scrolls_the_notebook_and_with_ctrl_zooms(store, open_page):
    page = await store.visualize(scope=PROJECTS)
    tab = await open_page(f'<meta charset="utf-8"><body style="height:3000px">{page._repr_html_()}')
    frame = tab.frames[1]
    await frame.hover("#graph")
    before = await frame.evaluate(f"{CY}.zoom()")
    await tab.mouse.wheel(0, 60)
    await tab.wait_for_function("scrollY > 0")
    assert await frame.evaluate(f"{CY}.zoom()") == before
    await tab.keyboard.down("Control")
    await tab.mouse.wheel(0, 60)
    async with asyncio.timeout(120):
        while await frame.evaluate(f"{CY}.zoom()") == before:
            await asyncio.sleep(0.05)


async def test_entity_names_types_and_relations_stay_text(open_page):
    names = [MARKUP, "__proto__", "constructor", 'a"], node[x="', "data(id)", "x" * 5000]
    parts = [{"text": name, "entities": [0, n], "relations": [[0, name, n]]} for n, name in enumerate(names)]
    tab = await open_page(render(data_with(zip(names, names, strict=True), parts)))

    assert len(await labels(tab)) == len(names)
    await tab.get_by_label("Colour by type").check()
    for place, name in enumerate(names):
        await tab.locator("#panel .chip").nth(place).click()
        assert await tab.text_content("#panel h2") == name
        await tab.get_by_text("← Back").click()
    assert await tab.evaluate("[window.hacked, document.querySelector('img')]") == [None, None]


async def test_the_policy_refuses_requests_and_other_scripts(tab, open_page):
    refused = await tab.evaluate(
        """() => new Promise(done => {
            const seen = new Set();
            document.addEventListener("securitypolicyviolation", event => {
                if (seen.add(event.effectiveDirective).size === 3) done([...seen].sort());
            });
            fetch("data:,x").catch(() => {});
            new Image().src = "data:,x";
            document.body.append(Object.assign(document.createElement("script"), {text: "window.ran = 1"}));
        })"""
    )
    assert refused == ["connect-src", "img-src", "script-src-elem"]
    assert await tab.evaluate("window.ran") is None
    open_page.trouble.clear()


async def test_a_large_graph_starts_from_its_important_part_and_the_rest_is_reachable(open_page):
    names = [(f"Entity {n}", "name") for n in range(5000)] + [("Lone Lighthouse", "place")]
    chance, weights = random.Random(0), [1 / (n + 1) for n in range(5000)]
    parts = [
        {"text": f"Memory {n}", "entities": sorted(set(chance.choices(range(5000), weights, k=4)))}
        for n in range(2999)
    ]
    parts.append({"text": "A rare memory", "entities": [4999, 5000]})
    tab = await open_page(render(data_with(names, parts)))

    first = await labels(tab)
    assert len(first) == 40 and {"Entity 0", "Entity 1", "Entity 2"} <= first
    await assert_readable(tab)

    await click_node(tab, "Entity 0")
    await tab.wait_for_selector("#showing:has-text('links of Entity 0')")
    assert len(await panel_texts(tab)) == 25
    await tab.locator("#panel .chip", has_text="more…").first.click()
    assert len(await panel_texts(tab)) == 50

    await tab.click("#back")
    await tab.click("#more")
    assert first < await labels(tab)
    await tab.fill("#search", "lighthouse")
    await tab.get_by_title("Lone Lighthouse").click()
    assert {"Lone Lighthouse", "Entity 4999"} <= await labels(tab)
    assert await panel_texts(tab) == ["A rare memory"]
