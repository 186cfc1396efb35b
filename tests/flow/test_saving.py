"""Saving loses nothing: no call, no other dialog's change, and no option of a later release."""

import asyncio

import pytest

from homeassistant.helpers import entity_registry as er
from tests.common import BROKEN, ask, pool_of
from tools.callers import settle
from tools.stubs import STUBS, Tasker

from .dialogs import budget, configure, open_options, reconfigure, stored, submit


@pytest.mark.parametrize("domain", STUBS)
async def test_a_running_call_goes_on_and_even_fails_over(hass, domain):
    first, second = STUBS[domain]("a", (saved := asyncio.Event(), BROKEN)), STUBS[domain]("b")
    pool = await pool_of(hass, first, second)
    call = asyncio.ensure_future(ask(pool))
    await settle()
    assert first.running

    form = await open_options(pool, "limits")
    typed = {"member_1": {}, "member_2": {"daily_limit": 9}}
    await hass.config_entries.options.async_configure(form["flow_id"], typed)
    async with pool.entry.setup_lock:
        saved.set()

    assert await call == "b"
    await settle()
    assert (pool.failures(first), pool.about(second)["rpd_remaining"]) == ({"transient": 1}, 8)


async def test_a_member_that_is_dropped_still_ends_its_call(hass):
    pool = await pool_of(hass, Tasker("a", (saved := asyncio.Event(), "a")), Tasker("b"))
    call = asyncio.ensure_future(ask(pool))
    await settle()
    await configure(pool, "members", members=["ai_task.b"])
    saved.set()
    assert (await call, await ask(pool)) == ("a", "b")


async def test_limits_reach_their_members_after_another_dialog_changed_the_list(hass):
    pool = await pool_of(hass, *map(Tasker, "abc"))
    await Tasker("d").join(hass)
    limits = await open_options(pool, "limits")
    await configure(pool, "members", members=["ai_task.d", "ai_task.c", "ai_task.a"], timeout=9)

    await submit(pool, limits, **{f"member_{n}": {"daily_limit": 10 * n} for n in (1, 2, 3)})

    assert (stored(pool, "name"), stored(pool, "daily_limit")) == (["d", "c", "a"], [0, 30, 10])
    assert pool.entry.options["timeout"] == 9


async def test_a_new_list_keeps_the_limits_that_were_saved_meanwhile(hass):
    pool = await pool_of(hass, *map(Tasker, "ab"))
    await Tasker("c").join(hass)
    members = await open_options(pool, "members")
    await configure(pool, "members", members=["ai_task.a", "ai_task.b", "ai_task.c"])
    await configure(pool, "limits", member_1={"weight": 2}, member_2={}, member_3={"weight": 3})
    keys = stored(pool, "key")

    await submit(pool, members, members=["ai_task.c", "ai_task.a"])

    assert (stored(pool, "weight"), stored(pool, "key")) == ([3, 2], [keys[2], keys[0]])


async def test_two_dialogs_of_one_page_each_save_what_was_changed_in_them(hass):
    pool = await pool_of(hass, Tasker("a"))
    first, second = await open_options(pool, "limits"), await open_options(pool, "limits")
    await submit(pool, first, member_1={"daily_limit": 20})
    await submit(pool, second, member_1={"rpm_limit": 5})
    assert (stored(pool, "daily_limit"), stored(pool, "rpm_limit")) == ([20], [5])


async def test_reconfigure_saves_on_top_too(hass):
    pool, flows = await pool_of(hass, Tasker("a")), hass.config_entries.flow
    form = await reconfigure(hass, pool.entry)
    await flows.async_configure(form["flow_id"], {"cooldown": 7})
    await configure(pool, "limits", member_1={"daily_limit": 20})
    await flows.async_configure(form["flow_id"], {"member_1": {"weight": 2}})
    await hass.async_block_till_done()
    assert pool.entry.options["cooldown"] == 7
    assert (stored(pool, "daily_limit"), stored(pool, "weight")) == ([20], [2])


@pytest.mark.parametrize("chosen", ["ba", "bz", "baz"])
async def test_a_member_that_got_a_new_entity_id_meanwhile_stays_one_member(hass, chosen):
    pool = await pool_of(hass, *map(Tasker, "ab"), limits=[{"daily_limit": 20}])
    form = await open_options(pool, "members")
    er.async_get(hass).async_update_entity("ai_task.a", new_entity_id="ai_task.z")
    await hass.async_block_till_done()

    await submit(pool, form, members=[f"ai_task.{name}" for name in chosen])

    assert stored(pool, "entity_id") == ["ai_task.b", "ai_task.z"]
    assert stored(pool, "daily_limit") == [0, 20]


async def test_the_options_of_a_later_release_stop_nothing_and_are_kept(hass):
    pool = await pool_of(hass, Tasker("a"), Tasker("b"))
    rows = [budget(1, "images"), budget(1, period="week"), {"amount": 1, "hours": 5}]
    members = [member | {"mood": 1, "budgets": rows} for member in pool.entry.options["members"]]
    options = pool.entry.options | {"members": members, "strategy": "cheapest", "colour": "red"}
    hass.config_entries.async_update_entry(pool.entry, options=options)
    await pool.reload()
    assert [await ask(pool), await ask(pool)] == ["a", "a"]

    await configure(pool, "limits", member_1={"budgets": rows}, member_2={"budgets": rows})
    assert pool.entry.options == options
    await configure(pool, "members", members=["ai_task.b", "ai_task.a"])
    assert (stored(pool, "mood"), pool.entry.options["colour"]) == ([1, 1], "red")
    assert (pool.entry.options["strategy"], await ask(pool)) == ("priority", "b")
