"""Sentences that the pool says itself, and other people's text inside them."""

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.translation import async_get_cached_translations

from .const import DOMAIN
from .failures.redaction import one_line

_LONGEST_SENTENCE = 1500
# Look-alikes, not backslashes: one placeholder can fill a plain title and a Markdown body.
_MARKUP = str.maketrans("[]<>`*\\", "()\u2039\u203a'\u2217\u2216")


@callback
def sentence(hass: HomeAssistant, key: str, /, **placeholders: str) -> str:
    """Return one line in the home's language."""
    path = f"component.{DOMAIN}.common.{key}"
    # English is always loaded; a language that was just chosen may not be yet.
    texts = async_get_cached_translations(hass, hass.config.language, "common", DOMAIN)
    text = texts.get(path) or async_get_cached_translations(hass, "en", "common", DOMAIN)[path]
    return one_line(text.format(**placeholders), _LONGEST_SENTENCE)


def inert(text: str) -> str:
    """Return text that Markdown cannot turn into a link, an image, HTML or a new block."""
    return one_line(text).translate(_MARKUP)
