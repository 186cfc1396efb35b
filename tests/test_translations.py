"""The texts agree with the code, and follow hassfest's rules in every language."""

import ast
import json
import re
from shutil import copy, copytree
from string import Formatter
import subprocess
import sys

import pytest

from custom_components.ai_pool.const import PoolType
from custom_components.ai_pool.failures.kinds import Kind
from custom_components.ai_pool.flow.fields import MEMBER_RANGE_ERRORS, POLICY_NUMBERS
from custom_components.ai_pool.pool.issues import FOREIGN_ENTRY, NEEDS_UPDATE, Cause
from custom_components.ai_pool.routing.settings import BUDGET_PERIODS, MAX_MEMBERS, Strategy
from custom_components.ai_pool.routing.status import Reason, Status
from custom_components.ai_pool.usage.limits import Unit
from homeassistant.generated.languages import LANGUAGES
from tools.stubs import STUBS, Tasker

from .common import INTEGRATION, LOCKED, ROOT, ask, pool_of, repairs
from .flow.dialogs import budget, new_pool, open_options, section
from .metadata import ENGLISH, NODES, TRANSLATIONS, leaves

COMPLETE = ["en", "de", "es", "fr", "it", "nl"]
LITERALS = {node.value for node in NODES if isinstance(node, ast.Constant)}

_FLOW = (
    r"(step\.\w+\.(title|description|submit|(data|data_description|menu_options"
    r"|menu_option_descriptions)\.\w+|sections\.\w+\.(name|(data|data_description)\.\w+))"
    r"|(error|abort)\.\w+)"
)
PLACES = re.compile(
    rf"(config|options|issues\.\w+\.fix_flow)\.{_FLOW}|config\.initiate_flow\.user|common\.\w+"
    r"|entity\.\w+\.\w+\.(state_attributes\.\w+\.)?(name|state\.\w+)"
    r"|exceptions\.\w+\.message|issues\.\w+\.(title|description)"
    r"|selector\.\w+\.(options\.\w+|fields\.\w+\.(name|description))"
    r"|(services|triggers)\.\w+\.(fields\.\w+\.)?(name|description)"
)


def placeholders(text):
    return {name for _, name, _, _ in Formatter().parse(text) if name is not None}


def keys_given_to(function, position):
    calls = [n for n in NODES if isinstance(n, ast.Call) and getattr(n.func, "id", "") == function]
    return {key.value for call in calls if isinstance(key := call.args[position], ast.Constant)}


@pytest.mark.parametrize("language", sorted({*COMPLETE, *TRANSLATIONS}))
def test_a_language_follows_the_rules_and_has_the_english_keys_and_placeholders(language):
    texts, english = leaves(TRANSLATIONS[language]), leaves(ENGLISH)
    spoken = {"common.acted", "common.perhaps_acted", "common.sorry"}
    assert language in LANGUAGES | {"ms"}  # The oldest supported release has no Malay.
    assert set(texts) == (set(english) if language in COMPLETE else spoken)
    for path, text in texts.items():
        assert PLACES.fullmatch(path), path
        assert all(re.fullmatch(r"[a-z0-9]+(_[a-z0-9]+)*", key) for key in path.split(".")), path
        assert text == text.strip() != "", path
        assert not re.search(r"://|www\.|<[\w/]|'\{\w+\}'|\[%", text), path
        assert placeholders(text) == placeholders(english[path]), path
        assert all(name.isidentifier() for name in placeholders(text)), path
        if re.match(r"entity\..*\.state", path):
            assert not placeholders(text), path


async def test_every_field_has_a_label_and_a_description(hass):
    fields = {"user": {"name", "pool_type"}, "members": set(), "limits": set()}
    assert set((await new_pool(hass, name=""))["data_schema"].schema) == fields["user"]
    for stub in STUBS.values():
        pool = await pool_of(hass, stub("a"))
        fields["members"] |= set((await open_options(pool, "members"))["data_schema"].schema)
        fields["limits"] |= set(
            (limits := section(await open_options(pool, "limits"), 1)).schema.schema
        )

    pages = [("user", ENGLISH["config"]["step"]["user"])]
    for flow in ("config", "options"):
        steps = ENGLISH[flow]["step"]
        titles = {slot: texts["name"] for slot, texts in steps["limits"]["sections"].items()}
        assert titles == {f"member_{n}": f"{{member_{n}}}" for n in range(1, MAX_MEMBERS + 1)}
        pages += [("members", steps["members"])]
        pages += [("limits", texts) for texts in steps["limits"]["sections"].values()]
    for page, texts in pages:
        assert set(texts["data"]) == set(texts["data_description"]) == fields[page]

    selectors = ENGLISH["selector"]
    assert set(selectors["budgets"]["fields"]) == set(
        limits.schema.schema["budgets"].config["fields"]
    )
    assert set(selectors["pool_type"]["options"]) == set(PoolType)
    assert set(selectors["strategy"]["options"]) == set(Strategy)


def test_every_form_error_has_a_text_and_every_text_is_used():
    raised = keys_given_to("FormError", 0) | set(MEMBER_RANGE_ERRORS.values())
    raised |= {number.error_key for number in POLICY_NUMBERS.values()}
    assert set(ENGLISH["config"]["error"]) == raised - {"still_refused"}
    assert set(ENGLISH["options"]["error"]) == raised - {
        "still_refused",
        "no_name",
        "name_too_long",
    }
    assert "still_refused" in ENGLISH["issues"][Cause.DISABLED]["fix_flow"]["error"]


def test_every_sentence_and_exception_has_a_text_and_every_text_is_used():
    common = {key for key in ENGLISH["common"] if not key.startswith("card_")}
    families = {"kind": Kind, "unit": Unit, "period": BUDGET_PERIODS, "reason": [*Status, *Reason]}
    built = {f"{prefix}_{value}" for prefix, values in families.items() for value in values}
    assert keys_given_to("sentence", 1) <= common
    assert common - LITERALS == built | {f"{pool_type}_pool" for pool_type in PoolType}

    keywords = [n.value for n in NODES if isinstance(n, ast.keyword) and n.arg == "translation_key"]
    named = {node.value for node in keywords if isinstance(node, ast.Constant)}
    named -= {*ENGLISH["selector"], *(key for keys in ENGLISH["entity"].values() for key in keys)}
    assert named | keys_given_to("Unanswered", 0) <= set(ENGLISH["exceptions"]) <= LITERALS


async def test_every_repair_has_a_text_whose_placeholders_are_filled(hass):
    texts = ENGLISH["issues"]
    assert {key: set(texts[key]) for key in texts} == {
        **{cause: {"title", "fix_flow"} for cause in Cause},
        **{key: {"title", "description"} for key in (FOREIGN_ENTRY, NEEDS_UPDATE)},
    }
    await ask(await pool_of(hass, Tasker("a", LOCKED)))
    (issue,) = await repairs(hass)
    used = placeholders(" ".join(leaves({cause: texts[cause] for cause in Cause}).values()))
    assert used == set(issue.translation_placeholders)


async def test_entities_their_states_and_their_attributes_are_translated(hass):
    pools = []
    for domain, units in (
        ("ai_task", "requests tokens"),
        ("stt", "minutes"),
        ("tts", "characters"),
    ):
        budgets = [budget(5, unit, period) for unit in units.split() for period in ("day", "month")]
        limits = [{"daily_limit": 5, "budgets": budgets}]
        pools.append(await pool_of(hass, STUBS[domain]("a"), name=domain, limits=limits))
    texts, seen = ENGLISH["entity"], set()
    for entry in (e for pool in pools for domain in texts for e in pool.registered(domain)):
        seen.add(key := entry.translation_key)
        own = set(texts[entry.domain][key].get("state_attributes", ()))
        if state := hass.states.get(entry.entity_id):
            usual = {
                "friendly_name",
                "state_class",
                "device_class",
                "options",
                "unit_of_measurement",
            }
            failures = {f"failures_{kind}" for kind in Kind if key == "calls"}
            assert own == (set(state.attributes) - usual) | failures, key
    dollars = {"budget_usd_day", "budget_usd_month"}
    assert {key for keys in texts.values() for key in keys} == seen | dollars

    calls, status = texts["sensor"]["calls"], texts["sensor"]["status"]
    assert set(calls["state_attributes"]["status"]["state"]) == set(Status)
    assert set(status["state"]) == set(pools[0].sensor("status", "ai_task.a").attributes["options"])
    reasons = {*Status, *Reason} - {Reason.CANNOT, Reason.STANDBY}
    assert set(status["state_attributes"]["reason"]["state"]) == reasons


@pytest.fixture
def project(tmp_path):
    """A copy of the script, with its sources and what it has built."""
    for folder in (ROOT / "strings", INTEGRATION / "translations"):
        copytree(folder, tmp_path / folder.relative_to(ROOT))
    (tmp_path / "tools").mkdir()
    copy(ROOT / "tools/translations.py", tmp_path / "tools")
    return tmp_path


def run_script(project, *arguments):
    command = [sys.executable, project / "tools/translations.py", *arguments]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert bool(result.returncode) == bool(result.stderr)
    return result.stderr


def edit(path, change):
    change(tree := json.loads(path.read_bytes()))
    path.write_text(json.dumps(tree))


def test_the_script_fails_on_a_stale_file_and_mends_it(project):
    assert run_script(project, "--check") == ""
    edit(
        project / "strings/nl/integration.json", lambda tree: tree["shared"].update(member="Nieuw")
    )
    (project / "custom_components/ai_pool/translations/pl.json").unlink()
    for _ in range(2):  # A check writes nothing.
        assert re.findall(r"(\S+) is stale", run_script(project, "--check")) == [
            "nl.json",
            "pl.json",
        ]
    assert run_script(project) == run_script(project, "--check") == ""


@pytest.mark.parametrize(
    ("source", "change", "fault"),
    [
        ("de/integration", lambda t: t["common"].pop("sorry"), "de: common.sorry"),
        ("fr/card", lambda t: t["common"].update(card_next=" "), "fr: common.card_next"),
        ("es/integration", lambda t: t["common"].update(extra="Más"), "es: common.extra"),
        ("it/integration", lambda t: t["common"].update(task="{nome}"), "it: common.task"),
        ("nl/integration", lambda t: t["common"].update(task="de taak"), "nl: common.task"),
        ("spoken", lambda t: t["pl"].pop("acted"), "pl: acted"),
    ],
)
def test_the_script_fails_on_a_wrong_key_or_placeholder(project, source, change, fault):
    edit(project / f"strings/{source}.json", change)
    assert f"{fault} does not match" in run_script(project, "--check")
