"""A pool of conversation agents."""

import asyncio
from dataclasses import replace
from typing import Literal, override

from homeassistant.components import conversation
from homeassistant.components.conversation import (
    ConversationEntityFeature as Feature,
    ConversationInput,
    ConversationResult,
)
from homeassistant.components.conversation.chat_log import current_chat_log
from homeassistant.const import MATCH_ALL
from homeassistant.core import HomeAssistant
from homeassistant.helpers import intent
from homeassistant.helpers.chat_session import current_session
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.intent import IntentResponseErrorCode as ErrorCode

from .compat import asks_for_llm_data
from .const import LOGGER
from .coordinator import PoolConfigEntry, PoolCoordinator
from .entity import FrontEntity
from .languages import own_tag
from .member import Member
from .relay.chat import ChatCall
from .relay.fork import Fork
from .routing.attempt import Attempt, Outcome
from .routing.call import Declined, MemberFailed, Timing, Unanswered
from .texts import sentence
from .usage.counters import Offer

PARALLEL_UPDATES = 0

_DECLINES = (ErrorCode.NO_INTENT_MATCH, ErrorCode.NO_VALID_TARGETS)


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the pool entity."""
    async_add_entities([ConversationPool(entry.runtime_data)])


class ConversationPool(FrontEntity, conversation.ConversationEntity):
    """Holds one conversation across its members."""

    _attr_supports_streaming = True

    def __init__(self, pool: PoolCoordinator) -> None:
        super().__init__(pool)
        self._awaiting_reply: dict[str, Member] = {}

    @override
    def _offer_of(self, member: conversation.ConversationEntity) -> Offer:
        languages = member.supported_languages
        return {
            "languages": [MATCH_ALL] if languages == MATCH_ALL else [*languages],
            "features": [int(member.supported_features or 0)],
        }

    @override
    def _offer_changed(self) -> None:
        self._attr_supported_features = Feature(self.offered_features & Feature.CONTROL)

    @property
    @override
    def supported_languages(self) -> list[str] | Literal["*"]:
        """Return the languages that any member speaks."""
        languages = [str(tag) for tag in self.offered.get("languages", ())]
        return MATCH_ALL if MATCH_ALL in languages else languages

    @override
    async def async_prepare(self, language: str | None = None) -> None:
        """Let every member load what it needs. One that cannot is judged when it is asked."""
        agents = filter(None, (member.entity for member in self.coordinator.members))
        preparing = (agent.async_prepare(language) for agent in agents)
        for error in filter(None, await asyncio.gather(*preparing, return_exceptions=True)):
            LOGGER.debug("A member could not prepare", exc_info=error)

    @override
    async def _async_handle_message(
        self, user_input: ConversationInput, chat_log: conversation.ChatLog
    ) -> ConversationResult:
        turn = _Turn(self.coordinator, chat_log, user_input)
        turn.preferred = self._awaiting_reply.pop(chat_log.conversation_id, None)
        try:
            result = await turn.route()
        except Unanswered:
            result = None
        if result is None or turn.source is None:
            result = self._own_reply(turn, user_input.language)
        elif result.continue_conversation:
            self._expect_reply(chat_log.conversation_id, turn.source.attempt.member)
        turn.stream_rest(result)
        return result

    def _own_reply(self, turn: _Turn, language: str) -> ConversationResult:
        done = turn.what_was_done
        words = sentence(self.hass, done or "sorry")
        response = intent.IntentResponse(language)
        if done:
            response.async_set_speech(words)
        else:
            response.async_set_error(ErrorCode.UNKNOWN, words)
        turn.log.async_add_assistant_content_without_tools(
            conversation.AssistantContent(self.entity_id, words)
        )
        return ConversationResult(response, turn.log.conversation_id)

    def _expect_reply(self, conversation_id: str, member: Member) -> None:
        def forget() -> None:
            self._awaiting_reply.pop(conversation_id, None)

        if session := current_session.get():
            self._awaiting_reply[conversation_id] = member
            session.async_on_cleanup(forget)


def _speech(result: ConversationResult) -> str:
    return str(result.response.speech.get("plain", {}).get("speech") or "")


class _Turn(ChatCall[ConversationResult]):
    timing = Timing(measures_silence=True, most_deadlines=5)

    def __init__(
        self, pool: PoolCoordinator, log: conversation.ChatLog, user_input: ConversationInput
    ) -> None:
        super().__init__(pool, log, user_input.text, user_input.extra_system_prompt or "")
        self._input, self.context = user_input, user_input.context
        self._opaque: dict[Attempt[ConversationResult], Fork] = {}

    def _language(self, member: Member) -> str | None:
        supported = member.entity.supported_languages
        return own_tag(self._input.language, supported, self.pool.hass.config.country)

    @override
    def fits(self, member: Member) -> bool:
        if self.what_was_done and not (
            member.uses_chat_log or asks_for_llm_data(member.entity.__class__)
        ):
            return False
        return self._language(member) is not None

    @override
    async def ask(self, attempt: Attempt[ConversationResult]) -> ConversationResult:
        member, fork = attempt.member, self.fork(attempt)
        agent: conversation.ConversationEntity = member.entity

        def works_in_the_log() -> None:
            member.uses_chat_log = True
            self._opaque.pop(attempt, None)
            attempt.release_floor()

        # Until an agent shows that it works in the chat log, it may be acting outside it.
        self._opaque[attempt] = fork
        attempt.reserve_floor()
        fork.on_prompt = works_in_the_log
        if not (agent.supported_features or 0) & Feature.CONTROL:
            fork.on_stream = works_in_the_log

        current_chat_log.set(fork)
        agent.async_set_context(self._input.context)
        result = await agent.internal_async_process(
            replace(
                self._input,
                agent_id=agent.entity_id,
                conversation_id=self.log.conversation_id,
                language=self._language(member) or self._input.language,
            )
        )
        if (code := result.response.error_code) in _DECLINES:
            raise Declined(result)
        if code not in (None, ErrorCode.FAILED_TO_HANDLE):
            raise MemberFailed(_speech(result))
        await fork.finish()
        if not fork.added:  # An agent that keeps no history still has to be in it.
            fork.content.append(conversation.AssistantContent(agent.entity_id, _speech(result)))
        return result

    @override
    async def clear_floor(self, attempt: Attempt[ConversationResult]) -> None:
        if (fork := self._opaque.get(attempt)) and attempt.trace.outcome is Outcome.FAILED:
            # The built-in agent has no network to blame: it fails only after it has begun to act.
            self.actions.perhaps |= (
                attempt.expired
                or attempt.trace.member == conversation.HOME_ASSISTANT_AGENT
                or any(getattr(content, "tool_calls", None) for content in fork.added)
            )
        await super().clear_floor(attempt)

    def stream_rest(self, result: ConversationResult) -> None:
        """Stream the final words too: a pipeline that has heard some speaks nothing else."""
        listener, speech = self.log.delta_listener, _speech(result)
        spoken = "".join(self.source.spoken) if self.source else ""
        if listener and self.has_spoken and speech.strip() not in spoken:
            listener(self.log, {"role": "assistant", "content": speech})
