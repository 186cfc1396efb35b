"""What one call has done to the home, so that it is never done twice."""

import asyncio
from copy import deepcopy
from dataclasses import dataclass, replace
import json
from typing import Any

from homeassistant.components import conversation
from homeassistant.helpers import llm

from ..compat import tools
from ..compat.chat_log import RunTool
from ..pool.pool import Pool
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


@dataclass(slots=True, eq=False)
class _Action:
    """A tool that was started and may have changed something."""

    by: Attempt[Any]
    tool_name: str
    """Without the prefix that it has for some members."""
    tool_input: llm.ToolInput
    result: llm.ToolResult

    @property
    def agent_id(self) -> str:
        return self.by.member.entity_id


class Actions:
    """The actions of one call, across its attempts."""

    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._started: list[_Action] = []
        self._perhaps = False
        self._tasks: list[asyncio.Task[llm.ToolResult]] = []

    @property
    def what_was_done(self) -> str | None:
        """Return the translation key for having changed the home, if this call has or may have."""
        if self._started:
            return "acted"
        return "perhaps_acted" if self._perhaps else None

    def perhaps_acted(self) -> None:
        """Note that an agent that works outside the chat log may have acted."""
        self._perhaps = True

    def were_made_by(self, attempt: Attempt[Any]) -> bool:
        """Tell whether an attempt has changed the home."""
        return any(action.by is attempt for action in self._started)

    def note_for(self, attempt: Attempt[Any]) -> str | None:
        """Tell a member what those before it did. None if they did nothing."""
        lines = [
            f"- {action.tool_input.tool_name}({as_text(action.tool_input.tool_args)})"
            f" {'failed with' if action.result.error else 'returned'} {as_text(action.result.data)}"
            for action in self._by_others(attempt)
        ]
        done = [_PERHAPS] * self._perhaps + [_DONE.format("\n".join(lines))] * bool(lines)
        return _NOTE.format(done=" ".join(done)) if done else None

    def recorded_result(
        self, attempt: Attempt[Any], tool: llm.Tool, arguments: dict[str, Any]
    ) -> llm.ToolResult | None:
        """Return the result that another attempt got for the same tool and arguments."""
        for action in reversed(self._by_others(attempt)):
            if action.tool_name == tool.name and action.tool_input.tool_args == arguments:
                return action.result
        return None

    def as_history(self, winner: Attempt[Any] | None) -> list[conversation.Content]:
        """Return the chat history of what was done by attempts that then failed."""
        history: list[conversation.Content] = []
        for action in self._by_others(winner):
            agent, call = action.agent_id, action.tool_input
            history += [
                conversation.AssistantContent(agent, tool_calls=[call]),
                conversation.ToolResultContent(agent, call.id, call.tool_name, action.result),
            ]
        return history

    async def run(
        self,
        attempt: Attempt[Any],
        tool: llm.Tool | None,
        tool_input: llm.ToolInput,
        run: RunTool,
        llm_context: llm.LLMContext,
    ) -> llm.ToolResult:
        """Run a tool. Whatever it raises is its result, and never the member's failure."""
        action = None
        if tool is not None and not tool.annotations.read_only:
            # Some tools rewrite their arguments.
            asked = replace(tool_input, tool_args=deepcopy(tool_input.tool_args))
            action = _Action(attempt, tool.name, asked, llm.ToolResult({"status": _UNFINISHED}))
            self._started.append(action)

        async def run_and_record() -> llm.ToolResult:
            with tools.watch_actions(tools.ActionWatch()) as watch:
                try:
                    result = await run(llm_context)
                except asyncio.CancelledError as error:
                    if (this := asyncio.current_task()) and this.cancelling():
                        raise
                    result = _error_result(error)
                except Exception as error:  # noqa: BLE001  Any integration can own a tool.
                    result = _error_result(error)
                    did_nothing = tool and tools.could_not_begin(tool, error)
                    if action and did_nothing and not watch.called:
                        self._started.remove(action)
            if action:
                action.result = result
            return result

        self._tasks.append(task := self._pool.start_task(run_and_record()))
        # If the member fails now, the action still finishes, and its result is still known.
        return await asyncio.shield(task)

    async def settle(self, seconds: float) -> None:
        """Wait a while for the tools that are still running."""
        if running := [task for task in self._tasks if not task.done()]:
            await asyncio.wait(running, timeout=seconds)

    def cancel(self) -> None:
        """Stop the running tools, as Home Assistant does when a caller gives up."""
        for task in self._tasks:
            task.cancel()

    def _by_others(self, attempt: Attempt[Any] | None) -> list[_Action]:
        return [action for action in self._started if action.by is not attempt]


class ToolGate:
    """Decides the tool calls of one attempt, by what its member has been told."""

    def __init__(self, actions: Actions, attempt: Attempt[Any]) -> None:
        self._actions, self._attempt = actions, attempt
        self._told: str | None = None
        """The note that went with the member's present request."""
        self._told_next: str | None = None
        self._repeated = False

    @property
    def acted(self) -> bool:
        """Tell whether the member has changed the home, or asked for what was already done."""
        return self._repeated or self._actions.were_made_by(self._attempt)

    def is_up_to_date(self) -> bool:
        """Tell whether the member's present request told it all that was done."""
        return self._actions.note_for(self._attempt) == self._told

    def note_for_prompt(self) -> str | None:
        """Return the note for a request that is being built."""
        self._told = self._told_next = self._actions.note_for(self._attempt)
        return self._told

    def next_request(self) -> None:
        """Note that the tools' results are sent to the member."""
        self._told = self._told_next

    async def call(
        self,
        api: llm.APIInstance,
        tool_input: llm.ToolInput,
        run: RunTool,
        llm_context: llm.LLMContext,
    ) -> llm.ToolResult:
        """Run a tool, unless that could repeat an action."""
        actions, attempt = self._actions, self._attempt
        tool = next((tool for tool in api.tools if tool.name == tool_input.tool_name), None)
        tool = tool and tools.without_namespace(tool)
        note, result = actions.note_for(attempt), None
        is_news = note != self._told
        self._told_next = note  # Each result below carries the note, if it is news.
        if note and tool and not tool.annotations.read_only:
            if result := actions.recorded_result(attempt, tool, tool_input.tool_args):
                self._repeated = True
            elif is_news or not tools.is_idempotent(tool):
                return llm.ToolResult({"error": f"{_REFUSED} {note}"}, error=True)
        result = result or await actions.run(attempt, tool, tool_input, run, llm_context)
        return replace(result, data={**result.data, "note": note}) if is_news else result


def _error_result(error: BaseException) -> llm.ToolResult:
    """Word an exception as Home Assistant does for the errors that it expects of a tool."""
    text = {"error_text": str(error)} if str(error) else {}
    return llm.ToolResult({"error": type(error).__name__, **text}, error=True)


def as_text(value: object) -> str:
    """Return a tool's arguments or result as a model would read them, cut to a limit."""
    return json.dumps(value, default=str, ensure_ascii=False, skipkeys=True)[:_LONGEST_RESULT]
