"""One headless Chromium, and a check that no page asks for anything or throws."""

import shutil

import pytest
import pytest_asyncio
from playwright.async_api import async_playwright

from tests.servers import MissingServer
from tests.support import needs_server

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def browser():
    with needs_server():
        program = next(
            filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None
        )
        if program is None:
            raise MissingServer("Chromium is not on PATH.")
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program, args=QUIET)
        yield browser
        await browser.close()


@pytest_asyncio.fixture(loop_scope="module")
async def open_page(browser, tmp_path):
    """Opens HTML from a file, as a user would."""
    file, trouble = tmp_path / "page.html", []
    tab = await browser.new_page(viewport={"width": 1280, "height": 760}, offline=True)
    tab.set_default_timeout(120_000)
    tab.on("pageerror", trouble.append)
    tab.on("console", lambda message: message.type == "error" and trouble.append(message.text))
    tab.on("request", lambda request: request.url != file.as_uri() and trouble.append(request.url))

    async def open(html):
        file.write_text(str(html), encoding="utf-8")
        await tab.goto(file.as_uri())
        return tab

    open.trouble = trouble
    yield open
    await tab.close()
    if trouble:
        pytest.fail(f"The page threw or made a request: {trouble}")
