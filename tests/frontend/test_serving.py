from shutil import copytree
from unittest.mock import patch

from custom_components.ai_pool import frontend as card
from homeassistant.components import frontend
from tests.common import INTEGRATION, pool_of
from tools.stubs import Tasker


async def test_every_page_loads_the_card_from_an_address_that_changes_with_it(
    hass, hass_client_no_auth, tmp_path
):
    # The real frontend is a large package that only the browser walk installs.
    hass.config.components.add("frontend")
    urls = hass.data[frontend.DATA_EXTRA_MODULE_URL] = set()
    await pool_of(hass, Tasker("a"))
    (url,) = urls

    changed = copytree(INTEGRATION / "frontend/card", tmp_path / "card")
    (changed / "views/parts.js").write_text("// Changed")
    with patch.object(card, "_FOLDER", changed):
        await card.async_setup_card(hass)
    assert len(urls) == 2

    client = await hass_client_no_auth()
    for name in ("ai-pool-card.js", "views/parts.js"):
        response = await client.get(url.replace("ai-pool-card.js", name))
        assert await response.read() == (INTEGRATION / "frontend/card" / name).read_bytes()
