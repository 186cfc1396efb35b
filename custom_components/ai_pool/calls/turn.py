"""One turn of a conversation."""

from dataclasses import dataclass, field, replace
from typing import override

from homeassistant.components import conversation
from homeassistant.components.conversation import (
    AssistantContent,
    ConversationEntity,
    ConversationEntityFeature,
    ConversationInput,
    ConversationResult,
)
from homeassistant.helpers import intent
from homeassistant.helpers.intent import IntentResponseErrorCode as ErrorCode

from ..compat import agents, members, tools
from ..failures.evidence import chain
from ..failures.kinds import Kind
from ..pool.pool import Pool
from ..pool.texts import async_spoken_sentence
from ..routing.attempt import Attempt
from ..routing.clocks import Timing
from ..routing.member import Member
from ..routing.outcomes import Declined, MemberFailed, Outcome, Unanswered
from ..routing.pace import Size
from .chat import ChatCall
from .fork import Fork
from .history import missing_results
from .languages import own_tag

_DECLINES = (ErrorCode.NO_INTENT_MATCH, ErrorCode.NO_VALID_TARGETS)
# Beside the prompt, the length of one spoken sentence makes no difference.
_SHORTEST_TEXT = 50


@dataclass(slots=True)
class _Unseen:
    """An attempt whose agent has not shown that it works in the chat log."""

    fork: Fork
    actions: tools.ActionWatch = field(default_factory=tools.ActionWatch)


def _speech(result: ConversationResult) -> str:
    return str(result.response.speech.get("plain", {}).get("speech") or "")


class Turn(ChatCall[ConversationEntity, ConversationResult]):
    """An *opaque* agent acts outside the chat log, where the pool cannot stop or see it."""

    timing = Timing(measures_silence=True, most_deadlines=5, allows_takeover=True)

    def __init__(
        self,
        pool: Pool,
        log: conversation.ChatLog,
        user_input: ConversationInput,
        asked_the_user: Member | None = None,
    ) -> None:
        """`asked_the_user` is the member whose question this turn replies to."""
        extra_prompt = user_input.extra_system_prompt or ""
        super().__init__(pool, user_input.context, log, user_input.text, extra_prompt)
        self._input, self._asked_the_user = user_input, asked_the_user
        self._unseen: dict[Attempt[ConversationResult], _Unseen] = {}

    async def answer(self) -> ConversationResult:
        """Return a member's reply, or else the pool's own."""
        try:
            result = await self.route()
        except Unanswered:
            result = None
        if result is None or self.source is None:
            result = await self._own_reply()
        is_error = result.response.error_code is not None
        self.stream.finish(self.source, _speech(result), is_error=is_error)
        return result

    @override
    def request_size(self) -> Size:
        return Size(max(len(self.text), _SHORTEST_TEXT))

    @override
    def prefers(self, member: Member) -> bool:
        return member is self._asked_the_user

    @override
    def may_be_opaque(self, member: Member) -> bool:
        agent_class: type = type(self.entity_of(member))
        return not (member.uses_chat_log or agents.takes_tools_from_chat_log(agent_class))

    @override
    def can_do(self, member: Member, entity: ConversationEntity) -> bool:
        if self.actions.what_was_done and self.may_be_opaque(member):
            return False
        return self._language(entity) is not None

    @override
    async def ask_in(self, fork: Fork, entity: ConversationEntity) -> ConversationResult:
        attempt, member = fork.attempt, fork.attempt.member

        def works_in_chat_log() -> None:
            member.uses_chat_log = True
            self._unseen.pop(attempt, None)
            attempt.floor.release(attempt)

        unseen = self._unseen[attempt] = _Unseen(fork)
        attempt.floor.reserve(attempt)
        fork.timer_agent, fork.on_chat_log_tools = self._input.agent_id, works_in_chat_log
        if not (entity.supported_features or 0) & ConversationEntityFeature.CONTROL:
            fork.on_stream = works_in_chat_log

        try:
            with tools.watch_actions(unseen.actions):
                result = await members.converse(entity, self._input_for(entity), fork)
            self._check(fork, result, unseen)
        except BaseException as error:
            if unseen.actions.called and fork.llm_api is None:
                self.actions.perhaps_acted()
            if any(map(tools.raised_by_an_action, chain(error))):
                attempt.withdraw()  # The home failed, not the member.
            raise
        # An agent that keeps no history, or only its calls, still has to be in it.
        fork.content += missing_results(fork.added)
        if not (fork.added and isinstance(fork.content[-1], AssistantContent)):
            fork.content.append(AssistantContent(entity.entity_id, _speech(result)))
        fork.note_whole_reply(_speech(result))
        return result

    @override
    async def clear_floor(self, attempt: Attempt[ConversationResult]) -> None:
        if (unseen := self._unseen.get(attempt)) and _has_perhaps_acted(attempt, unseen):
            self.actions.perhaps_acted()
        await super().clear_floor(attempt)

    def _language(self, entity: ConversationEntity) -> str | None:
        return own_tag(self._input.language, entity.supported_languages, self.hass.config.country)

    def _input_for(self, entity: ConversationEntity) -> ConversationInput:
        # The built-in agent gives this id to its timers, so it gets the pool's. The others need
        # their own, because Home Assistant keeps a prompt for as long as the id is the same.
        is_built_in = entity.entity_id == conversation.HOME_ASSISTANT_AGENT
        return replace(
            self._input,
            agent_id=self._input.agent_id if is_built_in else entity.entity_id,
            conversation_id=self.log.conversation_id,
            language=self._language(entity) or self._input.language,
        )

    def _check(self, fork: Fork, result: ConversationResult, unseen: _Unseen) -> None:
        member, code, speech = fork.attempt.member, result.response.error_code, _speech(result)
        if code is None:
            is_model = fork.attempt not in self._unseen or member.model is not None
            if is_model and not (member.provider.runs_intents or unseen.actions.called):
                self.check_words(fork, speech)
        elif fork.error is not None or code not in (*_DECLINES, ErrorCode.FAILED_TO_HANDLE):
            fork.forget_output(speech)  # The agent's own error sentence is evidence.
            # After an action, the sentence may quote that action's error.
            in_doubt = unseen.actions.called and fork.error is None
            raise MemberFailed(speech, Kind.UNKNOWN if in_doubt else None) from fork.error
        elif code in _DECLINES or agents.is_not_handled(member.profile.integration, speech):
            raise Declined(result)

    async def _own_reply(self) -> ConversationResult:
        done, language = self.actions.what_was_done, self._input.language
        words = await async_spoken_sentence(self.hass, done or "sorry", language)
        response = intent.IntentResponse(language)
        if done:
            response.async_set_speech(words)
        else:
            response.async_set_error(ErrorCode.UNKNOWN, words)
        self.log.async_add_assistant_content_without_tools(
            AssistantContent(self._input.agent_id, words)
        )
        return ConversationResult(response, self.log.conversation_id)


def _has_perhaps_acted(attempt: Attempt[ConversationResult], unseen: _Unseen) -> bool:
    verdict = attempt.verdict
    return attempt.outcome is Outcome.FAILED and (
        attempt.expired
        or (verdict is not None and verdict.timed_out)
        # The built-in agent has no network to blame: it fails only after it has begun to act.
        or attempt.trace.member == conversation.HOME_ASSISTANT_AGENT
        or any(getattr(content, "tool_calls", None) for content in unseen.fork.added)
    )
