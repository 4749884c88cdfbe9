#!/usr/bin/env bash
# Usage: bench/run.sh [BENCHMARK [ARGUMENT...]]
# Installs the peers, builds walkbeam and runs a benchmark: a script of this folder, by its name.
# See docs/benchmarks.md.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
venv="$("$here/../scripts/venv.sh" bench "$here/requirements.txt")"
go build -C "$here/.." -o .cache/bench/walkbeam ./cmd/walkbeam
export PYTHONDONTWRITEBYTECODE=1
exec "$venv/bin/python" "$here/${1:-embed}.py" "${@:2}"
