import pytest

from homeassistant.config_entries import ConfigEntryDisabler
from tests.common import BUSY, LOCKED, SPENT, ask, ask_often, pool_of, restart
from tests.flow.dialogs import budget, configure
from tests.restarts import pool_named
from tools.providers import OLLAMA
from tools.stubs import Tasker

ALLOWANCES = "ai_pool.allowances"
LIMITED = {"daily_limit": 5}
TROUBLED = ["exhausted", "cooling", "disabled", "healthy"]


def key(pool):
    return f"ai_pool.{pool.entry.entry_id}"


async def troubled_pool(hass):
    members = Tasker("a", SPENT), Tasker("b", BUSY), Tasker("c", LOCKED), Tasker("d")
    await ask(pool := await pool_of(hass, *members))
    return pool, members


async def test_a_restart_keeps_everything_and_a_reload_readmits(clock, boot):
    async with boot() as (hass, _):
        pool, members = await troubled_pool(hass)
        before = [pool.about(member) for member in members]

    async with boot(*map(Tasker, "abcd")) as (hass, _):
        pool = pool_named(hass, "Pool")
        assert [pool.about(member) for member in members] == before
        assert (pool.statuses(), pool.sensor("fallback_rate").state) == (TROUBLED, "100.0")

        await pool.reload()
        assert pool.statuses() == ["exhausted", "cooling", "healthy", "healthy"]
        assert pool.state.attributes["last_member"] == "ai_task.d"


@pytest.mark.parametrize("fate", ["deleted", "disabled", "drops the member"])
async def test_what_a_pool_spent_stays_spent_without_it(clock, boot, fate):
    limits = [{"daily_limit": 3, "hard_limit": True, "budgets": [budget(10, period="month")]}]
    async with boot(Tasker("a"), Tasker("b")) as (hass, _):
        await ask_often(old := await pool_of(hass, "ai_task.a", name="Old"), 2)
        entries, entry_id = hass.config_entries, old.entry.entry_id
        if fate == "deleted":
            await entries.async_remove(entry_id)
        elif fate == "disabled":
            await entries.async_set_disabled_by(entry_id, ConfigEntryDisabler.USER)
        else:
            await configure(old, "members", members=["ai_task.b"])

    async with boot(Tasker("a"), Tasker("b")) as (hass, _):
        pool = await pool_of(hass, "ai_task.a", limits=limits)
        assert pool.about("ai_task.a")["requests_today"] == 0
        assert await ask_often(pool, 2) == ["a", None]
        assert pool.sensor("budget_requests_month", "ai_task.a").state == "7"


async def test_a_deleted_account_leaves_the_store(clock, hass, providers, hass_storage):
    accounts = [await providers.add(OLLAMA, name, ["ai_task"]) for name in ("one", "two")]
    await ask_often(await pool_of(hass, "ai_task.one", "ai_task.two", strategy="round_robin"), 2)
    await hass.config_entries.async_remove(accounts[0].entry.entry_id)
    await clock.advance(11)
    data = hass_storage[ALLOWANCES]["data"]
    assert list(data["accounts"]) == list(data["allowances"]) == [accounts[1].entry.entry_id]


@pytest.mark.parametrize("store", ["pool", "allowances"])
async def test_steady_traffic_is_written_every_ten_seconds(clock, hass, hass_storage, store):
    pool = await pool_of(hass, Tasker("a"))

    def written():
        if store == "pool":
            return (
                hass_storage[key(pool)]["data"]["pool"]["calls"] if key(pool) in hass_storage else 0
            )
        accounts = hass_storage[ALLOWANCES]["data"]["accounts"].values()
        return sum(account["spending"][0]["requests"] for account in accounts)

    stored = []
    for _ in range(40):
        await ask(pool)
        await clock.advance(1)
        stored.append(written())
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
    [{"day": None}, {"window": [{}]}, {"latencies": [1e300]}, {"capabilities": {"features": [{}]}}],
)
async def test_one_damaged_record_costs_the_others_nothing(hass, hass_storage, damage):
    pool, members = await troubled_pool(hass)
    await restart(
        pool, lambda: next(iter(hass_storage[key(pool)]["data"]["members"].values())).update(damage)
    )
    assert [pool.about(member)["requests_today"] for member in members] == [0, 1, 1, 1]
    assert pool.statuses() == TROUBLED, "the quota's mark is in the other store"


def first_allowance(store):
    return next(iter(next(iter(store["data"]["allowances"].values())).values()))


@pytest.mark.parametrize(
    ("damage", "statuses"),
    [
        (
            lambda store: first_allowance(store).update(spent={"until": 1e300}),
            ["healthy", "cooling"],
        ),
        (lambda store: store["data"]["accounts"].update(new=[1]), ["exhausted", "cooling"]),
        (lambda store: store["data"].update(allowances=[]), ["healthy", "healthy"]),
        (lambda store: store.update(version=99), ["healthy", "healthy"]),
    ],
)
async def test_damaged_allowances_never_stop_a_pool(clock, boot, hass_storage, damage, statuses):
    async with boot() as (hass, _):
        await ask(await pool_of(hass, Tasker("a", SPENT), Tasker("b", BUSY), limits=[{}, LIMITED]))
    damage(hass_storage[ALLOWANCES])

    async with boot(Tasker("a"), Tasker("b")) as (hass, _):
        pool = pool_named(hass, "Pool")
        assert (pool.statuses(), pool.about("ai_task.b")["rpd_remaining"]) == (statuses, 4)


async def test_a_store_that_names_no_last_member_opens_whole(hass, hass_storage):
    pool, _ = await troubled_pool(hass)
    await restart(pool, lambda: hass_storage[key(pool)]["data"].pop("last_member"))
    assert pool.statuses() == TROUBLED
    assert pool.state.attributes["last_member"] is None


async def test_removing_a_pool_removes_its_store_for_good(clock, hass, hass_storage):
    pool, _ = await troubled_pool(hass)
    await clock.advance(11)
    assert key(pool) in hass_storage
    await ask(pool)
    await hass.config_entries.async_remove(pool.entry.entry_id)
    await clock.advance(11)
    assert key(pool) not in hass_storage
