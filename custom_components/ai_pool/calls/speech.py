"""One text-to-speech call: text streams to a member, and its audio streams back."""

import asyncio
from collections.abc import AsyncGenerator
from contextlib import aclosing
from typing import override

from homeassistant.components import tts

from ..compat import members, speech_cache
from ..compat.changes import CoreChanged
from ..compat.logs import Logged, logged_by_this_task
from ..failures.kinds import Kind
from ..failures.quotes import CallerWords
from ..pool.issues import report_core_change
from ..pool.pool import Pool
from ..pool.texts import sentence
from ..routing.attempt import Attempt
from ..routing.clocks import Timing
from ..routing.member import REJECTIONS, Member
from ..routing.outcomes import Declined, MemberFailed, NoAnswer, Unanswered
from ..routing.pace import Size
from .base import PoolCall
from .replay import Reader, Replay
from .voices import FORMAT, VOICE, Voices, options_for
from .wav import has_audio

_LONGEST_HEADER = 65536
_USUAL_FORMAT = "mp3"

type _Silence = tuple[str, bytes]
"""The format and the bytes for a text with nothing to say. Other audio is streamed."""


def _failure_in(logged: Logged, kind: Kind | None = None) -> BaseException | None:
    """Return what a member has logged, as an error. `kind` is for a line without an exception."""
    return logged.error or (MemberFailed(logged.line, kind) if logged.line else None)


class _TextReader(Reader[str]):
    """Holds the deadline while the member waits for text."""

    def __init__(self, attempt: Attempt[_Silence | None]) -> None:
        self._attempt, self._deadline = attempt, attempt.clocks.deadline

    @override
    def waiting(self) -> None:
        self._deadline.hold(self)

    @override
    def moved_on(self) -> None:
        self._deadline.release(self)

    @override
    def source_ended(self) -> None:
        self._deadline.release(self)
        self._attempt.end_input()


class Speech(PoolCall[tts.TextToSpeechEntity, _Silence | None]):
    """The audio leaves through a queue, because the attempt outlives the entity's method."""

    timing = Timing(measures_silence=True, streams_input=True, output_is_final=True)
    is_speech = True

    def __init__(self, pool: Pool, request: tts.TTSAudioRequest) -> None:
        super().__init__(pool)
        self.input = Replay(request.message_gen)
        self._options = request.options
        self._voice = str(request.options.get(VOICE) or "") or None
        self._voices = Voices(pool, request.language)
        self._caller = asyncio.current_task()
        self._extension = ""
        self._audio: asyncio.Queue[bytes | BaseException | None] = asyncio.Queue()
        self._was_silence = False

    async def response(self) -> tts.TTSAudioResponse:
        """Wait for the first audio. Whenever the caller stops waiting, the routing is cancelled."""
        routing = self.pool.start_task(self._route_to_queue())

        async def audio() -> AsyncGenerator[bytes]:
            try:
                item = await self._audio.get()
                if isinstance(item, bytes):
                    yield b""  # Taken below. A generator that has started is sure to be closed.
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

    @override
    def request_size(self) -> Size:
        return Size(max(self.input.length, 1))

    @override
    def characters(self) -> int:
        return self.input.length if self.input.ended else 0

    @override
    def words(self) -> CallerWords:
        return CallerWords(self._text)

    @override
    def prefers(self, member: Member) -> bool:
        if not self._voice or member.standby:
            return False
        return self._voice in self._voices.ids_of(member)

    @override
    def can_do(self, member: Member, entity: tts.TextToSpeechEntity) -> bool:
        return not self._was_silence and self._voices.tag_for(entity) is not None

    @override
    async def ask_entity(
        self, attempt: Attempt[_Silence | None], entity: tts.TextToSpeechEntity
    ) -> None:
        member, voice, voices = attempt.member, self._voice, self._voices
        if not (voice and voices.may_know(member, voice)):
            return await self._speak(attempt, entity, None)
        try:
            return await self._speak(attempt, entity, voice)
        except Declined, CoreChanged:
            raise
        except Exception as error:
            # It lists no voices, so this one was a guess. It may only have refused that.
            was_a_guess = VOICE in (entity.supported_options or ()) and not voices.ids_of(member)
            if (
                not was_a_guess
                or attempt.clocks.first_output is not None
                or self.judge(member, error, None).kind not in REJECTIONS
                or member.is_capped()
            ):
                raise
        attempt.count_request(first=True)
        return await self._speak(attempt, entity, None)

    @property
    def _text(self) -> str:
        return "".join(self.input.chunks)

    async def _route_to_queue(self) -> None:
        error: BaseException | None = None
        try:
            with self.input.flowing(self.pool.start_task, self.abort):
                if silence := await self.route():
                    self._pass_on(*silence)
        except asyncio.CancelledError:
            error = self.pool.error(Unanswered("interrupted"))
            raise
        except Unanswered as unanswered:
            error = self.pool.error(unanswered)
        except Exception as callers_error:  # noqa: BLE001  It is raised where the audio is read.
            error = callers_error
        finally:
            self._audio.put_nowait(error)

    async def _speak(
        self, attempt: Attempt[_Silence | None], entity: tts.TextToSpeechEntity, voice: str | None
    ) -> None:
        reader, counted = _TextReader(attempt), self.characters()
        options = options_for(attempt.member, entity, self._options, voice)
        with self.input.read_by(reader) as text, logged_by_this_task() as logged:
            request = tts.TTSAudioRequest(self._voices.tag_for(entity) or "", options, text)
            try:
                header = await self._stream(attempt, await members.speak(entity, request), logged)
            except CoreChanged:
                raise
            except Exception:
                self._decline_if_nothing_to_say(attempt, None)
                raise
            finally:
                attempt.requests[-1].add_text(max(reader.length - counted, 0), spoken=True)
            if attempt.has_floor:
                self._check_whole(attempt, reader, logged)
                return
            self._decline_if_nothing_to_say(attempt, header)
            raise _failure_in(logged) or NoAnswer(sentence(self.hass, "no_audio"), Kind.UNKNOWN)

    async def _stream(
        self, attempt: Attempt[_Silence | None], response: tts.TTSAudioResponse, logged: Logged
    ) -> _Silence | None:
        """Pass the audio on. Return what there was, if it was only a header."""
        held = b""
        async with aclosing(response.data_gen) as audio:
            async for chunk in audio:
                if is_first := not attempt.has_floor:
                    chunk = held = held + chunk
                    if not has_audio(held) and len(held) < _LONGEST_HEADER:
                        continue
                await attempt.take_floor(audio)
                if is_first:
                    self._keep_substitute_out_of_cache(attempt)
                self._pass_on(response.extension, chunk)
                logged.clear()
        return (response.extension, held) if held else None

    def _check_whole(
        self, attempt: Attempt[_Silence | None], reader: _TextReader, logged: Logged
    ) -> None:
        """Raise if the speech broke off. Wyoming ends its stream as usual when its server goes."""
        failure = _failure_in(logged, Kind.TRANSIENT)
        if self.input.left_midway(reader):
            raise failure or NoAnswer(sentence(self.hass, "cut_short"), Kind.TRANSIENT)
        if failure and self.judge(attempt.member, failure, None).lost_connection:
            raise failure

    def _decline_if_nothing_to_say(
        self, attempt: Attempt[_Silence | None], header: _Silence | None
    ) -> None:
        if self.input.ended and not attempt.has_floor and not any(map(str.isalnum, self._text)):
            self._was_silence = True
            raise Declined(header or (self._options.get(FORMAT, _USUAL_FORMAT), b""), sure=True)

    def _keep_substitute_out_of_cache(self, attempt: Attempt[_Silence | None]) -> None:
        # Home Assistant caches only whole texts, which arrive as one piece.
        if self.is_test or self._caller is None or len(self.input.chunks) != 1:
            return
        asked_first = attempt.number == 1
        if self._voices.is_first_choice(attempt.member, self._voice, asked_first=asked_first):
            return
        try:
            speech_cache.do_not_keep(self.hass, self._caller, self.pool.entity_id or "", self._text)
        except CoreChanged as error:  # A voice that stays cached is better than none.
            report_core_change(self.hass, error)

    def _pass_on(self, extension: str, chunk: bytes) -> None:
        self._extension = extension
        self._audio.put_nowait(chunk)
