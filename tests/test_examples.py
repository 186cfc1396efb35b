"""The docs' examples and the blueprint do what the docs say."""

import asyncio
import re
import shutil

import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import parse_yaml
from tools.providers import GEMINI
from tools.standins import Reply
from tools.stubs import Tasker

from .common import BROKEN, ROOT, SPENT, ask, pool_of

BLOCKS = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/examples.md").read_text(), re.DOTALL)
HOSTILE = "![x](http://a.example) <b>{{ 1 }}|"


@pytest.fixture
async def automate(hass, tmp_path):
    shutil.copytree(ROOT / "blueprints", tmp_path / "blueprints")

    async def automate(*automations):
        assert await async_setup_component(hass, "automation", {"automation": list(automations)})
        await hass.async_block_till_done()
        assert [s.state for s in hass.states.async_all("automation")] == ["on"] * len(automations)

    yield automate
    await hass.services.async_call("automation", "turn_off", {"entity_id": "all"}, blocking=True)


async def test_every_example_runs(clock, hass, automate):
    members = Tasker("a", SPENT), Tasker("b", "Ding dong", SPENT)
    camera = await pool_of(hass, *members, name="Camera")
    sent = async_mock_service(hass, "notify", "send_message")
    await automate(*map(parse_yaml, BLOCKS))

    hass.states.async_set("binary_sensor.doorbell", "on")
    await clock.advance(1)
    await ask(camera)
    await clock.advance(601)
    no_answer = "Camera got no answer to the task “Porch” from b (quota), a (quota)."
    assert sorted(call.data["message"] for call in sent) == [
        no_answer,
        no_answer,
        "Camera moved on with the task “Doorbell” after a failed (quota).",
        "Camera moved on with the task “Porch” after b failed (quota).",
        "Ding dong",
        "a is exhausted. b is exhausted.",
    ]

    hass.states.async_set("input_button.topped_up", "pressed")
    await clock.advance(1)
    assert camera.statuses() == ["healthy", "healthy"]
    idle = [
        s.name for s in hass.states.async_all("automation") if not s.attributes["last_triggered"]
    ]
    assert idle == ["The month's budget will not last"], "the next test runs that one"


async def test_the_monthly_cap_warns_when_it_will_not_last(clock, hass, automate, providers):
    account = await providers.add(GEMINI, "Paid", ["ai_task"], model="gemini-2.5-flash")
    account.script.script(Reply(tokens=(100, 400_000)))
    cap = {"standby": True, "budgets": [{"amount": 5, "counts": "usd", "period": "month"}]}
    camera = await pool_of(hass, account.entities["ai_task"], name="Camera", limits=[cap])
    sent = async_mock_service(hass, "notify", "send_message")
    await automate(*(parse_yaml(block) for block in BLOCKS if "runs_out_at" in block))

    counts = []
    for _ in range(3):  # A dollar each, nine and a half days into March.
        await ask(camera)
        await hass.async_block_till_done()
        counts.append(len(sent))
    assert counts == [0, 1, 1]
    assert sent[0].data["message"] == "At this pace the budget runs out on 2027-03-24."


async def test_the_blueprint_watches_one_pool_keeps_quiet_and_escapes(clock, hass, automate):
    watched = await pool_of(hass, Tasker("a", BROKEN), name=HOSTILE)
    other = await pool_of(hass, Tasker("b", BROKEN))
    shown = async_mock_service(hass, "persistent_notification", "create")
    given = {"pool": watched.entry.entry_id}
    await automate({"use_blueprint": {"path": "ai_pool/pool_exhausted.yaml", "input": given}})

    counts = []
    for pool, seconds in ((other, 1), (watched, 1790), (watched, 20), (watched, 1)):
        await ask(pool)
        await clock.advance(seconds)
        counts.append(len(shown))
    assert counts == [0, 1, 1, 2]
    assert shown[0].data["message"].startswith(r"!\[x\](http\://a.example) \<b\>{{ 1 }}\| got no")


async def test_the_blueprint_keeps_quiet_about_each_pool_by_itself(clock, hass, automate):
    pools = [await pool_of(hass, Tasker(name, BROKEN), name=name) for name in ("one", "two")]
    sent = async_mock_service(hass, "notify", "send_message")
    notify = {"action": "notify.send_message", "data": {"message": "{{ trigger.event.data.pool }}"}}
    given = {"notify": [notify]}
    await automate({"use_blueprint": {"path": "ai_pool/pool_exhausted.yaml", "input": given}})

    await asyncio.gather(*map(ask, pools * 3))
    await clock.advance(1)
    assert sorted(call.data["message"] for call in sent) == ["one", "two"]


def test_every_link_in_the_docs_leads_somewhere():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for path, anchor in re.findall(r"\]\((?!https:)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.MULTILINE)
                assert anchor in [heading.replace(" ", "-") for heading in headings], page.name
