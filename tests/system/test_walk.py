"""The product as a new user meets it. Screenshots go to dist/screenshots."""

import json
import re

from playwright.async_api import expect

from homeassistant.components import assist_pipeline
from homeassistant.config_entries import ConfigEntryDisabler
from tools.callers import generate
from tools.pools import Pool
from tools.standins import Reply
from tools.stubs import Tasker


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
    await user.sees("You can leave all of this as it is")
    await user.look("add-3-limits", dialog)
    await user.open_section("Gemini")
    await dialog.get_by_role("spinbutton", name="Requests a day").fill("20")
    await user.look("add-4-section", dialog)
    await user.press("Submit")
    await user.press("Skip and finish")
    await expect(dialog.get_by_role("dialog")).to_have_count(0)

    pool = Pool(demo.hass, demo.hass.config_entries.async_entries("ai_pool")[-1])
    await page.goto(f"/config/devices/device/{pool.registered('ai_task')[0].device_id}")
    await user.sees("Spare key 9 calls")
    assert [member["name"] for member in pool.entry.options["members"]] == [
        "Attic box",
        "Gemini",
        *names[2:],
    ]
    assert pool.about("ai_task.gemini")["daily_limit"] == 20
    await generate(pool)
    await user.look("device", page.locator("ha-config-device-page"))
    async with page.expect_download() as download:
        await user.press("Download diagnostics")
    diagnostics = json.loads((await (await download.value).path()).read_text())["data"]
    assert diagnostics["last_calls"][0]["attempts"][0]["member"] == "ai_task.attic_box"


async def test_configure_and_reconfigure(demo, user):
    voice, dialog = demo.pools["Voice"], user.dialog
    row = await user.open_pool("Text-to-speech pool")
    await user.press("Configure", row)
    await user.sees("Configure the pool")
    await user.look("configure-1-menu", dialog)
    await user.tap(re.compile(r"^\s*Limits\s*$"), dialog)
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


async def test_pick_the_pools_in_a_voice_assistant(demo, user):
    dialog = user.page.locator("dialog-voice-assistant-pipeline-detail")
    await user.page.goto("/config/voice-assistants/assistants")
    await user.press("Add assistant")
    await dialog.get_by_role("textbox", name="Name").fill("Pooled")
    picks = {"Conversation agent": "Assistant", "Speech-to-text": "Ears", "Text-to-speech": "Voice"}
    for field, pool in picks.items():
        await user.choose(field, pool, dialog)
    await user.sees("Attic voice", dialog.locator("ha-tts-voice-picker"))
    await user.look("assistant", dialog)
    await user.press("Create")
    await expect(dialog.get_by_role("dialog")).to_have_count(0)

    made = assist_pipeline.async_get_pipelines(demo.hass)[-1]
    engines = [made.conversation_engine, made.stt_engine, made.tts_engine]
    assert engines == [demo.pools[name].entity_id for name in picks.values()]


async def test_a_number_out_of_range_low_on_the_limits_page(demo, user):
    await user.page.set_viewport_size({"width": 1280, "height": 600})
    await user.configure("Camera", "Limits")
    weight = (await user.open_section("OpenAI")).get_by_role("spinbutton", name="Weight")
    await weight.fill("0")
    await user.press("Submit")
    error = user.dialog.get_by_text(re.compile(r"OpenAI: Weight must be a number from \d.* to \d"))
    await expect(error.first).to_be_in_viewport()
    await user.look("limits-error", user.dialog)
    await user.open_section("OpenAI")
    await expect(weight).to_have_value("0")

    await weight.fill("2")
    await user.press("Submit")
    await user.press("Finish")
    assert demo.pools["Camera"].entry.options["members"][2]["weight"] == 2


async def test_set_a_budget_after_one_that_is_refused(demo, user):
    form, section = user.page.locator("dialog-form"), user.section("Free key")

    async def save_counting(unit, button):
        await form.get_by_role("radio", name=unit).click()
        await user.look("budget-1-form", form)
        await user.press(button, form)
        await user.sees("250", section)
        await user.press("Submit")

    await user.configure("Doorbell", "Limits")
    await user.press("Add", section)
    await form.get_by_role("spinbutton", name="Amount").fill("250")
    await form.get_by_role("radio", name="A month").click()
    await save_counting("US dollars (estimated from list prices)", "Add")
    error = user.dialog.get_by_text("Free key: No list price is known for its model")
    await expect(error).to_be_in_viewport()
    await user.look("budget-2-refused", user.dialog)
    await user.open_section("Free key")
    await user.press("Edit", section)
    await save_counting("Tokens", "Save")
    await user.press("Finish")

    await user.page.goto("/ai-pool")
    await user.sees("Tokens a month", row := user.member("Doorbell", "Free key"))
    await user.sees("250 of 250 left", row)


async def test_the_forms_say_how_to_bring_back_a_disabled_member(demo, user):
    gemini = demo.accounts["Gemini"].entry.entry_id
    await demo.hass.config_entries.async_set_disabled_by(gemini, ConfigEntryDisabler.USER)
    await user.configure("Camera", "Members and routing")
    await user.sees("Disabled in Home Assistant, and so not asked: Gemini. To bring a member back")
    await user.look("configure-disabled-member")


async def test_the_assist_dialog_apologises_once(demo, user):
    hass, chat = demo.hass, user.page.locator("ha-assist-chat")
    pipeline, agent = assist_pipeline.async_get_pipeline(hass), demo.pools["Assistant"].entity_id
    await assist_pipeline.async_update_pipeline(hass, pipeline, conversation_engine=agent)
    apologies = chat.locator(".message.error")
    await user.press("Assist (A)")
    half_an_answer = Reply(text="Well, let me think. " * 10, cut=True)
    for turn, reply in enumerate((Reply(refusal="transient"), half_an_answer), 1):
        for account in demo.accounts.values():
            account.script.script(reply)
        await chat.get_by_role("textbox").fill("Feed the cat")
        await user.page.keyboard.press("Enter")
        await expect(apologies).to_have_count(turn)
        await user.look("assist")
        assert (await chat.aria_snapshot()).count("Sorry, none of my assistants") == turn
    await user.sees("Well, let me think.", chat)
