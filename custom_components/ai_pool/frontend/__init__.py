"""The dashboard card. Its JavaScript is in `card`, and it needs no set-up."""

from hashlib import sha256
from pathlib import Path

from homeassistant.components import frontend, websocket_api
from homeassistant.components.http import StaticPathConfig
from homeassistant.core import HomeAssistant

from ..const import DOMAIN
from .subscription import subscribe

_FOLDER = Path(__file__).with_name("card")


async def async_setup_card(hass: HomeAssistant) -> None:
    """Serve the card, and have every page load it."""
    websocket_api.async_register_command(hass, subscribe)
    if frontend.DOMAIN not in hass.config.components:
        return
    # Browsers keep these files for a month, and they import each other by relative paths.
    url = f"/{DOMAIN}/card/{await hass.async_add_executor_job(_content_hash)}"
    await hass.http.async_register_static_paths([StaticPathConfig(url, str(_FOLDER))])
    frontend.add_extra_js_url(hass, f"{url}/ai-pool-card.js")


def _content_hash() -> str:
    return sha256(b"".join(map(Path.read_bytes, sorted(_FOLDER.rglob("*.js"))))).hexdigest()[:12]
