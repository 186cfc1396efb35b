"""Sentences that the pool says itself, and other people's text inside them."""

from collections.abc import Iterable

from homeassistant.const import MATCH_ALL
from homeassistant.core import HomeAssistant, callback
from homeassistant.generated.languages import LANGUAGES
from homeassistant.helpers.translation import async_get_cached_translations, async_get_translations
from homeassistant.util import language as language_util

from ..compat.agents import error_sentence
from ..const import DOMAIN
from ..failures.redaction import one_line

LONGEST_NAME = 160
_LONGEST_SENTENCE = 2500
# Assist names Chinese by its region, and translations name it by its script.
_SCRIPTS = {"zh-HK": "zh-Hant", "zh-TW": "zh-Hant"}
# Characters that look alike, not backslashes: one placeholder can fill a plain title and a
# Markdown body.
_MARKUP = str.maketrans("[]<>`*\\", "()\u2039\u203a'\u2217\u2216")


def _path(key: str) -> str:
    return f"component.{DOMAIN}.common.{key}"


def _english(hass: HomeAssistant, key: str) -> str:
    return async_get_cached_translations(hass, "en", "common", DOMAIN)[_path(key)]


async def async_load_sentences(hass: HomeAssistant) -> None:
    """Load them. Home Assistant does that itself only once the integration is set up."""
    for language in {"en", hass.config.language}:
        await async_get_translations(hass, language, "common", [DOMAIN])


@callback
def sentence(hass: HomeAssistant, key: str, /, **placeholders: str) -> str:
    """Return one line in the home's language."""
    # English is always loaded. A language that was just chosen may not be yet.
    texts = async_get_cached_translations(hass, hass.config.language, "common", DOMAIN)
    text = texts.get(_path(key)) or _english(hass, key)
    return one_line(text.format(**placeholders), _LONGEST_SENTENCE)


async def async_spoken_sentence(hass: HomeAssistant, key: str, language: str) -> str:
    """Return a sentence in a conversation's language: the pool's own, else Assist's for errors."""
    english, country = _english(hass, key), hass.config.country
    if not language.strip() or language == MATCH_ALL:
        language = hass.config.language
    if language_util.matches(language, ["en"]):
        return english
    language_of_texts = _SCRIPTS.get(language.replace("_", "-"), language)
    for tag in language_util.matches(language_of_texts, sorted(LANGUAGES), country):
        # Home Assistant fills in English where a translation lacks a key.
        texts = await async_get_translations(hass, tag, "common", [DOMAIN])
        if (text := texts.get(_path(key), english)) != english:
            return text
    return await hass.async_add_executor_job(error_sentence, language, country) or english


@callback
def name_failures(hass: HomeAssistant, failures: Iterable[tuple[str, str]]) -> str:
    """List members by name, each with its kind of failure in the home's language."""
    return ", ".join(
        f"{one_line(name, LONGEST_NAME)} ({sentence(hass, f'kind_{kind}')})"
        for name, kind in failures
    )


def without_markup(text: str) -> str:
    """Return text that Markdown cannot turn into a link, an image, HTML or a new block."""
    return one_line(text).translate(_MARKUP)
