"""What the four types of call share."""

from abc import abstractmethod
from typing import Any, cast, override

from homeassistant.core import Context

from ..compat.changes import CoreChanged
from ..compat.releases import CALLER_ERRORS
from ..pool.issues import NEEDS_UPDATE, report_core_change
from ..pool.pool import Pool
from ..pool.texts import sentence
from ..routing.attempt import Attempt
from ..routing.call import Call
from ..routing.member import Member
from ..routing.outcomes import Declined, Unanswered
from ..routing.pace import Size


class PoolCall[E, T](Call[T]):
    """A call to members whose entities are of the type `E`, and that reply with a `T`."""

    is_test = False
    """It only tests a member. No tool runs, a decline is a pass, and no pace is learned."""

    def __init__(self, pool: Pool, context: Context | None = None) -> None:
        super().__init__()
        self.pool, self.hass, self.context = pool, pool.hass, context
        self.router = pool.router

    @abstractmethod
    def can_do(self, member: Member, entity: E) -> bool:
        """Tell whether a loaded member can do this call now."""

    @abstractmethod
    async def ask_entity(self, attempt: Attempt[T], entity: E) -> T:
        """Ask one member, and check its reply."""

    @abstractmethod
    def request_size(self) -> Size | None:
        """Return what tells how long the request will take."""

    def entity_of(self, member: Member) -> E | None:
        """Return a member's entity object, or None while it is not loaded."""
        return cast("E | None", self.pool.entity_of(member))

    async def route(self) -> T:
        """Return the best reply that the members have."""
        return cast(T, (await self.router.route(self)).reply)

    @override
    def fits(self, member: Member) -> bool:
        return (entity := self.entity_of(member)) is not None and self.can_do(member, entity)

    @override
    def size(self) -> Size | None:
        return None if self.is_test else self.request_size()

    @override
    def deadline_message(self, seconds: float) -> str:
        return sentence(self.hass, "deadline", seconds=f"{seconds:g}")

    @override
    async def ask(self, attempt: Attempt[T]) -> T:
        entity: Any = self.entity_of(attempt.member)  # It fitted a moment ago.
        try:
            return await self.ask_entity(attempt, entity)
        except Declined as declined:
            if self.is_test:
                return cast(T, declined.reply)
            raise
        except CALLER_ERRORS as error:
            attempt.abort(error)
            raise
        except CoreChanged as error:
            report_core_change(self.hass, error)
            attempt.abort(Unanswered(NEEDS_UPDATE), sent=attempt.clocks.first_output is not None)
            raise
