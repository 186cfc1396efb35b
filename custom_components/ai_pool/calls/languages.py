"""Give each member the language tag that it knows."""

from collections.abc import Sequence
from functools import lru_cache

from homeassistant.const import MATCH_ALL
from homeassistant.util import language as language_util


def own_tag(language: str, supported: Sequence[str], country: str | None) -> str | None:
    """Return a member's best tag for a language, or None if it does not speak it."""
    if supported == MATCH_ALL or language in supported:
        return language
    return _best_match(language, tuple(supported), country)


@lru_cache(maxsize=256)
def _best_match(language: str, supported: tuple[str, ...], country: str | None) -> str | None:
    return next(iter(language_util.matches(language, supported, country)), None)
