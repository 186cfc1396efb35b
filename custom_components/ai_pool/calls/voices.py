"""The languages and voices of a text-to-speech pool's members."""

from hashlib import sha256
from typing import Any

from homeassistant.components import tts

from ..pool.pool import Pool
from ..routing.member import Member
from ..routing.settings import Strategy
from .languages import own_tag

VOICE, FORMAT = "voice", "preferred_format"


def _fingerprint(value: object) -> str:
    """Return a short text that changes with a value, and stays the same across restarts."""
    return sha256(repr(value).encode()).hexdigest()[:12]


def _stored(member: Member, capability: str) -> list[str]:
    return [str(value) for value in member.usage.capabilities.get(capability, ())]


def default_language(pool: Pool) -> str:
    """Return the home's language if a member speaks it, and else the first member's own."""
    home, country = pool.hass.config.language, pool.hass.config.country
    defaults = [tag for member in pool.members for tag in _stored(member, "default_language")][:1]
    spoken = [tag for member in pool.members for tag in _stored(member, "languages")]
    return (
        own_tag(home, defaults, country) or own_tag(home, spoken, country) or [*defaults, home][0]
    )


def defaults_fingerprint(entity: tts.TextToSpeechEntity) -> str:
    """Return what changes with a member's default options."""
    return _fingerprint(sorted((entity.default_options or {}).items()))


def voices_fingerprint(pool: Pool) -> str:
    """Return what changes whenever the same request could get another voice."""

    def defaults(member: Member) -> list[str]:
        if isinstance(entity := pool.entity_of(member), tts.TextToSpeechEntity):
            return [defaults_fingerprint(entity)]
        return _stored(member, "default_options")

    members = [(m.key, m.standby, m.settings.voice, defaults(m)) for m in pool.members]
    return _fingerprint([pool.policy.strategy, members])


class Voices:
    """What the members have for one language."""

    def __init__(self, pool: Pool, language: str) -> None:
        self._pool, self._language = pool, language
        self._country = pool.hass.config.country
        self._ids: dict[Member, set[str]] = {}

    def tag_for(self, entity: tts.TextToSpeechEntity) -> str | None:
        """Return the entity's own tag for the language, if it speaks it."""
        return own_tag(self._language, entity.supported_languages, self._country)

    def of(self, member: Member) -> list[tts.Voice]:
        """Return the voices that a member lists. It has none while it is not loaded."""
        entity = self._pool.entity_of(member)
        if isinstance(entity, tts.TextToSpeechEntity) and (tag := self.tag_for(entity)):
            return entity.async_get_supported_voices(tag) or []
        return []

    def ids_of(self, member: Member) -> set[str]:
        """Return the ids of the voices that a member lists."""
        if member not in self._ids:
            self._ids[member] = {voice.voice_id for voice in self.of(member)}
        return self._ids[member]

    def may_know(self, member: Member, voice: str) -> bool:
        """Tell whether a member lists a voice, or lists none and may well know it."""
        if own := self.ids_of(member):
            return voice in own
        listed = any(voice in self.ids_of(other) for other in self._pool.members)
        return not (member.settings.voice or listed)

    def is_first_choice(self, member: Member, voice: str | None, *, asked_first: bool) -> bool:
        """Tell whether a member would be asked first if all were healthy."""
        pool = self._pool
        speakers = [
            other
            for other in pool.members
            if own_tag(self._language, _stored(other, "languages"), self._country)
        ]
        first = [other for other in speakers if not other.standby] or speakers
        if voice:
            # One that is not loaded may well list it.
            owners = [m for m in first if voice in self.ids_of(m) or pool.entity_of(m) is None]
            first = owners or first
        if pool.policy.strategy == Strategy.PRIORITY:
            return first[:1] == [member]
        return asked_first and member in first


def options_for(
    member: Member, entity: tts.TextToSpeechEntity, asked: dict[str, Any], voice: str | None
) -> dict[str, Any]:
    """Return a member's own defaults, with those of the caller's options that it knows."""
    known = entity.supported_options or ()
    options = dict(entity.default_options or {})
    options |= {name: asked[name] for name in asked if name in known and name != VOICE}
    if VOICE in known and (voice := voice or member.settings.voice):
        options[VOICE] = voice
    return options
