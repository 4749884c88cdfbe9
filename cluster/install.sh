#!/usr/bin/env bash
# Usage: cluster/install.sh flink|spark
# Fetches an engine and Beam's job server for it, unless that is done, and prints their folder.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
home="$(dirname "$here")/.cache/cluster/$1"

fetch_jars() {
  mvn --quiet --batch-mode --file "$here/pom.xml" -Drunner="$1" -DoutputDirectory="$home/job-server" dependency:copy-dependencies
}

# Both engines are on PyPI, from their own makers.
fetch_package() { python3 -m pip install --quiet --disable-pip-version-check --root-user-action=ignore --no-deps --no-compile --target "$home/$1" "$2"; }

if [[ ! -e $home/installed ]]; then
  rm -rf "$home"
  case $1 in
    flink)
      fetch_jars flink-2.1
      fetch_package libraries apache-flink-libraries==2.1.3
      ;;
    spark)
      fetch_jars spark-4
      fetch_package libraries pyspark==4.3.0
      ;;
    *)
      echo "usage: $0 flink|spark" >&2
      exit 64
      ;;
  esac >&2
  touch "$home/installed"
fi
echo "$home"
