import pytest

from homeassistant.helpers import device_registry as dr, entity_registry as er
from tests.common import LOCKED, ask, ask_often, pool_of
from tools.stubs import STUBS, Agent, Speaker, Tasker


async def new_pool(hass, pool_type="ai_task", name="New"):
    form = await hass.config_entries.flow.async_init("ai_pool", context={"source": "user"})
    page = {"name": name, "pool_type": pool_type}
    return await hass.config_entries.flow.async_configure(form["flow_id"], page)


async def open_options(pool, page):
    options = pool.hass.config_entries.options
    menu = await options.async_init(pool.entry.entry_id)
    assert menu["menu_options"] == ["members", "limits"]
    return await options.async_configure(menu["flow_id"], {"next_step_id": page})


async def configure(pool, page, **values):
    form = await open_options(pool, page)
    result = await pool.hass.config_entries.options.async_configure(form["flow_id"], values)
    await pool.hass.async_block_till_done()
    return result


def suggested(schema):
    return {str(key): (key.description or {}).get("suggested_value") for key in schema.schema}


@pytest.mark.parametrize(
    ("domain", "own"),
    [
        ("ai_task", {"strategy": "round_robin", "timeout": 120}),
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


async def test_bad_limits_are_refused(hass):
    pool = await pool_of(hass, Tasker("a"))
    for error, section in (
        ("not_a_whole_number", {"daily_limit": 0.5}),
        ("own_entity", {"only_when": pool.problem.entity_id}),
    ):
        assert (await configure(pool, "limits", member_1=section))["errors"] == {"base": error}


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
    section = {"voice": "amy", "only_when": "switch.box"}
    pool = await pool_of(hass, Speaker("a"), limits=[section])

    async def shown():
        form = await open_options(pool, "limits")
        return {
            k: v for k, v in suggested(form["data_schema"].schema["member_1"].schema).items() if v
        }

    assert await shown() == section
    await configure(pool, "limits", member_1={})
    assert await shown() == {}


async def test_a_dropped_member_takes_its_sensors_and_counts(hass):
    dropped, kept = Tasker("a"), Tasker("b")
    await ask(pool := await pool_of(hass, dropped, kept))
    await configure(pool, "members", members=[kept.entity_id])
    assert len(pool.registered("sensor")) == 3
    await configure(pool, "members", members=[kept.entity_id, dropped.entity_id])
    assert pool.about(dropped)["requests_today"] == 0


async def test_saving_unchanged_options_readmits(hass):
    await ask(pool := await pool_of(hass, Tasker("a", LOCKED)))
    await configure(pool, "members")
    assert pool.statuses() == ["healthy"]


async def test_reconfigure_walks_both_pages(hass):
    old, new, flows = Tasker("a"), await Tasker("b").join(hass), hass.config_entries.flow
    pool = await pool_of(hass, old, limits=[{"daily_limit": 20}])

    form = await pool_reconfigure(pool)
    form = await flows.async_configure(form["flow_id"], {"members": [new.entity_id, old.entity_id]})
    done = await flows.async_configure(
        form["flow_id"], {"member_1": {"rpm_limit": 5}, "member_2": {}}
    )
    await hass.async_block_till_done()

    assert (done["reason"], await ask(pool)) == ("reconfigure_successful", "b")
    assert (pool.about(new)["rpm_limit"], pool.about(old)["daily_limit"]) == (5, 20)


def pool_reconfigure(pool):
    context = {"source": "reconfigure", "entry_id": pool.entry.entry_id}
    return pool.hass.config_entries.flow.async_init("ai_pool", context=context)


async def test_members_of_the_same_name_can_be_told_apart(hass):
    pool = await pool_of(hass, *(Tasker(key, _attr_name="Gemini") for key in "ab"), Tasker("c"))
    assert (await open_options(pool, "limits"))["description_placeholders"] == {
        "member_1": "Gemini (ai_task.a)",
        "member_2": "Gemini (ai_task.b)",
        "member_3": "c",
    }
