"""A pool as a user gets it who changes nothing."""

from collections.abc import Iterable
from typing import Any

from homeassistant.core import HomeAssistant

from ..pools import Pool


async def pool_on_defaults(
    hass: HomeAssistant, members: list[str], sections: Iterable[dict[str, Any]] = (), **policy: Any
) -> Pool:
    """Walk the config flow. Unlike `make_pool`, this gives no field that the caller did not."""
    flow = await hass.config_entries.flow.async_init("ai_pool", context={"source": "user"})
    given = dict(enumerate(sections))
    pages = [
        {"name": "Pool", "pool_type": members[0].partition(".")[0]},
        {"members": members, **policy},
        {f"member_{place + 1}": given.get(place, {}) for place in range(len(members))},
    ]
    for page in pages:
        flow = await hass.config_entries.flow.async_configure(flow["flow_id"], page)
    if "result" not in flow:
        raise ValueError(flow["errors"])
    await hass.async_block_till_done()
    return Pool(hass, flow["result"])
