"""The button that tests every member."""

from typing import Any, override

from homeassistant.components.button import ButtonEntity
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .const import DOMAIN
from .coordinator import PoolConfigEntry
from .entity import PoolEntity
from .pool.texts import name_failures
from .services import SERVICE_TEST_MEMBERS

PARALLEL_UPDATES = 0


async def async_setup_entry(
    hass: HomeAssistant, entry: PoolConfigEntry, async_add_entities: AddConfigEntryEntitiesCallback
) -> None:
    """Add the button."""
    async_add_entities([TestMembersButton(entry.runtime_data, SERVICE_TEST_MEMBERS)])


class TestMembersButton(PoolEntity, ButtonEntity):
    """Runs the action, so it is for administrators too."""

    _attr_entity_category = EntityCategory.CONFIG
    _attr_translation_key = SERVICE_TEST_MEMBERS

    @override
    async def async_press(self) -> None:
        """Test the members. An error is the only way in which a button can show a result."""
        pool = self.pool
        response = await self.hass.services.async_call(
            DOMAIN,
            SERVICE_TEST_MEMBERS,
            {"pool": pool.entry.entry_id},
            blocking=True,
            context=self._context,
            return_response=True,
        )
        results: Any = (response or {})["members"]
        kinds = ((m.label, results.get(m.entity_id, {}).get("kind")) for m in pool.members)
        if failures := name_failures(self.hass, ((name, kind) for name, kind in kinds if kind)):
            raise HomeAssistantError(
                translation_domain=DOMAIN,
                translation_key="test_failed",
                translation_placeholders={"pool": pool.entry.title, "failures": failures},
            )
