# shellcheck shell=bash
# Starts Flink and its job server, for run.sh.
cat > "$CLUSTER_LOGS/config.yaml" << CONFIG
jobmanager.rpc.address: 127.0.0.1
rest.address: 127.0.0.1
taskmanager.host: 127.0.0.1
io.tmp.dirs: $CLUSTER_LOGS
parallelism.default: 2
taskmanager.numberOfTaskSlots: 1
taskmanager.cpu.cores: 1
taskmanager.memory.task.heap.size: 512m
taskmanager.memory.managed.size: 512m
taskmanager.memory.network.min: 256m
taskmanager.memory.network.max: 256m
taskmanager.memory.task.off-heap.size: 0m
taskmanager.memory.framework.heap.size: 128m
taskmanager.memory.framework.off-heap.size: 128m
taskmanager.memory.jvm-metaspace.size: 512m
taskmanager.memory.jvm-overhead.min: 256m
taskmanager.memory.jvm-overhead.max: 256m
restart-strategy.type: fixed-delay
restart-strategy.fixed-delay.attempts: 1
client.retry-period: 200ms
CONFIG
cat > "$CLUSTER_LOGS/log4j2.properties" << CONFIG
rootLogger.level = INFO
rootLogger.appenderRef.console.ref = console
appender.console.name = console
appender.console.type = CONSOLE
CONFIG

flink="$CLUSTER_HOME/libraries/pyflink/lib/*:$CLUSTER_LOGS:$CLUSTER_HOME/job-server/*"
serve job-server "$CLUSTER_HOME/job-server/*" org.apache.beam.runners.flink.FlinkJobServerDriver \
  --job-host=127.0.0.1 --expansion-port=-1 --artifacts-dir="$CLUSTER_LOGS/artifacts" \
  --flink-master=127.0.0.1:8081 --flink-conf-dir="$CLUSTER_LOGS"
serve master "$flink" org.apache.flink.runtime.entrypoint.StandaloneSessionClusterEntrypoint --configDir "$CLUSTER_LOGS"
await listens 8081
for worker in 1 2; do
  serve "worker-$worker" "$flink" org.apache.flink.runtime.taskexecutor.TaskManagerRunner --configDir "$CLUSTER_LOGS"
done
for worker in 1 2; do
  await grep -q "Successful registration" "$CLUSTER_LOGS/worker-$worker.log"
done
