import pytest

from tools.demo.__main__ import open_demo
from tools.house import free_port

from .browser import open_browser


@pytest.fixture
async def demo(tmp_path):
    async with open_demo(tmp_path, port := free_port()) as (hass, scene):
        scene.hass, scene.port = hass, port
        yield scene


@pytest.fixture
async def user(demo):
    async with open_browser(demo.port) as user:
        yield user
