# shellcheck shell=bash
# Sourced by the other scripts. From Python 3 and pip it gets uv, then Python 3.14.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

uv_version=0.14.0
python_range='>=3.14.2,<3.15'
export PATH=$PWD/.tools/uv/bin:$PATH

found=$(uv --version 2>/dev/null | cut -d' ' -f2) || found=0
if [[ $(printf '%s\n' "$uv_version" "$found" | sort -V | head -n1) != "$uv_version" ]]; then
  python3 -m pip install --quiet --disable-pip-version-check --target .tools/uv "uv==$uv_version"
  hash -r
fi

# Where micromamba is absent, uv downloads Python itself.
if [[ -z ${UV_PYTHON:-} ]] && command -v micromamba >/dev/null &&
  ! uv python find --no-project --system "$python_range" >/dev/null 2>&1; then
  export UV_PYTHON=$PWD/.tools/python/bin/python
  [[ -x $UV_PYTHON ]] ||
    micromamba create --quiet --yes --prefix "$PWD/.tools/python" --channel conda-forge "python$python_range"
fi
