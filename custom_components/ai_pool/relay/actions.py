"""What one call has done to the home, so that it is never done twice."""

import asyncio
from dataclasses import dataclass
import json
from typing import TYPE_CHECKING, Any

from homeassistant.components import conversation
from homeassistant.helpers import llm

from ..const import DOMAIN

if TYPE_CHECKING:
    from ..routing.attempt import Attempt

# These are for a language model, which words the answer in the user's language.
_NOTE = (
    "Another assistant began this request and was cut off. {done} Do not repeat any of it. Tell the"
    " user what was done, and which part of the request, if any, is still undone."
)
_DONE = "It ran these tools, and nothing else was done:\n{}\n"
_PERHAPS = "It may already have acted on the request; what it did is not known."
_REFUSED = "Not run, so that nothing is done twice."
_UNFINISHED = "Started, but its result is not known."
_LONGEST_RESULT = 4000


@dataclass(slots=True)
class Action:
    """A tool that was started and may have changed something."""

    by: Attempt[Any]
    tool_input: llm.ToolInput
    result: llm.ToolResult


class Actions:
    """The actions of one call, across its attempts."""

    def __init__(self) -> None:
        self.started: list[Action] = []
        self.perhaps = False
        """An agent that works outside the chat log may have acted."""
        self._tasks: list[asyncio.Task[llm.ToolResult]] = []

    def note_for(self, attempt: Attempt[Any]) -> str | None:
        """Tell a member what those before it did, or None if they did nothing."""
        lines = [
            f"- {action.tool_input.tool_name}({_json(action.tool_input.tool_args)})"
            f" {'failed with' if action.result.error else 'returned'} {_json(action.result.data)}"
            for action in self.started
            if action.by is not attempt
        ]
        done = [_PERHAPS] * self.perhaps + [_DONE.format("\n".join(lines))] * bool(lines)
        return _NOTE.format(done=" ".join(done)) if done else None

    def as_history(self, winner: Attempt[Any] | None) -> list[conversation.Content]:
        """Return the chat history of what was done by attempts that then failed."""
        history: list[conversation.Content] = []
        for action in self.started:
            if action.by is not winner:
                agent, call = action.by.member.settings.entity_id, action.tool_input
                history += [
                    conversation.AssistantContent(agent, tool_calls=[call]),
                    conversation.ToolResultContent(agent, call.id, call.tool_name, action.result),
                ]
        return history

    async def run(
        self, attempt: Attempt[Any], api: llm.APIInstance, tool_input: llm.ToolInput
    ) -> llm.ToolResult:
        """Run a tool for the attempt that has the floor, unless that could repeat an action."""
        tool = next((tool for tool in api.tools if tool.name == tool_input.tool_name), None)
        action = Action(attempt, tool_input, llm.ToolResult(data={"status": _UNFINISHED}))
        if tool is not None and not tool.annotations.read_only:
            if not tool.annotations.idempotent and (note := self.note_for(attempt)):
                return llm.ToolResult(data={"error": f"{_REFUSED} {note}"}, error=True)
            self.started.append(action)
        pool = attempt.member.pool
        task = pool.config_entry.async_create_background_task(
            pool.hass, self._call(api, action), f"{DOMAIN} tool"
        )
        self._tasks.append(task)
        # If the member fails now, the action still finishes, and its result is still known.
        return await asyncio.shield(task)

    @staticmethod
    async def _call(api: llm.APIInstance, action: Action) -> llm.ToolResult:
        try:
            # The instance's own attribute is the gate that led here.
            action.result = await type(api).async_call_tool(api, action.tool_input)
        except Exception as error:
            data: dict[str, Any] = {"error": type(error).__name__, "error_text": str(error)}
            action.result = llm.ToolResult(data=data, error=True)
            raise
        return action.result

    async def settle(self, seconds: float) -> None:
        """Wait a while for the tools that are still running."""
        if running := [task for task in self._tasks if not task.done()]:
            await asyncio.wait(running, timeout=seconds)

    def cancel(self) -> None:
        """Stop the running tools, as Home Assistant does when a caller gives up."""
        for task in self._tasks:
            task.cancel()


def _json(value: object) -> str:
    return json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)[:_LONGEST_RESULT]
