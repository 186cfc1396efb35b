"""Build the shipped translations from `strings`, where each string is written once."""

import argparse
from collections.abc import Iterator
from copy import deepcopy
import json
from pathlib import Path
from string import Formatter
import sys
from typing import Any

ROOT = Path(__file__).parents[1]
SOURCES, SHIPPED = ROOT / "strings", ROOT / "custom_components/ai_pool/translations"
SECTIONS = 12
SPOKEN = {"acted", "perhaps_acted", "sorry"}
_NARROWER_REASONS = {"switched_off", "only_when", "not_loaded", "budget"}
_ONLY_IN_PAST_CALLS = {"cannot", "standby"}

type Tree = dict[str, Any]


def _merge(into: Tree, more: Tree) -> Tree:
    for key, value in more.items():
        if isinstance(value, dict):
            _merge(into.setdefault(key, {}), value)
        else:
            into[key] = value
    return into


def _flows(shared: Tree) -> Tree:
    """Return what the set-up and Configure dialogs share. Each section needs its own copy."""
    slots = [f"member_{number}" for number in range(1, SECTIONS + 1)]
    sections = {slot: {"name": f"{{{slot}}}", **shared["member_section"]} for slot in slots}
    flow = {
        "abort": {"foreign_entry": shared["foreign_entry"]},
        "error": shared["member_errors"] | shared["entity_errors"] | shared["form_errors"],
        "step": {
            "members": shared["members_page"],
            "limits": shared["limits_page"] | {"sections": sections},
        },
    }
    return {"config": flow, "options": flow}


def _issues(shared: Tree) -> Tree:
    def fix(errors: Tree, page: Tree | None = None, field: str = "") -> Tree:
        labels = {part: {field: page[part][field]} for part in ("data", "data_description") if page}
        flow = {"abort": {"resolved": shared["resolved"]}, "error": errors}
        return {"fix_flow": flow | {"step": {"confirm": labels}}}

    errors = shared["entity_errors"]
    edit_members = fix(errors | shared["member_errors"], shared["members_page"], "members")
    return {
        "member_disabled": fix({}),
        "member_missing": edit_members,
        "member_retired": edit_members,
        "only_when_missing": fix(errors, shared["member_section"], "only_when"),
    }


def _entities(shared: Tree, source: Tree) -> Tree:
    reasons = {k: v for k, v in shared["reasons"].items() if k not in _ONLY_IN_PAST_CALLS}
    statuses = {k: v for k, v in reasons.items() if k not in _NARROWER_REASONS}
    states = {"offline" if key == "unavailable" else key: text for key, text in statuses.items()}
    member = {"member": {"name": shared["member"]}}
    allowance = member | {k: {"name": v} for k, v in shared["allowance_attributes"].items()}
    for name, prefix in (("counts", "unit_"), ("period", "period_")):
        allowance[name]["state"] = {
            key.removeprefix(prefix): text
            for key, text in source["common"].items()
            if key.startswith(prefix)
        }
    sensors = {
        key: {"state_attributes": allowance}
        for key in source["entity"]["sensor"]
        if key == "daily_limit" or key.startswith("budget_")
    }
    sensors["calls"] = {"state_attributes": member | {"status": {"state": statuses}}}
    sensors["latency"] = {"state_attributes": member}
    sensors["status"] = {
        "state": states,
        "state_attributes": member | {"reason": {"state": reasons}},
    }
    return {"sensor": sensors, "switch": {"enabled": {"state_attributes": member}}}


def expand(source: Tree) -> Tree:
    """Put each shared string in every place where Home Assistant looks for it."""
    tree = deepcopy(source)
    shared = tree.pop("shared")
    _merge(tree, _flows(shared))
    return _merge(
        tree,
        {
            "common": {f"reason_{key}": text for key, text in shared["reasons"].items()},
            "entity": _entities(shared, source),
            "exceptions": {"foreign_entry": {"message": shared["foreign_entry"]}},
            "issues": _issues(shared),
            "triggers": {
                key: {"fields": {"quiet_period": shared["quiet_period"]}}
                for key in source["triggers"]
            },
        },
    )


def placeholders(tree: Tree, path: str = "") -> dict[str, set[str]]:
    """Return the placeholders of each string that is not blank, by its path."""
    found = {}
    for key, value in tree.items():
        if isinstance(value, dict):
            found |= placeholders(value, f"{path}{key}.")
        elif value.strip():
            found[path + key] = {name for _, name, _, _ in Formatter().parse(value) if name}
    return found


def differences(language: str, tree: Tree, english: Tree) -> Iterator[str]:
    """Yield each string that is missing or too many, or has other placeholders than in English."""
    own, wanted = placeholders(tree), placeholders(english)
    for path in sorted(own.keys() | wanted.keys()):
        if own.get(path) != wanted.get(path):
            yield f"{language}: {path} does not match the English string"


def build(sources: Path = SOURCES) -> tuple[dict[str, str], list[str]]:
    """Return the text of each shipped file by its language, and what is wrong in the sources."""
    complete: dict[str, Tree] = {}
    for path in sorted(sources.glob("*/*.json")):
        _merge(complete.setdefault(path.parent.name, {}), json.loads(path.read_bytes()))
    english, faults, trees = complete["en"], [], {}
    for language, source in complete.items():
        if wrong := list(differences(language, source, english)):
            faults += wrong
        else:
            trees[language] = expand(source)
    for language, source in json.loads((sources / "spoken.json").read_bytes()).items():
        faults += differences(language, source, {key: english["common"][key] for key in SPOKEN})
        trees[language] = {"common": source}
    texts = {
        language: json.dumps(tree, indent=2, ensure_ascii=False, sort_keys=True) + "\n"
        for language, tree in trees.items()
    }
    return texts, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="write nothing; fail if stale")
    check = parser.parse_args().check
    texts, faults = build()
    for language in sorted(texts.keys() | {path.stem for path in SHIPPED.glob("*.json")}):
        path, text = SHIPPED / f"{language}.json", texts.get(language)
        if text is None:
            faults.append(f"{path.name} has no complete source")
        elif not check:
            path.write_text(text, encoding="utf-8")
        elif not path.exists() or path.read_text(encoding="utf-8") != text:
            faults.append(f"{path.name} is stale: run scripts/translations")
    for fault in faults:
        print(fault, file=sys.stderr)
    return bool(faults)


if __name__ == "__main__":
    sys.exit(main())
