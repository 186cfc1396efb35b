"""The calls of an AI task pool: data, an image, or an evaluation."""

from dataclasses import replace
from json import JSONDecodeError
from typing import TYPE_CHECKING, override

from homeassistant.components import ai_task, conversation
from homeassistant.components.ai_task import AITaskEntity, AITaskEntityFeature as Feature
from homeassistant.core import Context
from homeassistant.helpers.chat_session import ChatSession

from ..compat import members
from ..compat.releases import EVALUATE
from ..failures.evidence import chain
from ..failures.quotes import CallerWords
from ..pool.pool import Pool
from ..pool.texts import sentence
from ..routing.attempt import Attempt
from ..routing.clocks import Timing
from ..routing.member import Member
from ..routing.outcomes import NoAnswer, Unanswered
from ..routing.pace import Size
from .base import PoolCall
from .chat import ChatCall
from .fork import Fork
from .replies import words_of
from .structure import Flaw, checked
from .tokens import estimate_tokens

if TYPE_CHECKING:
    from homeassistant.components.ai_task.evaluation import EvaluationTask, EvaluationTaskResult

_TIMING = Timing(shortest_head_start=10, saves_requests=True)


def _has(entity: AITaskEntity, feature: Feature, attachments: object) -> bool:
    needed = int(feature | Feature.SUPPORT_ATTACHMENTS if attachments else feature)
    return int(entity.supported_features) & needed == needed


class _Generation[K: (ai_task.GenDataTask, ai_task.GenImageTask), T](ChatCall[AITaskEntity, T]):
    def __init__(
        self,
        pool: Pool,
        context: Context | None,
        session: ChatSession,
        log: conversation.ChatLog,
        task: K,
    ) -> None:
        super().__init__(pool, context, log, task.instructions)
        self._session, self.task_name = session, task.name
        self._task: K = task


class DataTask(_Generation[ai_task.GenDataTask, ai_task.GenDataTaskResult]):
    """Text, or data with a structure."""

    timing = _TIMING

    async def answer(self, entity_id: str) -> ai_task.GenDataTaskResult:
        """Return a member's result. If nobody could word what was done, say so."""
        try:
            return await self.route()
        except Unanswered as unanswered:
            if not (done := self.actions.what_was_done):
                raise
            if self._task.structure is not None:
                raise Unanswered(done, unanswered.failures) from None
        words = sentence(self.hass, done)
        self.log.async_add_assistant_content_without_tools(
            conversation.AssistantContent(entity_id, words)
        )
        return ai_task.GenDataTaskResult(self.log.conversation_id, words)

    @override
    def request_size(self) -> Size:
        return Size(task=self._task.name)

    @override
    def can_do(self, member: Member, entity: AITaskEntity) -> bool:
        return _has(entity, Feature.GENERATE_DATA, self._task.attachments)

    @override
    async def ask_in(self, fork: Fork, entity: AITaskEntity) -> ai_task.GenDataTaskResult:
        task = self._task
        try:
            result = await members.generate_data(entity, self._session, task, self.context, fork)
        except Exception as error:
            unreadable = any(isinstance(link, JSONDecodeError) for link in chain(error))
            if unreadable and fork.output and fork.error is None:  # The stream itself was whole.
                raise NoAnswer(sentence(self.hass, "wrong_structure")) from error
            raise
        data = "" if result.data is None else result.data
        fork.note_whole_reply(data if isinstance(data, str) else repr(data))
        if task.structure is None:
            if isinstance(data, str):
                self.check_words(fork, data)
            return result
        if isinstance(data, str) and not words_of(data):
            raise NoAnswer(sentence(self.hass, "no_words"))
        try:
            return replace(result, data=checked(task.structure, data))
        except Flaw as flaw:
            key = "wrong_field" if flaw.path else "wrong_structure"
            message = sentence(self.hass, key, field=".".join(flaw.path))
            raise NoAnswer(message, reply=result) from None


class ImageTask(_Generation[ai_task.GenImageTask, ai_task.GenImageTaskResult]):
    """An image. Each member gets its whole deadline."""

    timing = Timing(shortest_head_start=None)
    for_image = True

    @override
    def request_size(self) -> None:
        return None

    @override
    def can_do(self, member: Member, entity: AITaskEntity) -> bool:
        return _has(entity, Feature.GENERATE_IMAGE, self._task.attachments)

    @override
    async def ask_in(self, fork: Fork, entity: AITaskEntity) -> ai_task.GenImageTaskResult:
        return await members.generate_image(entity, self._session, self._task, self.context, fork)


class Evaluation(PoolCall[AITaskEntity, "EvaluationTaskResult"]):
    """Questions about a state. It has no chat log and no tools."""

    timing = _TIMING

    def __init__(self, pool: Pool, context: Context | None, task: EvaluationTask) -> None:
        super().__init__(pool, context)
        self._task, self.task_name = task, task.name
        self._state = "" if task.state is None else str(task.state)

    @override
    def request_size(self) -> Size:
        return Size(task=self._task.name)

    @override
    def characters(self) -> int:
        return len(self._state)

    @override
    def words(self) -> CallerWords:
        return CallerWords(self._state, map(str, self._task.questions.values()))

    @override
    def can_do(self, member: Member, entity: AITaskEntity) -> bool:
        return _has(entity, EVALUATE, self._task.attachments)

    @override
    async def ask_entity(
        self, attempt: Attempt[EvaluationTaskResult], entity: AITaskEntity
    ) -> EvaluationTaskResult:
        result = await members.evaluate(entity, self._task, self.context)
        sent = len(self._state) + len(str(self._task.questions))
        estimate_tokens(attempt.requests[-1], sent, len(str(result.answers)))
        return result
