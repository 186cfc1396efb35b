"""The private state of a chat log, and the way in which a pipeline reads its stream."""

from abc import abstractmethod
from collections.abc import Awaitable, Callable, Iterable
from copy import copy
from functools import partial
from typing import Any, override

from homeassistant.components.conversation import ChatLog, Content, SystemContent
from homeassistant.helpers import llm

from .changes import INTERNALS

# The key tells for which agent the prompt was built. It is there since 2026.11.
_PROMPT_KEY = "_llm_api_key"
_PROMPT_STATE = ("extra_system_prompt", "llm_input_provided_index", _PROMPT_KEY)

type RunTool = Callable[[llm.LLMContext], Awaitable[llm.ToolResult]]


class _Contents(list[Content]):
    """Agents set the prompt by writing to the first place, and this notices."""

    def __init__(self, contents: Iterable[Content], note: Callable[[], str | None]) -> None:
        super().__init__(contents)
        self._note, self.prompt = note, self[0]

    @override
    def __setitem__(self, index: Any, value: Any) -> None:
        if index == 0 and isinstance(value, SystemContent):
            self.prompt = value
            if note := self._note():
                value = SystemContent(f"{value.content}\n{note}")
        super().__setitem__(index, value)


class ChatLogCopy(ChatLog):
    """A copy of a chat log. Its prompt can carry a note, and its tools run through a gate."""

    def __init__(self, original: ChatLog, contents: Iterable[Content]) -> None:
        vars(self).update(vars(original))
        self._original = original
        self.content = self._contents = _Contents(contents, self.note_for_prompt)
        self._api: llm.APIInstance | None = None
        self._gated_api: llm.APIInstance | None = None
        self._built_by_core = False

    @abstractmethod
    def note_for_prompt(self) -> str | None:
        """Return what to add to the prompt that is being set."""

    @abstractmethod
    def tools_come_from_here(self) -> None:
        """Note that the agent takes its tools, if it has any, from this chat log."""

    @abstractmethod
    async def gate_tool(
        self, api: llm.APIInstance, tool_input: llm.ToolInput, run: RunTool
    ) -> llm.ToolResult:
        """Decide on a tool call. `run` makes it."""

    @property
    @override
    def llm_api(self) -> llm.APIInstance | None:
        """Return the agent's tools, behind the gate."""
        return self._gated_api

    @llm_api.setter
    def llm_api(self, api: llm.APIInstance | None) -> None:
        self._api = api
        self._gated_api = gated = api and copy(api)
        if gated is not None:
            vars(gated)["async_call_tool"] = partial(self._call_tool, gated)
            self.tools_come_from_here()

    async def _call_tool(
        self, api: llm.APIInstance, tool_input: llm.ToolInput, *args: Any, **kwargs: Any
    ) -> llm.ToolResult:
        async def run(llm_context: llm.LLMContext) -> llm.ToolResult:
            own = copy(api)
            own.llm_context = llm_context
            return await type(api).async_call_tool(own, tool_input, *args, **kwargs)

        return await self.gate_tool(api, tool_input, run)

    async def build_prompt(self, *args: Any, **kwargs: Any) -> None:
        """Let Home Assistant build the prompt. It keeps the last one if the agent is the same."""
        self.tools_come_from_here()
        if not self._built_by_core:
            self.llm_api = self._original.llm_api
        await super().async_provide_llm_data(*args, **kwargs)
        self._built_by_core = True
        self.content[0] = self._contents.prompt  # A prompt that was kept needs the note too.

    def hand_back_prompt(self) -> None:
        """Give the original the agent's prompt and tools, without the note or the gate."""
        with INTERNALS:
            original, prompt = self._original, self._contents.prompt
            if self._built_by_core:
                state = {name: vars(self)[name] for name in _PROMPT_STATE if name in vars(self)}
            elif self._api is not None or prompt is not original.content[0]:
                state = {_PROMPT_KEY: None}  # No other agent may take this prompt for its own.
            else:
                return
            original.content[0], original.llm_api = prompt, self._api
            vars(original).update(state)


class SpokenOnly(dict[str, str]):
    """A delta that a pipeline speaks, but whose words do not reach the Assist dialog.

    The pipeline reads the words with `get`, and the dialog is sent the mapping.
    """

    def __init__(self, words: str) -> None:
        super().__init__(role="assistant")
        self._words = words

    @override
    def get(self, key: str, default: Any = None) -> Any:
        """Return the words as the content."""
        return self._words if key == "content" else super().get(key, default)
