import pytest

from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from tests.common import BUSY, SPENT, ask, ask_often, pool_of
from tools.providers import OLLAMA
from tools.stubs import Tasker


async def test_a_hard_limit_in_one_pool_keeps_a_reserve_for_another(hass, providers):
    account = await providers.add(OLLAMA, "shared", ["ai_task", "conversation"])
    other = await providers.add(OLLAMA, "other", ["conversation"])
    task, agent = account.entities["ai_task"], account.entities["conversation"]
    camera = await pool_of(hass, task, limits=[{"daily_limit": 3, "hard_limit": True}])
    voice = await pool_of(
        hass, agent, other.entities["conversation"], limits=[{"daily_limit": 5}] * 2
    )

    await ask(voice)
    assert await ask_often(camera, 3) == ["Hello from shared"] * 2 + [None]
    about = voice.about(agent)
    assert (about["requests_today"], about["rpd_remaining"], about["shared_with"]) == (1, 2, [task])
    assert voice.about(other.entities["conversation"])["rpd_remaining"] == 5

    await hass.config_entries.async_unload(camera.entry.entry_id)
    assert voice.about(agent)["rpd_remaining"] == 2, "what an unloaded pool spent is still spent"
    await hass.config_entries.async_remove(camera.entry.entry_id)
    assert voice.about(agent)["shared_with"] == []


@pytest.mark.parametrize(("refusal", "status"), [(SPENT, "exhausted"), (BUSY, "cooling")])
async def test_a_mark_a_reset_and_a_success_reach_every_pool_of_a_member(hass, refusal, status):
    member = Tasker("a", refusal, refusal, "a")
    one, two = await pool_of(hass, member), await pool_of(hass, member)
    for clear in (two.reset, lambda: ask(two)):
        await ask(one)
        assert two.statuses() == [status]
        await clear()
        assert one.statuses() == ["healthy"]


async def test_only_clearing_the_counters_gets_past_a_daily_limit(hass):
    limits = [{"daily_limit": 1, "hard_limit": True}] * 2
    pool = await pool_of(hass, Tasker("a"), Tasker("b"), limits=limits)
    await ask_often(pool, 2)
    await pool.reset()
    assert pool.statuses() == ["exhausted", "exhausted"]
    await pool.reset(member="ai_task.b", clear_counters=True)
    assert pool.statuses() == ["exhausted", "healthy"]


async def test_reset_refuses_strangers(hass, hass_read_only_user):
    pool = await pool_of(hass, Tasker("a"))
    with pytest.raises(ServiceValidationError, match=r"ai_task\.b is not a member of Pool"):
        await pool.reset(member="ai_task.b")
    with pytest.raises(ServiceValidationError):
        await pool.reset(pool="no such pool")
    context, data = Context(user_id=hass_read_only_user.id), {"pool": pool.entry.entry_id}
    with pytest.raises(Unauthorized):
        await hass.services.async_call("ai_pool", "reset_member", data, True, context)
