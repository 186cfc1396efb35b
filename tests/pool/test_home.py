"""How pools start and end, and the entries that are no pools."""

import asyncio

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from homeassistant.config_entries import ConfigEntryDisabler, ConfigEntryState
from homeassistant.const import EVENT_HOMEASSISTANT_STOP
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from tests.common import ask, causes, pool_of, repairs
from tests.flow.dialogs import reconfigure
from tools.callers import generate, settle
from tools.stubs import SILENT, Tasker

THEIRS = {"pool_type": "ai_task", "members": [{"entity_id": "ai_task.a", "daily_limit": 0}]}


@pytest.mark.parametrize(
    ("version", "options", "state"),
    [
        (1, {}, ConfigEntryState.SETUP_ERROR),
        (1, {"members": THEIRS["members"]}, ConfigEntryState.SETUP_ERROR),
        (2, {}, ConfigEntryState.MIGRATION_ERROR),
    ],
)
async def test_another_integrations_entry_is_explained_and_left_untouched(
    clock, hass, hass_storage, version, options, state
):
    entry = MockConfigEntry(
        domain="ai_pool", title="[Theirs]", data=THEIRS, options=options, version=version
    )
    entry.add_to_hass(hass)
    sensor = er.async_get(hass).async_get_or_create("sensor", "ai_pool", "x", config_entry=entry)
    store = hass_storage[f"ai_pool.{entry.entry_id}"] = {"version": 1, "data": {"theirs": 1}}

    assert await ask(await pool_of(hass, Tasker("a"))) == "a", "a pool works beside it"

    (issue,) = await repairs(hass)
    assert (entry.state, issue.translation_placeholders) == (state, {"pools": "(Theirs)"})
    assert entry.error_reason_translation_key == ("foreign_entry" if version == 1 else None)
    assert (await reconfigure(hass, entry))["reason"] == "foreign_entry"
    configure = await hass.config_entries.options.async_init(entry.entry_id)
    assert configure["reason"] == "foreign_entry"
    await clock.advance(11)
    assert (entry.data, entry.options, entry.version) == (THEIRS, options, version)
    assert er.async_entries_for_config_entry(er.async_get(hass), entry.entry_id) == [sensor]
    assert hass_storage[f"ai_pool.{entry.entry_id}"] is store

    await hass.config_entries.async_remove(entry.entry_id)
    assert await causes(hass) == []


@pytest.mark.parametrize("end", ["disabled", "deleted", "shutdown"])
# Home Assistant's chat sessions set a timer when a task ends, even during a shutdown.
@pytest.mark.parametrize("expected_lingering_timers", [True])
async def test_a_pool_that_ends_ends_its_calls(hass, end, expected_lingering_timers):
    pool = await pool_of(hass, member := Tasker("a", SILENT))
    call = asyncio.ensure_future(generate(pool))
    await settle()
    entries, entry_id = hass.config_entries, pool.entry.entry_id

    if end == "disabled":
        await entries.async_set_disabled_by(entry_id, ConfigEntryDisabler.USER)
    elif end == "deleted":
        await entries.async_remove(entry_id)
    else:
        hass.bus.async_fire(EVENT_HOMEASSISTANT_STOP)

    with pytest.raises(HomeAssistantError, match="Pool was stopped"):
        await call
    await settle()
    assert (member.running, pool.exhaustions) == (0, [])


async def test_deleting_a_disabled_pool_deletes_its_store(hass, hass_storage):
    await ask(pool := await pool_of(hass, Tasker("a")))
    entries, entry_id = hass.config_entries, pool.entry.entry_id
    await entries.async_set_disabled_by(entry_id, ConfigEntryDisabler.USER)
    await hass.async_block_till_done()
    assert f"ai_pool.{entry_id}" in hass_storage
    await entries.async_remove(entry_id)
    assert f"ai_pool.{entry_id}" not in hass_storage
