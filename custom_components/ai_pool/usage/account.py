"""What all pools have sent through one account, by day and model. Budgets are measured on it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple

from .limits import Unit
from .periods import MINUTE, Moment

_DAYS_KEPT = 32


class Price(NamedTuple):
    """Dollars for one token."""

    input: float = 0
    cached: float = 0
    output: float = 0


_FREE = Price()


@dataclass(slots=True)
class Spending:
    """One local day of one model."""

    date: int = 0
    model: str = ""
    requests: int = 0
    characters: int = 0
    """Of text that was sent to be spoken."""
    seconds: float = 0
    """Of audio that was sent to be transcribed."""
    input_tokens: int = 0
    cached_tokens: int = 0
    """The part of the input that the provider had cached, which costs less."""
    output_tokens: int = 0
    estimated: bool = False
    """Some of the tokens were not traced."""


class Account:
    """A config entry of a provider's integration, or a member that has none."""

    def __init__(self, spending: Iterable[Spending] = (), last_used: float = 0) -> None:
        self.spending = sorted(spending, key=lambda record: record.date)
        self.last_used = last_used
        self.prices: dict[str, Price | None] = {}
        """The models that were looked up. Only a budget of dollars needs them."""
        self._past_totals: dict[tuple[Unit, int, int], tuple[float, bool]] = {}

    def open_record(self, now: Moment, model: str) -> Spending:
        """Return today's record of a model, for a new request."""
        self.last_used = now.time
        for record in self._today(now):
            if record.model == model:
                return record
        dates = sorted({record.date for record in self.spending})[-_DAYS_KEPT:]
        self.spending = [record for record in self.spending if record.date >= dates[0]]
        self.spending.append(record := Spending(now.date, model))
        self._past_totals.clear()
        return record

    def record_changed(self, record: Spending, now: Moment) -> None:
        """Note a change to a record, which is yesterday's if its request ran over midnight."""
        if record.date != now.date:
            self._past_totals.clear()

    def total(self, unit: Unit, first_date: int, now: Moment) -> tuple[float, bool]:
        """Return what was used from a date until now, and whether that holds an estimate."""
        today, today_estimated = self._add_up(unit, self._today(now))
        if (key := (unit, first_date, now.date)) not in self._past_totals:
            records = [record for record in self.spending if first_date <= record.date < now.date]
            self._past_totals[key] = self._add_up(unit, records)
        past, past_estimated = self._past_totals[key]
        return past + today, past_estimated or today_estimated

    def set_prices(self, prices: Mapping[str, Price | None]) -> None:
        """Take the prices of more models. None is a model with no known price."""
        self.prices |= prices
        self._past_totals.clear()

    def clear(self) -> None:
        """Forget all spending."""
        self.spending = []
        self._past_totals.clear()

    def _today(self, now: Moment) -> list[Spending]:
        records = list(takewhile(lambda record: record.date >= now.date, reversed(self.spending)))
        for record in records:
            if record.date > now.date:  # The clock was set back. That forgets nothing.
                record.date = now.date
                self._past_totals.clear()
        return records

    def _add_up(self, unit: Unit, records: list[Spending]) -> tuple[float, bool]:
        match unit:
            case Unit.REQUESTS:
                return sum([record.requests for record in records]), False
            case Unit.CHARACTERS:
                return sum([record.characters for record in records]), False
            case Unit.MINUTES:
                return sum([record.seconds for record in records]) / MINUTE, False
            case Unit.TOKENS:
                tokens = sum([record.input_tokens + record.output_tokens for record in records])
                return tokens, any(record.estimated for record in records)
            case Unit.USD:  # A list price is never the bill.
                return sum([self._cost(record) for record in records]), True

    def _cost(self, record: Spending) -> float:
        price = self.prices.get(record.model) or _FREE
        return (
            (record.input_tokens - record.cached_tokens) * price.input
            + record.cached_tokens * price.cached
            + record.output_tokens * price.output
        )
