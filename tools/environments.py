"""Python environments for the programs that run beside Home Assistant."""

from pathlib import Path
import subprocess
import sys
import tomllib

from .house import ROOT


def python_with(name: str) -> Path:
    """Return a Python that has the packages which `pyproject.toml` pins under this name."""
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    pins = project["tool"]["ai-pool"]["environments"][name]
    home = ROOT / ".tools" / name
    python, installed = home / "bin/python", home / "pins.txt"
    if not installed.exists() or installed.read_text().split() != pins:
        print(f"Installing {', '.join(pins)}", file=sys.stderr)
        subprocess.run(
            ["uv", "venv", "--quiet", "--clear", "--python", sys.executable, home], check=True
        )
        subprocess.run(
            ["uv", "pip", "install", "--quiet", "--python", python, *pins], check=True, cwd=home
        )
        installed.write_text("\n".join(pins))
    return python
