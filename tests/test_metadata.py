"""Translations, icons, actions and manifest agree with the code, as hassfest would demand."""

import ast
import json
import re
import tomllib

import pytest
import yaml

from custom_components.ai_pool import forms, sensor, services
from custom_components.ai_pool.const import MAX_MEMBERS, PoolType, Status, Strategy
from custom_components.ai_pool.failures.kinds import Kind
from custom_components.ai_pool.issues import Cause
from custom_components.ai_pool.settings import MemberSettings, PoolSettings
from tools.stubs import Tasker

from .common import INTEGRATION, ROOT, pool_of

TEXTS, ICONS, MANIFEST = (
    json.loads((INTEGRATION / name).read_text())
    for name in ("translations/en.json", "icons.json", "manifest.json")
)
NODES = [
    node for path in INTEGRATION.rglob("*.py") for node in ast.walk(ast.parse(path.read_text()))
]
LITERALS = {node.value for node in NODES if isinstance(node, ast.Constant)}


def leaves(tree):
    for value in tree.values():
        yield from leaves(value) if isinstance(value, dict) else [value]


def keys_given_to(function, position):
    calls = [n for n in NODES if isinstance(n, ast.Call) and getattr(n.func, "id", "") == function]
    return {key.value for call in calls if isinstance(key := call.args[position], ast.Constant)}


def assert_described(texts, schema):
    assert (
        set(texts["data"]) == set(texts["data_description"]) == {str(key) for key in schema.schema}
    )


@pytest.mark.parametrize("flow", ["config", "options"])
async def test_every_field_has_a_label_and_a_description(hass, flow):
    steps = TEXTS[flow]["step"]
    assert_described(TEXTS["config"]["step"]["user"], forms.USER_FORM)
    settings = PoolSettings.defaults(PoolType.STT)
    assert_described(steps["members"], forms.members_form(hass, PoolType.STT, settings))

    limits = forms.limits_form(PoolType.TTS, [MemberSettings(entity_id="tts.a")] * MAX_MEMBERS)
    first = TEXTS["config"]["step"]["limits"]["sections"]["member_1"]
    for slot, section in limits.schema.items():
        assert steps["limits"]["sections"][str(slot)] == first | {"name": f"{{{slot}}}"}
        assert_described(first, section.schema)
    assert keys_given_to("FormError", 0) == set(TEXTS[flow]["error"]) - {"no_name"}


def test_every_key_in_the_code_has_a_text_and_every_text_is_used():
    assert keys_given_to("sentence", 1) <= set(TEXTS["common"])
    assert keys_given_to("Unanswered", 0) <= set(TEXTS["exceptions"])
    models = {f"{pool_type}_pool" for pool_type in PoolType}
    assert set(TEXTS["common"]) - LITERALS == models
    assert set(TEXTS["exceptions"]) <= LITERALS
    assert set(TEXTS["issues"]) == set(Cause)
    assert set(TEXTS["selector"]["pool_type"]["options"]) == set(PoolType)
    assert set(TEXTS["selector"]["strategy"]["options"]) == set(Strategy)


def test_texts_follow_home_assistants_rules():
    for text in leaves(TEXTS):
        assert text == text.strip() != ""
        assert not re.search(r"://|<\w|'\{\w+\}'|\[%", text), text
    named = set(re.findall(r"\{(\w+)\}", " ".join(leaves(TEXTS["issues"]))))
    assert named == {"pool", "member", "entity_id", "error"}


async def test_sensors_and_their_attributes_are_translated(hass):
    texts = TEXTS["entity"]["sensor"]
    descriptions = [*sensor.MEMBER_SENSORS, sensor.FALLBACK_RATE]
    assert set(texts) == {description.translation_key for description in descriptions}
    plain = {d.translation_key for d in descriptions if d.device_class is None}
    assert set(ICONS["entity"]["sensor"]) == plain

    about = (await pool_of(hass, member := Tasker("a"))).about(member)
    own = set(about) - {"friendly_name", "state_class"}
    assert set(texts["calls"]["state_attributes"]) == own | {f"failures_{kind}" for kind in Kind}
    assert set(texts["calls"]["state_attributes"]["status"]["state"]) == set(Status)


def test_the_action_is_described():
    described = yaml.safe_load((INTEGRATION / "services.yaml").read_text())
    name = services.SERVICE_RESET_MEMBER
    assert set(described) == set(TEXTS["services"]) == set(ICONS["services"]) == {name}
    fields = {str(key) for key in services.RESET_SCHEMA.schema}
    assert set(described[name]["fields"]) == set(TEXTS["services"][name]["fields"]) == fields


def test_the_manifest():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert list(MANIFEST) == ["domain", "name", *sorted(set(MANIFEST) - {"domain", "name"})]
    assert (MANIFEST["version"], MANIFEST["requirements"]) == (project["project"]["version"], [])
    assert {*MANIFEST["dependencies"], *MANIFEST["after_dependencies"]} == set(PoolType)
    oldest = json.loads((ROOT / "hacs.json").read_text())["homeassistant"].rpartition(".")[0]
    assert f"homeassistant=={oldest}." in str(project["dependency-groups"]["ha-min"])
