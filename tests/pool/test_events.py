import json

from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.ai_pool import diagnostics, logbook
from homeassistant.core import Context, Event
from homeassistant.exceptions import HomeAssistantError
from tests.common import BUSY, INTEGRATION, SPENT, ask, ask_often, pool_of
from tools.callers import generate
from tools.stubs import Agent, Tasker


def in_logbook(hass, *events):
    describers = {}
    logbook.async_describe_events(
        hass, lambda _, name, describe: describers.update({name: describe})
    )
    entries = [describers[event.event_type](event) for event in events]
    assert [entry["entity_id"] for entry in entries] == [e.data["entity_id"] for e in events]
    return [f"{entry['name']} {entry['message']}" for entry in entries]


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
        "late": False,
        "description": "Brain moved on with the task “Porch” after a failed (capacity).",
    }
    assert len(failovers) == 2, "after the last member the pool did not move on"
    assert exhaustions[0].data == common | {
        "attempts": 2,
        "members": ["ai_task.b", "ai_task.a"],
        "kinds": {"ai_task.b": "quota", "ai_task.a": "capacity"},
        "description": "Brain got no answer to the task “Porch” from b (quota), a (capacity).",
    }

    assert in_logbook(hass, failovers[0], exhaustions[0]) == [
        "Brain moved on after a failed (capacity)",
        "Brain got no answer from b (quota), a (capacity)",
    ]


async def test_an_event_tells_when_a_standby_answers(hass):
    members = Tasker("a", "a", BUSY), Tasker("paid", "paid", BUSY)
    pool = await pool_of(hass, *members, limits=[{}, {"standby": True}])
    events = async_capture_events(hass, "ai_pool_standby")
    await ask(pool)
    await generate(pool, context=(context := Context()))
    await ask(pool)

    (event,) = events
    assert event.context is context
    assert event.data == {
        "entry_id": pool.entry.entry_id,
        "entity_id": pool.entity_id,
        "pool": "Pool",
        "pool_type": "ai_task",
        "member": "ai_task.paid",
        "model": None,
        "description": "Pool used the standby paid for the task “Porch”.",
    }
    assert in_logbook(hass, event) == ["Pool was answered by the standby paid"]


async def test_a_failure_after_the_answer_is_told_as_such(clock, hass):
    pool = await pool_of(hass, Tasker("a", (40, BUSY)), Tasker("b"))
    events = async_capture_events(hass, "ai_pool_failover")
    assert ((await clock.time(ask(pool)))[0], events) == ("b", [])
    await clock.advance(40)

    (event,) = events
    assert "after Pool had stopped waiting for it" in event.data["description"]
    assert in_logbook(hass, event) == [
        "Pool had already stopped waiting for a, which then failed (capacity)"
    ]


async def test_the_logbook_reads_the_events_of_an_earlier_release_and_of_a_deleted_pool(hass):
    await pool_of(hass, Tasker("a"))
    data = {"entry_id": "deleted", "entity_id": "ai_task.old", "pool": "Old"}
    failover = Event("ai_pool_failover", data | {"member": "ai_task.x", "kind": "auth"})
    exhausted = Event("ai_pool_exhausted", data | {"attempts": 1, "members": ["ai_task.x"]})
    assert in_logbook(hass, failover, exhausted) == [
        "Old moved on after ai_task.x failed (auth)",
        "Old got no answer",
    ]


async def test_sentences_are_in_the_homes_new_language_and_fields_are_not(boot):
    async with boot() as (hass, _):
        pool = await pool_of(hass, Tasker("a", BUSY))
        await hass.config.async_update(language="de")
        await hass.async_block_till_done()
        await ask(pool)
    german = json.loads((INTEGRATION / "translations/de.json").read_bytes())["common"]
    (event,) = pool.exhaustions
    assert event["description"] == german["exhausted"].format(
        pool="Pool",
        request=german["task"].format(name="Porch"),
        failures=f"a ({german['kind_capacity']})",
    )
    assert event["kinds"] == {"ai_task.a": "capacity"}


async def test_a_call_with_nobody_to_ask_is_exhausted_also_in_a_language_with_no_translation(hass):
    pool = await pool_of(hass, Agent("a"), limits=[{"daily_limit": 1, "hard_limit": True}])
    hass.config.language = "eo"
    assert await ask_often(pool, 2) == ["a", None]
    (event,) = pool.exhaustions
    assert event["description"] == "Pool had no member that could take a request."
    assert (event["attempts"], event["members"]) == (0, [])


async def test_diagnostics_list_the_last_calls_and_nothing_leaks(hass, hass_storage, caplog):
    caplog.set_level("INFO")
    words, key = "The spare key is under the flowerpot", "sk-" + "x7" * 20
    leaky = Tasker("a", *["behind the shed"] * 54, HomeAssistantError(f"{key} refused '{words}'"))
    pool = await pool_of(hass, leaky, Tasker("b"), cooldown=1234)
    for _ in range(55):
        await generate(pool, words)
    await hass.async_block_till_done()

    data = await diagnostics.async_get_config_entry_diagnostics(hass, pool.entry)
    assert (len(data["last_calls"]), data["policy"]["cooldown"], data["today"]["calls"]) == (
        50,
        1234,
        55,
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


async def test_a_past_call_says_who_was_passed_over_and_how_long_it_waited(clock, hass):
    members = Tasker("off"), Tasker("mute", _attr_supported_features=0), Tasker("a"), Tasker("z")
    limits = [{}, {}, {"rpm_limit": 1}, {"only_when": "switch.none"}]
    pool = await pool_of(hass, *members, limits=limits, max_wait=120)
    await pool.switch("ai_task.off", "off")
    await clock.time(ask_often(pool, 2))

    data = await diagnostics.async_get_config_entry_diagnostics(hass, pool.entry)
    assert [round(call["waited"]) for call in data["last_calls"]] == [0, 60]
    assert data["last_calls"][-1]["skipped"] == [
        {"member": "ai_task.off", "reason": "switched_off"},
        {"member": "ai_task.mute", "reason": "cannot"},
    ]

    await hass.config_entries.async_unload(pool.entry.entry_id)
    await hass.async_block_till_done()
    data = await diagnostics.async_get_config_entry_diagnostics(hass, pool.entry)
    assert data == {"state": "not_loaded"}
