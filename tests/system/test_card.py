"""What the card shows, and what its controls do."""

import asyncio
import re

from playwright.async_api import expect

from homeassistant.auth.const import GROUP_ID_READ_ONLY, GROUP_ID_USER
from homeassistant.helpers import entity_registry as er
from homeassistant.util import dt as dt_util
from tools.callers import answer_of, generate
from tools.demo.frontend import add_user
from tools.pools import make_pool
from tools.standins import Limit, Raw, Reply

from .browser import NARROW, WIDE
from .dashboard import dashboard, show

HOSTILE = "<img src=x onerror=alert(1)> {name} **b**"


async def test_the_demo_wide_and_narrow_light_and_dark_in_english_and_german(demo, visit):
    user = await visit(viewport={"width": 1280, "height": 1100})
    assert await demo.play()

    camera, gemini = user.card("Camera"), user.member("Camera", "Gemini")
    await expect(camera.locator("header")).to_contain_text("Ready Attic box is next")
    await expect(gemini).to_contain_text(re.compile(r"until .*\d:00\s[AP]M.*Cloud.*Learned limit"))
    await expect(gemini.get_by_role("meter")).to_have_attribute("aria-valuetext", "0 of 4 left")
    await expect(user.member("Camera", "Attic box")).to_contain_text(re.compile(r"Local.*Latency"))
    await user.sees(re.compile(r"About US\$[45]\.\d\d of US\$5\.00 left"), camera)
    await user.sees("Estimated from list prices", camera)
    await expect(camera.locator(".calls > li")).to_have_count(3)
    await user.look("card-wide-light-en", user.page.locator("hui-view"))
    await user.press("Show all", camera)
    await expect(camera.locator(".calls > li")).to_have_count(6)
    for step in ("Gemini failed (quota)", "Gemini was passed over"):
        await user.sees(step, camera)
    await user.sees("Started early", user.card("Assistant"))
    await user.sees(re.compile(r"Waited [\d.]+\ss in line"), user.card("Doorbell"))
    await user.sees_no(re.compile("Describe the porch|Feed the cat|Hello from"))

    german = await visit(locale="de-DE", color_scheme="dark", viewport=NARROW)
    camera = german.card("Camera")
    await german.press("Alle anzeigen", camera)
    await german.sees(re.compile(r"Etwa [45],\d\d\sUS\$ von 5,00\sUS\$ übrig"), camera)
    await expect(camera).not_to_contain_text(
        re.compile(r"quota|exhausted|healthy|standby|\b[AP]M\b", re.IGNORECASE), use_inner_text=True
    )
    for part in await camera.locator("ha-card, .facts").all():
        assert await part.evaluate("part => part.scrollWidth <= part.clientWidth")
    await german.look("card-narrow-dark-de", camera)
    await german.page.set_viewport_size(WIDE)
    await german.look("card-wide-dark-de")
    await user.page.set_viewport_size(NARROW)
    await user.card("Doorbell").scroll_into_view_if_needed()
    await user.look("card-narrow-light-en")


async def test_an_outage_shows_as_it_happens(demo, user):
    header, doorbell = user.card("Camera").locator("header"), demo.pools["Doorbell"]
    for title in ("Gemini", "Attic box"):
        demo.accounts[title].script.script(Reply(refusal="auth"))
    await generate(demo.pools["Camera"])
    await expect(header).to_contain_text("Limited OpenAI is next")
    await user.sees("Correct the key", user.member("Camera", "Gemini"))

    demo.accounts["OpenAI"].script.script(Reply(refusal="auth"))
    for _ in range(2):
        assert not await answer_of(demo.pools["Camera"])
    await expect(header).to_contain_text("Cannot answer")
    await user.sees("No member could be asked", user.card("Camera"))

    demo.accounts["Free key"].script.script(Reply(limit=Limit(5, "minute", wait=100)))
    waiting = asyncio.create_task(generate(doorbell))
    await user.sees("1 waiting", user.card("Doorbell"))
    await user.look("card-outage", user.page.locator("hui-view"))
    waiting.cancel()
    await user.sees("Cancelled", user.card("Doorbell"))
    await user.sees_no("1 waiting")


async def test_a_budget_that_runs_low_and_is_then_spent(demo, user):
    renews_on = min(dt_util.now().day, 28)  # The month has only begun, so the pace is high.
    budget = {"amount": 2, "counts": "requests", "period": "month", "renews_on": renews_on}
    pool = await make_pool(demo.hass, "ai_task.openai", name="Shed", limits=[{"budgets": [budget]}])
    await show(demo.hass, {"entity": pool.entity_id})
    await generate(pool)
    header = user.card("Shed").locator("header")
    await expect(header).to_contain_text("Requests a month 1 of 2 left")
    await user.sees("At this pace it lasts until")

    await generate(pool)
    await expect(header).to_contain_text("Cannot answer OpenAI is due back")
    await user.sees("Budget spent until")
    await user.sees("raise its budget")
    await user.sees_no("At this pace")
    await user.look("card-budget-spent", user.card("Shed"))


async def test_test_members(demo, user):
    camera = user.card("Camera")
    demo.accounts["Gemini"].script.script(Reply(refusal="transient"))
    await user.member("Camera", "Attic box").locator("ha-switch").click()
    await user.sees("Switched off", camera)
    await user.press("Test members", camera)
    results = camera.get_by_role("list", name="Test results").get_by_role("listitem")
    await expect(results).to_have_text(
        [
            re.compile(r"Gemini\s*Failed \(\w.*An internal error", re.DOTALL),
            re.compile(r"Attic box\s*Skipped"),
            re.compile(r"OpenAI\s*Passed"),
        ]
    )
    await results.last.scroll_into_view_if_needed()
    await user.look("card-test")
    await user.press("Clear results", camera)
    await expect(results).to_have_count(0)
    await expect(camera.get_by_role("button", name="Test members")).to_be_focused()

    demo.hass.services.async_remove("ai_pool", "test_members")
    await user.press("Test members", camera)
    await user.sees("The test could not be run.", camera)


async def test_the_keyboard_keeps_its_place_through_updates_and_a_reload(demo, user):
    pool, camera, keys = demo.pools["Camera"], user.card("Camera"), user.page.keyboard
    switch = camera.get_by_role("switch", name="Use Gemini in this pool")
    await camera.get_by_role("button", name="Camera").focus()
    await keys.press("Tab")
    await keys.press("Space")
    await expect(camera.locator("header")).to_contain_text("Attic box is next")

    await pool.reload()
    await generate(pool)
    await user.sees("Answered by Attic box", camera)
    await expect(switch).to_be_focused()
    await expect(switch).not_to_be_checked()
    await keys.press("Space")
    await expect(camera.locator("header")).to_contain_text("Gemini is next")

    await keys.press("Shift+Tab")
    await keys.press("Enter")
    await user.sees("Camera", user.page.locator("ha-more-info-dialog"))


async def test_users_who_are_no_administrators(demo, visit):
    await add_user(demo.hass, "resident", GROUP_ID_USER)
    await add_user(demo.hass, "guest", GROUP_ID_READ_ONLY)
    resident, guest = await visit("resident"), await visit("guest")
    await resident.sees_no("Test members")
    await resident.member("Camera", "Gemini").locator("ha-switch").click()
    await guest.sees("Switched off", row := guest.member("Camera", "Gemini"))

    await row.locator("ha-switch").click()
    await guest.sees("Unauthorized")
    await expect(row.get_by_role("switch")).not_to_be_checked()
    assert demo.pools["Camera"].statuses()[0] == "unavailable"

    (account,) = [user for user in await demo.hass.auth.async_get_users() if user.name == "Guest"]
    await demo.hass.auth.async_update_user(account, group_ids=[])
    await guest.page.reload()
    await guest.sees("You do not have permission to see this pool")


async def test_names_and_errors_stay_text(demo, user):
    row = user.member("Camera", re.compile(f"{re.escape(HOSTILE)}$"))
    er.async_get(demo.hass).async_update_entity("ai_task.attic_box", name=HOSTILE)
    demo.accounts["Gemini"].script.script(Reply(refusal="quota"))
    demo.accounts["Attic box"].script.script(Reply(raw=Raw(401, {"error": "<i>unauthorized</i>"})))
    await generate(demo.pools["Camera"])
    await user.tap("Last error", row)
    await user.sees("<i>unauthorized</i>", row)
    await user.sees(f"{HOSTILE} failed", user.card("Camera"))
    await user.press("Test members", user.card("Camera"))
    await user.sees(HOSTILE, user.card("Camera").locator("footer"))
    await user.sees("<i>unauthorized</i>", row)  # The update left it open.
    await expect(user.card("Camera").locator("img, i, b, strong")).to_have_count(0)
    await user.look("card-hostile")


async def test_times_and_numbers_follow_the_profile(demo, visit):
    user = await visit(timezone_id="Asia/Kolkata")
    row, daily = user.member("Voice", "OpenAI"), user.member("Assistant", "OpenAI")
    await user.sees("10,000 of 10,000 left", row)
    await user.sees(re.compile(r"Resets .*5:30\sAM"), daily)

    await user.page.get_by_role("link", name="Demo").click()
    await user.page.evaluate(
        """() => {
          const app = document.querySelector("home-assistant");
          const choose = (name, detail) => app.dispatchEvent(new CustomEvent(name, { detail }));
          choose("hass-number-format-select", "decimal_comma");
          choose("hass-time-format-select", "24");
          choose("hass-time-zone-select", "server");
        }"""
    )
    await user.page.go_back()
    await user.sees("10.000 of 10.000 left", row)
    await user.sees(re.compile(r"Resets .*\b0?0:00$"), daily)


async def test_add_the_card_from_the_picker(demo, user):
    page = user.page
    await show(demo.hass)
    await page.goto("/ai-pool/0?edit=1")
    await user.press("Add card")
    await page.get_by_role("tab", name="By card").click()
    await page.get_by_placeholder("Search cards").fill("AI Pool")
    await user.sees("Gemini is next", page.locator("hui-card-picker"))
    await user.look("card-picker")
    await page.locator("hui-card-picker .card .overlay").first.click()

    editor = page.locator("hui-dialog-edit-card")
    await user.choose("Camera", "Ears", editor)
    await editor.get_by_role("textbox", name="Title").fill("Listening")
    await editor.get_by_role("spinbutton", name="Recent calls").fill("0")
    await user.sees("Attic voice is next", user.card("Listening"))
    await user.sees_no("Recent calls", user.card("Listening"))
    await user.look("card-editor", editor.locator("ha-form"))
    await user.press("Save", editor)
    await expect(editor.get_by_role("dialog")).to_have_count(0)
    saved = await dashboard(demo.hass).async_load(False)
    options = {"entity": "stt.ears", "title": "Listening", "recent_calls": 0}
    assert saved["views"][0]["sections"][0]["cards"] == [{"type": "custom:ai-pool-card", **options}]
