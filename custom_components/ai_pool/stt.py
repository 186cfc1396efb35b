"""A pool of speech-to-text entities."""

from collections.abc import AsyncIterable
from dataclasses import replace
from enum import Enum
from typing import override

from homeassistant.components import stt
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.loader import async_get_loaded_integration

from .coordinator import PoolConfigEntry, PoolCoordinator
from .entity import FrontEntity
from .failures.kinds import Kind
from .failures.logged import overhear
from .languages import own_tag
from .member import Member
from .relay.replay import Reader, Replay
from .routing.attempt import Attempt
from .routing.call import Call, Declined, MemberFailed, Timing, Unanswered
from .texts import sentence
from .usage.allowance import GEMINI
from .usage.counters import Offer

PARALLEL_UPDATES = 0

# Each field of the metadata, and the entity property that lists its values.
_AUDIO = {
    "format": "supported_formats",
    "codec": "supported_codecs",
    "bit_rate": "supported_bit_rates",
    "sample_rate": "supported_sample_rates",
    "channel": "supported_channels",
}
_SILENCE_IS_AN_ERROR = frozenset({GEMINI, "litellm", "openai_conversation"})


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the pool entity."""
    async_add_entities([SpeechToTextPool(entry.runtime_data)])


class SpeechToTextPool(FrontEntity, stt.SpeechToTextEntity):
    """Transcribes through its members.

    It keeps Home Assistant's default of external end-of-speech detection: a member that found
    the end itself would leave the next one with a recording that never ends.
    """

    @override
    def _offer_of(self, member: stt.SpeechToTextEntity) -> Offer:
        offer: Offer = {"languages": [*member.supported_languages]}
        for field, listed in _AUDIO.items():
            offer[field] = [getattr(value, "value", value) for value in getattr(member, listed)]
        return offer

    def _offered[E: Enum](self, field: str, values: type[E]) -> list[E]:
        return [value for value in values if value.value in self.offered.get(field, ())]

    @property
    @override
    def supported_languages(self) -> list[str]:
        """Return the languages that any member understands."""
        return [str(tag) for tag in self.offered.get("languages", ())]

    @property
    @override
    def supported_formats(self) -> list[stt.AudioFormats]:
        """Return the formats that any member takes."""
        return self._offered("format", stt.AudioFormats)

    @property
    @override
    def supported_codecs(self) -> list[stt.AudioCodecs]:
        """Return the codecs that any member takes."""
        return self._offered("codec", stt.AudioCodecs)

    @property
    @override
    def supported_bit_rates(self) -> list[stt.AudioBitRates]:
        """Return the bit rates that any member takes."""
        return self._offered("bit_rate", stt.AudioBitRates)

    @property
    @override
    def supported_sample_rates(self) -> list[stt.AudioSampleRates]:
        """Return the sample rates that any member takes."""
        return self._offered("sample_rate", stt.AudioSampleRates)

    @property
    @override
    def supported_channels(self) -> list[stt.AudioChannels]:
        """Return the channel counts that any member takes."""
        return self._offered("channel", stt.AudioChannels)

    @override
    async def async_process_audio_stream(
        self, metadata: stt.SpeechMetadata, stream: AsyncIterable[bytes]
    ) -> stt.SpeechResult:
        """Let the first member hear the audio live, and keep it for the next."""
        pool = self.coordinator
        call = _Transcription(pool, metadata, stream)
        try:
            with call.recording.flowing(pool, call):
                return await pool.route(call)
        except Unanswered:  # The pool has logged who failed, and how.
            return stt.SpeechResult(None, stt.SpeechResultState.ERROR)


class _Ear(Reader[bytes]):
    """Holds the deadline while the user speaks, unless the member has stopped listening."""

    def __init__(self, attempt: Attempt[stt.SpeechResult]) -> None:
        self._attempt, self._lagging = attempt, False
        attempt.deadline.hold(self)

    @override
    def lagging(self) -> None:
        self._lagging = True
        self._attempt.deadline.release(self)

    @override
    def received(self, chunk: bytes) -> None:
        if self._lagging:
            self._lagging = False
            self._attempt.deadline.restart()
            self._attempt.deadline.hold(self)

    @override
    def source_ended(self) -> None:
        self._attempt.deadline.release(self)
        self._attempt.input_ended()


class _Transcription(Call[stt.SpeechResult]):
    timing = Timing(streams_input=True, timed_from_input=True, trusts_a_decline=True)

    def __init__(
        self, pool: PoolCoordinator, metadata: stt.SpeechMetadata, stream: AsyncIterable[bytes]
    ) -> None:
        super().__init__()
        self.recording = Replay(stream, pool.settings.audio_buffer_mb * 2**20)
        self._hass, self._metadata = pool.hass, metadata
        self._heard_silence = False

    def _metadata_for(self, member: Member) -> stt.SpeechMetadata | None:
        entity: stt.SpeechToTextEntity = member.entity
        asked = self._metadata
        if tag := own_tag(asked.language, entity.supported_languages, self._hass.config.country):
            metadata = replace(asked, language=tag)
            return metadata if entity.check_metadata(metadata) else None
        return None

    @override
    def fits(self, member: Member) -> bool:
        # After a false wake word, nothing more is uploaded and nothing more is spent.
        if self._heard_silence:
            integration = async_get_loaded_integration(
                self._hass, member.entity.platform.platform_name
            )
            if not (integration.iot_class or "").startswith("local"):
                return False
        return self.recording.whole and self._metadata_for(member) is not None

    @override
    async def ask(self, attempt: Attempt[stt.SpeechResult]) -> stt.SpeechResult:
        member = attempt.member
        metadata = self._metadata_for(member)
        with self.recording.read_by(_Ear(attempt)) as stream, overhear() as logged:
            result: stt.SpeechResult = await member.entity.internal_async_process_audio_stream(
                metadata, stream
            )
        if result.result != stt.SpeechResultState.SUCCESS:
            if logged.error is not None:
                raise logged.error
            if member.identity.provider not in _SILENCE_IS_AN_ERROR:
                if logged.complaint:
                    raise MemberFailed(logged.complaint)
                raise MemberFailed(sentence(self._hass, "no_reason"), Kind.UNKNOWN)
        elif result.text and not result.text.isspace():
            return result
        self._heard_silence = True
        raise Declined(result)
