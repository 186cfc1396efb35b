import pytest

from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.helpers import device_registry as dr, entity_registry as er, translation
from homeassistant.helpers.json import json_bytes
from tests.common import LOCKED, ask, ask_often, pool_of
from tests.restarts import pool_named
from tools.providers import OLLAMA
from tools.stubs import STUBS, Agent, Speaker, Tasker

from .dialogs import (
    budget,
    configure,
    error_of,
    new_pool,
    open_options,
    reconfigure,
    section,
    suggested,
)


@pytest.mark.parametrize(
    ("domain", "own"),
    [
        ("ai_task", {"strategy": "round_robin", "timeout": 120, "max_wait": 120}),
        ("conversation", {"timeout": 60}),
        ("stt", {"audio_buffer_mb": 8}),
        ("tts", {}),
    ],
)
async def test_defaults(hass, domain, own):
    usual = {"members": [], "strategy": "priority", "cooldown": 60, "max_attempts": 12}
    form = await new_pool(hass, domain)
    assert form["data_schema"]({}) == usual | {"timeout": 30, "early_start": True} | own

    pool = await pool_of(hass, STUBS[domain]("a"), name="  Kitchen\nbrain ")
    (device,) = dr.async_entries_for_config_entry(dr.async_get(hass), pool.entry.entry_id)
    assert (pool.entity_id, pool.state.name) == (f"{domain}.kitchen_brain", "Kitchen brain")
    assert device.entry_type == "service"


async def test_a_pool_needs_a_name(hass):
    assert (await new_pool(hass, name=" "))["errors"] == {"name": "no_name"}


async def test_a_name_has_at_most_64_characters(hass):
    form = await new_pool(hass, "tts", "ä" * 65)
    assert form["errors"] == {"name": "name_too_long"}
    assert await error_of(hass, form) == "The name can have at most 64 characters."
    assert suggested(form["data_schema"]) == {"name": "ä" * 65, "pool_type": "tts"}
    assert (await new_pool(hass, name=f" {'ä' * 64} "))["step_id"] == "members"


async def test_bad_members_are_refused_and_nothing_is_lost(hass):
    members = [(await Tasker(f"m{n}").join(hass)).entity_id for n in range(13)]
    agent = await Agent("agent").join(hass)
    pool, registry = await pool_of(hass, members[0]), er.async_get(hass)
    options = dict(pool.entry.options)
    cases = [
        ("no_members", []),
        ("too_many_members", members),
        ("duplicate_member", [members[0], registry.async_get(members[0]).id]),
        ("pool_in_pool", [registry.async_get(pool.entity_id).id]),
        ("wrong_domain", [registry.async_get(agent.entity_id).id]),
        ("unknown_entity", ["ai_task.typo"]),
        ("unknown_entity", ["0" * 32]),
    ]
    for error, chosen in cases:
        result = await configure(pool, "members", members=chosen, cooldown=5)
        assert result["errors"] == {"base": error}
        assert suggested(result["data_schema"])["cooldown"] == 5
    assert pool.entry.options == options
    assert result["data_schema"].schema["members"].config["exclude_entities"] == [pool.entity_id]


@pytest.mark.parametrize(
    ("field", "value", "message"),
    [
        ("max_wait", 601, "Enter a number from 0 to 600."),
        ("timeout", 0, "Enter a number from 1 to 600."),
        ("max_attempts", 1.5, "Enter a whole number from 1 to 12."),
    ],
)
async def test_a_policy_number_out_of_range_is_explained_beside_it(hass, field, value, message):
    form = await configure(await pool_of(hass, Tasker("a")), "members", **{field: value})
    assert (list(form["errors"]), await error_of(hass, form)) == ([field], message)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ({"weight": 0}, "c: Weight must be a number from 0.1 to 100."),
        ({"daily_limit": 0.5}, "c: Requests a day must be a whole number from 0 to"),
        ({"daily_limit": 1e20}, "c: Requests a day must be a whole number from 0 to"),
        ({"rpm_limit": -1}, "c: Requests a minute must be a whole number from 0 to"),
        ({"wake": "light.hall"}, "c: Wake must be a button"),
        ({"wake": "button.pool_test_members"}, "its own pool"),
        ({"only_when": "binary_sensor.pool_problem"}, "its own pool"),
        ({"only_when": "0" * 32}, "does not exist"),
    ],
)
async def test_a_bad_limit_is_explained_at_its_section_and_nothing_is_lost(hass, typed, message):
    pool = await pool_of(hass, *map(Tasker, "abc"), limits=[{"only_when": "switch.box"}])
    options = pool.entry.options

    form = await configure(pool, "limits", member_1={"rpm_limit": 7}, member_2={}, member_3=typed)

    assert (list(form["errors"]), pool.entry.options) == (["member_3"], options)
    assert message in await error_of(hass, form)
    is_far_down = bool(typed.keys() & {"wake", "only_when"})  # Open, it would hide its error.
    assert [section(form, n).options["collapsed"] for n in (1, 2, 3)] == [True, True, is_far_down]
    first, third = (suggested(section(form, n).schema) for n in (1, 3))
    assert (first["rpm_limit"], first["only_when"]) == (7, None), "an emptied field stays empty"
    assert typed.items() <= third.items()
    assert json_bytes(third), "the form can be sent"


async def test_limits_counts_and_sensors_follow_their_member(hass):
    first, second = Tasker("a"), Tasker("b")
    pool = await pool_of(hass, first, second, limits=[{"daily_limit": 20}])
    await ask_often(pool, 2)
    sensor = pool.sensor("calls", first).entity_id

    await configure(pool, "limits", member_1={}, member_2={"daily_limit": 50})
    await configure(pool, "members", members=[second.entity_id, first.entity_id])

    assert await ask(pool) == "b"
    assert [pool.about(member)["rpd_remaining"] for member in (first, second)] == [18, 49]
    assert pool.sensor("calls", first).entity_id == sensor
    titles = (await open_options(pool, "limits"))["description_placeholders"]
    assert titles == {"member_1": "b", "member_2": "a"}


async def test_optional_fields_can_be_emptied(hass):
    typed = {"voice": "amy", "only_when": "switch.box", "wake": "script.box"}
    typed["budgets"] = [budget(5)]
    pool = await pool_of(hass, Speaker("a"), limits=[typed])

    async def shown():
        form = await open_options(pool, "limits")
        return {k: v for k, v in suggested(section(form, 1).schema).items() if v}

    assert await shown() == typed
    await configure(pool, "limits", member_1={})
    assert await shown() == {}


async def test_a_dropped_member_takes_its_sensors_and_counts(hass):
    dropped, kept = Tasker("a"), Tasker("b")
    limits = [{"daily_limit": 5, "budgets": [budget(5)]}]
    await ask(pool := await pool_of(hass, dropped, kept, limits=limits))
    await configure(pool, "members", members=[kept.entity_id])
    assert {e.entity_id for e in pool.registered("sensor") + pool.registered("switch")} == {
        "sensor.pool_fallback_rate",
        "sensor.pool_b_calls",
        "sensor.pool_b_latency",
        "sensor.pool_b_status",
        "switch.pool_b_enabled",
    }
    await configure(pool, "members", members=[kept.entity_id, dropped.entity_id])
    assert pool.about(dropped)["requests_today"] == 0


async def test_saving_unchanged_options_readmits(hass):
    await ask(pool := await pool_of(hass, Tasker("a", LOCKED)))
    await configure(pool, "members")
    assert pool.statuses() == ["healthy"]


async def test_reconfigure_walks_both_pages(hass):
    old, new, flows = Tasker("a"), await Tasker("b").join(hass), hass.config_entries.flow
    pool = await pool_of(hass, old, limits=[{"daily_limit": 20}])

    form = await reconfigure(hass, pool.entry)
    form = await flows.async_configure(form["flow_id"], {"members": [new.entity_id, old.entity_id]})
    done = await flows.async_configure(
        form["flow_id"], {"member_1": {"rpm_limit": 5}, "member_2": {}}
    )
    await hass.async_block_till_done()

    assert (done["reason"], await ask(pool)) == ("reconfigure_successful", "b")
    assert (pool.about(new)["rpm_limit"], pool.about(old)["daily_limit"]) == (5, 20)


async def test_members_of_the_same_name_can_be_told_apart(hass):
    pool = await pool_of(hass, *(Tasker(key, _attr_name="Gemini") for key in "ab"), Tasker("c"))
    assert (await open_options(pool, "limits"))["description_placeholders"] == {
        "member_1": "Gemini (ai_task.a)",
        "member_2": "Gemini (ai_task.b)",
        "member_3": "c",
    }


async def test_the_members_page_says_who_is_disabled_and_how_to_bring_it_back(hass, providers):
    box = await providers.add(OLLAMA, "Box", ["ai_task"])
    pool = await pool_of(hass, box.entities["ai_task"], Tasker("b"))
    assert (await open_options(pool, "members"))["description_placeholders"] == {"note": ""}

    await hass.config_entries.async_set_disabled_by(box.entry.entry_id, ConfigEntryDisabler.USER)

    note = (await open_options(pool, "members"))["description_placeholders"]["note"]
    assert "not asked: Box." in note
    assert "enable its integration" in note
    assert (await configure(pool, "members", cooldown=5))["type"] == "create_entry"
    assert pool.sensor("status", "ai_task.box").attributes["reason"] == "not_loaded"


async def test_a_pool_can_be_configured_while_the_integration_is_not_set_up(boot):
    async with boot() as (hass, _):
        entry_id = (await pool_of(hass, Tasker("a"))).entry.entry_id
        await hass.config_entries.async_set_disabled_by(entry_id, ConfigEntryDisabler.USER)

    async with boot(Tasker("a")) as (hass, _):
        # The test plugin keeps translations from one Home Assistant to the next.
        cache = hass.data[translation.TRANSLATION_FLATTEN_CACHE]
        cache.cache_data = type(cache.cache_data)({}, {})
        assert "ai_pool" not in hass.config.components
        saved = await configure(pool_named(hass, "Pool"), "limits", member_1={"daily_limit": 9})
        assert saved["data"]["members"][0]["daily_limit"] == 9
