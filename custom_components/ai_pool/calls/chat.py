"""What conversation and ai_task calls share: one chat log, a fork each, and one list of actions."""

from abc import abstractmethod
from collections.abc import Iterator
from typing import cast, override

from homeassistant.components import conversation
from homeassistant.components.conversation import ChatLog, UserContent
from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er

from ..const import DOMAIN
from ..failures.quotes import CallerWords
from ..pool.pool import Pool
from ..pool.texts import sentence
from ..routing.attempt import Attempt
from ..routing.outcomes import Declined, NoAnswer, Outcome
from ..usage.providers import provider_of
from .actions import Actions, ToolGate
from .base import PoolCall
from .caller_stream import CallerStream
from .fork import Fork, ForkWithoutTools
from .history import history_for, texts_of
from .replies import is_printed_call, words_of


class ChatCall[E, T](PoolCall[E, T]):
    """A call whose members work in a chat log."""

    def __init__(
        self, pool: Pool, context: Context | None, log: ChatLog, text: str, *also_sent: str
    ) -> None:
        super().__init__(pool, context)
        self.log, self.text = log, text
        self.actions = Actions(pool)
        self.stream = CallerStream(log)
        self.source: Attempt[T] | None = None
        """The attempt whose reply stands."""
        self._also_sent = also_sent
        self._forks: dict[Attempt[T], Fork] = {}

    @abstractmethod
    async def ask_in(self, fork: Fork, entity: E) -> T:
        """Ask one member in its own chat log, and check its reply."""

    def check_words(self, fork: Fork, text: str) -> None:
        """Raise if a language model's reply is blank, or is a tool call that it only printed."""
        if not (words := words_of(text)):
            if not fork.gate.acted:
                raise NoAnswer(sentence(self.hass, "no_words"))
        elif is_printed_call(words, fork.tool_names()):
            raise NoAnswer(sentence(self.hass, "printed_call"))

    @override
    def characters(self) -> int:
        return len(self.text)

    @override
    def words(self) -> CallerWords:
        def context() -> Iterator[str]:
            yield from self._also_sent
            for content in self.log.content:
                yield from (text for text in texts_of(content) if text != self.text)
            for fork in self._forks.values():
                yield from fork.texts()

        return CallerWords(self.text, context())

    @override
    async def ask_entity(self, attempt: Attempt[T], entity: E) -> T:
        history = history_for(attempt.trace.member, self.log.content, self._runs_intents)
        fork = self._forks[attempt] = (ForkWithoutTools if self.is_test else Fork)(
            self.log, history, attempt, ToolGate(self.actions, attempt), self.stream
        )
        refused = False
        try:
            reply = await self.ask_in(fork, entity)
            await fork.finish()
        except Exception as error:
            refused = not isinstance(error, NoAnswer)
            if isinstance(fork, ForkWithoutTools) and fork.wanted_tool:
                raise Declined(None) from None
            if refused and fork.ended_without_words and not self.for_image:
                # Each integration words this differently, or fails on the blank that it got.
                raise NoAnswer(sentence(self.hass, "no_words")) from error
            raise
        finally:
            fork.error = None  # Its traceback holds the fork.
            fork.count_tokens(refused=refused)
        return reply

    @override
    async def clear_floor(self, attempt: Attempt[T]) -> None:
        """Let the failed member's tools finish, so that the next one is told their results."""
        await self.actions.settle(attempt.clocks.seconds)

    @override
    async def route(self) -> T:
        """Route the call. However it ends, the history keeps what was done."""
        try:
            source = await self.router.route(self)
            # "I did not understand" would hide that something was done.
            if source.outcome is not Outcome.DECLINED or not self.actions.what_was_done:
                self.source = source
        except BaseException as error:
            if self.error is not None or not isinstance(error, Exception):
                self.actions.cancel()
            raise
        finally:
            self._write_history()
        return cast(T, source.reply)

    def _runs_intents(self, agent_id: str) -> bool:
        """Tell whether an agent's external tool calls were made in the home, not at a provider.

        The built-in agent writes under the id of the pool, or of the pipeline's agent.
        """
        entry = er.async_get(self.hass).async_get(agent_id)
        if agent_id in (conversation.HOME_ASSISTANT_AGENT, conversation.DOMAIN):
            return True
        return bool(
            entry and (entry.platform == DOMAIN or provider_of(entry.platform).runs_intents)
        )

    def _write_history(self) -> None:
        fork = self._forks[self.source] if self.source else None
        # An ai_task member adds the user's message itself, and the actions follow from it.
        firsts = (other.added[:1] for other in self._forks.values())
        asked = next((first for first in firsts if first and isinstance(first[0], UserContent)), [])
        if fork:
            fork.hand_back_prompt()
        self.log.content += [
            *asked,
            *self.actions.as_history(self.source),
            *(new for new in (fork.added if fork else ()) if not isinstance(new, UserContent)),
        ]
