import copy
import json
from pathlib import Path

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from tests.common import BUSY, LOCKED, SPENT, ask, pool_of, restart
from tools.pools import Pool
from tools.stubs import Tasker


def key(pool):
    return f"ai_pool.{pool.entry.entry_id}"


async def troubled_pool(hass):
    members = Tasker("a", SPENT), Tasker("b", BUSY), Tasker("c", LOCKED), Tasker("d")
    await ask(pool := await pool_of(hass, *members))
    return pool, members


async def test_a_restart_keeps_everything_and_a_reload_readmits(clock, hass):
    pool, members = await troubled_pool(hass)
    before = [pool.about(member) for member in members]

    await restart(pool)
    assert [pool.about(member) for member in members] == before
    assert pool.sensor("fallback_rate").state == "100.0"

    await pool.reload()
    assert pool.statuses() == ["exhausted", "cooling", "healthy", "healthy"]
    assert pool.state.attributes["last_member"] == "ai_task.d"


async def test_steady_traffic_is_written_every_ten_seconds(clock, hass, hass_storage):
    pool = await pool_of(hass, Tasker("a"))
    stored = []
    for _ in range(40):
        await ask(pool)
        await clock.advance(1)
        stored.append(
            hass_storage.get(key(pool), {"data": {"pool": {}}})["data"]["pool"].get("calls", 0)
        )
    assert len(set(stored)) <= 5
    assert max(made - kept for made, kept in enumerate(stored, 1)) <= 10


async def test_a_disable_is_written_at_once(clock, hass, hass_storage):
    pool, _ = await troubled_pool(hass)
    await clock.advance(0.01)
    assert any(usage["disabled"] for usage in hass_storage[key(pool)]["data"]["members"].values())


@pytest.mark.parametrize(
    "damage",
    [
        lambda store: store.update(version=99),
        lambda store: store.update(version=0),
        lambda store: store.update(data=[1]),
        lambda store: store["data"].update(members="nonsense"),
    ],
)
async def test_a_damaged_store_never_stops_a_pool(hass, hass_storage, damage):
    await ask(pool := await pool_of(hass, member := Tasker("a")))
    await restart(pool, lambda: damage(hass_storage[key(pool)]))
    assert await ask(pool) == "a"
    assert pool.about(member)["requests_today"] == 1


@pytest.mark.parametrize(
    "damage",
    [{"day": None}, {"window": [{}]}, {"cooldown_until": 1e300}, {"offer": {"features": [{}]}}],
)
async def test_one_damaged_record_costs_the_others_nothing(hass, hass_storage, damage):
    pool, _ = await troubled_pool(hass)
    await restart(
        pool, lambda: next(iter(hass_storage[key(pool)]["data"]["members"].values())).update(damage)
    )
    assert pool.statuses() == ["healthy", "cooling", "disabled", "healthy"]


async def test_a_store_that_names_no_last_member_opens_whole(hass, hass_storage):
    pool, _ = await troubled_pool(hass)
    await restart(pool, lambda: hass_storage[key(pool)]["data"].pop("last_member"))
    assert pool.statuses() == ["exhausted", "cooling", "disabled", "healthy"]
    assert pool.state.attributes["last_member"] is None


async def test_removing_a_pool_removes_its_store_for_good(clock, hass, hass_storage):
    pool, _ = await troubled_pool(hass)
    await clock.advance(11)
    assert key(pool) in hass_storage
    await ask(pool)
    await hass.config_entries.async_remove(pool.entry.entry_id)
    await clock.advance(11)
    assert key(pool) not in hass_storage


VERSION_1 = json.loads((Path(__file__).parents[1] / "usage/version_1.json").read_text())


async def test_what_version_1_stored_opens_whole(clock, hass, hass_storage):
    """`version_1.json` never changes: a new format comes with a migration and a file of its own."""
    member = await Tasker("a").join(hass)
    entry = MockConfigEntry(domain="ai_pool", entry_id="first", title="Pool", **VERSION_1["entry"])
    entry.add_to_hass(hass)
    hass_storage["ai_pool.first"] = copy.deepcopy(VERSION_1["store"])
    assert await hass.config_entries.async_setup(entry.entry_id)

    about = Pool(hass, entry).about(member)
    assert (about["status"], about["rpd_remaining"], about["failures_quota"]) == ("disabled", 13, 1)
    await hass.config_entries.async_unload(entry.entry_id)
    assert hass_storage["ai_pool.first"]["data"] == VERSION_1["store"]["data"]
