"""A Wyoming server that transcribes, speaks and can be a conversation agent."""

import asyncio
from contextlib import suppress
from typing import override

from wyoming.event import Event, async_read_event, async_write_event

from .script import HOST, PCM, Reply, Script
from .server import Server

_AUDIO = {"rate": 24000, "width": 2, "channels": 1}


class WyomingStandIn(Server):
    """Hears "Hello from <name>", unless its account is scripted otherwise.

    Home Assistant names the entities after it, so `speech-to-phrase` passes for that program.
    """

    def __init__(self, name: str, *, converses: bool = False) -> None:
        self.name, self.account, self._converses = name, Script(), converses

    @override
    async def start(self) -> None:
        self._server = await asyncio.start_server(self._handle, HOST, self.port)
        self.port = self._server.sockets[0].getsockname()[1]

    @override
    async def stop(self) -> None:
        self._server.close()
        self._server.abort_clients()
        await self._server.wait_closed()

    async def _handle(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self.account.open_requests += 1
        try:
            with suppress(ConnectionError):
                reply, answer = await self._listen(reader)
                await _send(reply, answer, reader, writer)
        finally:
            self.account.open_requests -= 1
            writer.close()

    async def _listen(self, reader: asyncio.StreamReader) -> tuple[Reply, list[Event]]:
        """Read one request. Return its reply, and the events of a whole answer."""
        heard = bytearray()
        while event := await async_read_event(reader):
            heard += event.payload or b""
            if event.type == "describe":
                return Reply(), [self._info()]
            if event.type == "audio-stop":
                reply = self.account.reply_to(bytes(heard))
                return reply, [self._words("transcript", reply)]
            if event.type == "transcript":
                reply = self.account.reply_to(event.data)
                return reply, [self._turn(reply)]
            if event.type == "synthesize":
                speech = [Event("audio-start", _AUDIO), Event("audio-chunk", _AUDIO, PCM)]
                speech += [Event("audio-stop"), Event("synthesize-stopped")]
                return self.account.reply_to(event.data), speech
        return Reply(), []

    def _words(self, kind: str, reply: Reply) -> Event:
        text = f"Hello from {self.name}" if reply.text is None else reply.text
        return Event(kind, {"text": text})

    def _turn(self, reply: Reply) -> Event:
        if reply.tool:
            slots = [{"name": name, "value": value} for name, value in reply.tool[1].items()]
            return Event("intent", {"name": reply.tool[0], "entities": slots})
        return self._words("not-handled" if reply.declines else "handled", reply)

    def _info(self) -> Event:
        about = {
            "name": self.name,
            "attribution": {"name": "AI Pool", "url": ""},
            "installed": True,
        }
        model = about | {"languages": ["en", "en-US"]}
        speaker = about | {"voices": [model], "supports_synthesize_streaming": True}
        program = about | {"models": [model]}
        agents = [program] if self._converses else []
        return Event("info", {"asr": [program], "tts": [speaker], "handle": agents})


async def _send(
    reply: Reply, answer: list[Event], reader: asyncio.StreamReader, writer: asyncio.StreamWriter
) -> None:
    """Send as much of the answer as the reply allows."""
    await asyncio.sleep(reply.delay)
    if reply.refusal:
        answer = [Event("error", {"text": "The model runner has stopped", "code": "stand-in"})]
    elif reply.silent or reply.cut:
        answer = []
    elif reply.stall:
        answer = answer[: len(answer) // 2]
    for event in answer:
        await async_write_event(event, writer)
    if reply.silent or reply.stall:
        await reader.read()
