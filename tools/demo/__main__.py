"""Run Home Assistant on 127.0.0.1 with pools of each type and stand-in providers."""

import argparse
import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
import logging
from pathlib import Path
import signal
import sys
import tempfile
from unittest.mock import patch

from homeassistant import block_async_io
from homeassistant.components import brands
from homeassistant.core import HomeAssistant

from ..house import ROOT, open_house
from ..providers import stand_in_providers
from ..standins import HOST
from . import frontend
from .scene import HELPERS, Scene, set_up

# Home Assistant says this of every custom integration.
_UNTESTED = "has not been tested by Home Assistant"


@asynccontextmanager
async def open_demo(
    config_dir: Path, port: int | None
) -> AsyncIterator[tuple[HomeAssistant, Scene]]:
    """Run the demo, with its frontend if there is a port for it."""
    (config_dir / "custom_components").symlink_to(ROOT / "custom_components")
    components, config = [*HELPERS], HELPERS
    if port:
        frontend.prepare(config_dir)
        components, config = [*frontend.COMPONENTS, *components], config | frontend.CONFIG
    async with (
        open_house(config_dir, components=components, config=config, port=port) as hass,
        stand_in_providers(hass) as providers,
    ):
        if port:
            await frontend.add_user(hass)
        # The logos of other integrations would come from the internet.
        with patch.object(brands, "BRANDS_CDN_URL", f"http://{HOST}:{port}/no-logos"):
            yield hass, await set_up(hass, providers)


async def main(config_dir: Path, port: int | None) -> int:
    log = config_dir / "home-assistant.log"
    logging.basicConfig(filename=log, format="%(levelname)s [%(name)s] %(message)s")
    logging.captureWarnings(True)
    block_async_io.enable()
    async with open_demo(config_dir, port) as (_, scene):
        answered = await scene.play()
        if port:
            print(f"\nOpen http://{HOST}:{port}/{frontend.DASHBOARD}")
            print(f"Log in as {frontend.USER} with the password {frontend.PASSWORD}.")
            print(f"The log is {log}. Ctrl+C stops the demo and deletes its data.", flush=True)
            stop = asyncio.Event()
            for number in (signal.SIGINT, signal.SIGTERM):
                asyncio.get_running_loop().add_signal_handler(number, stop.set)
            await stop.wait()
    lines = (await asyncio.to_thread(log.read_text)).splitlines()
    complaints = [line for line in lines if "ai_pool" in line and _UNTESTED not in line]
    print(
        "",
        *complaints,
        "Every call was answered." if answered else "A call went unanswered.",
        sep="\n",
    )
    return not answered or (bool(complaints) and not port)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--once", action="store_true", help="make the calls and exit; no frontend")
    parser.add_argument("--port", type=int, default=8123)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory(prefix="ai-pool-demo-") as directory:
        sys.exit(asyncio.run(main(Path(directory), None if args.once else args.port)))
