"""Gemini, OpenAI and Ollama on one port."""

import asyncio
from collections import defaultdict
from typing import Any, Self

from aiohttp import web

from .answers import ANSWERS
from .refusals import REFUSALS
from .script import HOST, Script

# One document that satisfies every library's model list and model look-up.
_CATALOGUE = {"object": "list", "data": [], "has_more": False, "models": []}


class HttpStandIn:
    """Answers "Hello from <key>", unless that key's account is scripted otherwise."""

    def __init__(self) -> None:
        self.accounts: dict[str, Script] = defaultdict(Script)
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/{dialect}/{rest:.*}", self._handle)
        self._runner = web.AppRunner(
            app, access_log=None, handler_cancellation=True, shutdown_timeout=0.05
        )

    def url(self, dialect: str) -> str:
        base = f"http://{HOST}:{self._runner.addresses[0][1]}/{dialect}"
        return f"{base}/v1" if dialect == "openai" else base

    async def __aenter__(self) -> Self:
        await self._runner.setup()
        await web.TCPSite(self._runner, HOST, 0).start()
        return self

    async def __aexit__(self, *_: object) -> None:
        await self._runner.cleanup()

    async def _handle(self, request: web.Request) -> web.StreamResponse:
        if request.method == "GET":
            return web.json_response(_CATALOGUE)
        headers = request.headers
        key = headers.get("x-goog-api-key") or headers["authorization"].removeprefix("Bearer ")
        account = self.accounts[key]
        account.open_requests += 1
        try:
            return await self._generate(request, key, account)
        finally:
            account.open_requests -= 1

    async def _generate(
        self, request: web.Request, key: str, account: Script
    ) -> web.StreamResponse:
        body = await _body(request)
        reply = account.reply_to(body)
        if reply.silent:
            await asyncio.Future()
        if reply.delay:
            await asyncio.sleep(reply.delay)
        if reply.refusal:
            status, error = REFUSALS[request.match_info["dialect"]][reply.refusal]
            return web.json_response(error, status=status, headers={"x-should-retry": "false"})

        answer = next(answer for end, answer in ANSWERS.items() if request.path.endswith(end))
        text = f"Hello from {key}" if reply.text is None else reply.text
        content_type, head, tail = answer(body, text, reply.tool)
        if not reply.cut:
            return web.Response(body=head + tail, content_type=content_type)
        response = web.StreamResponse(headers={"content-type": content_type})
        await response.prepare(request)
        await response.write(head)
        await asyncio.sleep(0.05)  # The client reads the first words.
        if request.transport:
            request.transport.abort()
        return response


async def _body(request: web.Request) -> Any:
    if request.content_type != "multipart/form-data":
        return await request.json()
    form = await request.post()
    return {name: v.file.read() if isinstance(v, web.FileField) else v for name, v in form.items()}
