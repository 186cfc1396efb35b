"""What the demo needs to be used in a browser."""

import json
from pathlib import Path
import shutil

from homeassistant.auth.const import GROUP_ID_ADMIN
from homeassistant.core import HomeAssistant

from ..house import ROOT

USER = PASSWORD = "demo"
COMPONENTS = (
    "recorder",
    "frontend",
    "automation",
    "blueprint",
    "brands",
    "history",
    "logbook",
    "persistent_notification",
    "input_boolean",
)
CONFIG = {
    "homeassistant": {"name": "AI Pool demo", "country": "DE"},
    "input_boolean": {"attic_power": {"name": "Attic power", "initial": True}},
    "recorder": {"commit_interval": 1},
    "lovelace": {
        "dashboards": {
            "ai-pool": {
                "mode": "yaml",
                "filename": "ai_pool.yaml",
                "title": "AI Pool",
                "icon": "mdi:call-split",
            }
        }
    },
}


def prepare(config_dir: Path) -> None:
    """Put the dashboard and the blueprint in place, and skip onboarding."""
    shutil.copy(ROOT / "dashboards/ai_pool.yaml", config_dir)
    shutil.copytree(ROOT / "blueprints", config_dir / "blueprints")
    (config_dir / "configuration.yaml").write_text("automation: !include automations.yaml\n")
    (config_dir / "automations.yaml").write_text("[]\n")
    done = {"done": ["user", "core_config", "analytics", "integration"]}
    (config_dir / ".storage").mkdir()
    (config_dir / ".storage/onboarding").write_text(json.dumps({"version": 4, "data": done}))


async def add_owner(hass: HomeAssistant) -> None:
    provider = hass.auth.get_auth_provider("homeassistant", None)
    await provider.async_initialize()
    await provider.async_add_auth(USER, PASSWORD)
    user = await hass.auth.async_create_user("Demo", group_ids=[GROUP_ID_ADMIN])
    await hass.auth.async_link_user(
        user, await provider.async_get_or_create_credentials({"username": USER})
    )
