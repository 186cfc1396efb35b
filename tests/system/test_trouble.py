"""What a user is told when members fail, and the ways to put it right."""

import re

from playwright.async_api import expect

from homeassistant.components.http import StaticPathConfig
from homeassistant.helpers import entity_registry as er
from tools.callers import answer_of, converse, generate
from tools.house import ROOT
from tools.pools import make_pool
from tools.standins import HOST, Reply


def refuse_everywhere(demo, refusal="transient"):
    for account in demo.accounts.values():
        account.script.script(Reply(refusal=refusal))


async def test_activity_says_how_each_member_failed_and_what_came_late(demo, user):
    assistant = demo.pools["Assistant"]
    for _ in range(6):  # The pool learns that this member is quick.
        await converse(assistant)
    demo.accounts["Attic box"].script.script(Reply(refusal="transient", delay=8))
    assert await answer_of(assistant)
    await user.page.goto(f"/logbook?entity_id={assistant.entity_id}")
    await user.sees("had already stopped waiting for Attic box, which then failed (transient)")

    refuse_everywhere(demo)
    demo.accounts["Gemini"].script.script(Reply(refusal="quota"))
    await converse(assistant)
    await user.sees("got no answer from Attic box (transient), Gemini (quota), OpenAI (transient)")
    await user.look("activity")


async def test_reset_a_member_and_one_that_is_still_at_its_limit(demo, user):
    camera = demo.pools["Camera"]
    capped = await make_pool(
        demo.hass, "ai_task.openai", name="Capped", limits=[{"daily_limit": 1}]
    )
    demo.accounts["Gemini"].script.script(Reply(refusal="quota"))
    await generate(camera)
    await generate(capped)
    await demo.hass.async_block_till_done()
    assert (camera.statuses()[0], capped.statuses()) == ("exhausted", ["exhausted"])

    await user.page.goto("/config/tools/action?service=ai_pool.reset_member")
    await user.choose("Integration", "Capped")
    await user.press("Perform action")
    await user.sees("OpenAI is still at its daily limit. The next day, a higher limit or Clear")
    await user.look("action")
    await user.choose("Capped", "Camera")
    await user.press("Perform action")
    await user.page.get_by_role("link", name="AI Pool").click()
    await user.sees("Healthy", user.member("Camera", "Gemini"))


async def test_one_fix_readmits_a_key_in_three_pools(demo, user):
    third = await make_pool(demo.hass, "ai_task.gemini", name="Garden")
    pools, script = (
        [demo.pools["Camera"], demo.pools["Assistant"], third],
        demo.accounts["Gemini"].script,
    )
    script.script(Reply(refusal="auth"))
    demo.accounts["Attic box"].script.script(Reply(refusal="transient"))
    for pool in pools:
        await answer_of(pool)
    await demo.hass.async_block_till_done()
    assert all("disabled" in pool.statuses() for pool in pools)

    await user.open_repair("Assistant: the key of Gemini was refused")
    await user.press("Try the key")
    await user.sees("The key is still refused")
    await user.look("repair-key", user.dialog)
    script.script(Reply())
    await user.press("Try the key")
    await user.press("Finish")
    await user.sees_no("the key of Gemini was refused")
    assert not [pool for pool in pools if "disabled" in pool.statuses()]


async def test_edit_the_members_in_a_repair(demo, user):
    er.async_get(demo.hass).async_remove("conversation.openai")
    await user.sees("Its entity is gone", user.member("Assistant", "OpenAI"))
    await user.open_repair("Assistant: OpenAI no longer exists")
    await user.sees("replace or remove it here")
    await user.look("repair-members")
    await user.dialog.locator("ha-picker-field .clear").last.click()
    await user.press("Save members")
    await user.press("Finish")
    await user.sees_no("no longer exists")
    await user.page.get_by_role("link", name="AI Pool").click()
    await expect(user.card("Assistant").locator(".name")).to_have_text(["Attic box", "Gemini"])


async def test_the_blueprint_notifies_once_for_each_pool(demo, user):
    page, folder = user.page, ROOT / "blueprints/automation/ai_pool"
    await demo.hass.http.async_register_static_paths([StaticPathConfig("/published", folder)])
    await page.goto("/config/blueprint/dashboard")
    await user.press("Import blueprint")
    address = f"http://{HOST}:{demo.port}/published/pool_exhausted.yaml"
    await page.get_by_role("textbox", name="Blueprint address").fill(address)
    await user.press("Preview")
    await user.sees("Blueprint content")
    await user.press("Import blueprint", page.locator("ha-dialog-import-blueprint"))
    await user.tap("AI Pool got no answer", page.get_by_role("row", name=HOST))
    await user.sees("Quiet period")
    await user.look("blueprint", page.locator("blueprint-automation-editor"))
    await user.press("Save")
    await page.wait_for_url(re.compile(r"/automation/edit/\d+"))
    await demo.hass.async_block_till_done()

    refuse_everywhere(demo)
    for name in ("Assistant", "Camera", "Assistant"):
        await answer_of(demo.pools[name])
    await user.press("Notifications")
    await user.sees("Assistant got no answer to a request from Attic box (transient)")
    await user.sees("Camera got no answer to the task “Porch” from Gemini (transient)")
    notifications = page.locator("persistent-notification-item")
    await expect(notifications).to_have_count(2)
    await user.look("notification", notifications.first)


async def test_build_an_automation_on_a_trigger(demo, user):
    page = user.page
    await page.goto("/config/automation/edit/new")
    await user.press("Add trigger")
    picker = page.locator("add-automation-element-dialog")
    await picker.get_by_role("textbox").fill("Pool")
    for name in ("Pool member failed", "Pool got no answer", "Pool used a standby"):
        await user.sees(name, picker)
    await user.look("trigger-1-picker")
    await user.tap("Pool got no answer", picker)
    await user.press("Add target")
    targets = page.locator("ha-picker-combo-box")
    await user.sees("Doorbell", targets)
    await user.sees_no("Gemini", targets)
    await targets.get_by_text("Doorbell", exact=True).first.click()
    await user.look("trigger-2-target", page.locator("ha-automation-trigger-platform"))
    await user.press("Save")
    await page.get_by_role("textbox", name="Name").fill("Unheard")
    await user.press("Save", page.locator("ha-dialog-automation-save"))
    await page.wait_for_url(re.compile(r"/automation/edit/\d+"))
    await demo.hass.async_block_till_done()

    refuse_everywhere(demo)
    for name, fires in (("Camera", False), ("Doorbell", True)):
        await answer_of(demo.pools[name])
        await demo.hass.async_block_till_done()
        assert (
            bool(demo.hass.states.get("automation.unheard").attributes["last_triggered"]) is fires
        )
