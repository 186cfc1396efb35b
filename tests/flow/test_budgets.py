import pytest

from homeassistant.helpers.json import json_bytes
from tests.common import ask, pool_of
from tools.providers import OLLAMA, OPENAI
from tools.stubs import STUBS, Tasker

from .dialogs import budget, configure, error_of, open_options, section, stored, suggested


@pytest.mark.parametrize(
    ("domain", "units"),
    [
        ("ai_task", ["requests", "tokens", "usd"]),
        ("conversation", ["requests", "tokens", "usd"]),
        ("stt", ["requests", "minutes"]),
        ("tts", ["requests", "characters"]),
    ],
)
async def test_each_type_offers_its_own_units_in_words(hass, domain, units):
    form = await open_options(await pool_of(hass, STUBS[domain]("a")), "limits")
    fields = section(form, 1).schema.schema["budgets"].serialize()["selector"]["object"]["fields"]
    options = fields["counts"]["selector"]["select"]["options"]
    assert [option["value"] for option in options] == units
    assert options[0]["label"] == "Requests"


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([budget(n) for n in range(1, 6)], "at most four budgets"),
        *(([budget(amount)], "a number above 0") for amount in (0, -1, "many", None, "inf", [])),
        ([{}], "a number above 0"),
        *(([budget(1.5, counts)], "a whole number") for counts in ("requests", "tokens")),
        ([budget(5, "minutes")], "one of these: Requests, Tokens, US dollars"),
        ([budget(5, period="minute")], "a day or a month"),
        *(([budget(5, period="month", renews_on=day)], "from 1 to 28") for day in (0, 29, 1.5)),
        ([budget(1), budget(5, "usd")], "No list price"),
    ],
)
async def test_a_wrong_budget_names_its_member_and_cause_and_stays_typed(hass, rows, cause):
    pool = await pool_of(hass, Tasker("a"), Tasker("b"))
    form = await configure(pool, "limits", member_1={}, member_2={"budgets": rows})
    error = await error_of(hass, form)
    assert (list(form["errors"]), error[:3], cause in error) == (["member_2"], "b: ", True)
    assert suggested(section(form, 2).schema)["budgets"] == rows
    assert stored(pool, "budgets") == [[], []]


async def test_four_budgets_are_stored_in_one_spelling(hass):
    typed = [
        budget("5", " Tokens", "DAY", renews_on=9),
        budget(7.0, period="month", renews_on=28.0),
        budget(8, "tokens", "month", renews_on=None),
        budget(1e20),
    ]
    pool = await pool_of(hass, Tasker("a"), limits=[{"budgets": typed}])
    assert json_bytes(stored(pool, "budgets")[0]) == json_bytes(
        [
            budget(5, "tokens"),
            budget(7, period="month", renews_on=28),
            budget(8, "tokens", "month"),
            budget(1e20),
        ]
    )
    assert await ask(pool) == "a"


@pytest.mark.parametrize(
    ("domain", "model", "errors"),
    [
        (OPENAI, "gpt-4o-mini", None),
        (OPENAI, "stand-in", {"member_1": "budget_without_price"}),
        (OLLAMA, "gpt-4o-mini", {"member_1": "budget_without_price"}),
    ],
)
async def test_dollars_need_a_price_at_the_members_own_provider(
    hass, providers, domain, model, errors
):
    account = await providers.add(domain, "Paid", ["ai_task"], model=model)
    pool = await pool_of(hass, account.entities["ai_task"])
    result = await configure(pool, "limits", member_1={"budgets": [budget(0.5, "usd")]})
    assert result.get("errors") == errors
