"""Make and read pools as a user does: through flows, states, actions and events."""

from collections.abc import Iterable, Mapping
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import Context, Event, HomeAssistant, State, callback
from homeassistant.helpers import entity_registry as er


def id_of(member: Any) -> str:
    return member if isinstance(member, str) else member.entity_id


class Pool:
    """One pool, and the events that it has fired since this object was made."""

    def __init__(self, hass: HomeAssistant, entry: ConfigEntry) -> None:
        self.hass, self.entry = hass, entry
        self.failovers = self._listen("ai_pool_failover")
        self.exhaustions = self._listen("ai_pool_exhausted")
        self.standbys = self._listen("ai_pool_standby")
        (front,) = self.registered(entry.data["pool_type"])
        self.entity_id = front.entity_id

    def _listen(self, event_type: str) -> list[Mapping[str, Any]]:
        seen = []

        @callback
        def record(event: Event) -> None:
            if event.data["entry_id"] == self.entry.entry_id:
                seen.append(event.data)

        self.hass.bus.async_listen(event_type, record)
        return seen

    def registered(self, domain: str) -> list[er.RegistryEntry]:
        entries = er.async_entries_for_config_entry(er.async_get(self.hass), self.entry.entry_id)
        return [entry for entry in entries if entry.domain == domain]

    def sensor(self, key: str, member: Any = None) -> State:
        """Return the state of a sensor, such as `calls`, `status` or `fallback_rate`."""
        return self._state_of("sensor", key, member)

    def _state_of(self, domain: str, key: str, member: Any) -> State:
        entries = [entry for entry in self.registered(domain) if entry.translation_key == key]
        states = [self.hass.states.get(entry.entity_id) for entry in entries]
        wanted = member and id_of(member)
        (state,) = [state for state in states if state and state.attributes.get("member") == wanted]
        return state

    @property
    def state(self) -> State:
        return self.hass.states.get(self.entity_id)

    @property
    def problem(self) -> State:
        return self.hass.states.get(self.registered("binary_sensor")[0].entity_id)

    def about(self, member: Any) -> Mapping[str, Any]:
        return self.sensor("calls", member).attributes

    def statuses(self) -> list[str]:
        return [status for name, status in self.problem.attributes.items() if "." in name]

    def failures(self, member: Any) -> dict[str, int]:
        named = (name.partition("failures_") for name in self.about(member))
        return {kind: self.about(member)[prefix + kind] for _, prefix, kind in named if kind}

    async def reload(self) -> None:
        await self.hass.config_entries.async_reload(self.entry.entry_id)
        await self.hass.async_block_till_done()

    async def switch(self, member: Any, state: str) -> None:
        """Turn a member's switch `on` or `off`."""
        target = {"entity_id": self._state_of("switch", "enabled", member).entity_id}
        await self.hass.services.async_call("switch", f"turn_{state}", target, blocking=True)

    async def reset(self, **data: Any) -> dict[str, Any]:
        return await self._act("reset_member", **data)

    async def test_members(self, **data: Any) -> dict[str, Any]:
        return await self._act("test_members", **data)

    async def _act(self, action: str, context: Context | None = None, **data: Any) -> Any:
        data = {"pool": self.entry.entry_id} | data
        response = await self.hass.services.async_call(
            "ai_pool", action, data, True, context, return_response=True
        )
        return response["members"]


async def make_pool(
    hass: HomeAssistant,
    *members: Any,
    name: str = "Pool",
    limits: Iterable[dict[str, Any]] = (),
    **policy: Any,
) -> Pool:
    """Walk the config flow. `limits` is in the members' order.

    Unless told otherwise, the strategy is `priority` and no call waits.
    """
    ids, sections = [id_of(member) for member in members], iter(limits)
    pool_type = ids[0].partition(".")[0]
    usual = {"strategy": "priority"} | ({"max_wait": 0} if pool_type == "ai_task" else {})
    flows = hass.config_entries.flow
    result = await flows.async_init("ai_pool", context={"source": "user"})
    for page in (
        {"name": name, "pool_type": pool_type},
        {"members": ids} | usual | policy,
        {f"member_{number}": next(sections, {}) for number in range(1, len(ids) + 1)},
    ):
        result = await flows.async_configure(result["flow_id"], page)
        if result.get("errors"):
            raise ValueError(result["errors"])
    await hass.async_block_till_done()
    return Pool(hass, result["result"])
