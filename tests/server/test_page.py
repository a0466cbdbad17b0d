"""The page for the person remembered, in Chromium."""

import json

import pytest
import pytest_asyncio
from playwright.async_api import expect

from tests.graph_view.conftest import browser  # noqa: F401
from tests.graph_view.test_browser import MARKUP
from tests.support import texts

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
    await press("Enter", then="2 memories found")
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
