"""A pool of text-to-speech entities."""

from typing import override

from homeassistant.components import tts
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DOMAIN
from .coordinator import PoolConfigEntry, PoolCoordinator
from .entity import FrontEntity
from .relay.speech import FORMAT, VOICE, Speech, voices_of
from .routing.call import Unanswered
from .usage.counters import Offer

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

    def __init__(self, pool: PoolCoordinator) -> None:
        super().__init__(pool)
        self._attr_name = pool.config_entry.title

    @override
    def _offer_of(self, member: tts.TextToSpeechEntity) -> Offer:
        return {
            "languages": [*member.supported_languages],
            "default_language": [member.default_language],
            "options": [str(option) for option in member.supported_options or ()],
        }

    @override
    def _offer_changed(self) -> None:
        offered = {name: [str(value) for value in values] for name, values in self.offered.items()}
        defaults = offered.get("default_language") or [self.coordinator.hass.config.language]
        self._attr_default_language = defaults[0]
        self._attr_supported_languages = offered.get("languages", [])
        # Home Assistant converts the sample format only if the entity does not claim to.
        own = [name for name in offered.get("options", ()) if not name.startswith("preferred_")]
        self._attr_supported_options = [*dict.fromkeys([VOICE, FORMAT, *own])]

    @callback
    @override
    def async_get_supported_voices(self, language: str) -> list[tts.Voice] | None:
        """Return every loaded member's voices for a language."""
        voices: dict[str, tts.Voice] = {}
        for member in self.coordinator.members:
            for voice in voices_of(member, language):
                voices.setdefault(voice.voice_id, voice)
        return list(voices.values()) or None

    @override
    async def async_stream_tts_audio(self, request: tts.TTSAudioRequest) -> tts.TTSAudioResponse:
        """Return once a member has audio, which is when its format is known."""
        pool = self.coordinator
        speech = Speech(pool, request)
        task = pool.config_entry.async_create_background_task(
            self.hass, self._route(speech), f"{DOMAIN} speech"
        )
        return await speech.response(task)

    async def _route(self, speech: Speech) -> None:
        pool = self.coordinator
        error: BaseException | None = self._error(Unanswered("interrupted"))
        try:
            with speech.text.flowing(pool, speech):
                await pool.route(speech)
            error = None
        except Unanswered as unanswered:
            error = self._error(unanswered)
        except Exception as callers_error:  # noqa: BLE001  It is raised where the audio is read.
            error = callers_error
        finally:
            speech.end(error)
