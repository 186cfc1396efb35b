"""A Wyoming server that transcribes and speaks."""

import asyncio
from contextlib import suppress
from typing import Self

from wyoming.event import Event, async_read_event, async_write_event

from .script import HOST, PCM, Reply, Script

_AUDIO = {"rate": 24000, "width": 2, "channels": 1}


class WyomingStandIn:
    """Hears "Hello from <name>", unless its account is scripted otherwise."""

    def __init__(self, name: str) -> None:
        self.name, self.account = name, Script()

    async def __aenter__(self) -> Self:
        self._server = await asyncio.start_server(self._handle, HOST, 0)
        self.port: int = self._server.sockets[0].getsockname()[1]
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        self._server.abort_clients()
        await self._server.wait_closed()

    async def _handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.account.open_requests += 1
        try:
            with suppress(ConnectionError):
                for event in await self._respond(reader):
                    await async_write_event(event, writer)
        finally:
            self.account.open_requests -= 1
            writer.close()

    async def _respond(self, reader: asyncio.StreamReader) -> list[Event]:
        heard = bytearray()
        while event := await async_read_event(reader):
            heard += event.payload or b""
            if event.type == "describe":
                return [self._info()]
            if event.type == "audio-stop":
                reply = self.account.reply_to(bytes(heard))
                text = f"Hello from {self.name}" if reply.text is None else reply.text
                return await _unless(reply, reader, [Event("transcript", {"text": text})])
            if event.type == "synthesize":
                speech = [Event("audio-start", _AUDIO), Event("audio-chunk", _AUDIO, PCM)]
                speech += [Event("audio-stop"), Event("synthesize-stopped")]
                return await _unless(self.account.reply_to(event.data), reader, speech)
        return []

    def _info(self) -> Event:
        about = {
            "name": self.name,
            "attribution": {"name": "AI Pool", "url": ""},
            "installed": True,
        }
        model = about | {"languages": ["en", "en-US"]}
        speaker = about | {"voices": [model], "supports_synthesize_streaming": True}
        return Event("info", {"asr": [about | {"models": [model]}], "tts": [speaker]})


async def _unless(reply: Reply, reader: asyncio.StreamReader, answer: list[Event]) -> list[Event]:
    """Return the answer, unless the reply is some kind of failure."""
    await asyncio.sleep(reply.delay)
    if reply.silent:
        await reader.read()
    if reply.refusal:
        return [Event("error", {"text": "The model runner has stopped", "code": "stand-in"})]
    return [] if reply.silent or reply.cut else answer
