"""Names that users and automations see."""

from enum import StrEnum
import logging
from typing import Final

DOMAIN: Final = "ai_pool"
LOGGER = logging.getLogger(__package__)

MAX_MEMBERS: Final = 12

CONF_POOL_TYPE: Final = "pool_type"
CONF_MEMBERS: Final = "members"

EVENT_FAILOVER: Final = "ai_pool_failover"
EVENT_EXHAUSTED: Final = "ai_pool_exhausted"


class PoolType(StrEnum):
    """The domains that can be pooled."""

    AI_TASK = "ai_task"
    CONVERSATION = "conversation"
    STT = "stt"
    TTS = "tts"


class Strategy(StrEnum):
    """How a pool orders its healthy members."""

    ROUND_ROBIN = "round_robin"
    LEAST_USED = "least_used"
    PRIORITY = "priority"


class Status(StrEnum):
    """A member's status: the first of these that holds."""

    MISSING = "missing"
    DISABLED = "disabled"
    UNAVAILABLE = "unavailable"
    EXHAUSTED = "exhausted"
    COOLING = "cooling"
    THROTTLED = "throttled"
    HEALTHY = "healthy"


OUT_OF_REACH: Final = frozenset({Status.MISSING, Status.DISABLED, Status.UNAVAILABLE})
"""Not asked, even as a last resort."""
