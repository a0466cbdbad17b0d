"""The page in use: double clicks, second thoughts, two tabs, a shared computer, no mouse."""

import asyncio
import re

import pytest
import pytest_asyncio
from playwright.async_api import expect

from graphmem import Scope
from tests.graph_view.conftest import browser  # noqa: F401
from tests.support import texts
from tests.talk.support import statement, talk

pytestmark = pytest.mark.asyncio(loop_scope="module")
expect.set_options(timeout=60_000)
ALLERGY, CITY = "I am allergic to sesame.", "I live in Ghent."
NOTES = [f"Greenhouse tomato tray {number} was watered." for number in range(45)]
COVERED = """() => {
    const focused = document.activeElement, box = focused.getBoundingClientRect();
    const isSeen = (y) => focused.contains(document.elementFromPoint(box.left + box.width / 2, y));
    return focused !== document.body && [box.top + 3, box.bottom - 3].every(isSeen)
        ? null : focused.outerHTML;
}"""


@pytest_asyncio.fixture(loop_scope="module")
async def open_tab(browser, served, user):  # noqa: F811
    context, trouble = await browser.new_context(viewport={"width": 390, "height": 700}, has_touch=True), []
    context.set_default_timeout(60_000)
    context.on("weberror", lambda thrown: trouble.append(thrown.error))

    async def open_tab(**rights):
        await served.memory.build(scope=user)
        tab = await context.new_page()
        await tab.goto(f"{served.url}/#token={served.token(user=user, **rights)}")
        await expect(tab.locator("#count")).to_contain_text("memor")
        await expect(tab.locator("#profile-state")).not_to_contain_text("Reading")
        return tab

    yield open_tab
    await context.close()
    assert trouble == []


@pytest_asyncio.fixture(loop_scope="module")
async def exchange(served, user):
    said = talk(f"{ALLERGY} {CITY} Where can I eat tonight?", "Try the noodle bar by the river.")
    [saved] = await served.memory.remember(said, scope=user)
    return saved


def button(within, name):
    return within.get_by_role("button", name=name, exact=True).first


def line(tab, word):
    return tab.locator("#profile > li", has_text=word)


async def told(tab, words):
    await expect(tab.get_by_role("status")).to_contain_text(words)


async def correct(card, text):
    await button(card, "Correct").click()
    await card.page.get_by_label("The corrected text").fill(text)
    await button(card.page, "Save").click()


async def search(tab, query):
    await tab.get_by_label("Search your memories").focus()
    await tab.keyboard.insert_text(query)
    await tab.keyboard.press("Enter")


async def hold(tab, path):
    """Holds back the replies to the requests for `path`. Gives a function that lets the first through."""
    held = asyncio.Queue()

    async def holding(route):
        held.put_nowait((route, await route.fetch()))

    async def release():
        route, response = await asyncio.wait_for(held.get(), 120)
        await route.fulfill(response=response)

    await tab.route(f"**/v1/{path}", holding, times=1)
    return release


async def test_the_graph_is_painted_each_time_it_is_shown_and_follows_a_change(open_tab, exchange):
    tab = await open_tab()
    for _ in range(2):
        await button(tab, "Show the graph").click()
        await expect(tab.frame_locator("#graph").locator("#panel")).to_contain_text("Ghent")
        await expect(tab.locator("#graph")).to_be_in_viewport(ratio=0.9)
        await tab.frames[-1].wait_for_function(
            """() => [...document.querySelectorAll("canvas")].some((each) => each.width > 200 &&
                each.getContext("2d").getImageData(0, 0, each.width, each.height).data.some(Boolean))"""
        )
        await button(tab, "Hide the graph").click()
    await button(tab, "Show the graph").click()
    await correct(line(tab, "Ghent"), "I live in Porto.")
    await expect(tab.frame_locator("#graph").locator("#panel")).to_contain_text("Porto")


async def test_one_fact_of_a_search_result_is_changed_alone(open_tab, exchange, served, user):
    tab = await open_tab()
    await search(tab, "Where do I live?")
    await expect(tab.locator("#count")).to_have_text("1 memory found")
    fact = tab.locator("#memories li li", has_text="I live in")
    await button(fact, "Pin").click()
    await told(tab, "Pinned")
    assert [each.text for each in await served.memory.profile(user) if each.pinned] == [CITY]
    await correct(fact, "I live in Porto.")
    await expect(tab.locator("#memories .text").first).to_contain_text(f"{ALLERGY} I live in Porto.")
    await button(fact, "Forget").click()
    await expect(tab.locator("main")).not_to_contain_text("Porto")
    assert texts(await served.memory.profile(user)) == [ALLERGY]

    await button(tab.locator("#memories"), "Forget").click()
    await told(tab, "So is 1 line of your profile.")
    await tab.keyboard.press("Control+z")
    await expect(tab.locator("#count")).to_have_text("1 memory found")
    assert await tab.input_value("#query") == "Where do I live?"


@pytest.mark.parametrize("where", ["#memories", "#profile"])
async def test_what_was_forgotten_comes_back_by_undo_and_by_restore(open_tab, exchange, served, user, where):
    tab = await open_tab()
    card = tab.locator(f"{where} > li", has_text="Ghent")
    await button(card, "Forget").click()
    await expect(tab.locator("main")).not_to_contain_text("Ghent")
    await button(tab.get_by_role("status"), "Undo").click()
    await told(tab, "Restored.")
    assert (await served.memory.get(exchange.id)).text == exchange.text

    await button(card, "Forget").click()
    await told(tab, "Forgotten.")
    await tab.reload()
    await tab.get_by_label("Show forgotten ones").check()
    await expect(tab.locator("#count")).to_have_text("1 forgotten")
    await button(tab.locator("#memories > li", has_text="Ghent"), "Restore").click()
    await expect(tab.locator("#count")).to_have_text("0 forgotten")
    await expect(tab.locator("#profile .text")).to_have_text([ALLERGY, CITY])
    assert (await served.memory.get(exchange.id)).text == exchange.text


async def test_a_forgotten_memory_has_one_card_with_its_last_text(open_tab, exchange, served, user):
    await served.memory.update(exchange.id, exchange.text.replace("Ghent", "Porto"))
    await served.memory.update((await statement(served.memory, user, "Porto")).id, "I live in Turin.")
    last = await served.memory.get(exchange.id)
    await served.memory.forget(exchange.id)
    tab = await open_tab()
    await tab.get_by_label("Show forgotten ones").check()
    await expect(tab.locator("#count")).to_have_text("1 forgotten")
    await expect(tab.locator("#memories .text")).to_have_text([last.text])


async def test_a_correction_is_undone_unless_a_newer_one_followed(open_tab, exchange, served, user):
    tab, city = await open_tab(), await statement(served.memory, user, "Ghent")
    await correct(line(tab, "Ghent"), "I live in Porto.")
    await told(tab, "Corrected.")
    await tab.keyboard.press("Control+z")
    await told(tab, "is back")
    back = await served.memory.get(city.id)
    assert (back.text, back.at) == (CITY, city.at)

    await correct(line(tab, "Ghent"), "I live in Porto.")
    await told(tab, "Corrected.")
    await served.memory.update(city.id, "I live in Turin.")
    await button(tab, "Undo").click()
    await told(tab, "changed elsewhere")
    assert (await served.memory.get(city.id)).text == "I live in Turin."


@pytest.mark.parametrize("where", ["#memories", "#profile"])
async def test_a_stale_tab_is_told_and_keeps_its_draft(open_tab, exchange, served, user, where):
    first, stale, staler = await asyncio.gather(open_tab(), open_tab(), open_tab())
    await correct(first.locator(f"{where} > li", has_text="Ghent"), "I live in Porto.")
    await told(first, "Corrected.")

    await correct(stale.locator(f"{where} > li", has_text="Ghent"), "I live in Turin.")
    await told(stale, "changed elsewhere")
    await expect(stale.locator(".newer")).to_contain_text("I live in Porto.")
    await expect(stale.get_by_label("The corrected text")).to_have_value("I live in Turin.")
    await button(staler.locator(f"{where} > li", has_text="Ghent"), "Forget").click()
    await told(staler, "changed elsewhere")
    await expect(staler.locator(where)).to_contain_text("Porto")
    assert "Porto" in (await served.memory.get(exchange.id)).text

    await button(stale, "Save").click()
    await told(stale, "Corrected.")
    assert "Turin" in (await served.memory.get(exchange.id)).text


async def test_a_change_that_lands_during_a_forget_is_kept(open_tab, served, user):
    note, tab = await served.memory.add(CITY, scope=user), await open_tab()

    async def overtake(route):
        if route.request.method == "DELETE":
            await served.memory.update(note.id, "I live in Turin.")
        await route.continue_()

    await tab.route(f"**/{note.id}*", overtake)
    await button(tab.locator("#memories > li", has_text="Ghent"), "Forget").click()
    await told(tab, "changed elsewhere")
    assert (await served.memory.get(note.id)).text == "I live in Turin."


async def test_a_change_that_lands_during_a_save_is_kept(open_tab, served, user):
    note, tab = await served.memory.add(CITY, scope=user), await open_tab()

    async def overtake(route):
        if route.request.method == "PATCH":
            await served.memory.update(note.id, "I live in Porto.")
        await route.continue_()

    await tab.route(f"**/{note.id}", overtake)
    await correct(tab.locator("#memories"), "I live in Turin.")
    await expect(tab.locator(".newer")).to_contain_text("I live in Porto.")
    assert (await served.memory.get(note.id)).text == "I live in Porto."


async def test_a_draft_outlasts_other_changes_and_a_failure(open_tab, exchange, served, user):
    tab, city = await open_tab(), await statement(served.memory, user, "Ghent")
    await button(line(tab, "Ghent"), "Correct").click()
    await tab.get_by_label("The corrected text").fill("I live in Porto.")
    await button(line(tab, "sesame"), "Forget").click()
    await expect(tab.locator("#memories")).not_to_contain_text("sesame")
    await served.memory.pin(city.id)
    await tab.context.set_offline(True)
    await button(tab, "Save").click()
    await told(tab, "cannot be reached")
    await tab.context.set_offline(False)
    await button(tab, "Save").click()
    await told(tab, "Corrected.")
    assert [(each.text, each.pinned) for each in await served.memory.profile(user)] == [
        ("I live in Porto.", True)
    ]


async def test_two_presses_act_once_and_every_count_is_true(open_tab, served, user):
    await served.memory.add_many(NOTES, scope=user)
    tab = await open_tab()
    shown, count = tab.locator("#memories .text"), tab.locator("#count")
    await button(tab, "Show more").dblclick()
    await expect(shown).to_have_count(40)
    await served.memory.add("Saved in another tab.", scope=user)
    await button(tab, "Show more").click()
    await expect(shown).to_have_text(["Saved in another tab.", *reversed(NOTES)])

    forget = button(tab.locator("#memories"), "Forget")
    await forget.click()
    await expect(count).to_have_text("45 memories")
    await search(tab, "greenhouse tomato")
    await expect(count).to_have_text("45 memories found")
    await forget.dblclick()
    await expect(count).to_have_text("44 memories found")
    await forget.click()
    await expect(count).to_have_text("43 memories found")
    await forget.hover()  # The next card's button now lies under the pointer, for a slow second click.
    await tab.mouse.down(click_count=2)
    await tab.mouse.up(click_count=2)
    await forget.focus()
    for _ in range(3):
        await tab.keyboard.press("Enter")
    await expect(count).to_have_text("42 memories found")
    for number in (37, 42):
        await button(tab, "Show more").click()
        await expect(shown).to_have_count(number)
    assert sorted(await shown.all_text_contents()) == sorted(texts(await served.memory.list(scope=user)))


@pytest.mark.parametrize("late", ["graph", "search", "profile", "export"])
async def test_nothing_is_left_for_the_next_person(open_tab, exchange, served, user, late):
    tab, downloads = await open_tab(), []
    tab.on("download", lambda download: downloads.append(download))
    release = await hold(tab, late)
    await button(line(tab, "sesame"), "Forget").click()
    await told(tab, "Forgotten.")
    await button(line(tab, "Ghent"), "Correct").click()
    await expect(tab.get_by_label("The corrected text")).to_be_focused()
    await search(tab, "Ghent noodles")
    await button(tab, "Show the graph").click()
    if late == "export":
        await button(tab, "Download everything").click()
    await button(tab, "Sign out").click()
    assert not re.search(f"Ghent|sesame|Undo|{user.name}", await tab.content())

    await tab.get_by_label("Your token").fill(served.token(user=Scope.user(f"after-{user.name[5:]}")))
    await tab.keyboard.press("Enter")
    await release()
    await expect(tab.locator("#about")).to_contain_text("Nothing lasting")
    await expect(tab.locator("#count")).to_have_text("0 memories")
    assert not re.search(f"Ghent|sesame|Undo|{user.name}", await tab.content())
    assert (await tab.input_value("#query"), len(tab.frames), downloads) == ("", 1, [])


async def test_a_read_only_token_says_why_nothing_can_be_changed(open_tab, exchange):
    tab = await open_tab(read_only=True)
    await expect(tab.get_by_text("read-only")).to_be_in_viewport()
    await expect(tab.get_by_role("button", name=re.compile("Correct|Pin|Forget|Erase"))).to_have_count(0)
    await expect((await open_tab()).get_by_text("read-only")).to_be_hidden()


async def test_by_keyboard_each_section_is_near_and_the_focus_stays_in_sight(
    open_tab, exchange, served, user
):
    async def tab_to(name, most):
        for _ in range(most):
            await tab.keyboard.press("Tab")
            assert await tab.evaluate(COVERED) is None
            if await tab.evaluate("document.activeElement.textContent") == name:
                return await tab.keyboard.press("Enter")
        pytest.fail(f"{name} is over {most} presses away.")

    await served.memory.add_many(NOTES[:25], scope=user)
    tab = await open_tab()
    await button(tab, "Sign out").press("Enter")
    await tab.keyboard.insert_text(served.token(user=user))
    await tab.keyboard.press("Enter")
    await expect(tab.locator("#count")).to_have_text("26 memories")
    await tab_to("Memories", 3)
    for _ in range(5):  # By the last, the focus has reached the foot of the screen, where the notice appears.
        await tab_to("Pin", 6)
        await expect(tab.locator(":focus")).to_have_text("Unpin")
        assert await tab.evaluate(COVERED) is None
    await tab_to("Forget", 1)
    await told(tab, "Forgotten.")
    assert await tab.evaluate(COVERED) is None
    await tab.keyboard.press("Control+z")
    await expect(tab.locator("#count")).to_have_text("26 memories")
    await told(tab, "Restored.")
    await tab.keyboard.press("Escape")
    await tab_to("Skip to the graph", 1)
    await tab_to("Show the graph", 1)
    assert await tab.evaluate(COVERED) is None
    assert await tab.evaluate("document.documentElement.scrollWidth") == 390


async def test_a_card_and_its_history_say_who_saved_each_version(open_tab, served, user):
    await served.memory.add(CITY, scope=user, author="<b>intake</b>")
    card = (await open_tab()).locator("#memories > li")
    await expect(card).to_contain_text("saved by <b>intake</b>")
    await button(card, "History").click()
    await correct(card, "I live in Porto.")
    await expect(card.locator(".versions li")).to_contain_text(
        ["current · saved by you", "saved by <b>intake</b>"]
    )


async def test_a_search_says_when_more_match_than_one_reply_holds(open_tab, served, user):
    await served.memory.add_many(NOTES[:4], scope=user)
    tab = await open_tab()
    await tab.route(
        "**/search", lambda route: route.continue_(post_data=route.request.post_data_json | {"limit": 3})
    )
    await search(tab, "greenhouse tomato")
    await expect(tab.locator("#count")).to_have_text("More than 3 memories found")


async def test_a_long_text_and_a_long_profile_open_on_request(open_tab, served, user):
    long = "🍅" * 399 + "🌶️ " + "The beds need weeding. " * 20 + "The end."
    await served.memory.add_many(
        [*(f"I am allergic to additive E{200 + n}." for n in range(21)), long], scope=user
    )
    tab = await open_tab()
    await expect(tab.locator("#memories .text").first).to_have_text("🍅" * 399 + "🌶…")
    await button(tab.locator("#memories"), "Read all").click()
    await expect(tab.locator(":focus")).to_have_text(long)
    await expect(tab.locator("#profile > li")).to_have_count(20)
    await tab.get_by_role("button", name="Show all").click()
    await expect(tab.locator("#profile > li")).to_have_count(len(await served.memory.profile(user)))
