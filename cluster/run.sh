#!/usr/bin/env bash
# Usage: cluster/run.sh flink|spark [COMMAND...]
# Starts a standalone cluster with two workers, and runs a command, or else a shell, beside it. walkbeam
# finds the cluster through WALKBEAM_RUNNER, WALKBEAM_ENDPOINT and WALKBEAM_BEAM. All of it ends with the command.
#
# Beam's job server listens on every interface and asks for no password. So the cluster and the command
# get a network of their own, which has only loopback. It needs Linux, Java, Maven, pip and ip.
set -euo pipefail
here="$(cd "$(dirname "$0")" && pwd)"
engine="${1-}"

if [[ $$ != 1 ]]; then
  CLUSTER_HOME="$("$here/install.sh" "$engine")"
  CLUSTER_LOGS="$(mktemp -d "$CLUSTER_HOME/run-XXXX")"
  export CLUSTER_HOME CLUSTER_LOGS
  user=()
  [[ $(id -u) == 0 ]] || user=(--map-root-user)
  unshare "${user[@]}" --net --uts --pid --fork --kill-child --mount-proc "$0" "$@" || {
    code=$?
    echo "The cluster's logs are in $CLUSTER_LOGS." >&2
    exit "$code"
  }
  rm -rf "$CLUSTER_LOGS"
  exit
fi

ip link set lo up
hostname localhost
java=(java -Xss64m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "-Djava.io.tmpdir=$CLUSTER_LOGS")
for package in java.lang java.lang.invoke java.net java.io java.nio java.time java.util java.util.concurrent java.util.concurrent.atomic sun.nio.ch; do
  java+=("--add-opens=java.base/$package=ALL-UNNAMED")
done

# serve NAME CLASS_PATH CLASS ARGUMENT... starts a server, and notes its process id.
serve() {
  "${java[@]}" -cp "$2" "${@:3}" > "$CLUSTER_LOGS/$1.log" 2>&1 < /dev/null &
  echo $! > "$CLUSTER_LOGS/$1.pid"
}

# await COMMAND... waits until a command succeeds.
await() {
  local deadline=$((SECONDS + 180))
  until "$@" 2> /dev/null; do
    ((SECONDS < deadline)) || { echo "The cluster did not start: $* still fails." >&2 && exit 75; }
    sleep 0.2
  done
}

listens() { : < "/dev/tcp/127.0.0.1/$1"; }

# shellcheck source=/dev/null
source "$here/$engine.sh"
await listens 8099
export WALKBEAM_RUNNER="$engine" WALKBEAM_ENDPOINT=127.0.0.1:8099
# The workers have every jar already. Beam would send them all with each job, unless it is given one to send.
jars=("$CLUSTER_HOME"/job-server/failureaccess-*.jar)
export WALKBEAM_BEAM="files_to_stage=[\"${jars[0]}\"]"
echo "A $engine cluster with two workers is up." >&2
shift
"${@:-${SHELL:-bash}}"
