"""The shipped texts, and the code that uses them."""

import ast
import json

from .common import INTEGRATION

TRANSLATIONS = {
    path.stem: json.loads(path.read_bytes()) for path in INTEGRATION.glob("translations/*.json")
}
ENGLISH = TRANSLATIONS["en"]
NODES = [
    node for path in INTEGRATION.rglob("*.py") for node in ast.walk(ast.parse(path.read_bytes()))
]


def leaves(tree, path=""):
    """Return each string of a tree by its dotted path."""
    found = {}
    for key, value in tree.items():
        found |= leaves(value, f"{path}{key}.") if isinstance(value, dict) else {path + key: value}
    return found
