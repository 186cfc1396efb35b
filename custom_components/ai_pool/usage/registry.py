"""The allowances and accounts of the whole home."""

from collections import defaultdict
from dataclasses import dataclass

from .account import Account
from .allowance import Allowance
from .counters import Usage, for_reading
from .periods import Moment
from .providers import Provider


@dataclass(frozen=True, slots=True)
class Source:
    """What a member draws on."""

    account: str
    """The id of its config entry, or else of the entity."""
    entity: str
    model: str | None
    provider: Provider

    @property
    def shared_as(self) -> str:
        """Return what its provider counts requests by, within the account."""
        return self.provider.model_group or self.model or self.entity


class Registry:
    """Members look up their records here, so two that draw on the same thing share one."""

    def __init__(self) -> None:
        self.accounts: defaultdict[str, Account] = defaultdict(Account)
        self.allowances: defaultdict[str, defaultdict[str, Allowance]] = defaultdict(
            lambda: defaultdict(Allowance)
        )
        """By account, and then by what they are for."""

    def account(self, source: Source) -> Account:
        """Return what budgets are measured on."""
        return self.accounts[source.account]

    def allowance(self, source: Source) -> Allowance:
        """Return what the provider's limits are measured on."""
        return self.allowances[source.account][source.shared_as]

    def model_allowance(self, source: Source) -> Allowance:
        """Return the allowance of the model alone. It differs if the model is in a group."""
        return self.allowances[source.account][source.model or source.entity]

    def image_allowance(self, source: Source) -> Allowance:
        """Return the allowance for making images."""
        name = "images" if source.provider.has_image_model else f"images/{source.shared_as}"
        return self.allowances[source.account][name]

    def forget(self, account: str) -> None:
        """Drop an account that no longer exists."""
        self.accounts.pop(account, None)
        self.allowances.pop(account, None)

    def carry_in(
        self, source: Source, usage: Usage, marks: Allowance, now: Moment, *, speaks: bool
    ) -> None:
        """Add a member's own counts for today, and its marks, to what it draws on."""
        day = for_reading(usage.day, now)
        self.allowance(source).take_in(now.seen_from(source.provider.zone), day.requests, marks)
        spending = self.account(source).open_record(now, source.model or "")
        spending.requests += day.requests
        spending.characters += day.input_chars if speaks else 0
        spending.input_tokens += day.input_tokens or 0
        spending.output_tokens += day.output_tokens or 0
