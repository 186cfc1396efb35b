"""An attempt's own copy of the chat log. Only the attempt that has the floor has an effect."""

from collections.abc import AsyncGenerator, AsyncIterable, Callable, Iterable, Iterator
from functools import partial
from typing import Any, override

from homeassistant.components.conversation import (
    AssistantContent,
    ChatLog,
    Content,
    ConverseError,
    ToolResultContent,
    UserContent,
)
from homeassistant.helpers import llm

from ..compat.chat_log import ChatLogCopy, RunTool
from ..compat.releases import on_behalf_of
from ..routing.attempt import Attempt
from .actions import ToolGate
from .caller_stream import CallerStream
from .history import texts_of
from .replies import WordFilter
from .tokens import TokenCount

# A guess at the size of a tool's name and parameters, for estimates of tokens.
_CHARACTERS_PER_TOOL = 300

type Reply = AssistantContent | ToolResultContent


class Fork(ChatLogCopy):
    """What a member takes for the chat log. The real one adopts it only if it wins."""

    def __init__(
        self,
        log: ChatLog,
        history: Iterable[Content],
        attempt: Attempt[Any],
        gate: ToolGate,
        stream: CallerStream,
    ) -> None:
        super().__init__(log, history)
        self.attempt, self.gate = attempt, gate
        self._inherited = len(self.content)
        self._filter = WordFilter(partial(stream.send, attempt), self.tool_names)
        self.delta_listener = self._pass_on if log.delta_listener else None
        self._tokens = TokenCount(attempt)
        self._sent: int | None = None
        """How many entries of the history went with the present request."""
        self._streaming = False
        self.output: list[str] = []
        """All that the model has written."""
        self.error: Exception | None = None
        """What broke the member's stream."""
        self.ended_without_words = False
        self.timer_agent: str | None = None
        """The agent that a delayed command is given to."""
        self.on_chat_log_tools: Callable[[], None] | None = None
        self.on_stream: Callable[[], None] | None = None

    @property
    def added(self) -> list[Content]:
        """Return what the member has added."""
        return self.content[self._inherited :]

    def tool_names(self) -> list[str]:
        """Return the tools on offer."""
        return [tool.name for tool in self.llm_api.tools] if self.llm_api else []

    def texts(self) -> Iterator[str]:
        """Yield the member's prompt, its tools' results and its output."""
        yield from texts_of(self.content[0])
        for content in self.added:
            if isinstance(content, ToolResultContent):
                yield from texts_of(content)
        yield "".join(self.output)

    async def finish(self) -> None:
        """Take the floor for an answer that came in one piece."""
        await self._take_floor(uses_tools=False)

    def note_whole_reply(self, text: str) -> None:
        """Count the reply of a member that wrote none of it through the chat log."""
        if not self.output:
            self._sent = self._inherited + isinstance(next(iter(self.added), None), UserContent)
            self._note_output(text)

    def forget_output(self, text: str) -> None:
        """Note that a text, if the member wrote it, was its own sentence and not the model's."""
        self.output = ["".join(self.output).removesuffix(text)]

    def count_tokens(self, *, refused: bool) -> None:
        """Estimate the tokens of the present request, unless they were traced or cost nothing."""
        tokens = self._tokens
        if tokens.needs_estimate and (self._sent is not None or not refused):
            sent = sum([len(text) for old in self.content[: self._sent] for text in texts_of(old)])
            for tool in self.llm_api.tools if self.llm_api else ():
                sent += _CHARACTERS_PER_TOOL + len(tool.description or "")
            tokens.estimate(sent)

    @override
    def note_for_prompt(self) -> str | None:
        return self.gate.note_for_prompt()

    @override
    def tools_come_from_here(self) -> None:
        if self.on_chat_log_tools:
            self.on_chat_log_tools()

    @override
    async def gate_tool(
        self, api: llm.APIInstance, tool_input: llm.ToolInput, run: RunTool
    ) -> llm.ToolResult:
        await self._take_floor(uses_tools=True)
        context = api.llm_context
        if self.timer_agent:
            context = on_behalf_of(context, self.timer_agent)
        return await self.attempt.run_tool(self.gate.call(api, tool_input, run, context))

    @override
    async def async_provide_llm_data(self, *args: Any, **kwargs: Any) -> None:
        """Build the member's prompt, with the note of what was already done."""
        try:
            await self.build_prompt(*args, **kwargs)
        except ConverseError:
            raise  # The member's own settings are wrong, and it says so itself.
        except Exception:
            self.attempt.withdraw(sent=False)  # The home could not list its tools.
            raise

    @override
    async def async_add_delta_content_stream(
        self, agent_id: str, stream: AsyncIterable[Any], *args: Any, **kwargs: Any
    ) -> AsyncGenerator[Reply]:
        """Stream one round. Tools start in here before a listener hears, so the gate is first."""
        if self.on_stream:
            self.on_stream()
        self._streaming, self.error, written = True, None, len(self.output)
        entries = len(self.content)
        try:
            async for content in super().async_add_delta_content_stream(
                agent_id, self._gated(stream), *args, **kwargs
            ):
                yield content
        except Exception as error:
            self.error = error
            raise
        finally:
            self._streaming = False
        if len(self.content) == entries and self.unresponded_tool_results:
            # The model has said nothing. Its integration would send the results again and again.
            self.content.append(AssistantContent(agent_id, ""))
        if self.attempt.has_floor:
            self._filter.end_message()
        self._end_round(written)

    @override
    async def async_add_assistant_content(
        self, content: Reply, /, *args: Any, **kwargs: Any
    ) -> AsyncGenerator[ToolResultContent]:
        """Add a whole message, and run its tools."""
        written = len(self.output)
        if whole := not self._streaming:
            for text in texts_of(content):
                self._note_output(text)
            await self._take_floor(uses_tools=bool(getattr(content, "tool_calls", True)))
        async for result in super().async_add_assistant_content(content, *args, **kwargs):
            yield result
        if whole:
            self._end_round(written)

    def async_add_error(self, *args: Any, **kwargs: Any) -> None:
        """Write nothing: a failed attempt leaves no trace in the history."""

    @override
    def async_trace(self, agent_details: dict[str, Any], *args: Any, **kwargs: Any) -> None:
        """Count traced tokens."""
        super().async_trace(agent_details, *args, **kwargs)
        if isinstance(stats := agent_details.get("stats"), dict):
            self._tokens.trace(stats)

    async def _take_floor(self, source: Any = None, *, uses_tools: bool) -> None:
        # A member that does not know of an earlier action would say something wrong. It is
        # cancelled, unless a tool's result will tell it.
        await self.attempt.take_floor(source, None if uses_tools else self.gate.is_up_to_date)

    async def _gated(self, stream: AsyncIterable[Any]) -> AsyncGenerator[Any]:
        source, held = aiter(stream), []
        async for delta in source:
            words, calls = delta.get("content") or "", delta.get("tool_calls") or ()
            if text := words or delta.get("thinking_content"):
                self._note_output(text)
            for call in calls:
                self._note_output(f" {call.tool_args} ")
            uses_tools = bool(calls) or delta.get("role") == "tool_result"
            if uses_tools or (text and not text.isspace()):
                await self._take_floor(source, uses_tools=uses_tools)
            elif not self.attempt.has_floor:  # A role or a blank is no sign of life.
                held.append(delta)
                continue
            while held:
                yield held.pop(0)
            yield delta
        for delta in held:
            yield delta

    def _note_output(self, text: str) -> None:
        if self._sent is None:
            self._sent = len(self.content)
        self.output.append(text)
        self._tokens.received += len(text)

    def _pass_on(self, _log: ChatLog, delta: dict[str, Any]) -> None:
        if self.attempt.has_floor:
            self._filter.take(delta)

    def _end_round(self, written_before: int) -> None:
        """Count the request that carries the tools' results, also if it is then refused."""
        if not self.unresponded_tool_results:
            last = self.content[-1] if len(self.output) > written_before else None
            self.ended_without_words = not (isinstance(last, AssistantContent) and last.content)
        elif self.attempt.running:
            self.count_tokens(refused=False)
            self._tokens.next_request()
            self._sent = None
            self.gate.next_request()
            self.attempt.count_request()


class WantsTool(Exception):
    """A member that is being tested has asked for a tool. That shows that it works."""


class ForkWithoutTools(Fork):
    """The chat log of a test. It offers no tool, and runs none."""

    wanted_tool = False

    @override
    async def async_provide_llm_data(
        self, llm_context: llm.LLMContext, *args: Any, **kwargs: Any
    ) -> None:
        """Build a short prompt that tells nothing about the home."""
        await self.build_prompt(llm_context, user_llm_prompt="Answer in one word.")

    @override
    async def _take_floor(self, source: Any = None, *, uses_tools: bool) -> None:
        await super()._take_floor(source, uses_tools=uses_tools)
        if uses_tools:
            self.wanted_tool = True
            raise WantsTool
