#!/usr/bin/env bash
# Usage: scripts/venv.sh NAME REQUIREMENTS [PYTHON_VERSION]
# Prints the folder of a Python environment below .cache/ that has the requirements installed.
# The version is for other tools that have no build for the project's Python. It comes from conda-forge.
set -euo pipefail
venv="$(cd "$(dirname "$0")/.." && pwd)/.cache/venv/$1"
if ! cmp -s "$2" "$venv/requirements.txt"; then
  rm -rf "$venv"
  if [[ -n ${3-} ]]; then
    micromamba create --yes --quiet --prefix "$venv" --override-channels --channel conda-forge "python=$3" pip
  else
    python3 -m venv "$venv"
  fi
  "$venv/bin/pip" install --quiet --disable-pip-version-check --root-user-action=ignore -r "$2"
  cp "$2" "$venv/requirements.txt"
fi >&2
echo "$venv"
