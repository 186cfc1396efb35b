"""A pool's settings, as its config entry stores them."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from typing import Any, Self

from homeassistant.util.ulid import ulid_now

from .const import CONF_MEMBERS, MAX_MEMBERS, PoolType, Strategy

_DEADLINES = {PoolType.AI_TASK: 120, PoolType.CONVERSATION: 60, PoolType.STT: 30, PoolType.TTS: 30}


@dataclass(slots=True, kw_only=True)
class MemberSettings:
    """Which entity a member is, and what the user declared about it."""

    key: str = field(default_factory=ulid_now)
    """Ties sensors and counts to the member through reordering and renaming."""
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
    voice: str | None = None


@dataclass(slots=True, kw_only=True)
class PoolSettings:
    """The members and the routing policy."""

    members: list[MemberSettings] = field(default_factory=list)
    strategy: str
    cooldown: float = 60
    max_attempts: int = MAX_MEMBERS
    timeout: float
    early_start: bool = True
    audio_buffer_mb: int = 8

    @classmethod
    def defaults(cls, pool_type: PoolType) -> Self:
        """Return what a new pool starts with."""
        # Tasks spread over free tiers; a voice should not change from one call to the next.
        strategy = Strategy.ROUND_ROBIN if pool_type is PoolType.AI_TASK else Strategy.PRIORITY
        return cls(strategy=strategy.value, timeout=_DEADLINES[pool_type])

    @classmethod
    def from_options(cls, options: Mapping[str, Any]) -> Self:
        """Read a config entry's options."""
        members = [MemberSettings(**member) for member in options[CONF_MEMBERS]]
        return cls(**{**options, CONF_MEMBERS: members})

    def as_options(self) -> dict[str, Any]:
        """Return a config entry's options."""
        return asdict(self)
