"""The fields of the forms. They only convert: later checks can translate their errors."""

from typing import Any, override

import voluptuous as vol

from homeassistant.helpers import selector

from ..routing.settings import MAX_MEMBERS


class FormError(Exception):
    """Input that cannot be taken."""

    def __init__(self, key: str, field: str = "base", **placeholders: str) -> None:
        """`key` is a translation key. The error shows beside `field`, or above that section."""
        super().__init__(key)
        self.key, self.field, self.placeholders = key, field, placeholders


def as_stored(value: float) -> float:
    """Return a whole number as such, unless it is too large for Home Assistant's JSON."""
    return int(value) if value.is_integer() and abs(value) < 2**53 else value


class Number(selector.NumberSelector):
    """A number in a range."""

    def __init__(self, least: float, most: float, unit: str = "", *, whole: bool = False) -> None:
        config = selector.NumberSelectorConfig(
            min=least, max=most, step=min(least or 1, 1), mode=selector.NumberSelectorMode.BOX
        )
        if unit:
            config["unit_of_measurement"] = unit
        super().__init__(config)
        self._least, self._most, self._whole = least, most, whole

    @override
    def __call__(self, data: Any) -> float:
        """Return a whole number as such."""
        return as_stored(vol.Coerce(float)(data))

    def allows(self, value: float) -> bool:
        """Tell whether a value is in the range."""
        return self._least <= value <= self._most and (isinstance(value, int) or not self._whole)

    @property
    def error_key(self) -> str:
        """Return the translation key for a value that it does not allow."""
        return "whole_number_range" if self._whole else "number_range"

    @property
    def range(self) -> dict[str, str]:
        """Return the placeholders for that error."""
        return {"least": str(self._least), "most": str(self._most)}


class Rows(selector.ObjectSelector):
    """A list of rows with the same fields."""

    @override
    def __call__(self, data: Any) -> Any:
        """Take any list of mappings."""
        return vol.Schema([dict])(data)


POLICY_NUMBERS = {
    "cooldown": Number(1, 3600, "s"),
    "max_attempts": Number(1, MAX_MEMBERS, whole=True),
    "timeout": Number(1, 600, "s"),
    "max_wait": Number(0, 600, "s"),
    "audio_buffer_mb": Number(1, 64, "MB", whole=True),
}
MEMBER_NUMBERS = {
    "daily_limit": Number(0, 10**9, whole=True),
    "rpm_limit": Number(0, 10**9, whole=True),
    "weight": Number(0.1, 100),
}
MEMBER_RANGE_ERRORS = {name: f"{name}_range" for name in MEMBER_NUMBERS}
RENEWS_ON = Number(1, 28, whole=True)


def slot(number: int) -> str:
    """Return the key of a member's section. Translations need keys that do not vary."""
    return f"member_{number}"
