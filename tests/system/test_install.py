"""The demo's command, and both ways to install, each in a process of its own."""

from importlib.metadata import distributions
import json
import shutil
import subprocess
import sys
import zipfile

import pytest

from tools.demo.scene import BURST
from tools.house import ROOT

ROUTE_A_CALL = """
import asyncio, pathlib, sys
from tools import callers, house, pools, stubs

async def main():
    async with house.open_house(pathlib.Path("config").resolve()) as hass:
        members = stubs.Tasker("a", OSError()), stubs.Tasker("b")
        pool = await pools.make_pool(hass, *[await member.join(hass) for member in members])
        print(await callers.generate(pool), sys.modules["custom_components.ai_pool"].__file__)

sys.path.append("site")
asyncio.run(main())
"""


def run(*command, cwd=ROOT):
    return subprocess.run(command, cwd=cwd, check=True, text=True, stdout=subprocess.PIPE).stdout


def modules_in(package):
    return {path.relative_to(package).as_posix() for path in package.rglob("*.js")}


def assert_routes_from(home, package):
    """Run a fresh Home Assistant that cannot see the checkout."""
    shutil.copytree(ROOT / "tools", home / "tools")
    (home / "config").mkdir(exist_ok=True)
    answer, source = run(sys.executable, "-c", ROUTE_A_CALL, cwd=home).split()
    assert (answer, (home / source).parent) == ("b", package)
    assert (package / "brand/icon.png").exists()
    assert "frontend/card/ai-pool-card.js" in modules_in(package)
    assert modules_in(package) == modules_in(ROOT / "custom_components/ai_pool")


def test_the_demo_answers_every_call_and_logs_no_complaint():
    output = run(sys.executable, "-m", "tools.demo", "--once")
    assert "Gemini failed (quota)" in output
    assert "Learned: Gemini allows 4 requests a day" in output
    assert "Learned: Free key allows 15 requests a minute" in output
    assert output.count(" s in line") == BURST
    assert output.count("so the next started early") == 6
    assert output.endswith("Every call was answered.\n")


def test_from_the_zip(tmp_path):
    stamps = "--version=v2.3.4", "--repository=https://example.com/owner/pool.git"
    run(ROOT / "scripts/package", *stamps, "--output", tmp_path / "ai_pool.zip")
    with zipfile.ZipFile(tmp_path / "ai_pool.zip") as archive:
        archive.extractall(package := tmp_path / "config/custom_components/ai_pool")

    manifest = json.loads((package / "manifest.json").read_text())
    stamped = [manifest[key] for key in ("version", "documentation", "codeowners")]
    assert stamped == ["2.3.4", "https://example.com/owner/pool", ["@owner"]]
    assert_routes_from(tmp_path, package)


@pytest.mark.parametrize(
    "stamp", ["--version=latest", "--repository=https://me:key@example.com/a/b"]
)
def test_a_bad_stamp_builds_nothing(tmp_path, stamp):
    with pytest.raises(subprocess.CalledProcessError):
        run(ROOT / "scripts/package", stamp, "--output", tmp_path / "ai_pool.zip")
    assert not list(tmp_path.iterdir())


def test_with_pip_from_git(tmp_path):
    install = sys.executable, "-m", "pip", "install", "--no-build-isolation", "--no-index"
    run(*install, "--no-deps", "--target", tmp_path / "site", f"git+{ROOT.as_uri()}")
    package = tmp_path / "site/custom_components/ai_pool"
    (installed,) = distributions(path=[tmp_path / "site"])
    assert installed.requires == json.loads((package / "manifest.json").read_text())["requirements"]
    assert_routes_from(tmp_path, package)
