#!/usr/bin/env bash
# Builds walkbeam and runs it with the given arguments. With none, it embeds a generated graph and
# shows a few nodes' nearest neighbours.
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
walkbeam="$root/.cache/walkbeam"
go build -C "$root" -o "$walkbeam" ./cmd/walkbeam
if [ $# -gt 0 ]; then
  exec "$walkbeam" "$@"
fi

cd "$root"
mkdir -p .cache/sample
go run ./examples/sample > .cache/sample/friends.csv
echo "Embedding .cache/sample/friends.csv, in which most friends share a hobby."
"$walkbeam" embed .cache/sample/friends.csv -o .cache/sample/out --overwrite
echo
echo "The names were opaque to it, yet the nearest neighbours are of one hobby:"
"$walkbeam" similar .cache/sample/out chess-1 jazz-1 rowing-1 -k 3 --quiet
