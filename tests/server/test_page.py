"""The page for the person remembered, in Chromium."""

import json

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.graph_view.conftest import browser  # noqa: F401
from tests.graph_view.test_browser import MARKUP
from tests.support import texts
from tests.talk.support import talk

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=60_000)
NUTS, CITY = "I am allergic to peanuts.", "I live in Leeds."


@pytest_asyncio.fixture(loop_scope="module")
async def tab(browser, served, user):  # noqa: F811
    rows = [
        {"text": MARKUP, "source": MARKUP, "speaker": MARKUP},
        NUTS,
        {"text": CITY, "source": "sign-up form"},
    ]
    await served.memory.add_many(rows, scope=user)
    tab, trouble = await browser.new_page(viewport={"width": 390, "height": 780}), []
    tab.on("pageerror", trouble.append)
    tab.on("console", lambda said: "Content Security Policy" in said.text and trouble.append(said.text))
    tab.on("request", lambda asked: served.url not in asked.url and trouble.append(asked.url))
    await tab.goto(f"{served.url}/#token={served.token(user=user)}")
    await expect(tab.locator("#profile")).to_contain_text(NUTS)
    yield tab
    await tab.close()
    assert trouble == []


async def test_it_shows_text_as_text_and_fits_a_phone(tab):
    assert await tab.locator("#memories .text").all_text_contents() == [CITY, NUTS, MARKUP]
    assert "from sign-up form" in await tab.inner_text("#memories") and "token" not in tab.url
    await tab.get_by_text("Show the graph").click()
    await expect(tab.frame_locator("#graph").locator("#panel")).to_contain_text("Leeds")
    assert await tab.evaluate("[window.hacked, document.querySelector('img')]") == [None, None]
    assert await tab.evaluate("document.documentElement.scrollWidth") == 390
    await tab.get_by_text("Sign out").click()
    assert "Leeds" not in await tab.content()
    await tab.get_by_label("Your token").fill("令牌")
    await tab.keyboard.press("Enter")
    await expect(tab.get_by_role("status")).to_contain_text("not valid")


async def test_by_keyboard_a_person_searches_corrects_pins_and_forgets(tab, served, user):
    async def press(*keys, then):
        for key in keys:
            await tab.keyboard.press(key)
        await expect(tab.locator("body")).to_contain_text(then)

    await tab.get_by_label("Search your memories").fill("Which city is my home?")
    await press("Enter", then="1 memory found")
    await press("Tab", "Tab", "Enter", then="Cancel")
    await expect(tab.get_by_label("The corrected text")).to_be_focused()
    await tab.keyboard.press("Control+A")
    await tab.keyboard.type("I live in York.")
    await press("Tab", "Enter", then="Corrected.")
    await expect(tab.locator("#profile")).to_contain_text("York")
    await press("Tab", "Enter", then="Pinned")
    newest, *_ = await served.memory.list(scope=user)
    assert (newest.text, newest.pinned) == ("I live in York.", True)
    await press("Tab", "Tab", "Enter", then="replaced")
    assert await tab.locator(".versions .text").all_text_contents() == ["I live in York.", CITY]
    await press("Shift+Tab", "Enter", then="Forgotten.")
    assert texts(await served.memory.list(scope=user)) == [NUTS, MARKUP]
    assert await tab.evaluate("document.activeElement !== document.body")


async def test_a_statements_card_changes_that_statement_alone(tab, served, user):
    said = "I keep bees, I take lithium and I work as a florist. Plan my Sunday."
    history = talk(said, "Do you have any allergies?", "Sesame and kiwi.", "Noted.")
    exchange, _ = await served.memory.remember(history, scope=user)
    await tab.reload()

    def button(word, name):
        return tab.locator("#profile li", has_text=word).get_by_role("button", name=name, exact=True)

    await button("bees", "Pin").click()
    await expect(button("bees", "Unpin")).to_be_focused()
    await button("lithium", "Forget").click()
    await expect(tab.get_by_role("status")).to_contain_text("Forgotten.")
    await button("kiwi", "Correct").click()
    await expect(tab.get_by_label("The corrected text")).to_have_value("Sesame and kiwi.")
    await tab.keyboard.press("Escape")
    await button("florist", "Correct").click()
    await tab.get_by_label("The corrected text").fill("I work as a baker.")
    await tab.get_by_role("button", name="Save").click()
    await expect(button("baker", "Correct")).to_be_focused()

    left = "User: I keep bees, […] and I work as a baker. Plan my Sunday."
    await expect(tab.locator("#memories")).to_contain_text(left)
    assert "lithium" not in await tab.inner_text("main")
    assert [each.text for each in await served.memory.profile(user) if each.pinned] == ["I keep bees"]
    assert not (await served.memory.get(exchange.id)).pinned


async def test_a_person_downloads_everything_and_erases_it_only_on_purpose(tab, served, user):
    async with tab.expect_download() as download:
        await tab.get_by_text("Download everything").click()
    lines = (await (await download.value).path()).read_text("utf-8").splitlines()
    assert [json.loads(line).get("text") for line in lines] == [None, MARKUP, NUTS, CITY]
    await tab.click("#erase")
    await tab.keyboard.type("yes\n")
    await expect(tab.locator("#really")).to_be_disabled()
    await tab.fill("#typed", user.name)
    await tab.keyboard.press("Enter")
    await expect(tab.get_by_role("status")).to_contain_text("has been erased")
    assert (await served.memory.list(scope=user, state="all"), await tab.inner_text("#count")) == (
        [],
        "0 memories",
    )
