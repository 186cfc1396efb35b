import pytest

from homeassistant.core import Context
from homeassistant.exceptions import ServiceValidationError, Unauthorized
from tests.common import BUSY, LOCKED, SPENT, ask, ask_often, pool_of
from tests.routing.common import draw, painter, save
from tools.providers import GEMINI, OLLAMA, OPEN_ROUTER
from tools.standins.script import Reply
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
    assert (voice.about(agent)["shared_with"], voice.about(agent)["rpd_remaining"]) == ([], 2)


async def test_what_a_dropped_member_spent_stays_spent(hass):
    member, limits = Tasker("a"), [{"daily_limit": 2, "hard_limit": True}]
    await ask_often(old := await pool_of(hass, member, spare := Tasker("b")), 2)
    await save(old, "members", members=[spare.entity_id])
    new = await pool_of(hass, member, limits=limits)
    assert (await ask(new), new.about(member)["requests_today"]) == (None, 0)


async def test_the_limit_of_a_minute_counts_the_requests_of_other_pools(clock, hass):
    member = Tasker("a")
    limited = await pool_of(hass, member, Tasker("b"), limits=[{"rpm_limit": 3}])
    await ask_often(await pool_of(hass, member), 2)
    assert limited.about(member)["rpm_remaining"] == 1
    assert await ask_often(limited, 2) == ["a", "b"]
    await clock.advance(61)
    assert await ask(limited) == "a"


@pytest.mark.parametrize(
    ("refusal", "statuses"),
    [
        ("quota", ["exhausted", "exhausted", "healthy"]),
        ("capacity", ["cooling", "cooling", "healthy"]),
        ("upstream", ["cooling", "healthy", "healthy"]),
    ],
)
async def test_free_models_share_one_allowance_but_not_an_overload(
    hass, providers, refusal, statuses
):
    account = await providers.add(OPEN_ROUTER, "router", ["ai_task"], model="maker/small:free")
    others = [await providers.add_model(account, "ai_task", m) for m in ("maker/big:free", "paid")]
    members = [each.entities["ai_task"] for each in (account, *others)]
    pool = await pool_of(hass, *members, limits=[{"daily_limit": 50}] * 3, max_attempts=1)
    account.script.script(Reply(), Reply(refusal=refusal))
    await ask_often(pool, 2)
    assert [pool.about(member)["rpd_remaining"] for member in members] == [48, 48, 50]
    assert (pool.statuses(), pool.about(members[0])["shared_with"]) == (statuses, [members[1]])


@pytest.mark.parametrize(
    ("domain", "model", "hour"), [(GEMINI, "flash", 9), (OPEN_ROUTER, "small:free", 1)]
)
async def test_a_daily_limit_follows_the_providers_day(clock, hass, providers, domain, model, hour):
    member = (await providers.add(domain, "free", ["ai_task"], model=model)).entities["ai_task"]
    await ask(pool := await pool_of(hass, member, limits=[{"daily_limit": 1}]))
    assert pool.about(member)["exhausted_until"] == f"2027-03-11T0{hour}:00:00+01:00"

    clock.freezer.move_to(f"2027-03-11 0{hour - 1}:59:50+01:00")
    for status, left, seconds in (("exhausted", 0, 5), ("healthy", 1, 6)):
        await clock.advance(seconds)
        about = pool.about(member)
        assert (about["status"], about["rpd_remaining"], about["remaining"]) == (status, left, left)
        assert about["requests_today"] == 0


@pytest.mark.parametrize(
    ("refusal", "status"), [(SPENT, "healthy"), (BUSY, "healthy"), (LOCKED, "disabled")]
)
async def test_a_refused_image_holds_only_for_images_unless_it_is_the_key(hass, refusal, status):
    first, second = painter("a", refusal, "a"), painter("b")
    pool = await pool_of(hass, first, second)
    assert [await draw(pool) for _ in range(2)] == [True, True]
    assert (pool.statuses()[0], len(first.asked)) == (status, 1)
    assert await ask(pool) == ("a" if status == "healthy" else "b")
    await draw(pool)
    assert pool.state.attributes["last_member"] == second.entity_id, "text ended the image's wait"
    await pool.reset()
    await draw(pool)
    assert pool.state.attributes["last_member"] == first.entity_id


async def test_a_connection_that_was_never_made_is_not_counted(hass, providers):
    account = await providers.add(OLLAMA, "study", ["ai_task"], own_port=True)
    budget = {"amount": 2, "counts": "requests", "period": "day"}
    limits = [{"daily_limit": 2, "rpm_limit": 2, "budgets": [budget]}]
    await ask(pool := await pool_of(hass, member := account.entities["ai_task"], limits=limits))
    counted = dict(pool.about(member))
    await account.server.stop()

    assert (await ask(pool), pool.failures(member)) == (None, {"transient": 1})
    for name in ("status", "requests_today", "rpd_remaining", "rpm_remaining", "input_chars_today"):
        assert pool.about(member)[name] == counted[name]
    assert pool.sensor("budget_requests_day", member).state == "1"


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
