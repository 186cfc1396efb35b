"""A user of the demo, in the Chromium that is on the PATH."""

import asyncio
from contextlib import asynccontextmanager
import re
import shutil

from playwright.async_api import async_playwright, expect

from tools.demo.frontend import PASSWORD, USER
from tools.house import ROOT
from tools.standins import HOST

SCREENSHOTS = ROOT / "dist/screenshots"
# Keys, entity ids and unfilled placeholders: none is meant for people.
RAW = re.compile(r"\w+_\w+|\w\.(?:config|options|entity|issues)\.\w|\{\w+\}|Translation error")
OFFLINE = [
    "--disable-background-networking",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}",
]

expect.set_options(timeout=30_000)


class User:
    def __init__(self, page):
        self.page = page
        self.dialog = page.locator("dialog-data-entry-flow")

    async def press(self, name, within=None):
        await (within or self.page).get_by_role("button", name=name).last.click()

    async def choose(self, field, option, within=None):
        await self.press(field, within)
        item = self.page.get_by_role("option", name=option)
        item = item.or_(self.page.get_by_role("menuitem", name=option)).first
        await item.click()
        await expect(item).to_be_hidden()

    async def sees(self, text, within=None):
        await expect(
            (within or self.page).get_by_text(text).filter(visible=True).first
        ).to_be_visible()

    async def look(self, name, part=None):
        """Take a screenshot, and check that the part of the page is written for people."""
        await asyncio.sleep(0.6)  # Dialogs slide in.
        await self.page.screenshot(path=SCREENSHOTS / f"{name}.png")
        if part is not None:
            lines = (await part.aria_snapshot()).splitlines()
            words = [line for line in lines if not re.search("- (/url|code):", line)]
            assert words
            assert not list(filter(RAW.search, words))

    async def open_pool(self, name):
        await self.page.goto("/config/integrations/integration/ai_pool")
        return self.page.locator("ha-config-entry-row").filter(has_text=name)


@asynccontextmanager
async def open_browser(port):
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "The walk needs Chromium on the PATH"
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser,
    ):
        page = await browser.new_page(
            base_url=f"http://{HOST}:{port}",
            locale="en-US",
            viewport={"width": 1280, "height": 900},
        )
        await page.goto("/ai-pool")
        await page.locator("input[name=username]").fill(USER)
        await page.locator("input[name=password]").fill(PASSWORD)
        await page.keyboard.press("Enter")
        await (user := User(page)).sees("Fallback rate")
        try:
            yield user
        finally:
            await user.look("last")
