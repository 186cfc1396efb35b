import pytest

from custom_components.ai_pool.pool.texts import async_spoken_sentence
from tests.common import pool_of
from tests.metadata import TRANSLATIONS
from tools.stubs import Agent


@pytest.mark.parametrize(
    ("asked", "spoken"),
    [("*", "fr"), ("", "fr"), ("en-GB", "en"), ("de_AT", "de"), ("pt-BR", "pt-BR"), ("tlh", "en")],
)
async def test_a_spoken_sentence_is_in_the_language_asked_for_or_else_the_homes(
    hass, asked, spoken
):
    await hass.config.async_update(language="fr")
    await pool_of(hass, Agent("a"))
    sentence = await async_spoken_sentence(hass, "acted", asked)
    assert sentence == TRANSLATIONS[spoken]["common"]["acted"]
