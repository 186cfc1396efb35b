"""Three households: their services and their calls.

The limits, latencies and fault rates are a model of what users report. They are not recordings,
and not measurements of any provider.
"""

from dataclasses import dataclass, replace
from datetime import datetime
import random
from zoneinfo import ZoneInfo

HOME = ZoneInfo("Europe/Berlin")
START = datetime(2027, 3, 8, tzinfo=HOME)
DAYS, DAY, HOUR = 7, 86400, 3600


@dataclass(frozen=True)
class Service:
    """One model on one account, as it really is."""

    name: str
    dialect: str
    seconds: float
    """The median time to the first word."""
    per_day: int = 0
    per_minute: int = 0
    zone: str = "UTC"
    """Its day starts at midnight here."""
    busy: float = 0
    """The share of requests that it refuses as overloaded."""
    freezes: float = 0
    """The share of answers that stop after the first words."""
    paid: bool = False
    sleeps: bool = False
    """It is local, and silent at night and for an hour by day. Then it has to load its model."""


@dataclass(frozen=True)
class Household:
    """Services in order of preference, and calls that come in bursts."""

    platform: str
    services: tuple[Service, ...]
    bursts_a_day: int
    burst_sizes: tuple[int, ...]
    burst_seconds: float

    def call_times(self, seed: int) -> list[float]:
        """Return the time of each call of the week, in order."""
        dice, times = random.Random(seed), []
        for day in range(DAYS):
            starts = [dice.uniform(6.5 * HOUR, 23.9 * HOUR) for _ in range(self.bursts_a_day)]
            for number, start in enumerate(starts):
                size = self.burst_sizes[number % len(self.burst_sizes)]
                first = START.timestamp() + day * DAY + start
                times += [first + dice.uniform(0, self.burst_seconds) for _ in range(size)]
        return sorted(times)


_FLASH = Service("flash", "gemini", 2.5, 20, 5, "America/Los_Angeles", busy=0.05)
_LITE = replace(_FLASH, name="lite", seconds=1.2, busy=0.02)
_FREE = Service("open:free", "open_router", 4, 50, 20, busy=0.1)
_PAID = Service("paid", "openai", 2, paid=True)
_BOX = Service("box", "ollama", 0.8, freezes=0.02, sleeps=True)

HOUSEHOLDS = {
    # Cameras on two free tiers. A delivery is 14 pictures in 40 s. Most days fit the allowance.
    "porch": Household("ai_task", (_FLASH, _LITE), 8, (14, 1, 2, 1, 6, 1, 3, 1), 40),
    # More cameras, and a paid key behind three free tiers. The calls fit the free allowance.
    "yard": Household("ai_task", (_FLASH, _LITE, _FREE, _PAID), 20, (12, 1, 2, 1, 6, 1, 3, 1), 40),
    # Voice on a computer that sleeps, with the cloud behind it.
    "kitchen": Household(
        "conversation",
        (_BOX, replace(_LITE, seconds=0.7), replace(_PAID, seconds=0.9)),
        40,
        (1, 2),
        90,
    ),
}
