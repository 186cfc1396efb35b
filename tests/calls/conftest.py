import pytest

from homeassistant.setup import async_setup_component
from tools.stubs import Speaker


@pytest.fixture
async def mouth(hass):
    """The text-to-speech entity of a pipeline."""
    assert await async_setup_component(hass, "assist_pipeline", {})
    return await Speaker("mouth").join(hass)
