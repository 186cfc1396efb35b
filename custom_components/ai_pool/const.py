"""Names that users and automations see."""

from enum import StrEnum
import logging
from typing import Final

DOMAIN: Final = "ai_pool"
LOGGER = logging.getLogger(__package__)

CONF_POOL_TYPE: Final = "pool_type"
CONF_MEMBERS: Final = "members"

ENABLED: Final = "enabled"
"""The key of a member's switch."""

EVENT_FAILOVER: Final = "ai_pool_failover"
EVENT_EXHAUSTED: Final = "ai_pool_exhausted"
EVENT_STANDBY: Final = "ai_pool_standby"


class PoolType(StrEnum):
    """The domains that can be pooled."""

    AI_TASK = "ai_task"
    CONVERSATION = "conversation"
    STT = "stt"
    TTS = "tts"
