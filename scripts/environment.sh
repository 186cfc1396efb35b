# shellcheck shell=bash
# Sourced by the other scripts. From any Python 3 and pip it gets uv, then the project's Python.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

uv_version=0.14.0
tools=$PWD/.tools
export PATH=$tools/uv/bin:$PATH

found=$(uv --version 2>/dev/null | cut -d' ' -f2) || found=0
if [[ $(printf '%s\n' "$uv_version" "$found" | sort -V | head -n1) != "$uv_version" ]]; then
  # From another folder: here, pyenv would refuse to run without the Python of .python-version.
  (cd / && python3 -m pip install --quiet --disable-pip-version-check --target "$tools/uv" "uv==$uv_version")
  hash -r
fi

if [[ -z ${UV_PYTHON:-} ]]; then
  # .python-version has the series, and pyproject.toml the oldest release that will do.
  UV_PYTHON="==$(<.python-version).*,$(sed -n 's/^requires-python = "\(.*\)"/\1/p' pyproject.toml)"
  # Where micromamba is absent, uv downloads Python itself.
  if command -v micromamba >/dev/null && ! uv python find --no-project --system "$UV_PYTHON" &>/dev/null; then
    [[ -x $tools/python/bin/python ]] ||
      micromamba create --quiet --yes --prefix "$tools/python" --channel conda-forge "python ${UV_PYTHON#==}"
    UV_PYTHON=$tools/python/bin/python
  fi
  export UV_PYTHON
fi
