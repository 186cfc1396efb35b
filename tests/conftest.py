# The provider libraries build models that cannot be built while datetime is frozen.
import google.genai  # noqa: F401
from hypothesis import settings
import ollama  # noqa: F401
import openai  # noqa: F401
import pytest

import custom_components.ai_pool  # noqa: F401  The loader finds only what has been imported.
from tools.providers import stand_in_providers

from .common import Clock, Home
from .restarts import furnish, run_home

settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


@pytest.fixture
async def hass(hass, enable_custom_integrations, tmp_path):
    """A Home Assistant in Berlin, with the four domains that can be pooled."""
    await furnish(hass, tmp_path)
    return hass


@pytest.fixture
def boot(hass_storage, socket_enabled, tmp_path):
    """In place of `hass`: each `async with boot(*stubs) as (hass, providers)` is a restart."""
    return lambda *stubs: run_home(tmp_path, *stubs)


@pytest.fixture
def clock(freezer):
    """Frozen time at noon in Berlin. Name it before `hass`, whose timers must start under it."""
    freezer.move_to("2027-03-10 11:00:00+00:00")
    return Clock(freezer)


@pytest.fixture
def home(hass):
    return Home(hass)


@pytest.fixture
async def providers(hass, socket_enabled):
    async with stand_in_providers(hass) as providers:
        yield providers
