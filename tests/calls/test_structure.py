"""Structured data must fit the structure that was asked for."""

import json
import math
from typing import Any, NamedTuple

from hypothesis import given, strategies as st
import pytest
import voluptuous as vol

from custom_components.ai_pool.calls.structure import Flaw, checked
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.selector import selector
from tests.common import BROKEN, pool_of
from tools.callers import generate
from tools.stubs import Tasker

from .common import kinds

STRUCTURE = {
    "animal": {"required": True, "selector": {"text": {}}},
    "count": {"required": True, "selector": {"number": {"min": 0}}},
    "asleep": {"selector": {"boolean": {}}},
}


@pytest.mark.parametrize(
    ("flawed", "message"),
    [
        ({"animal": "cat"}, "count"),
        ({"animal": "cat", "count": None}, "count"),
        ({"animal": "cat", "count": "several"}, "count"),
        ({"animal": "cat", "count": -1}, "count"),
        ({"animal": "cat", "count": 1, "asleep": "perhaps"}, "asleep"),
        ({"answer": "cat"}, "structure"),
        ([], "structure"),
    ],
)
async def test_flawed_data_stands_only_if_nobody_does_better(hass, flawed, message):
    first = Tasker("a", json.dumps(flawed))
    pool = await pool_of(hass, first, Tasker("b", '{"animal": "", "count": 0}', '{"count": 1}'))
    assert await generate(pool, structure=STRUCTURE) == {"animal": "", "count": 0}
    assert kinds(pool) == ["unsupported"]
    assert message in pool.failovers[0]["message"]
    assert "cat" not in pool.failovers[0]["message"]
    assert await generate(pool, structure=STRUCTURE) == flawed


@pytest.mark.parametrize("blank", ["null", '" "'])
async def test_a_blank_does_not_stand(hass, blank):
    pool = await pool_of(hass, Tasker("a", blank), Tasker("b", BROKEN))
    with pytest.raises(HomeAssistantError, match=r"a \(unsupported\)"):
        await generate(pool, structure=STRUCTURE)


async def test_the_caller_gets_a_number_and_a_boolean_for_text_that_stands_for_one(hass):
    pool = await pool_of(hass, Tasker("a", '{"animal": "3", "count": "3", "asleep": "false"}'))
    data = await generate(pool, structure=STRUCTURE)
    assert repr(data) == repr({"animal": "3", "count": 3, "asleep": False})


def test_a_schema_that_an_integration_wrote_in_python_is_checked_too():
    schema = vol.Schema({vol.Required("cats"): [{"age": int, "tame": bool}], str: object})
    assert checked(schema, {"cats": [{"age": "3", "tame": "true"}]}) == {
        "cats": [{"age": 3, "tame": True}]
    }
    with pytest.raises(Flaw):
        checked(schema, {"cats": {"age": 3}})


class Field(NamedTuple):
    """A selector, a value as a model gives it, what that stands for, and a wrong value."""

    config: dict[str, Any]
    given: Any
    meant: Any
    wrong: Any
    path: tuple[str, ...] = ()
    """Where the fault in the wrong value is."""


def leaf(config, values, wrong, write=lambda value: value):
    return st.builds(
        lambda value, as_text, bad: Field(config, write(value) if as_text else value, value, bad),
        values,
        st.booleans(),
        st.sampled_from(wrong),
    )


NOT_NUMBERS = ["several", "", "nan", "1e999", "1_0", math.nan, math.inf, True, [1], 101, "101"]
LEAVES = st.one_of(
    leaf({"boolean": {}}, st.booleans(), ["yes", "", 1, 0, [True]], json.dumps),
    leaf({"number": {"max": 100}}, st.integers(-99, 99) | st.floats(-99, 99), NOT_NUMBERS, str),
    leaf({"text": {}}, st.sampled_from(["", "3", "false"]), [3, False, ["a"]]),
    leaf({"select": {"options": ["cat", "dog"]}}, st.just("cat"), ["fox", ["cat"], {}]),
)


@st.composite
def objects(draw, inner):
    fields = draw(st.dictionaries(st.sampled_from("abc"), inner, min_size=1))
    config = {name: {"required": True, "selector": field.config} for name, field in fields.items()}
    config |= {"optional": {"selector": {"number": {}}}, "free": {"selector": {"object": {}}}}
    untouched = draw(st.sampled_from([{}, {"optional": None}, {"extra": "3", "free": {"a": "3"}}]))
    right = {name: field.given for name, field in fields.items()} | untouched
    meant = {name: field.meant for name, field in fields.items()} | untouched
    name, field = draw(st.sampled_from(list(fields.items())))
    faults = [
        (right | {name: field.wrong}, (name, *field.path)),
        (right | {name: None}, (name,)),
        ({key: right[key] for key in right if key != name} | {"optional": 1}, (name,)),
        ({"other": 1}, ()),
        ("text", ()),
    ]
    wrong, path = draw(st.sampled_from(faults))
    if multiple := draw(st.booleans()):
        right, meant, wrong = [right], [meant], [right, wrong]
    return Field({"object": {"fields": config, "multiple": multiple}}, right, meant, wrong, path)


@given(st.recursive(LEAVES, objects, max_leaves=5))
def test_at_any_depth_right_values_stay_text_is_converted_and_a_fault_is_named(field):
    schema = vol.Schema({vol.Required("top"): selector(field.config)})
    meant = {"top": field.meant}
    # `repr` tells 2 from 2.0, and 1 from True.
    assert repr(checked(schema, meant)) == repr(meant)
    assert repr(checked(schema, {"top": field.given})) == repr(meant)
    with pytest.raises(Flaw) as flaw:
        checked(schema, {"top": field.wrong})
    assert flaw.value.path == ("top", *field.path)


def test_a_structure_without_fields_takes_anything():
    assert checked(vol.Schema({}), ["cat"]) == ["cat"]
