#!/usr/bin/env bash
# Usage: scripts/venv.sh NAME REQUIREMENTS
# Prints the folder of a Python environment below .cache/ that has the requirements installed.
set -euo pipefail
venv="$(cd "$(dirname "$0")/.." && pwd)/.cache/venv/$1"
if ! cmp -s "$2" "$venv/requirements.txt"; then
  python3 -m venv "$venv" >&2
  "$venv/bin/pip" install --quiet --disable-pip-version-check -r "$2" >&2
  cp "$2" "$venv/requirements.txt"
fi
echo "$venv"
