"""A pool of text-to-speech entities."""

from typing import override

from homeassistant.components import tts
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import device_registry as dr
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback
from homeassistant.helpers.event import async_track_device_registry_updated_event

from .calls import voices
from .calls.speech import Speech
from .coordinator import PoolConfigEntry
from .entity import FrontEntity
from .usage.counters import Capabilities

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the pool entity."""
    async_add_entities([TextToSpeechPool(entry.runtime_data)])


class TextToSpeechPool(FrontEntity, tts.TextToSpeechEntity):
    """Speaks through its members."""

    # Home Assistant refuses to speak through an entity whose name is None.
    _attr_has_entity_name = False

    @override
    async def async_added_to_hass(self) -> None:
        """Follow the name of the device, as an entity without a name of its own would."""
        await super().async_added_to_hass()
        if device := self.device_entry:
            refresh = callback(lambda _: self.coordinator.schedule_refresh())
            self.async_on_remove(
                async_track_device_registry_updated_event(self.hass, device.id, refresh)
            )

    @override
    def _capabilities_of(self, member: tts.TextToSpeechEntity) -> Capabilities:
        return {
            "languages": [*member.supported_languages],
            "default_language": [member.default_language],
            "options": [str(option) for option in member.supported_options or ()],
            "default_options": [voices.defaults_fingerprint(member)],
        }

    @override
    def _refreshed(self) -> None:
        pool = self.pool
        devices = dr.async_entries_for_config_entry(dr.async_get(pool.hass), pool.entry.entry_id)
        self._attr_name = (devices and devices[0].name_by_user) or pool.entry.title

        able = {name: [*map(str, values)] for name, values in self.capabilities.items()}
        self._attr_default_language = voices.default_language(pool)
        self._attr_supported_languages = able.get("languages", [])
        # Home Assistant converts the sample format only if the entity does not claim to.
        own = [name for name in able.get("options", ()) if not name.startswith("preferred_")]
        self._attr_supported_options = [*dict.fromkeys([voices.VOICE, voices.FORMAT, *own])]

    @property
    @override
    def default_options(self) -> dict[str, str]:
        """Return an option that no member gets. The key of the speech cache holds it."""
        return {"ai_pool_voices": voices.voices_fingerprint(self.pool)}

    @callback
    @override
    def async_get_supported_voices(self, language: str) -> list[tts.Voice] | None:
        """Return every loaded member's voices for a language, each with whose it is."""
        listed = voices.Voices(self.pool, language)
        names: dict[str, str] = {}
        owners: dict[str, list[str]] = {}
        for member in self.pool.members:
            for voice in listed.of(member):
                names.setdefault(voice.voice_id, voice.name)
                owners.setdefault(voice.voice_id, []).append(member.label)
        return [
            tts.Voice(voice_id, f"{name} ({', '.join(dict.fromkeys(owners[voice_id]))})")
            for voice_id, name in names.items()
        ] or None

    @override
    async def async_stream_tts_audio(self, request: tts.TTSAudioRequest) -> tts.TTSAudioResponse:
        """Return once a member has audio, which is when its format is known."""
        return await Speech(self.pool, request).response()
