"""A pool of AI task entities."""

from typing import TYPE_CHECKING, override

from homeassistant.components import ai_task, conversation
from homeassistant.components.ai_task import AITaskEntityFeature as Feature
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .calls.tasks import DataTask, Evaluation, ImageTask
from .compat.changes import CoreChanged
from .compat.releases import EVALUATE
from .compat.task_entity import ForwardingTaskEntity
from .coordinator import PoolConfigEntry
from .entity import FrontEntity
from .pool.issues import NEEDS_UPDATE, report_core_change
from .routing.outcomes import Unanswered
from .usage.counters import Capabilities

if TYPE_CHECKING:
    from homeassistant.components.ai_task.evaluation import EvaluationTask, EvaluationTaskResult

PARALLEL_UPDATES = 0

# A flag that a later release adds has no route here.
_ROUTABLE = Feature.GENERATE_DATA | Feature.SUPPORT_ATTACHMENTS | Feature.GENERATE_IMAGE | EVALUATE


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the pool entity."""
    async_add_entities([TaskPool(entry.runtime_data)])


class TaskPool(FrontEntity, ForwardingTaskEntity):
    """Generates data and images, and evaluates, through its members."""

    @override
    def _capabilities_of(self, member: ai_task.AITaskEntity) -> Capabilities:
        return {"features": [int(member.supported_features)]}

    @override
    def _refreshed(self) -> None:
        self._attr_supported_features = Feature(self.member_features & _ROUTABLE)

    @override
    def core_changed(self, error: CoreChanged) -> Exception:
        report_core_change(self.hass, error)
        return self.pool.error(Unanswered(NEEDS_UPDATE))

    @override
    async def _async_generate_data(
        self, task: ai_task.GenDataTask, chat_log: conversation.ChatLog
    ) -> ai_task.GenDataTaskResult:
        call = DataTask(self.pool, self.caller_context, self.caller_session, chat_log, task)
        with self._translated_errors():
            return await call.answer(self.entity_id)

    @override
    async def _async_generate_image(
        self, task: ai_task.GenImageTask, chat_log: conversation.ChatLog
    ) -> ai_task.GenImageTaskResult:
        call = ImageTask(self.pool, self.caller_context, self.caller_session, chat_log, task)
        with self._translated_errors():
            return await call.route()

    async def _async_evaluate(self, task: EvaluationTask) -> EvaluationTaskResult:
        with self._translated_errors():
            return await Evaluation(self.pool, self.caller_context, task).route()
