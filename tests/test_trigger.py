import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.core import Context
from homeassistant.helpers import area_registry as ar, device_registry as dr
from homeassistant.setup import async_setup_component
from tools.callers import generate
from tools.stubs import Tasker

from .common import UNABLE, ask, pool_of


async def automate(hass, name, config, **fields):
    """Return the actions of an automation, which get the given templates."""
    actions = async_mock_service(hass, "test", "note")
    automation = {
        "triggers": {"trigger": f"ai_pool.{name}", **config},
        "actions": {"action": "test.note", "data": fields},
        "mode": "parallel",
    }
    assert await async_setup_component(hass, "automation", {"automation": automation})
    return actions


@pytest.mark.parametrize(
    ("name", "seen", "fields"),
    [
        ("failover", "failovers", ["member", "model", "kind", "message", "attempt"]),
        ("exhausted", "exhaustions", ["attempts", "members", "kinds"]),
        ("standby", "standbys", ["member", "model"]),
    ],
)
async def test_a_trigger_has_its_events_fields_for_its_own_pool(hass, name, seen, fields):
    members = Tasker("a", UNABLE), Tasker("b", "b", "b", UNABLE)
    limits = [{}, {"standby": True}]
    pool, other = [await pool_of(hass, *members, name=n, limits=limits) for n in ("Pool", "Other")]
    fields = [*fields, "entry_id", "entity_id", "pool", "pool_type", "description"]
    templates = {f"its_{field}": f"{{{{ trigger.{field} }}}}" for field in fields}
    actions = await automate(hass, name, {"target": {"entity_id": pool.entity_id}}, **templates)

    for target in (pool, other) * 2:
        await ask(target)
    await hass.async_block_till_done()

    expected = [{f"its_{field}": event[field] for field in fields} for event in getattr(pool, seen)]
    assert [action.data for action in actions] == expected != []


async def test_a_target_may_be_an_area_that_the_pool_enters_later(hass):
    pool = await pool_of(hass, Tasker("a", UNABLE), Tasker("b"))
    area = ar.async_get(hass).async_create("Attic")
    actions = await automate(hass, "failover", {"target": {"area_id": area.id}})
    await ask(pool)

    dr.async_get(hass).async_update_device(pool.registered("ai_task")[0].device_id, area_id=area.id)
    await pool.reload()
    await generate(pool, context=(context := Context()))
    await hass.async_block_till_done()

    assert [action.context.parent_id for action in actions] == [context.id]


async def test_with_no_target_it_is_for_all_pools_and_each_has_its_own_quiet_period(clock, hass):
    pools = [await pool_of(hass, Tasker(name, UNABLE), name=name.title() * 2) for name in "ab"]
    config = {"options": {"quiet_period": {"minutes": 1}}}
    actions = await automate(hass, "exhausted", config, pool="{{ trigger.pool }}")
    for seconds in (59, 2, 0):
        for pool in pools:
            await ask(pool)
        await clock.advance(seconds)
    assert [action.data["pool"] for action in actions] == ["AA", "BB"] * 2
