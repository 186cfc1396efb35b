"""A pool's settings, as its config entry stores them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from enum import StrEnum
from typing import Any, Self

from ..usage.limits import Limit, Period, Unit

MAX_MEMBERS = 12
BUDGET_PERIODS = (Period.DAY, Period.MONTH)


class Strategy(StrEnum):
    """How a pool orders its healthy members."""

    ROUND_ROBIN = "round_robin"
    LEAST_USED = "least_used"
    PRIORITY = "priority"


def _known(cls: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Leave out the options that a later release has added."""
    return {known.name: options[known.name] for known in fields(cls) if known.name in options}


@dataclass(frozen=True, slots=True, kw_only=True)
class MemberSettings:
    """Which entity a member is, and what the user declared about it."""

    key: str
    """Ties sensors and counts to the member when it is moved or renamed."""
    entity_id: str
    registry_id: str | None = None
    name: str = ""
    """Its last known name, for while it is not loaded."""
    daily_limit: int = 0
    rpm_limit: int = 0
    weight: float = 1
    standby: bool = False
    hard_limit: bool = False
    only_when: str | None = None
    wake: str | None = None
    voice: str | None = None
    budgets: list[dict[str, Any]] = field(default_factory=list)

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Read one member of a config entry's options."""
        return cls(**_known(cls, options))

    @property
    def limits(self) -> list[Limit]:
        """Return its declared limits and its budgets."""
        declared = ((self.daily_limit, Period.DAY), (self.rpm_limit, Period.MINUTE))
        return [Limit(amount, Unit.REQUESTS, period) for amount, period in declared if amount] + [
            Limit(
                budget["amount"],
                Unit(budget["counts"]),
                Period(budget["period"]),
                budget.get("renews_on", 1),
                is_budget=True,
            )
            for budget in self.budgets
            if budget.get("counts") in Unit and budget.get("period") in BUDGET_PERIODS
        ]


@dataclass(frozen=True, slots=True, kw_only=True)
class Policy:
    """How a pool routes its calls."""

    strategy: str = Strategy.PRIORITY.value
    cooldown: float = 60
    max_attempts: int = MAX_MEMBERS
    timeout: float = 30
    early_start: bool = True
    max_wait: float = 0
    audio_buffer_mb: int = 8

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """Return these defaults, with a config entry's options on top."""
        return replace(self, **_known(self, options))
