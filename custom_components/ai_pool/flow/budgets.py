"""The budgets of a member's section."""

import math
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers import selector

from ..const import PoolType
from ..pool.identity import profile_of
from ..pool.prices import async_prices
from ..pool.texts import sentence
from ..routing.settings import BUDGET_PERIODS, MemberSettings
from ..usage.limits import Period, Unit
from .fields import RENEWS_ON, FormError, Rows, as_stored

MOST_BUDGETS = 4
_WHOLE_UNITS = (Unit.REQUESTS, Unit.CHARACTERS, Unit.TOKENS)
_UNITS = {
    PoolType.AI_TASK: (Unit.REQUESTS, Unit.TOKENS, Unit.USD),
    PoolType.CONVERSATION: (Unit.REQUESTS, Unit.TOKENS, Unit.USD),
    PoolType.STT: (Unit.REQUESTS, Unit.MINUTES),
    PoolType.TTS: (Unit.REQUESTS, Unit.CHARACTERS),
}


def budgets_field(hass: HomeAssistant, pool_type: PoolType) -> Rows:
    """Return the field. The frontend does not translate its choices, so that is done here."""

    def choice(prefix: str, values: tuple[str, ...]) -> dict[str, Any]:
        options = [{"value": str(v), "label": sentence(hass, f"{prefix}_{v}")} for v in values]
        return {"select": {"options": options, "mode": "list"}}

    amount = {"number": {"min": 0, "step": "any", "mode": "box"}}
    fields: dict[str, Any] = {
        "amount": {"required": True, "selector": amount},
        "counts": {"required": True, "selector": choice("unit", _UNITS[pool_type])},
        "period": {"required": True, "selector": choice("period", BUDGET_PERIODS)},
        "renews_on": {"selector": RENEWS_ON.serialize()["selector"]},
    }
    return Rows(
        selector.ObjectSelectorConfig(fields=fields, multiple=True, translation_key="budgets")
    )


async def async_checked_budgets(
    hass: HomeAssistant, pool_type: PoolType, member: MemberSettings, rows: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """Return the budgets as they are stored. One that is stored already stays as it is."""
    if len(rows) > MOST_BUDGETS:
        raise FormError("too_many_budgets")
    new = [_checked(hass, pool_type, row) for row in rows if row not in member.budgets]
    if any(budget["counts"] == Unit.USD for budget in new):
        profile = profile_of(hass, member, member.name)
        model = profile.source.model
        if not (model and (await async_prices(hass, profile, [model]))[model]):
            raise FormError("budget_without_price")
    return [row if row in member.budgets else new.pop(0) for row in rows]


def _checked(hass: HomeAssistant, pool_type: PoolType, row: dict[str, Any]) -> dict[str, Any]:
    counts, period = (str(row.get(name, "")).strip().lower() for name in ("counts", "period"))
    if not 0 < (amount := _number(row.get("amount"))) < math.inf:
        raise FormError("budget_amount")
    if counts not in _UNITS[pool_type]:
        units = ", ".join(sentence(hass, f"unit_{unit}") for unit in _UNITS[pool_type])
        raise FormError("budget_counts", units=units)
    if counts in _WHOLE_UNITS and not amount.is_integer():
        raise FormError("budget_not_whole")
    if period not in BUDGET_PERIODS:
        raise FormError("budget_period")
    budget = {"amount": amount, "counts": counts, "period": period}
    if period == Period.MONTH and row.get("renews_on") is not None:
        if not RENEWS_ON.allows(renews_on := _number(row["renews_on"])):
            raise FormError("budget_renews_on", **RENEWS_ON.range)
        budget["renews_on"] = renews_on
    return budget


def _number(typed: Any) -> float:
    try:
        return as_stored(float(typed))
    except TypeError, ValueError, OverflowError:
        return math.nan
