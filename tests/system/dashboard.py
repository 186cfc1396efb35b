"""The demo's dashboard, as Home Assistant stores it."""

from homeassistant.components.lovelace.const import LOVELACE_DATA
from tools.demo.frontend import DASHBOARD, dashboard_of


def dashboard(hass):
    return hass.data[LOVELACE_DATA].dashboards[DASHBOARD]


async def show(hass, *cards):
    """Replace the dashboard with one section of these cards."""
    await dashboard(hass).async_save(dashboard_of(cards))
