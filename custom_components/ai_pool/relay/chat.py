"""What conversation and ai_task calls share: one chat log, a fork each, and one list of actions."""

from typing import TYPE_CHECKING

from homeassistant.components.conversation import ChatLog, UserContent

from ..failures.quotes import CallerWords
from ..routing.attempt import Attempt, Outcome
from ..routing.call import Call
from .actions import Actions
from .fork import Fork

if TYPE_CHECKING:
    from ..coordinator import PoolCoordinator


class ChatCall[T](Call[T]):
    """A call whose members work in a chat log."""

    def __init__(self, pool: PoolCoordinator, log: ChatLog, text: str, *also_sent: str) -> None:
        super().__init__()
        self.pool, self.log, self.chars = pool, log, len(text)
        self.actions = Actions()
        self.has_spoken = False
        """Words from some member have reached the caller."""
        self.source: Fork | None = None
        """The fork of the member whose reply stands."""
        self._text, self._also_sent = text, also_sent
        self._forks: list[Fork] = []

    @property
    def what_was_done(self) -> str | None:
        """Return the translation key for having changed the home, if this call has or may have."""
        if self.actions.started:
            return "acted"
        return "perhaps_acted" if self.actions.perhaps else None

    def words(self) -> CallerWords:
        """Return the request, and the earlier turns that went with it."""
        turns = [turn.content for turn in self.log.content if isinstance(turn, UserContent)]
        return CallerWords(self._text, [*self._also_sent, *(t for t in turns if t != self._text)])

    def fork(self, attempt: Attempt[T]) -> Fork:
        """Give an attempt its own chat log."""
        self._forks.append(fork := Fork(self, attempt))
        return fork

    async def clear_floor(self, attempt: Attempt[T]) -> None:
        """Let the failed member's tools finish, so that the next one is told their results."""
        await self.actions.settle(self.pool.settings.timeout)

    async def route(self) -> T:
        """Route the call. However it ends, the history keeps what was done."""
        try:
            reply = await self.pool.route(self)
            self.source = next(fork for fork in self._forks if fork.attempt.reply is reply)
        except BaseException as error:
            if self.error is not None or not isinstance(error, Exception):
                self.actions.cancel()
            raise
        finally:
            self._write_history()
        return reply

    def _write_history(self) -> None:
        source = self.source
        if source and source.attempt.trace.outcome is Outcome.DECLINED and self.what_was_done:
            source = self.source = None  # "I did not understand" would hide that it was done.
        added = source.added if source else []
        # An ai_task member adds the user's message itself, and the actions follow from it.
        asked = next(
            (f.added[:1] for f in self._forks if f.added and isinstance(f.added[0], UserContent)),
            [],
        )
        if source:
            source.adopt_prompt()
        self.log.content += [
            *asked,
            *self.actions.as_history(source.attempt if source else None),
            *(content for content in added if not isinstance(content, UserContent)),
        ]
