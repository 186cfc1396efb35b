"""Make a chat history fit the member that gets it."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import count

from homeassistant.components.conversation import AssistantContent, Content, ToolResultContent
from homeassistant.helpers import llm


def history_for(
    agent_id: str, contents: Iterable[Content], runs_intents: Callable[[str], bool]
) -> Iterator[Content]:
    """Yield the history without what only other members' providers can read.

    `runs_intents` tells whether the external tool calls of an agent are intents in the home.
    """
    # Mistral takes only ids of nine letters and digits. Numbers keep them the same in each turn.
    numbers = count(1)
    new_ids: dict[str, str | None] = {}
    for content in contents:
        if isinstance(content, AssistantContent) and content.agent_id != agent_id:
            if not (content.tool_calls or content.native or content.thinking_content):
                yield content
                continue
            calls = []
            for call in content.tool_calls or ():
                if call.external and not runs_intents(content.agent_id):
                    new_ids[call.id] = None
                else:
                    new_id = new_ids[call.id] = f"call{next(numbers):05d}"
                    calls.append(replace(call, id=new_id))
            if calls or content.content:
                yield AssistantContent(content.agent_id, content.content, tool_calls=calls or None)
        elif isinstance(content, ToolResultContent) and content.agent_id != agent_id:
            if result_id := new_ids.get(content.tool_call_id):
                yield replace(content, tool_call_id=result_id)
        else:
            yield content


def missing_results(contents: list[Content]) -> list[Content]:
    """Return a result for each call that ends a turn without one. Providers refuse such a call."""
    last = contents[-1] if contents else None
    if not isinstance(last, AssistantContent):
        return []
    done = llm.ToolResult({"status": "done"})
    return [
        ToolResultContent(last.agent_id, call.id, call.tool_name, done)
        for call in last.tool_calls or ()
    ]


def texts_of(content: Content) -> Iterator[str]:
    """Yield all the text in one entry of a history."""
    if isinstance(content, ToolResultContent):
        yield str(content.result.data)
        return
    yield content.content or ""
    if isinstance(content, AssistantContent):
        yield content.thinking_content or ""
        for call in content.tool_calls or ():
            yield str(call.tool_args)
