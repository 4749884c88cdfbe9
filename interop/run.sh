#!/usr/bin/env bash
# Usage: interop/run.sh [--spark | --cluster flink|spark] [PYTEST ARGUMENT...]
# Runs the checks that need other tools' readers, writers and servers, after installing those.
# --spark adds those that need Spark, which take Java, half a gigabyte and some minutes.
# --cluster runs instead those of jobs on a cluster, which cluster/run.sh starts.
set -euo pipefail
cd "$(dirname "$0")/.."
if [[ ! -x .cache/interop/seaweedfs/bin/weed ]]; then
  if ! command -v micromamba >/dev/null; then
    echo "interop/run.sh: the S3 server comes from conda-forge, which needs micromamba on the PATH." >&2
    echo "Install it (https://mamba.readthedocs.io), and run this again." >&2
    exit 69
  fi
  micromamba create --yes --quiet --prefix "$PWD/.cache/interop/seaweedfs" --override-channels --channel conda-forge seaweedfs=4.18
fi
if [[ ! -x .cache/interop/fake-gcs-server ]]; then
  GOBIN="$PWD/.cache/interop" go install github.com/fsouza/fake-gcs-server@v1.56.1
fi
venv="$(scripts/venv.sh interop interop/requirements.txt)"
if [ "${1-}" = --spark ]; then
  shift
  "$venv/bin/pip" install --quiet --disable-pip-version-check 'pyspark==4.1.*'
  export WITH_SPARK=1 SPARK_LOCAL_IP=127.0.0.1
fi
go build -o .cache/interop/walkbeam ./cmd/walkbeam
export PYTHONDONTWRITEBYTECODE=1 AWS_EC2_METADATA_DISABLED=true
if [ "${1-}" = --cluster ]; then
  exec cluster/run.sh "$2" "$venv/bin/python" -m pytest -p no:cacheprovider interop/test_cluster.py "${@:3}"
fi
exec "$venv/bin/python" -m pytest -p no:cacheprovider interop "$@"
