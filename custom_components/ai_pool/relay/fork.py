"""An attempt's own copy of the chat log, gated so that only the floor's holder has an effect."""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterable, Callable
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, override

from homeassistant.components.conversation import (
    AssistantContent,
    ChatLog,
    SystemContent,
    ToolResultContent,
)
from homeassistant.helpers import llm

from ..compat import CHAT_LOG_PROMPT_STATE

if TYPE_CHECKING:
    from ..routing.attempt import Attempt
    from .chat import ChatCall

type Reply = AssistantContent | ToolResultContent


class Fork(ChatLog):
    """What a member takes for the chat log. The real one adopts it only if it wins."""

    def __init__(self, call: ChatCall[Any], attempt: Attempt[Any]) -> None:
        log = call.log
        vars(self).update(vars(log))
        self._call, self.attempt = call, attempt
        self.content = log.content.copy()
        self.llm_api = log.llm_api
        self.delta_listener = self._pass_on if log.delta_listener else None
        self.spoken: list[str] = []
        self.on_prompt: Callable[[], None] | None = None
        self.on_stream: Callable[[], None] | None = None
        self._inherited = len(log.content)
        self._prompt = self.content[0]
        self._note: str | None = None
        self._streaming = False
        self._round_tokens: dict[str, int] = {}

    @property
    def added(self) -> list[Any]:
        """Return what the member has added."""
        return self.content[self._inherited :]

    def adopt_prompt(self) -> None:
        """Hand the member's prompt and tools to the real log, without the note or the gate."""
        log = self._call.log
        log.content[0] = self._prompt if self._note else self.content[0]
        log.llm_api = self._ungated_api
        for name in CHAT_LOG_PROMPT_STATE:
            if name in vars(self):
                setattr(log, name, getattr(self, name))

    @property
    @override
    def llm_api(self) -> llm.APIInstance | None:
        """Return the member's tools, behind the gate."""
        return self._gated_api

    @llm_api.setter
    def llm_api(self, api: llm.APIInstance | None) -> None:
        self._ungated_api = api
        self._gated_api = gated = api and copy(api)
        if gated is not None:
            vars(gated)["async_call_tool"] = partial(self._call_tool, gated)

    async def _call_tool(self, api: llm.APIInstance, tool_input: llm.ToolInput) -> llm.ToolResult:
        attempt = self.attempt
        await self._take_floor(uses_tools=True)
        if self._call.timing.measures_silence:
            attempt.deadline.hold(asyncio.current_task())
        try:
            return await self._call.actions.run(attempt, api, tool_input)
        finally:
            attempt.heard()
            attempt.deadline.release(asyncio.current_task())

    @override
    async def async_provide_llm_data(self, *args: Any, **kwargs: Any) -> None:
        """Build the member's prompt, and add the note of what was already done."""
        if self.on_prompt:
            self.on_prompt()
        if self._note:
            self.content[0], self._note = self._prompt, None
        await super().async_provide_llm_data(*args, **kwargs)
        self._brief()

    def _brief(self) -> bool:
        """Put the note in the system message, and tell whether it was news."""
        note = self._call.actions.note_for(self.attempt)
        if note == self._note:
            return False
        if self._note is None:
            self._prompt = self.content[0]
        assert isinstance(self._prompt, SystemContent)
        self.content[0], self._note = SystemContent(f"{self._prompt.content}\n{note}"), note
        return True

    async def _take_floor(self, source: Any = None, *, uses_tools: bool) -> None:
        leading = self.attempt.spoke and self.attempt.has_floor
        await self.attempt.take_floor(source)
        # Its request left before another member acted. A tool round tells it; words would mislead.
        if not leading and self._brief() and not uses_tools:
            self.attempt.cancel()
            await self.attempt.take_floor(source)

    async def finish(self) -> None:
        """Take the floor for an answer that came in one piece."""
        await self._take_floor(uses_tools=False)

    @override
    async def async_add_delta_content_stream(
        self, agent_id: str, stream: AsyncIterable[Any]
    ) -> AsyncGenerator[Reply]:
        """Stream one round. Tools start in here before a listener hears, so the gate is first."""
        if self.on_stream:
            self.on_stream()
        self._streaming = True
        try:
            async for content in super().async_add_delta_content_stream(
                agent_id, self._gate(stream)
            ):
                yield content
        finally:
            self._streaming = False
        self._end_round()

    async def _gate(self, stream: AsyncIterable[Any]) -> AsyncGenerator[Any]:
        source, held = aiter(stream), []
        async for delta in source:
            uses_tools = bool(delta.get("tool_calls")) or delta.get("role") == "tool_result"
            if uses_tools or delta.get("content") or delta.get("thinking_content"):
                await self._take_floor(source, uses_tools=uses_tools)
            elif not self.attempt.spoke:  # A role alone is no sign of life.
                held.append(delta)
                continue
            while held:
                yield held.pop(0)
            yield delta
        for delta in held:
            yield delta

    def _pass_on(self, _log: ChatLog, delta: dict[str, Any]) -> None:
        log = self._call.log
        if self.attempt.has_floor and log.delta_listener:
            if words := delta.get("content"):
                self.spoken.append(words)
                self._call.has_spoken = True
            log.delta_listener(log, delta)

    @override
    async def async_add_assistant_content(
        self, content: Reply, /, tool_call_tasks: dict[str, asyncio.Task[Any]] | None = None
    ) -> AsyncGenerator[ToolResultContent]:
        """Add a whole message, and run its tools."""
        if not self._streaming:
            await self._take_floor(uses_tools=bool(getattr(content, "tool_calls", True)))
        async for result in super().async_add_assistant_content(content, tool_call_tasks):
            yield result
        if not self._streaming:
            self._end_round()

    def _end_round(self) -> None:
        """Count the request that carries the tools' results, also if it is then refused."""
        if self.unresponded_tool_results and self.attempt.running:
            self._round_tokens = {}
            self.attempt.member.count_sent(1, 0)

    def async_add_error(self, agent_id: str, error: BaseException) -> None:
        """Write nothing: a failed attempt leaves no trace in the history."""

    @override
    def async_trace(self, agent_details: dict[str, Any]) -> None:
        """Count traced tokens. Within a round they are running totals."""
        super().async_trace(agent_details)
        if not isinstance(stats := agent_details.get("stats"), dict):
            return
        for way in ("input_tokens", "output_tokens"):
            counted = self._round_tokens.get(way, 0)
            if isinstance(total := stats.get(way), int) and total >= counted:
                self._round_tokens[way] = total
                self.attempt.member.count_tokens(way, total - counted)
