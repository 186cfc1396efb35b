"""A pool of AI task entities."""

from collections.abc import AsyncGenerator
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import replace
from typing import TYPE_CHECKING, Any, override

import voluptuous as vol

from homeassistant.components import ai_task, conversation
from homeassistant.components.ai_task import AITaskEntityFeature as Feature
from homeassistant.components.conversation.chat_log import current_chat_log
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers.chat_session import ChatSession
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .coordinator import PoolConfigEntry, PoolCoordinator
from .entity import FrontEntity
from .failures.kinds import Kind
from .failures.quotes import CallerWords
from .member import Member
from .relay.chat import ChatCall
from .routing.attempt import Attempt
from .routing.call import Call, MemberFailed, Timing, Unanswered
from .texts import sentence
from .usage.counters import Offer

if TYPE_CHECKING:
    from homeassistant.components.ai_task.evaluation import EvaluationTask, EvaluationTaskResult

PARALLEL_UPDATES = 0

# By name: 2026.10 has no EVALUATE, and a flag that a later release adds has no route here.
_ROUTABLE = sum(
    Feature.__members__.get(name, 0)
    for name in ("GENERATE_DATA", "SUPPORT_ATTACHMENTS", "GENERATE_IMAGE", "EVALUATE")
)
_TEXT = Timing(shortest_head_start=10)
_IMAGE = replace(_TEXT, shortest_head_start=None)

# Home Assistant hands neither to `_async_generate_data`, and the entity's own context may be
# another caller's.
_CALLER: ContextVar[tuple[ChatSession, Context | None]] = ContextVar("ai_pool_caller")
_EVALUATING_FOR: ContextVar[Context | None] = ContextVar("ai_pool_evaluating_for")


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the pool entity."""
    async_add_entities([TaskPool(entry.runtime_data)])


class TaskPool(FrontEntity, ai_task.AITaskEntity):
    """Generates data and images, and evaluates, through its members."""

    @override
    def _offer_of(self, member: ai_task.AITaskEntity) -> Offer:
        return {"features": [int(member.supported_features)]}

    @override
    def _offer_changed(self) -> None:
        self._attr_supported_features = Feature(self.offered_features & _ROUTABLE)

    @asynccontextmanager  # type: ignore[misc]
    async def _async_get_ai_task_chat_log(
        self, session: ChatSession, task: object, context: Context | None
    ) -> AsyncGenerator[conversation.ChatLog]:
        """Open the log with no prompt and no message: each member builds its own."""
        with (
            conversation.async_get_chat_log(self.hass, session) as log,
            _CALLER.set((session, context)),
        ):
            yield log

    @override
    async def _async_generate_data(
        self, task: ai_task.GenDataTask, chat_log: conversation.ChatLog
    ) -> ai_task.GenDataTaskResult:
        call = _Generation[ai_task.GenDataTaskResult](self.coordinator, chat_log, task)
        try:
            return await call.route()
        except Unanswered as unanswered:
            if (done := call.what_was_done) and task.structure is None:
                words = sentence(self.hass, done)
                chat_log.async_add_assistant_content_without_tools(
                    conversation.AssistantContent(self.entity_id, words)
                )
                return ai_task.GenDataTaskResult(chat_log.conversation_id, words)
            unanswered.reason = done or unanswered.reason
            raise self._error(unanswered) from None

    @override
    async def _async_generate_image(
        self, task: ai_task.GenImageTask, chat_log: conversation.ChatLog
    ) -> ai_task.GenImageTaskResult:
        try:
            return await _Generation[ai_task.GenImageTaskResult](
                self.coordinator, chat_log, task
            ).route()
        except Unanswered as unanswered:
            raise self._error(unanswered) from None

    async def internal_async_evaluate(  # type: ignore[misc]
        self, task: EvaluationTask, context: Context | None = None
    ) -> EvaluationTaskResult:
        """Keep this caller's context for the member."""
        with _EVALUATING_FOR.set(context):
            return await super().internal_async_evaluate(task, context)

    async def _async_evaluate(self, task: EvaluationTask) -> EvaluationTaskResult:
        try:
            return await self.coordinator.route(_Evaluation(task))
        except Unanswered as unanswered:
            raise self._error(unanswered) from None


def _can(member: Member, feature: Feature, attachments: object) -> bool:
    needed = feature | Feature.SUPPORT_ATTACHMENTS if attachments else feature
    return needed in Feature(member.entity.supported_features)


class _Generation[T](ChatCall[T]):
    def __init__(
        self,
        pool: PoolCoordinator,
        log: conversation.ChatLog,
        task: ai_task.GenDataTask | ai_task.GenImageTask,
    ) -> None:
        super().__init__(pool, log, task.instructions)
        self._session, self.context = _CALLER.get()
        self._task, self.task_name = task, task.name
        self._is_image = isinstance(task, ai_task.GenImageTask)
        self.timing = _IMAGE if self._is_image else _TEXT

    @override
    def fits(self, member: Member) -> bool:
        feature = Feature.GENERATE_IMAGE if self._is_image else Feature.GENERATE_DATA
        return _can(member, feature, self._task.attachments)

    @override
    async def ask(self, attempt: Attempt[T]) -> T:
        entity, fork = attempt.member.entity, self.fork(attempt)
        current_chat_log.set(fork)
        generate = (
            entity.internal_async_generate_image
            if self._is_image
            else entity.internal_async_generate_data
        )
        result: T = await generate(self._session, self._task, self.context)
        await fork.finish()
        if missing := _missing_fields(self._task, result):
            message = sentence(self.pool.hass, "incomplete", fields=", ".join(missing))
            raise MemberFailed(message, Kind.UNSUPPORTED, result)
        return result


def _missing_fields(task: object, result: Any) -> list[str]:
    fields = getattr(getattr(task, "structure", None), "schema", None)
    if not isinstance(fields, dict):
        return []
    data = result.data if isinstance(result.data, dict) else {}
    required = (field.schema for field in fields if isinstance(field, vol.Required))
    return [name for name in required if isinstance(name, str) and data.get(name) is None]


class _Evaluation(Call["EvaluationTaskResult"]):
    timing = _TEXT

    def __init__(self, task: EvaluationTask) -> None:
        super().__init__()
        self._task, self.task_name, self.context = task, task.name, _EVALUATING_FOR.get()
        self._state = "" if task.state is None else str(task.state)
        self.chars = len(self._state)

    @override
    def words(self) -> CallerWords:
        return CallerWords(self._state, map(str, self._task.questions.values()))

    @override
    def fits(self, member: Member) -> bool:
        return _can(member, Feature.EVALUATE, self._task.attachments)

    @override
    async def ask(self, attempt: Attempt[EvaluationTaskResult]) -> EvaluationTaskResult:
        entity: ai_task.AITaskEntity = attempt.member.entity
        return await entity.internal_async_evaluate(self._task, self.context)
