"""Subscribe over Home Assistant's websocket, and read until the connection ends.

It reads the address, the token and the subscription from stdin. It prints the result of the
subscription, and a line for each of the first two events.
"""

import asyncio
import json
from typing import Any

import aiohttp


async def main(address: str, token: str, subscription: dict[str, Any]) -> None:
    async with (
        aiohttp.ClientSession() as session,
        session.ws_connect(f"{address}api/websocket") as socket,
    ):
        await socket.receive_json()
        await socket.send_json({"type": "auth", "access_token": token})
        await socket.receive_json()
        await socket.send_json({"id": 1, **subscription})
        print(await socket.receive_str(), flush=True)
        events = 0
        async for _ in socket:
            if (events := events + 1) <= 2:
                print("event", flush=True)


asyncio.run(main(*json.loads(input())))
