"""The demo's accounts and pools, and a round of calls through them."""

import asyncio
from dataclasses import dataclass

from homeassistant.core import HomeAssistant

from ..callers import answer_of
from ..pools import Pool, make_pool
from ..providers import GEMINI, OLLAMA, OPENAI, WYOMING, Account, Providers
from ..standins import Limit, Reply
from .narrator import Narrator

HELPERS = {"input_boolean": {"attic_power": {"name": "Attic power", "initial": True}}}
BURST = 4
_NAP = [False] * 6 + [True] * 2 + [False]
"""A member answers until the pool knows its pace, is silent for two calls, and comes back."""
_DELAYS = {"Gemini": 0.2, "OpenAI": 0.3, "Attic box": 0.12, "Attic voice": 0.08, "Free key": 0.2}
_GEMINI_LIMIT = Limit(4, "day")
_FREE_KEY_LIMIT = Limit(15, "minute", wait=3)


@dataclass
class Scene:
    """Five pools. Gemini reaches a limit, the box in the attic goes silent, and a burst waits."""

    pools: dict[str, Pool]
    accounts: dict[str, Account]

    async def play(self) -> bool:
        """Call each pool, print who answered and why, and tell whether every call was answered."""
        self._refuse("Gemini", _GEMINI_LIMIT, after=_GEMINI_LIMIT.requests)
        answers = [
            await self._round("Camera", "Attic box", [False] * (_GEMINI_LIMIT.requests + 2)),
            await self._round("Assistant", "Attic box", _NAP),
            await self._round("Ears", "Attic voice", _NAP),
            await self._round("Voice", "Attic voice", _NAP),
            await self._burst("Doorbell", "Free key"),
        ]
        return all(answers)

    def _refuse(self, title: str, limit: Limit, *, after: int) -> None:
        """Script a refusal. A day's limit goes on refusing; a minute's refuses once."""
        usual, refusal = Reply(delay=_DELAYS[title]), Reply(limit=limit)
        then = refusal if limit.period == "day" else usual
        self.accounts[title].script.script(*[usual] * after, refusal, then)

    async def _round(self, name: str, sleeper: str, silences: list[bool]) -> bool:
        """Make one call for each of `silences`, which says whether the sleeper is silent in it."""
        narrator, answered = Narrator(pool := self.pools[name]), True
        for asleep in silences:
            self.accounts[sleeper].script.script(Reply(delay=_DELAYS[sleeper], silent=asleep))
            answered &= bool(await answer_of(pool))
            await narrator.catch_up()
        return answered

    async def _burst(self, name: str, title: str) -> bool:
        """Make calls in quick succession, when another program has used up the key's minute."""
        narrator, calls = Narrator(pool := self.pools[name]), []
        self._refuse(title, _FREE_KEY_LIMIT, after=0)
        for _ in range(BURST):
            calls.append(asyncio.create_task(answer_of(pool)))
            await asyncio.sleep(0.3)
        answers = await asyncio.gather(*calls)
        await narrator.catch_up()
        return all(answers)


async def set_up(hass: HomeAssistant, providers: Providers) -> Scene:
    llm = ["ai_task", "conversation"]
    accounts = {
        title: await providers.add(domain, title, platforms, model=model)
        for title, domain, platforms, model in (
            ("Gemini", GEMINI, llm, "flash-stand-in"),
            ("OpenAI", OPENAI, [*llm, "stt", "tts"], "gpt-5-mini"),  # A name with a list price.
            ("Attic box", OLLAMA, llm, "stand-in"),
            ("Attic voice", WYOMING, [], "stand-in"),
            ("Free key", GEMINI, ["ai_task"], "lite-stand-in"),
        )
    }
    for title, account in accounts.items():
        account.script.script(Reply(delay=_DELAYS[title]))
    attic = {"only_when": "input_boolean.attic_power"}
    lineups = {
        ("Camera", "ai_task"): {
            "Gemini": {},
            "Attic box": attic,
            "OpenAI": {"standby": True, **_monthly(5, "usd")},
        },
        ("Assistant", "conversation"): {
            "Attic box": attic,
            "Gemini": {},
            "OpenAI": {"daily_limit": 15},
        },
        ("Ears", "stt"): {"Attic voice": {}, "OpenAI": _monthly(60, "minutes")},
        ("Voice", "tts"): {"Attic voice": {}, "OpenAI": _monthly(10_000, "characters")},
        ("Doorbell", "ai_task"): {"Free key": {"daily_limit": 20}},
    }
    pools = {}
    for (name, domain), lineup in lineups.items():
        members = (accounts[title].entities[domain] for title in lineup)
        policy = {"max_wait": 120} if domain == "ai_task" else {}
        pools[name] = await make_pool(hass, *members, name=name, limits=lineup.values(), **policy)
    return Scene(pools, accounts)


def _monthly(amount: int, counts: str) -> dict[str, object]:
    return {"budgets": [{"amount": amount, "counts": counts, "period": "month"}]}
