"""A pool of speech-to-text entities."""

from collections.abc import AsyncIterable
from enum import Enum
from typing import override

from homeassistant.components import stt
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .calls.transcription import Transcription
from .coordinator import PoolConfigEntry
from .entity import FrontEntity
from .routing.outcomes import Unanswered
from .usage.counters import Capabilities

PARALLEL_UPDATES = 0

# Each field of the metadata, and the entity property that lists its values.
_AUDIO = {
    "format": "supported_formats",
    "codec": "supported_codecs",
    "bit_rate": "supported_bit_rates",
    "sample_rate": "supported_sample_rates",
    "channel": "supported_channels",
}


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
    def _capabilities_of(self, member: stt.SpeechToTextEntity) -> Capabilities:
        found: Capabilities = {"languages": [*member.supported_languages]}
        for field, listed in _AUDIO.items():
            found[field] = [getattr(value, "value", value) for value in getattr(member, listed)]
        return found

    def _supported[E: Enum](self, field: str, values: type[E]) -> list[E]:
        return [value for value in values if value.value in self.capabilities.get(field, ())]

    @property
    @override
    def supported_languages(self) -> list[str]:
        """Return the languages that any member understands."""
        return [str(tag) for tag in self.capabilities.get("languages", ())]

    @property
    @override
    def supported_formats(self) -> list[stt.AudioFormats]:
        """Return the formats that any member takes."""
        return self._supported("format", stt.AudioFormats)

    @property
    @override
    def supported_codecs(self) -> list[stt.AudioCodecs]:
        """Return the codecs that any member takes."""
        return self._supported("codec", stt.AudioCodecs)

    @property
    @override
    def supported_bit_rates(self) -> list[stt.AudioBitRates]:
        """Return the bit rates that any member takes."""
        return self._supported("bit_rate", stt.AudioBitRates)

    @property
    @override
    def supported_sample_rates(self) -> list[stt.AudioSampleRates]:
        """Return the sample rates that any member takes."""
        return self._supported("sample_rate", stt.AudioSampleRates)

    @property
    @override
    def supported_channels(self) -> list[stt.AudioChannels]:
        """Return the channel counts that any member takes."""
        return self._supported("channel", stt.AudioChannels)

    @override
    async def async_process_audio_stream(
        self, metadata: stt.SpeechMetadata, stream: AsyncIterable[bytes]
    ) -> stt.SpeechResult:
        """Let the first member hear the audio live, and keep it for the next."""
        try:
            return await Transcription(self.pool, metadata, stream).route()
        except Unanswered:  # The pool has logged who failed, and how.
            return stt.SpeechResult(None, stt.SpeechResultState.ERROR)
