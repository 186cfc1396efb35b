"""What the demo needs to be used in a browser."""

from collections.abc import Iterable
import json
from pathlib import Path
import shutil
from typing import Any

from homeassistant.auth.const import GROUP_ID_ADMIN
from homeassistant.core import HomeAssistant

from ..house import ROOT

USER = PASSWORD = "demo"
DASHBOARD = "ai-pool"
COMPONENTS = (
    "recorder",
    "frontend",
    "automation",
    "blueprint",
    "brands",
    "history",
    "logbook",
    "persistent_notification",
)
CONFIG = {
    "homeassistant": {"name": "AI Pool demo", "country": "DE"},
    "recorder": {"commit_interval": 1},
}
# The sections of the dashboard, each with the pools whose cards it holds.
_SECTIONS = (
    ("ai_task.camera", "ai_task.doorbell"),
    ("conversation.assistant", "stt.ears", "tts.voice"),
)


def dashboard_of(*sections: Iterable[dict[str, Any]]) -> dict[str, Any]:
    """Lay out a dashboard. Each section is a list of the options of its AI Pool cards."""
    grids = [
        {"type": "grid", "cards": [{"type": "custom:ai-pool-card", **card} for card in cards]}
        for cards in sections
    ]
    return {"views": [{"type": "sections", "sections": grids}]}


def prepare(config_dir: Path) -> None:
    """Put the dashboard and the blueprint in place, and skip onboarding."""
    shutil.copytree(ROOT / "blueprints", config_dir / "blueprints")
    (config_dir / "configuration.yaml").write_text("automation: !include automations.yaml\n")
    (config_dir / "automations.yaml").write_text("[]\n")
    dashboard = {
        "id": "ai_pool",
        "url_path": DASHBOARD,
        "mode": "storage",
        "title": "AI Pool",
        "icon": "mdi:call-split",
        "show_in_sidebar": True,
        "require_admin": False,
    }
    cards = ([{"entity": pool} for pool in section] for section in _SECTIONS)
    (config_dir / ".storage").mkdir()
    for key, version, data in (
        ("onboarding", 4, {"done": ["user", "core_config", "analytics", "integration"]}),
        ("lovelace_dashboards", 1, {"items": [dashboard]}),
        ("lovelace.ai_pool", 1, {"config": dashboard_of(*cards)}),
    ):
        (config_dir / ".storage" / key).write_text(json.dumps({"version": version, "data": data}))


async def add_user(hass: HomeAssistant, name: str = USER, group: str = GROUP_ID_ADMIN) -> None:
    provider = hass.auth.get_auth_provider("homeassistant", None)
    await provider.async_initialize()
    await provider.async_add_auth(name, PASSWORD)
    user = await hass.auth.async_create_user(name.title(), group_ids=[group])
    await hass.auth.async_link_user(
        user, await provider.async_get_or_create_credentials({"username": name})
    )
