"""An open card, as Home Assistant sees it: a websocket client in another process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
import json
from pathlib import Path
import sys

from homeassistant.auth.const import GROUP_ID_USER

from ..pools import Pool
from ..standins import HOST

_PATIENCE = 30


@asynccontextmanager
async def open_card(pool: Pool) -> AsyncIterator[None]:
    """Keep a subscription to the pool. Raise if it is refused, is lost or brings no update."""
    hass = pool.hass
    address = f"http://{HOST}:{hass.http.server_port}/"
    user = await hass.auth.async_create_user("Viewer", group_ids=[GROUP_ID_USER])
    token = hass.auth.async_create_access_token(
        await hass.auth.async_create_refresh_token(user, address)
    )
    subscription = {"type": "ai_pool/subscribe", "entity_id": pool.entity_id}
    client = await asyncio.create_subprocess_exec(
        sys.executable,
        "-P",
        Path(__file__).with_name("card_client.py"),
        stdin=asyncio.subprocess.PIPE,
        stdout=asyncio.subprocess.PIPE,
    )

    async def next_line() -> bytes:
        return await asyncio.wait_for(client.stdout.readline(), _PATIENCE)

    try:
        client.stdin.write(json.dumps([address, token, subscription]).encode() + b"\n")
        if not (result := json.loads(await next_line() or "{}")).get("success"):
            raise RuntimeError(f"The card could not subscribe: {result}")
        yield
        # The first event is the pool as it was, so an update is the second.
        for _ in range(2):
            if not await next_line():
                raise RuntimeError("The card got no update")
        if client.returncode is not None:
            raise RuntimeError("The card lost its connection")
    finally:
        if client.returncode is None:
            client.terminate()
        await client.wait()
