"""What an earlier release stored opens whole.

The samples never change: a new format comes with a migration, and with a sample of its own.
Each file in `homes` is named for the format of its pool stores. It has the `storage` that a
running home wrote, and the `states` that it showed. Its pool Resting was then disabled.
"""

from copy import deepcopy
import json

import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from homeassistant.helpers import entity_registry as er
from tests.common import ROOT, ask, causes
from tests.flow.dialogs import budget, configure
from tests.restarts import pool_named
from tools.pools import Pool
from tools.stubs import Tasker

HOMES = {path.stem: json.loads(path.read_bytes()) for path in ROOT.glob("tests/pool/homes/*.json")}
VERSION_1 = json.loads((ROOT / "tests/usage/version_1.json").read_bytes())


def holds(found, wanted):
    """Tell whether all that is wanted was found. A mapping may have gained keys."""
    if not isinstance(wanted, dict):
        return found == wanted
    return all(key in found and holds(found[key], value) for key, value in wanted.items())


async def enable_resting(hass):
    hass.states.async_set("input_boolean.cloud", "on")
    await hass.config_entries.async_set_disabled_by(
        pool_named(hass, "Resting").entry.entry_id, None
    )
    await hass.async_block_till_done()


@pytest.mark.parametrize("name", ["pool_1_1", "pool_1_2"])
async def test_a_stored_home_opens_with_every_id_option_count_and_mark(
    clock, boot, hass_storage, caplog, name
):
    storage, states = HOMES[name]["storage"], HOMES[name]["states"]
    hass_storage.update(deepcopy(storage))
    for _ in ("the update", "a restart", "another"):
        async with boot() as (hass, _):
            assert pool_named(hass, "Tasks").about("ai_task.free")["rpd_remaining"] == 20 - 9
            await enable_resting(hass)
            assert await causes(hass) == ["member_disabled"]

            for entity in storage["core.entity_registry"]["data"]["entities"]:
                found = er.async_get(hass).async_get(entity["id"])
                assert (found.entity_id, found.unique_id) == (
                    entity["entity_id"],
                    entity["unique_id"],
                )
            for entry in storage["core.config_entries"]["data"]["entries"]:
                assert (
                    hass.config_entries.async_get_entry(entry["entry_id"]).options
                    == entry["options"]
                )
            for entity_id, shown in states.items():
                state = hass.states.get(entity_id)
                assert {key: state.attributes[key] for key in shown["attributes"]} == shown[
                    "attributes"
                ]
                if "last_member" not in shown["attributes"]:  # Home Assistant stores that state.
                    assert state.state == shown["state"], entity_id
    assert "start again" not in caplog.text


async def test_the_present_formats_are_written_back_whole(clock, boot, hass_storage):
    storage = deepcopy(HOMES["pool_1_2"]["storage"])
    hass_storage.update(deepcopy(storage))
    for store in storage.values():
        for member in store["data"].get("members", {}).values():
            del member["capabilities"]  # A loaded member says them anew.
    async with boot() as (hass, _):
        await enable_resting(hass)
        for key in (stores := [key for key in storage if key.startswith("ai_pool.")]):
            del hass_storage[key]
        for entry in hass.config_entries.async_entries("ai_pool"):
            await hass.config_entries.async_unload(entry.entry_id)
    assert [key for key in stores if not holds(hass_storage[key], storage[key])] == []


@pytest.mark.parametrize(("days_later", "used"), [(0, [9, 963, 24]), (1, [0, 0, 0])])
async def test_only_todays_counts_are_carried_into_budgets(
    clock, boot, hass_storage, days_later, used
):
    hass_storage.update(deepcopy(HOMES["pool_1_1"]["storage"]))
    clock.freezer.tick(days_later * 86400)
    async with boot():
        pass
    async with boot() as (hass, _):
        assist, voice = pool_named(hass, "Assist"), pool_named(hass, "Voice")
        budgets = [budget(5000, counts, "month") for counts in ("requests", "tokens", "characters")]
        await configure(assist, "limits", member_1={}, member_2={"budgets": budgets[:2]})
        await configure(voice, "limits", member_1={"budgets": budgets[2:]})
        sensors = [
            assist.sensor("budget_requests_month", "conversation.free"),
            assist.sensor("budget_tokens_month", "conversation.free"),
            voice.sensor("budget_characters_month", "tts.speech"),
        ]
        assert [sensor.attributes["used"] for sensor in sensors] == used
        assert await ask(assist)


async def test_what_version_1_stored_opens_whole(clock, hass, hass_storage):
    member = await Tasker("a").join(hass)
    entry = MockConfigEntry(domain="ai_pool", entry_id="first", title="Pool", **VERSION_1["entry"])
    entry.add_to_hass(hass)
    hass_storage["ai_pool.first"] = deepcopy(VERSION_1["store"])
    assert await hass.config_entries.async_setup(entry.entry_id)

    about = Pool(hass, entry).about(member)
    assert (about["status"], about["rpd_remaining"], about["failures_quota"]) == ("disabled", 13, 1)
    assert (about["rpm_remaining"], about["cooldown_until"], about["exhausted_until"]) == (
        4,
        "2027-03-10T12:00:55+01:00",
        "2027-03-10T13:00:00+01:00",
    )

    await hass.config_entries.async_unload(entry.entry_id)
    old, new = deepcopy(VERSION_1["store"]["data"]), hass_storage["ai_pool.first"]["data"]
    was, now = old["members"]["one"], new["members"]["one"]
    (account,) = hass_storage["ai_pool.allowances"]["data"]["allowances"].values()
    (allowance,) = account.values()
    cooldown = allowance["cooldown"]
    assert was["day"].pop("spent_until") == allowance["spent"]["until"]
    assert was.pop("cooldown_until") == cooldown["until"]
    assert was.pop("cooldown_length") == cooldown["until"] - cooldown["since"]
    assert was.pop("refusals") == allowance["refusals"]
    assert was.pop("first_outputs") == [sample[1] for sample in now["samples"]["any"]]
    assert was.pop("offer") == now["capabilities"]
    assert holds(now["window"][0], *was.pop("window"))
    assert holds(new, old)
