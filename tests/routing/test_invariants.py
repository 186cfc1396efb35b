"""What holds whatever happens. The walks are in `walks/`."""

import subprocess
import sys

import pytest

from tests.common import ROOT

from .walks.line import LineWalk
from .walks.race import RaceWalk

SEEDS_AT_A_TIME = 50
WITHOUT_HOME_ASSISTANT = """
import sys, types

sys.modules["homeassistant"] = sys.modules["voluptuous"] = None  # Importing them now fails.
for name in ("custom_components.ai_pool", "tools"):  # Their own __init__.py is not run.
    sys.modules[name] = types.ModuleType(name)
    sys.modules[name].__path__ = [name.replace(".", "/")]

from tests.routing.walks.line import LineWalk
from tests.routing.walks.race import RaceWalk

print(RaceWalk.run(range(3))["takeovers"] > 0, LineWalk.run(range(3))["calls that waited"] > 0)
"""


@pytest.mark.parametrize("first_seed", range(0, 300, SEEDS_AT_A_TIME))
def test_whatever_happens_in_a_call(first_seed):
    seen = RaceWalk.run(range(first_seed, first_seed + SEEDS_AT_A_TIME))
    assert seen.keys() == {"takeovers", "early starts that won", "soft limits passed"}


@pytest.mark.parametrize("first_seed", range(0, 100, SEEDS_AT_A_TIME))
def test_whatever_happens_in_the_line(first_seed):
    seen = LineWalk.run(range(first_seed, first_seed + SEEDS_AT_A_TIME))
    assert seen.keys() == {
        "calls that waited",
        "members asked again",
        "reloads under waiting calls",
        "spent budgets",
    }


def test_the_walks_need_no_home_assistant():
    command = [sys.executable, "-c", WITHOUT_HOME_ASSISTANT]
    assert subprocess.check_output(command, cwd=ROOT, text=True) == "True True\n"
