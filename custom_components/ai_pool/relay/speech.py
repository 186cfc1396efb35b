"""One text-to-speech call: text streams to a member, and its audio streams back."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import TYPE_CHECKING, Any, override

from homeassistant.components import tts

from ..failures.kinds import Kind
from ..failures.logged import overhear
from ..failures.quotes import CallerWords
from ..languages import own_tag
from ..member import Member
from ..routing.attempt import Attempt
from ..routing.call import Call, MemberFailed, Timing
from ..texts import sentence
from .replay import Reader, Replay
from .wav import has_audio

if TYPE_CHECKING:
    from ..coordinator import PoolCoordinator

VOICE, FORMAT = "voice", "preferred_format"

_LONGEST_HEADER = 65536


def _language_of(member: Member, language: str) -> str | None:
    entity = member.entity
    return entity and own_tag(language, entity.supported_languages, member.pool.hass.config.country)


def voices_of(member: Member, language: str) -> list[tts.Voice]:
    """Return the voices that a member lists for a language."""
    tag = _language_of(member, language)
    return (tag and member.entity.async_get_supported_voices(tag)) or []


class _Script(Reader[str]):
    """Holds the deadline while the member waits for text, and counts what it is given."""

    def __init__(self, attempt: Attempt[None]) -> None:
        self._attempt = attempt

    @override
    def waiting(self) -> None:
        self._attempt.deadline.hold(self)

    @override
    def received(self, chunk: str) -> None:
        self._attempt.deadline.release(self)
        self._attempt.member.count_sent(0, len(chunk))

    @override
    def source_ended(self) -> None:
        self._attempt.deadline.release(self)
        self._attempt.input_ended()


class Speech(Call[None]):
    """The audio leaves through a queue, because the attempt outlives the entity's method."""

    timing = Timing(measures_silence=True, streams_input=True, output_is_final=True)

    def __init__(self, pool: PoolCoordinator, request: tts.TTSAudioRequest) -> None:
        super().__init__()
        self.text = Replay(request.message_gen)
        self._pool, self._request = pool, request
        self._extension = ""
        self._audio: asyncio.Queue[bytes | BaseException | None] = asyncio.Queue()

    @override
    def words(self) -> CallerWords:
        return CallerWords("".join(self.text.chunks.values()))

    @override
    def fits(self, member: Member) -> bool:
        return _language_of(member, self._request.language) is not None

    def _options_for(self, member: Member) -> dict[str, Any]:
        entity: tts.TextToSpeechEntity = member.entity
        known, asked = entity.supported_options or (), self._request.options
        options = dict(entity.default_options or {})
        options |= {name: asked[name] for name in asked if name in known and name != VOICE}
        if VOICE in known:
            if self._takes_voice(member):
                options[VOICE] = asked[VOICE]
            elif member.settings.voice:
                options[VOICE] = member.settings.voice
        return options

    def _takes_voice(self, member: Member) -> bool:
        """Tell whether a member lists the voice asked for, or lists none and may well know it."""
        if not (voice := self._request.options.get(VOICE)):
            return False

        def listed(member: Member) -> list[str]:
            return [known.voice_id for known in voices_of(member, self._request.language)]

        if own := listed(member):
            return voice in own
        return not member.settings.voice and all(voice not in listed(m) for m in self._pool.members)

    @override
    async def ask(self, attempt: Attempt[None]) -> None:
        with self.text.read_by(script := _Script(attempt)) as text, overhear() as logged:
            extension, audio = await self._start(attempt.member, text)
            held = b""
            async with aclosing(audio):
                async for chunk in audio:
                    if not attempt.spoke:
                        chunk = held = held + chunk
                        if not has_audio(held) and len(held) < _LONGEST_HEADER:
                            continue
                    await attempt.take_floor(audio)
                    self._pass_on(extension, chunk)
                    logged.error = logged.complaint = None
        hass = self._pool.hass
        if attempt.spoke:
            # Wyoming ends its stream as usual when its server goes away.
            if logged.error or logged.complaint or self.text.left_midway(script):
                cause = logged.complaint or sentence(hass, "cut_short")
                raise logged.error or MemberFailed(cause, Kind.TRANSIENT)
        elif not held or any(char.isalnum() for char in "".join(self.text.chunks.values())):
            raise logged.error or MemberFailed(logged.complaint or sentence(hass, "no_audio"))
        else:  # There was nothing to say.
            await attempt.take_floor()
            self._pass_on(extension, held)

    async def _start(
        self, member: Member, text: AsyncGenerator[str]
    ) -> tuple[str, AsyncGenerator[bytes]]:
        entity: tts.TextToSpeechEntity = member.entity
        language = _language_of(member, self._request.language) or self._request.language
        options = self._options_for(member)
        if entity.async_supports_streaming_input():
            request = tts.TTSAudioRequest(language, options, text)
            response = await entity.internal_async_stream_tts_audio(request)
            return response.extension, response.data_gen

        message = "".join([piece async for piece in text])
        extension, data = await entity.async_internal_get_tts_audio(message, language, options)

        async def whole() -> AsyncGenerator[bytes]:
            if extension and data:
                yield data

        return extension or "", whole()

    def _pass_on(self, extension: str, chunk: bytes) -> None:
        self._extension = extension
        self._audio.put_nowait(chunk)

    def end(self, error: BaseException | None) -> None:
        """End the audio, cleanly or with the error that the caller is to get."""
        self._audio.put_nowait(error)

    async def response(self, routing: asyncio.Task[None]) -> tts.TTSAudioResponse:
        """Wait for the first audio. Whenever the caller stops waiting, the routing is cancelled."""

        async def audio() -> AsyncGenerator[bytes]:
            try:
                item = await self._audio.get()
                if isinstance(item, bytes):
                    yield b""  # Taken below; a generator that has started is sure to be closed.
                while isinstance(item, bytes):
                    yield item
                    item = await self._audio.get()
                if item is not None:
                    raise item
            finally:
                routing.cancel()

        stream = audio()
        await anext(stream)
        return tts.TTSAudioResponse(self._extension, stream)
