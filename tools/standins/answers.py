"""Successful responses in each dialect, in two parts so that a connection can be cut between."""

import base64
from collections.abc import Callable
import io
import json
from typing import Any
from uuid import uuid4
import wave

from .script import PCM

type Body = dict[str, Any]
type Tool = tuple[str, dict[str, Any]] | None
type Answer = tuple[str, bytes, bytes]
"""The content type, the first words, and the rest."""

_EVENTS = "text/event-stream"


def _halves[T: (str, bytes)](whole: T) -> tuple[T, T]:
    return whole[: len(whole) // 2], whole[len(whole) // 2 :]


def _json(document: Body) -> Answer:
    return "application/json", *_halves(json.dumps(document).encode())


def _events(*events: Body) -> bytes:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def _gemini_chunk(part: Body, tokens: int, **end: str) -> Body:
    return {
        "candidates": [{"content": {"role": "model", "parts": [part]}, **end}],
        "usageMetadata": {"promptTokenCount": 100, "candidatesTokenCount": tokens},
    }


def _gemini_stream(body: Body, text: str, tool: Tool) -> Answer:
    first, rest = _halves(text)
    head = {"functionCall": {"name": tool[0], "args": tool[1]}} if tool else {"text": first}
    tail = _gemini_chunk({"text": "" if tool else rest}, 7, finishReason="STOP")
    return _EVENTS, _events(_gemini_chunk(head, 3)), _events(tail)


def _gemini_whole(body: Body, text: str, tool: Tool) -> Answer:
    part: Body = {"text": text}
    if "AUDIO" in body.get("generationConfig", {}).get("responseModalities", ()):
        audio = base64.b64encode(PCM).decode()
        part = {"inlineData": {"mimeType": "audio/L16;rate=24000", "data": audio}}
    return _json(_gemini_chunk(part, 7, finishReason="STOP"))


def _responses(body: Body, text: str, tool: Tool) -> Answer:
    if tool:
        item = {"type": "function_call", "id": "f", "call_id": uuid4().hex, "arguments": ""}
        item["name"] = tool[0]
        head = {"type": "response.function_call_arguments.delta", "delta": json.dumps(tool[1])}
        tail = {"type": "response.function_call_arguments.done"}
    else:
        item = {"type": "message", "id": "m", "role": "assistant", "content": []}
        head, tail = (
            {"type": "response.output_text.delta", "delta": part} for part in _halves(text)
        )
    added = {"type": "response.output_item.added", "item": item}
    completed = {"type": "response.completed", "response": {"output": []}}
    return _EVENTS, _events(added, head), _events(tail, completed)


def _completions(body: Body, text: str, tool: Tool) -> Answer:
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text},
        "finish_reason": "stop",
    }
    usage = {"prompt_tokens": 10, "completion_tokens": 5, "total_tokens": 15}
    about = {"id": "c", "object": "chat.completion", "created": 1, "model": body["model"]}
    return _json(about | {"choices": [choice], "usage": usage})


def _ollama(body: Body, text: str, tool: Tool) -> Answer:
    def line(done: bool, **message: Any) -> bytes:
        document = {
            "model": body["model"],
            "done": done,
            "message": {"role": "assistant", **message},
        }
        return json.dumps(document).encode() + b"\n"

    first, rest = _halves(text)
    if tool:
        calls = [{"function": {"name": tool[0], "arguments": tool[1]}}]
        return "application/x-ndjson", line(False, tool_calls=calls), line(True, content="")
    return "application/x-ndjson", line(False, content=first), line(True, content=rest)


def _speech(body: Body, text: str, tool: Tool) -> Answer:
    """Return WAV, whatever format was asked for."""
    with wave.open(buffer := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, 24000, 0, "NONE", ""))
        wav.writeframes(PCM)
    return "audio/wav", *_halves(buffer.getvalue())


ANSWERS: dict[str, Callable[[Body, str, Tool], Answer]] = {
    ":streamGenerateContent": _gemini_stream,
    ":generateContent": _gemini_whole,
    "/responses": _responses,
    "/chat/completions": _completions,
    "/api/chat": _ollama,
    "/audio/transcriptions": lambda body, text, tool: _json({"text": text}),
    "/audio/speech": _speech,
}
"""By the end of the request's path."""
