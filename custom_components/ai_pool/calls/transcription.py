"""One speech-to-text call: the first member hears the audio live, and it is kept for the next."""

from collections.abc import AsyncIterable
from dataclasses import replace
import re
from typing import override

from homeassistant.components import stt

from ..compat import members
from ..compat.logs import Logged, logged_by_this_task, logs_errors
from ..failures.kinds import Kind
from ..pool.pool import Pool
from ..pool.texts import sentence
from ..routing.attempt import Attempt
from ..routing.clocks import Timing
from ..routing.member import Member
from ..routing.outcomes import Declined, MemberFailed, NoAnswer
from ..routing.pace import Size
from .base import PoolCall
from .languages import own_tag
from .replay import Reader, Replay

_EMPTY_TRANSCRIPT = re.compile(r"""[{,]\s*["']text["']\s*:\s*(["'])(?:\s|\\n){0,9}\1""")
_OPUS_BYTES_A_SECOND = 3000
"""A guess: compressed audio does not tell its length."""


class _AudioReader(Reader[bytes]):
    """Holds the deadline while the user speaks, unless the member has stopped listening."""

    def __init__(self, attempt: Attempt[stt.SpeechResult]) -> None:
        self._attempt, self._deadline, self._lagging = attempt, attempt.clocks.deadline, False
        self._deadline.hold(self)

    @override
    def lagging(self) -> None:
        self._lagging = True
        self._deadline.release(self)

    @override
    def moved_on(self) -> None:
        if self._lagging:
            self._lagging = False
            self._deadline.restart()
            self._deadline.hold(self)

    @override
    def source_ended(self) -> None:
        self._lagging = False
        self._deadline.release(self)
        self._attempt.end_input()


class Transcription(PoolCall[stt.SpeechToTextEntity, stt.SpeechResult]):
    """Silence is a decline, not a failure."""

    timing = Timing(streams_input=True, timed_from_input=True)

    def __init__(
        self, pool: Pool, metadata: stt.SpeechMetadata, stream: AsyncIterable[bytes]
    ) -> None:
        super().__init__(pool)
        self.input = Replay(stream, pool.policy.audio_buffer_mb * 2**20)
        self._metadata = metadata
        self._heard_silence = False

    @override
    async def route(self) -> stt.SpeechResult:
        try:
            with self.input.flowing(self.pool.start_task, self.abort):
                return await super().route()
        finally:
            self.input.release()

    @override
    def request_size(self) -> Size:
        return Size(max(self._seconds(self.input.length), 1))

    @override
    def can_do(self, member: Member, entity: stt.SpeechToTextEntity) -> bool:
        # After a false wake word, nothing more is uploaded and nothing more is spent.
        if self._heard_silence and not member.profile.local:
            return False
        return self.input.whole and self._metadata_for(entity) is not None

    @override
    async def ask_entity(
        self, attempt: Attempt[stt.SpeechResult], entity: stt.SpeechToTextEntity
    ) -> stt.SpeechResult:
        member, reader = attempt.member, _AudioReader(attempt)
        metadata = self._metadata_for(entity) or self._metadata
        with self.input.read_by(reader) as audio, logged_by_this_task() as logged:
            try:
                result = await members.transcribe(entity, metadata, audio)
            finally:
                attempt.requests[-1].add_audio(self._seconds(reader.length))
            if result.result != stt.SpeechResultState.SUCCESS:
                self._raise_unless_silence(member, logged)
            elif result.text and not result.text.isspace():
                return result
        is_silence = not member.provider.fixed_phrases
        self._heard_silence |= is_silence
        raise Declined(result, sure=is_silence)

    def _raise_unless_silence(self, member: Member, logged: Logged) -> None:
        """Judge an ERROR. A member tells its cause only in the log."""
        if logged.error is not None:
            raise logged.error
        if logged.line and _EMPTY_TRANSCRIPT.search(logged.line[:1000]):
            return
        # With logging turned down, a refusal would look the same.
        if member.provider.silence_is_an_error and logs_errors(member.profile.integration, "stt"):
            return
        if logged.line:
            raise MemberFailed(logged.line)
        raise NoAnswer(sentence(self.hass, "no_reason"), Kind.UNKNOWN)

    def _metadata_for(self, entity: stt.SpeechToTextEntity) -> stt.SpeechMetadata | None:
        asked = self._metadata
        if tag := own_tag(asked.language, entity.supported_languages, self.hass.config.country):
            metadata = replace(asked, language=tag)
            return metadata if entity.check_metadata(metadata) else None
        return None

    def _seconds(self, length: int) -> float:
        audio = self._metadata
        if audio.codec != stt.AudioCodecs.PCM:
            return length / _OPUS_BYTES_A_SECOND
        return 8 * length / (audio.sample_rate * audio.bit_rate * audio.channel)
