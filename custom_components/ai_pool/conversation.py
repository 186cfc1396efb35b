"""A pool of conversation agents."""

import asyncio
from typing import Literal, override

from homeassistant.components import conversation
from homeassistant.components.conversation import (
    ConversationEntityFeature as Feature,
    ConversationInput,
    ConversationResult,
)
from homeassistant.const import MATCH_ALL
from homeassistant.core import HomeAssistant
from homeassistant.helpers.chat_session import current_session
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .calls.turn import Turn
from .const import LOGGER
from .coordinator import PoolConfigEntry, PoolCoordinator
from .entity import FrontEntity
from .routing.member import Member
from .usage.counters import Capabilities

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the pool entity."""
    async_add_entities([ConversationPool(entry.runtime_data)])


class ConversationPool(FrontEntity, conversation.ConversationEntity):
    """Holds one conversation across its members."""

    _attr_supports_streaming = True

    def __init__(self, coordinator: PoolCoordinator) -> None:
        super().__init__(coordinator)
        self._awaiting_reply: dict[str, Member] = {}

    @override
    def _capabilities_of(self, member: conversation.ConversationEntity) -> Capabilities:
        languages = member.supported_languages
        return {
            "languages": [MATCH_ALL] if languages == MATCH_ALL else [*languages],
            "features": [int(member.supported_features or 0)],
        }

    @override
    def _refreshed(self) -> None:
        self._attr_supported_features = Feature(self.member_features & Feature.CONTROL)

    @property
    @override
    def supported_languages(self) -> list[str] | Literal["*"]:
        """Return the languages that any member speaks."""
        languages = [str(tag) for tag in self.capabilities.get("languages", ())]
        return MATCH_ALL if MATCH_ALL in languages else languages

    @override
    async def async_prepare(self, language: str | None = None) -> None:
        """Let every member load what it needs. One that cannot is judged when it is asked."""
        preparing = (
            agent.async_prepare(language)
            for agent in map(self.pool.entity_of, self.pool.members)
            if isinstance(agent, conversation.ConversationEntity)
        )
        for error in filter(None, await asyncio.gather(*preparing, return_exceptions=True)):
            LOGGER.debug("A member could not prepare", exc_info=error)

    @override
    async def _async_handle_message(
        self, user_input: ConversationInput, chat_log: conversation.ChatLog
    ) -> ConversationResult:
        conversation_id = chat_log.conversation_id
        turn = Turn(
            self.pool, chat_log, user_input, self._awaiting_reply.pop(conversation_id, None)
        )
        result = await turn.answer()
        if result.continue_conversation and turn.source is not None:
            self._expect_reply(conversation_id, turn.source.member)
        return result

    def _expect_reply(self, conversation_id: str, member: Member) -> None:
        def forget() -> None:
            self._awaiting_reply.pop(conversation_id, None)

        if session := current_session.get():
            self._awaiting_reply[conversation_id] = member
            session.async_on_cleanup(forget)
