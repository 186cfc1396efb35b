"""Gemini, OpenAI, OpenRouter and Ollama on one port."""

import asyncio
from collections import defaultdict
from dataclasses import replace
from typing import Any, override

from aiohttp import web

from .answers import ANSWERS
from .refusals import LIMITS, REFUSALS
from .script import HOST, Raw, Reply, Script
from .server import Server

# One document that satisfies every library's model list and model look-up.
_CATALOGUE = {"object": "list", "data": [], "has_more": False, "models": []}


class HttpStandIn(Server):
    """Answers "Hello from <key>", unless that key's account is scripted otherwise."""

    def __init__(self) -> None:
        self.accounts: dict[str, Script] = defaultdict(Script)
        self._runner: web.AppRunner | None = None

    def url(self, dialect: str) -> str:
        base = f"http://{HOST}:{self.port}/{dialect}"
        return f"{base}/v1" if dialect in ("openai", "open_router") else base

    @override
    async def start(self) -> None:
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/{dialect}/{rest:.*}", self._handle)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )
        await self._runner.setup()
        await web.TCPSite(self._runner, HOST, self.port).start()
        self.port = self._runner.addresses[0][1]

    @override
    async def stop(self) -> None:
        if runner := self._runner:
            self._runner = None
            await runner.cleanup()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        if request.method == "GET":
            return web.json_response(_CATALOGUE)
        headers = request.headers
        key = headers.get("x-goog-api-key") or headers["authorization"].removeprefix("Bearer ")
        body = await _body(request)
        model = body.get("model") or request.path.partition("/models/")[2].rpartition(":")[0]
        script = self.accounts[key].models.get(model, self.accounts[key])
        script.open_requests += 1
        try:
            reply = script.reply_to(body)
            if reply.text is None:
                reply = replace(reply, text=f"Hello from {key}")
            return await _respond(request, body, model, reply)
        finally:
            script.open_requests -= 1


async def _respond(request: web.Request, body: Any, model: str, reply: Reply) -> web.StreamResponse:
    if reply.silent:
        await asyncio.Future()
    if reply.delay:
        await asyncio.sleep(reply.delay)
    if raw := _raw(reply, request.match_info["dialect"], model):
        headers = {**({} if reply.retried else {"x-should-retry": "false"}), **raw.headers}
        if isinstance(raw.body, str):
            return web.Response(text=raw.body, status=raw.status, headers=headers)
        return web.json_response(raw.body, status=raw.status, headers=headers)

    answer = next(answer for end, answer in ANSWERS.items() if request.path.endswith(end))
    content_type, head, tail = answer(body, reply)
    if not (reply.cut or reply.stall):
        return web.Response(body=head + tail, content_type=content_type)
    response = web.StreamResponse(headers={"content-type": content_type})
    await response.prepare(request)
    await response.write(head)
    if reply.stall:
        await asyncio.Future()
    await asyncio.sleep(0.05)  # The client reads the first words.
    if request.transport:
        request.transport.abort()
    return response


def _raw(reply: Reply, dialect: str, model: str) -> Raw | None:
    if reply.limit:
        return LIMITS[dialect](reply.limit, reply.limit.model or model)
    return REFUSALS[dialect][reply.refusal] if reply.refusal else reply.raw


async def _body(request: web.Request) -> Any:
    if request.content_type != "multipart/form-data":
        return await request.json()
    form = await request.post()
    return {name: v.file.read() if isinstance(v, web.FileField) else v for name, v in form.items()}
