"""The product as a new user meets it. Screenshots go to dist/screenshots."""

import json
import re

from playwright.async_api import expect

from homeassistant.components import assist_pipeline
from homeassistant.components.http import StaticPathConfig
from homeassistant.helpers import entity_registry as er
from tools.callers import converse, generate
from tools.house import ROOT
from tools.pools import Pool
from tools.standins import HOST, Reply
from tools.stubs import Tasker


def members_of(entry):
    return [member["name"] for member in entry.options["members"]]


async def test_add_a_pool_of_twelve(demo, user):
    names = ["Gemini", "Attic box", "OpenAI", *(f"Spare key {n}" for n in range(1, 10))]
    for number, name in enumerate(names[3:]):
        await Tasker(f"spare{number}", _attr_name=name).join(demo.hass)
    page, dialog = user.page, user.dialog

    await user.open_pool("Camera")
    await user.press("Add pool")
    await dialog.get_by_role("textbox").fill("Porch")
    await user.look("add-1-name", dialog)
    await user.press("Next")
    for name in names:
        await user.choose(re.compile("Select an entity|Add entity"), name, dialog)
    handles = dialog.locator(".entity-handle")
    await handles.first.scroll_into_view_if_needed()
    await handles.nth(1).drag_to(handles.first, steps=10)
    await user.look("add-2-members", dialog)
    await user.press("Next")
    await user.sees("Declare what each provider allows")
    await user.look("add-3-limits", dialog)
    await dialog.get_by_text("Gemini", exact=True).click()
    await dialog.get_by_role("spinbutton", name="Requests a day").fill("20")
    await user.look("add-4-section", dialog)
    await user.press("Submit")
    await user.press("Skip and finish")
    await user.sees("Spare key 9 calls")

    pool = Pool(demo.hass, demo.hass.config_entries.async_entries("ai_pool")[-1])
    assert members_of(pool.entry) == ["Attic box", "Gemini", *names[2:]]
    assert pool.about("ai_task.gemini")["daily_limit"] == 20
    await generate(pool)
    await user.look("device", page.locator("ha-config-device-page"))
    async with page.expect_download() as download:
        await user.press("Download diagnostics")
    diagnostics = json.loads((await (await download.value).path()).read_text())["data"]
    assert diagnostics["last_calls"][0]["attempts"][0]["member"] == "ai_task.attic_box"


async def test_configure_and_reconfigure(demo, user):
    voice, dialog = demo.pools[3], user.dialog
    row = await user.open_pool("Text-to-speech pool")
    await user.press("Configure", row)
    await user.sees("Configure the pool")
    await user.look("configure-1-menu", dialog)
    await user.press("Limits", dialog)
    await dialog.get_by_role("textbox", name="Voice").last.fill("marin")
    await user.look("configure-2-limits", dialog)
    await user.press("Submit")
    await user.press("Finish")
    assert voice.entry.options["members"][1]["voice"] == "marin"

    await row.get_by_role("button", name="Menu").first.click()
    await row.get_by_role("menuitem", name="Reconfigure").click()
    await dialog.get_by_role("spinbutton", name="Deadline").fill("12")
    await user.look("reconfigure", dialog)
    await user.press("Next")
    await user.press("Submit")
    await user.sees("Reconfiguration was successful")
    assert voice.entry.options["timeout"] == 12
    assert voice.entry.options["members"][1]["voice"] == "marin"


async def test_the_dashboard_the_logbook_and_a_reset(demo, user):
    page, camera = user.page, demo.pools[0]
    assert await demo.play()
    await expect(page.get_by_role("row", name="Gemini exhausted 4 0 of 20")).to_be_visible()
    await page.set_viewport_size({"width": 1280, "height": 620})
    await user.look("dashboard", page.locator("hui-view"))
    await page.set_viewport_size({"width": 1280, "height": 900})

    await page.goto(f"/logbook?entity_id={camera.entity_id}")
    await user.sees("moved on after Gemini failed (quota)")
    await user.look("logbook")

    await page.goto("/config/tools/action?service=ai_pool.reset_member")
    await user.choose("Integration *", "Camera")
    await user.look("action")
    await user.press("Perform action")
    await page.goto("/ai-pool")
    await expect(page.get_by_role("row", name="Gemini healthy")).to_have_count(2)
    assert camera.statuses() == ["healthy"] * 3


async def test_import_and_use_the_blueprint(demo, user):
    page, folder = user.page, ROOT / "blueprints/automation/ai_pool"
    await demo.hass.http.async_register_static_paths([StaticPathConfig("/published", folder)])
    await page.goto("/config/blueprint/dashboard")
    await user.press("Import blueprint")
    address = f"http://{HOST}:{demo.port}/published/pool_exhausted.yaml"
    await page.get_by_role("textbox", name="Blueprint address").fill(address)
    await user.press("Preview")
    await user.sees("Blueprint content")
    await user.press("Import blueprint", page.locator("ha-dialog-import-blueprint"))
    await user.press("AI Pool got no answer", page.get_by_role("row", name=HOST))
    await user.choose("Integration", "Assistant")
    await user.look("blueprint", page.locator("blueprint-automation-editor"))
    await user.press("Save")
    await page.wait_for_url(re.compile(r"/automation/edit/\d+"))
    await demo.hass.async_block_till_done()

    for account in demo.accounts.values():
        account.script.script(Reply(refusal="transient"))
    await converse(demo.pools[1])
    await user.press("Notifications")
    await user.sees("Assistant got no answer to a request from Attic box (transient)")
    await user.look("notification", page.locator("persistent-notification-item"))


async def test_fix_both_sorts_of_repair(demo, user):
    page, assistant = user.page, demo.pools[1]
    demo.accounts["Attic box"].script.script(Reply(refusal="auth"))
    await converse(assistant)
    er.async_get(demo.hass).async_remove("conversation.openai")

    await page.goto("/config/repairs")
    await user.press("Assistant: the key of Attic box was refused")
    await user.sees("refused its credentials")
    await user.look("repair-1-key", user.dialog)
    await user.press("Re-admit")
    await user.press("Finish")
    assert assistant.statuses() == ["healthy", "healthy", "missing"]

    await user.press("Assistant: OpenAI no longer exists")
    await user.press("Edit members")
    await user.press("Members and routing")
    await user.sees("Strategy")
    await user.look("repair-2-members")
    await user.press("Clear", user.dialog)
    await user.press("Submit")
    await user.press("Finish")
    assert members_of(assistant.entry) == ["Attic box", "Gemini"]
    await expect(page.get_by_text("no longer exists")).to_have_count(0)


async def test_pick_the_pools_in_a_voice_assistant(demo, user):
    dialog = user.page.locator("dialog-voice-assistant-pipeline-detail")
    await user.page.goto("/config/voice-assistants/assistants")
    await user.press("Add assistant")
    await dialog.get_by_role("textbox", name="Name").fill("Pooled")
    picks = {"Conversation agent": "Assistant", "Speech-to-text": "Ears", "Text-to-speech": "Voice"}
    for field, pool in picks.items():
        await user.choose(field, re.compile(f"^{pool}$"), dialog)
    await expect(dialog.get_by_role("button", name="Attic voice")).to_be_visible()
    await user.look("assistant", dialog)
    await user.press("Create")
    await expect(dialog.get_by_role("dialog")).to_have_count(0)

    made = assist_pipeline.async_get_pipelines(demo.hass)[-1]
    engines = [made.conversation_engine, made.stt_engine, made.tts_engine]
    assert engines == [pool.entity_id for pool in demo.pools[1:]]
