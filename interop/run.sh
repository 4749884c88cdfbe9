#!/usr/bin/env bash
# Usage: interop/run.sh [PYTEST ARGUMENT...]
# Runs the checks that need other tools' readers, writers and servers, after installing those.
set -euo pipefail
cd "$(dirname "$0")/.."
venv="$(scripts/venv.sh interop interop/requirements.txt)"
go build -o .cache/interop/walkbeam ./cmd/walkbeam
export PYTHONDONTWRITEBYTECODE=1 AWS_EC2_METADATA_DISABLED=true
exec "$venv/bin/python" -m pytest -p no:cacheprovider interop "$@"
