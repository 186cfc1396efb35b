"""One simulated week through a pool, on the real provider integrations. Prints the score as JSON.

The pool has default settings. It is told no limit, only that a paid key is a standby.
"""

import argparse
import json
import logging

from .. import simulated
from ..callers import converse, generate, speech
from ..house import open_house
from ..providers import GEMINI, OLLAMA, OPEN_ROUTER, OPENAI, stand_in_providers
from ..standins.households import HOME, HOUSEHOLDS, START
from ..standins.week import Week
from .defaults import pool_on_defaults

_DOMAINS = {"gemini": GEMINI, "openai": OPENAI, "open_router": OPEN_ROUTER, "ollama": OLLAMA}


async def _live(week: Week) -> dict[str, float]:
    platform = week.household.platform
    async with (
        open_house(config={"homeassistant": {"time_zone": HOME.key}}) as hass,
        stand_in_providers(hass) as providers,
    ):
        members = []
        for service, script in week.scripts.items():
            domain = _DOMAINS[service.dialect]
            account = await providers.add(domain, service.name, [platform], model=service.name)
            account.script.models[service.name] = script
            members.append(account.entities[platform])
        sections = [{"standby": service.paid} for service in week.scripts]
        pool = await pool_on_defaults(hass, members, sections)

        async def ask(text: str) -> str:
            if platform == "ai_task":
                return await generate(pool, text)
            return speech(await converse(pool, text))

        return await week.live(ask)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("household", choices=HOUSEHOLDS)
    parser.add_argument("seed", type=int)
    args = parser.parse_args()
    logging.disable(logging.CRITICAL)
    print(json.dumps(simulated.run(_live(Week(HOUSEHOLDS[args.household], args.seed)), START)))
