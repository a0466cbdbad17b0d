"""Runs the lessons in new stores and saves them with their outputs: `python -m tests.notebooks.refresh`.

Folders are replaced by placeholders, and each graph by a picture of it, which needs Chromium.
"""

import asyncio
import base64
import re
import sys
import tempfile
from pathlib import Path

import nbformat
from playwright.async_api import async_playwright

from tests.notebooks.lessons import NOTEBOOKS, code_cells, execute, read, stretches
from tests.servers import program


async def refresh(path, page):
    notebook = read(path)
    with tempfile.TemporaryDirectory() as home:
        for cells in stretches(code_cells(notebook)):
            for cell, ran in zip(cells, await execute(cells, Path(home), Path(home)), strict=True):
                cell.execution_count = ran.execution_count
                cell.outputs = [await _for_reading(output, page) for output in ran.outputs]
        text = (
            nbformat.writes(notebook)
            .replace(f"{home}/graphmem", "[data folder]")
            .replace(home, "[working folder]")
        )
    path.write_text(
        re.sub(re.escape(tempfile.gettempdir()) + r"/\w+", "[temporary folder]", text) + "\n", "utf-8"
    )


async def _for_reading(output, page):
    if "<iframe" in (html := output.get("data", {}).get("text/html", "")):
        await page.set_content(html)
        await page.wait_for_timeout(3000)
        picture = base64.b64encode(await page.locator("iframe").screenshot()).decode()
        output.data = {
            "image/png": picture,
            "text/plain": "A picture of the graph. Run the cell to explore it.",
        }
    return output


async def main(numbers):
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program("chromium"))
        page = await browser.new_page(viewport={"width": 1000, "height": 800})
        for path in NOTEBOOKS:
            if not numbers or path.name[1] in numbers:
                await refresh(path, page)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
