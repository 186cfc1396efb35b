"""A user of the demo, in the Chromium that is on the PATH."""

import asyncio
from contextlib import asynccontextmanager
import re
import shutil

from playwright.async_api import async_playwright, expect

from homeassistant.const import __short_version__ as release
from tools.demo.frontend import DASHBOARD, PASSWORD, USER
from tools.house import ROOT
from tools.standins import HOST

SCREENSHOTS = ROOT / "dist/screenshots" / release
# Keys, entity ids and unfilled placeholders: none is meant for people.
RAW = re.compile(
    r"\w+_\w+|\w\.(?:config|options|entity|issues)\.\w|\{\w+\}|Translation error|\[object "
)
OFFLINE = [
    "--disable-background-networking",
    f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {HOST}",
]
WIDE, NARROW = {"width": 1280, "height": 900}, {"width": 360, "height": 900}

expect.set_options(timeout=30_000)


class User:
    def __init__(self, page):
        self.page = page
        self.dialog = page.locator("dialog-data-entry-flow")

    def _text(self, text, within=None):
        return (within or self.page).get_by_text(text).filter(visible=True)

    async def press(self, name, within=None):
        await (within or self.page).get_by_role("button", name=name).last.click()

    async def tap(self, text, within=None):
        """Click a row of a list. Before 2026.12 those are not buttons."""
        await self._text(text, within).last.click()

    async def choose(self, field, option, within=None):
        fields = (within or self.page).locator("ha-picker-field, ha-generic-picker ha-button")
        await fields.filter(has_text=field).last.click()
        item = self.page.locator("ha-picker-combo-box").get_by_text(option, exact=True)
        item = item.or_(self.page.get_by_role("menuitem", name=option, exact=True)).first
        await item.click()
        await expect(item).to_be_hidden()

    async def sees(self, text, within=None):
        await expect(self._text(text, within).first).to_be_visible()

    async def sees_no(self, text, within=None):
        await expect(self._text(text, within)).to_have_count(0)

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

    async def configure(self, name, page):
        await self.press("Configure", await self.open_pool(name))
        await self.tap(re.compile(rf"^\s*{page}\s*$"), self.dialog)

    async def open_repair(self, title):
        await self.page.goto("/config/repairs")
        row = self.page.get_by_role("listitem").filter(has_text=title)
        await row.or_(self.page.get_by_role("button", name=title)).last.click()

    def section(self, name):
        return self.dialog.locator("ha-form-expandable").filter(has_text=name)

    async def open_section(self, name):
        heading = self.section(name).locator("ha-expansion-panel [aria-expanded]").first
        if await heading.get_attribute("aria-expanded") == "false":
            await heading.click()
        return self.section(name)

    def card(self, title):
        heading = self.page.get_by_role("heading", name=title, exact=True)
        return self.page.locator("ai-pool-card").filter(has=heading)

    def member(self, title, name):
        named = self.page.get_by_text(name, exact=True)
        return self.card(title).locator(".member").filter(has=named)


@asynccontextmanager
async def open_browser():
    chromium = shutil.which("chromium") or shutil.which("google-chrome")
    assert chromium, "The walk needs Chromium on the PATH"
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(executable_path=chromium, args=OFFLINE) as browser,
    ):
        yield browser


@asynccontextmanager
async def log_in(browser, port, name=USER, **options):
    """Open the dashboard as this user. The visit fails if the card throws an error."""
    options = {"locale": "en-US", "timezone_id": "UTC", "viewport": WIDE} | options
    page = await browser.new_page(base_url=f"http://{HOST}:{port}", **options)
    errors = []
    page.on("pageerror", lambda error: errors.append(error.stack or ""))
    await page.goto(f"/{DASHBOARD}")
    await page.locator("input[name=username]").fill(name)
    await page.locator("input[name=password]").fill(PASSWORD)
    await page.keyboard.press("Enter")
    user = User(page)
    await expect(user.card("Camera")).to_be_visible()
    yield user
    assert not [error for error in errors if "/ai_pool/" in error]
