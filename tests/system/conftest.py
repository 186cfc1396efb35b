from contextlib import AsyncExitStack

import pytest

from tools.demo.__main__ import open_demo
from tools.house import free_port

from .browser import log_in, open_browser


@pytest.fixture
async def demo(tmp_path):
    async with open_demo(tmp_path, port := free_port()) as (hass, scene):
        scene.hass, scene.port = hass, port
        yield scene


@pytest.fixture
async def visit(demo, request):
    """Log in, in a window of its own. The last thing that each window shows is saved."""
    async with open_browser() as browser, AsyncExitStack() as stack:

        async def visit(*args, **options):
            user = await stack.enter_async_context(log_in(browser, demo.port, *args, **options))
            stack.push_async_callback(user.look, f"last/{request.node.name}")
            return user

        yield visit


@pytest.fixture
async def user(visit):
    return await visit()
