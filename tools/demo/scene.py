"""The demo's accounts and pools, and a round of calls through them."""

import asyncio
from dataclasses import dataclass
from unittest.mock import patch

from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import Entity

from ..callers import answer_of
from ..pools import Pool, make_pool
from ..providers import GEMINI, OLLAMA, OPENAI, WYOMING, Account, Providers
from ..standins import Reply

GEMINI_QUOTA = 4
CALLS = 9
_SLEEPS_AT = 6
_DELAYS = {"Gemini": 0.2, "OpenAI": 0.3, "Attic box": 0.12, "Attic voice": 0.08}


@dataclass
class Scene:
    """Four pools. Gemini runs out of quota, and the box in the attic goes silent."""

    pools: list[Pool]
    accounts: dict[str, Account]

    async def play(self) -> bool:
        """Call each pool, print who answered and why, and tell whether every call was answered."""
        answered = True
        for pool in self.pools:
            print(f"\n{pool.entry.title} ({pool.entity_id})")
            box = "Attic box" if pool.state.domain == "conversation" else "Attic voice"
            for number in range(CALLS):
                asleep = _SLEEPS_AT <= number < CALLS - 1
                self.accounts[box].script.script(Reply(delay=_DELAYS[box], silent=asleep))
                answered &= await _call(pool, number + 1)
        return answered


async def set_up(hass: HomeAssistant, providers: Providers) -> Scene:
    llm = ["ai_task", "conversation"]
    accounts = {
        title: await providers.add(domain, title, platforms, **settings)
        for title, domain, platforms, settings in (
            ("Gemini", GEMINI, llm, {"chat_model": "flash-stand-in"}),
            ("OpenAI", OPENAI, [*llm, "stt", "tts"], {}),
            ("Attic box", OLLAMA, llm, {}),
            ("Attic voice", WYOMING, [], {}),
        )
    }
    for title, account in accounts.items():
        account.script.script(Reply(delay=_DELAYS[title]))
    accounts["Gemini"].script.quota = GEMINI_QUOTA
    free, paid = {"daily_limit": 20}, {"daily_limit": 100, "standby": True}
    attic = {"only_when": "input_boolean.attic_power"}
    lineups = {
        ("Camera", "ai_task"): {"Gemini": free, "Attic box": attic, "OpenAI": paid},
        ("Assistant", "conversation"): {
            "Attic box": attic,
            "Gemini": free,
            "OpenAI": paid | {"standby": False},
        },
        ("Ears", "stt"): {"Attic voice": {}, "OpenAI": {"daily_limit": 100}},
        ("Voice", "tts"): {"Attic voice": {}, "OpenAI": {"daily_limit": 100}},
    }
    pools = []
    for (name, domain), lineup in lineups.items():
        members = (accounts[title].entities[domain] for title in lineup)
        with patch.object(Entity, "entity_registry_enabled_default", True):  # Latency too.
            pools.append(await make_pool(hass, *members, name=name, limits=lineup.values()))
    return Scene(pools, accounts)


async def _call(pool: Pool, number: int) -> bool:
    before, failovers = dict(pool.problem.attributes), len(pool.failovers)
    began = pool.hass.loop.time()
    answered = await answer_of(pool)
    seconds = pool.hass.loop.time() - began
    await asyncio.sleep(0.05)
    if not answered:
        print(f"  {number}. nobody answered")
        return False

    winner = pool.state.attributes["last_member"]
    failed = {event["member"]: event["kind"] for event in pool.failovers[failovers:]}
    reasons = []
    for member, status in before.items():
        if member == winner:
            break
        why = "was silent, so the next started early" if status == "healthy" else f"is {status}"
        why = f"failed ({failed[member]})" if member in failed else why
        reasons.append(f"{pool.hass.states.get(member).name} {why}")
    name = pool.hass.states.get(winner).name
    print(f"  {number}. {name} in {seconds:.2f} s: {'; '.join(reasons) or 'first in line'}")
    return True
