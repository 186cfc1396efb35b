import json

from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.ai_pool import diagnostics, logbook
from homeassistant.core import Context
from homeassistant.exceptions import HomeAssistantError
from tests.common import BUSY, SPENT, ask, ask_often, pool_of
from tools.callers import generate
from tools.stubs import Agent, Tasker


async def test_both_events_and_how_the_logbook_reads_them(hass):
    pool = await pool_of(hass, Tasker("a", BUSY), Tasker("b", "b", SPENT), name="Brain")
    failovers, exhaustions = (
        async_capture_events(hass, f"ai_pool_{e}") for e in ("failover", "exhausted")
    )
    await generate(pool, context=(context := Context()))
    await ask(pool)

    common = {"entry_id": pool.entry.entry_id, "pool": "Brain", "pool_type": "ai_task"}
    common["entity_id"] = pool.entity_id
    assert failovers[0].context is context
    assert failovers[0].data == common | {
        "member": "ai_task.a",
        "model": None,
        "kind": "capacity",
        "message": "Error code: 503",
        "attempt": 1,
        "description": "Brain moved on with the task “Porch” after a failed (capacity).",
    }
    assert len(failovers) == 2, "after the last member the pool did not move on"
    assert exhaustions[0].data == common | {
        "attempts": 2,
        "members": ["ai_task.b", "ai_task.a"],
        "description": "Brain got no answer to the task “Porch” from b (quota), a (capacity).",
    }

    describers = {}
    logbook.async_describe_events(
        hass, lambda _, name, describe: describers.update({name: describe})
    )
    entries = [describers[event.event_type](event) for event in (failovers[0], exhaustions[0])]
    assert [f"{entry['name']} {entry['message']}" for entry in entries] == [
        "Brain moved on after a failed (capacity)",
        "Brain got no answer (members asked: 2)",
    ]
    assert entries[0]["entity_id"] == pool.entity_id


async def test_a_call_with_nobody_to_ask_is_exhausted_in_any_language(hass):
    pool = await pool_of(hass, Agent("a"), limits=[{"daily_limit": 1, "hard_limit": True}])
    hass.config.language = "de"
    assert await ask_often(pool, 2) == ["a", None]
    (event,) = pool.exhaustions
    assert event["description"] == "Pool had no member that could take a request."
    assert (event["attempts"], event["members"]) == (0, [])


async def test_diagnostics_list_the_last_calls_and_nothing_leaks(hass, hass_storage, caplog):
    caplog.set_level("INFO")
    words, key = "The spare key is under the flowerpot", "sk-" + "x7" * 20
    leaky = Tasker("a", *["behind the shed"] * 24, HomeAssistantError(f"{key} refused '{words}'"))
    pool = await pool_of(hass, leaky, Tasker("b"), cooldown=1234)
    for _ in range(25):
        await generate(pool, words)
    await hass.async_block_till_done()

    data = await diagnostics.async_get_config_entry_diagnostics(hass, pool.entry)
    assert (len(data["last_calls"]), data["policy"]["cooldown"], data["today"]["calls"]) == (
        20,
        1234,
        25,
    )
    last = [
        (attempt["member"], attempt["outcome"]) for attempt in data["last_calls"][-1]["attempts"]
    ]
    assert last == [("ai_task.a", "failed"), ("ai_task.b", "answered")]

    await pool.reload()
    states = [state.attributes for state in hass.states.async_all()]
    log = [r.getMessage() for r in caplog.records if "ai_pool" in r.name and r.levelname != "DEBUG"]
    for place in (json.dumps(data), str(states), str(pool.failovers), str(hass_storage), str(log)):
        assert "refused" in place
        assert not any(secret in place for secret in ("flowerpot", "shed", "x7x7"))
