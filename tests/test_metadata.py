"""The manifest, icons, actions and triggers agree with the code, and follow hassfest's rules."""

import ast
import json
import re
import tomllib

import yaml

from custom_components.ai_pool import sensor, services, trigger
from homeassistant.const import Platform
from homeassistant.helpers import selector
from homeassistant.helpers.service import async_get_all_descriptions
from homeassistant.helpers.trigger import async_get_all_descriptions as async_get_triggers
from homeassistant.setup import async_setup_component
from tools.stubs import Tasker

from .common import INTEGRATION, ROOT, pool_of
from .metadata import ENGLISH, NODES, leaves

ICONS, MANIFEST = (
    json.loads((INTEGRATION / name).read_bytes()) for name in ("icons.json", "manifest.json")
)
ACTIONS, TRIGGERS = (
    yaml.safe_load((INTEGRATION / name).read_bytes()) for name in ("services.yaml", "triggers.yaml")
)
POOLED = ["ai_task", "conversation", "stt", "tts"]


def test_the_manifest():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert list(MANIFEST) == ["domain", "name", *sorted(set(MANIFEST) - {"domain", "name"})]
    assert (MANIFEST["domain"], MANIFEST["version"]) == (
        INTEGRATION.name,
        project["project"]["version"],
    )
    assert all(MANIFEST[key].startswith("https://") for key in ("documentation", "issue_tracker"))
    oldest = json.loads((ROOT / "hacs.json").read_text())["homeassistant"].rpartition(".")[0]
    assert f"homeassistant=={oldest}." in str(project["dependency-groups"]["ha-min"])

    (requirement,) = MANIFEST["requirements"]
    assert re.fullmatch(r"genai-prices==[\d.]+", requirement)
    assert repr(requirement) in str(project), "the tests run with the release that users get"


def test_every_integration_that_is_imported_is_a_dependency():
    imported = {
        f"{node.module}.{alias.name}".split(".")[2]
        for node in NODES
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("homeassistant.comp")
        for alias in node.names
    }
    needed, after = MANIFEST["dependencies"], MANIFEST["after_dependencies"]
    own_platforms = {path.stem for path in INTEGRATION.glob("*.py")}
    assert set(POOLED) | (imported - own_platforms - set(Platform)) <= {*needed, *after}
    assert (needed, after, set(needed) & set(after)) == (sorted(needed), sorted(after), set())


async def test_the_actions_are_described(hass):
    await pool_of(hass, Tasker("a"))
    names = set(hass.services.async_services_for_domain("ai_pool"))
    assert set(ACTIONS) == set(ENGLISH["services"]) == set(ICONS["services"]) == names
    for name, loaded in (await async_get_all_descriptions(hass))["ai_pool"].items():
        texts, keys = ENGLISH["services"][name], services.SCHEMAS[name].schema
        required = {str(key): type(key).__name__ == "Required" for key in keys}
        assert {key: f.get("required", False) for key, f in loaded["fields"].items()} == required
        assert (set(texts), set(texts["fields"])) == (
            {"name", "description", "fields"},
            set(required),
        )
        for key, field in ACTIONS[name]["fields"].items():
            assert set(texts["fields"][key]) == {"name", "description"}
            assert set(field) <= {"required", "default", "selector"}, "texts are translated"
            selector.validate_selector(field["selector"])


async def test_the_triggers_are_described_and_offered_for_pools(hass):
    assert await async_setup_component(hass, "automation", {})
    await pool_of(hass, Tasker("a"))
    names, offered = set(await trigger.async_get_triggers(hass)), await async_get_triggers(hass)
    assert set(TRIGGERS) == set(ENGLISH["triggers"]) == set(ICONS["triggers"]) == names
    for name in names:
        texts, fields = ENGLISH["triggers"][name], TRIGGERS[name]["fields"]
        assert set(texts) == {"name", "description", "fields"}
        assert set(texts["fields"]) == set(fields) == {trigger.CONF_QUIET_PERIOD}
        selector.validate_selector(fields[trigger.CONF_QUIET_PERIOD]["selector"])
        (target,) = offered[f"ai_pool.{name}"]["target"]["entity"]
        assert (target["integration"], target["domain"]) == ("ai_pool", POOLED)


def test_icons():
    assert all(re.fullmatch(r"mdi:[a-z]+(-[a-z]+)*", icon) for icon in leaves(ICONS).values())
    for group, key in (("services", "service"), ("triggers", "trigger")):
        assert all(list(icons) == [key] for icons in ICONS[group].values())

    texts = ENGLISH["entity"]
    wanted = {(domain, key) for domain in texts for key in texts[domain]}
    found = {(d, key): icon for d, icons in ICONS["entity"].items() for key, icon in icons.items()}
    assert set(found) == wanted - {("sensor", "latency")}, "its device class has an icon"
    assert all(icon["default"] not in icon.get("state", {}).values() for icon in found.values())
    assert {*found["sensor", "status"]["state"], "healthy"} == set(sensor.STATUS.options)
