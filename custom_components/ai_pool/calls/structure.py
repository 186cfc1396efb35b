"""Check structured data against the structure that was asked for.

Selectors alone will not do: one turns "false" into true, one turns 2 into 2.0, and one refuses
extra keys.
"""

from collections.abc import Mapping
import math
import re
from typing import Any

import voluptuous as vol

from homeassistant.helpers import selector

_BOOLEANS = {"true": True, "false": False}
_WHOLE_NUMBER = re.compile(r"[+-]?[0-9]{1,30}")
_NUMBER = re.compile(r"[+-]?(?:[0-9]{1,30}\.?[0-9]{0,30}|\.[0-9]{1,30})(?:[eE][+-]?[0-9]{1,3})?")

type _Fields = dict[str, tuple[bool, Any]]
"""By name: whether the field is required, and its rule."""


class Flaw(Exception):
    """The data does not fit. `path` names the field, in the structure's words only."""

    def __init__(self, path: tuple[str, ...]) -> None:
        super().__init__()
        self.path = path


def checked(rule: Any, value: Any, path: tuple[str, ...] = ()) -> Any:
    """Return the value, with text converted where it stands for a number or a boolean."""
    if isinstance(rule, vol.Schema):
        return checked(rule.schema, value, path)
    if isinstance(rule, dict):
        fields = {
            str(key): (isinstance(key, vol.Required), inner)
            for key, inner in rule.items()
            if isinstance(getattr(key, "schema", key), str)
        }
        return _mapping(fields, value, path)
    if isinstance(rule, list) and len(rule) == 1:
        return [checked(rule[0], item, path) for item in _list(value, path)]
    if isinstance(rule, selector.ObjectSelector):
        return _object(rule.config, value, path)
    if isinstance(rule, selector.BooleanSelector) or rule is bool:
        return _boolean(value, path)
    if isinstance(rule, selector.NumberSelector) or rule is int or rule is float:
        value = _number(value, path)
    if isinstance(rule, selector.Selector):
        try:
            rule(value)  # type: ignore[operator]
        except vol.Invalid, ValueError, TypeError, OverflowError:
            raise Flaw(path) from None
    return value


def _object(config: Mapping[str, Any], value: Any, path: tuple[str, ...]) -> Any:
    if not config.get("fields"):
        return value
    fields = {
        name: (bool(field.get("required")), _as_selector(field["selector"]))
        for name, field in config["fields"].items()
    }
    if config.get("multiple"):
        return [_mapping(fields, item, path) for item in _list(value, path)]
    return _mapping(fields, value, path)


def _as_selector(given: Any) -> Any:
    return given if isinstance(given, selector.Selector) else selector.selector(given)


def _mapping(fields: _Fields, value: Any, path: tuple[str, ...]) -> Any:
    if not fields:
        return value
    if not isinstance(value, Mapping) or fields.keys().isdisjoint(value):
        raise Flaw(path)
    data = dict(value)
    for name, (required, rule) in fields.items():
        if data.get(name) is not None:
            data[name] = checked(rule, data[name], (*path, name))
        elif required:
            raise Flaw((*path, name))
    return data


def _list(value: Any, path: tuple[str, ...]) -> list[Any]:
    if not isinstance(value, list):
        raise Flaw(path)
    return value


def _boolean(value: Any, path: tuple[str, ...]) -> bool:
    if isinstance(value, str):
        value = _BOOLEANS.get(value.strip().lower())
    if not isinstance(value, bool):
        raise Flaw(path)
    return value


def _number(value: Any, path: tuple[str, ...]) -> int | float:
    if isinstance(value, str) and _NUMBER.fullmatch(text := value.strip()):
        value = int(text) if _WHOLE_NUMBER.fullmatch(text) else float(text)
    if isinstance(value, bool) or not (
        isinstance(value, int) or (isinstance(value, float) and math.isfinite(value))
    ):
        raise Flaw(path)
    return value
