"""Successful responses in each dialect, in two parts so that a fault can come between."""

import base64
from collections.abc import Callable
import io
import json
from typing import Any
from uuid import uuid4
import wave

from .script import PCM, Reply

type Body = dict[str, Any]
type Answer = tuple[str, bytes, bytes]
"""The content type, the first words, and the rest."""

_EVENTS = "text/event-stream"


def _halves[T: (str, bytes)](whole: T) -> tuple[T, T]:
    return whole[: len(whole) // 2], whole[len(whole) // 2 :]


def _json(document: Body) -> Answer:
    return "application/json", *_halves(json.dumps(document).encode())


def _events(*events: Body) -> bytes:
    return "".join(f"data: {json.dumps(event)}\n\n" for event in events).encode()


def _gemini_chunk(reply: Reply, *parts: Body, last: bool = True) -> Body:
    """Return one chunk. Each states the tokens so far."""
    read, written = reply.tokens or (100, 7)
    end = {"finishReason": "STOP"} if last else {}
    return {
        "candidates": [{"content": {"role": "model", "parts": parts}, **end}],
        "usageMetadata": {
            "promptTokenCount": read,
            "candidatesTokenCount": written if last else written // 2,
        },
    }


def _gemini_stream(body: Body, reply: Reply) -> Answer:
    first, rest = _halves(reply.text)
    head: Body = {"text": first}
    if reply.tool:
        head, rest = {"functionCall": {"name": reply.tool[0], "args": reply.tool[1]}}, ""
    if reply.sealed:
        head["thoughtSignature"] = base64.b64encode(reply.sealed.encode()).decode()
    thoughts = [{"text": reply.thinking, "thought": True}] if reply.thinking else []
    return (
        _EVENTS,
        _events(_gemini_chunk(reply, *thoughts, head, last=False)),
        _events(_gemini_chunk(reply, {"text": rest})),
    )


def _gemini_whole(body: Body, reply: Reply) -> Answer:
    part: Body = {"text": reply.text}
    if "AUDIO" in body.get("generationConfig", {}).get("responseModalities", ()):
        audio = base64.b64encode(PCM).decode()
        part = {"inlineData": {"mimeType": "audio/L16;rate=24000", "data": audio}}
    return _json(_gemini_chunk(reply, part))


def _response_event(kind: str, **fields: Any) -> Body:
    return {"type": f"response.{kind}", **fields}


def _reasoning(reply: Reply) -> list[Body]:
    if not (reply.thinking or reply.sealed):
        return []
    item = {"type": "reasoning", "id": f"rs_{uuid4().hex}", "summary": []}
    return [
        _response_event("output_item.added", item=item),
        _response_event(
            "reasoning_summary_text.delta", delta=reply.thinking or "", summary_index=0
        ),
        _response_event("output_item.done", item=item | {"encrypted_content": reply.sealed}),
    ]


def _responses(body: Body, reply: Reply) -> Answer:
    if reply.tool:
        item = {"type": "function_call", "id": "f", "call_id": uuid4().hex, "arguments": ""}
        item["name"] = reply.tool[0]
        head = _response_event("function_call_arguments.delta", delta=json.dumps(reply.tool[1]))
        tail = _response_event("function_call_arguments.done")
    else:
        item = {"type": "message", "id": "m", "role": "assistant", "content": []}
        head, tail = (_response_event("output_text.delta", delta=p) for p in _halves(reply.text))
    response: Body = {"output": []}
    if reply.tokens:
        response["usage"] = {"input_tokens": reply.tokens[0], "output_tokens": reply.tokens[1]}
    return (
        _EVENTS,
        _events(*_reasoning(reply), _response_event("output_item.added", item=item), head),
        _events(tail, _response_event("completed", response=response)),
    )


def _completions(body: Body, reply: Reply) -> Answer:
    def document(kind: str, **choice: Any) -> Body:
        about = {"id": "c", "object": kind, "created": 1, "model": body["model"]}
        return about | {"choices": [{"index": 0, **choice}]}

    def chunk(delta: Body, **end: str) -> Body:
        return document("chat.completion.chunk", delta=delta, **end)

    streams = body.get("stream")
    whole = json.dumps(reply.tool[1]) if reply.tool else reply.text
    first, rest = _halves(whole) if streams else (whole, "")
    head, tail, reason = {"content": first}, {"content": rest}, "stop"
    if reply.tool:
        function = {"name": reply.tool[0], "arguments": first}
        call = {"index": 0, "id": f"call_{uuid4().hex}", "type": "function", "function": function}
        head, reason = {"content": None, "tool_calls": [call]}, "tool_calls"
        tail = {"tool_calls": [{"index": 0, "function": {"arguments": rest}}]}
    head |= {"role": "assistant"} | ({"reasoning": reply.thinking} if reply.thinking else {})
    read, written = reply.tokens or (10, 5)
    usage = {"prompt_tokens": read, "completion_tokens": written, "total_tokens": read + written}
    if not streams:
        answer = document("chat.completion", message=head, finish_reason=reason)
        return _json(answer | {"usage": usage})
    end = chunk({}, finish_reason=reason) | {"usage": usage}
    return _EVENTS, _events(chunk(head)), _events(chunk(tail), end) + b"data: [DONE]\n\n"


def _ollama(body: Body, reply: Reply) -> Answer:
    def line(message: Body, **about: Any) -> bytes:
        document = {"model": body["model"], "message": {"role": "assistant", **message}, **about}
        return json.dumps(document).encode() + b"\n"

    first, rest = _halves(reply.text)
    head: Body = {"content": first}
    if reply.tool:
        call = {"function": {"name": reply.tool[0], "arguments": reply.tool[1]}}
        head, rest = {"tool_calls": [call]}, ""
    if reply.thinking:
        head["thinking"] = reply.thinking
    counts = dict(zip(("prompt_eval_count", "eval_count"), reply.tokens or (), strict=False))
    tail = line({"content": rest}, done=True, **counts)
    return "application/x-ndjson", line(head, done=False), tail


def _speech(body: Body, reply: Reply) -> Answer:
    """Return WAV, whatever format was asked for."""
    with wave.open(buffer := io.BytesIO(), "wb") as wav:
        wav.setparams((1, 2, 24000, 0, "NONE", ""))
        wav.writeframes(PCM)
    return "audio/wav", *_halves(buffer.getvalue())


ANSWERS: dict[str, Callable[[Body, Reply], Answer]] = {
    ":streamGenerateContent": _gemini_stream,
    ":generateContent": _gemini_whole,
    "/responses": _responses,
    "/chat/completions": _completions,
    "/api/chat": _ollama,
    "/audio/transcriptions": lambda body, reply: _json({"text": reply.text}),
    "/audio/speech": _speech,
}
"""By the end of the request's path."""
