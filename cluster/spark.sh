# shellcheck shell=bash
# Starts Spark and its job server, for run.sh.
export SPARK_HOME="$CLUSTER_HOME/libraries/pyspark" SPARK_LOCAL_IP=127.0.0.1 SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_DIRS="$CLUSTER_LOGS"
spark="$SPARK_HOME/jars/*" master=spark://127.0.0.1:7077
guava="$(echo "$CLUSTER_HOME"/job-server/guava-*.jar):$(echo "$CLUSTER_HOME"/job-server/failureaccess-*.jar)" # Spark's own is too old for Beam.

serve master "$spark" org.apache.spark.deploy.master.Master --host 127.0.0.1
serve job-server "$guava:$spark:$CLUSTER_HOME/job-server/*" -Dspark.ui.enabled=false -Dspark.default.parallelism=4 \
  -Dspark.locality.wait=0 -Dspark.scheduler.minRegisteredResourcesRatio=1 -Dspark.cores.max=2 \
  "-Dspark.executor.extraClassPath=$guava:$spark:$CLUSTER_HOME/job-server/*" \
  "-Dspark.executor.extraJavaOptions=-Xss64m -XX:TieredStopAtLevel=1 -XX:+UseSerialGC" \
  org.apache.beam.runners.spark.SparkJobServerDriver \
  --job-host=127.0.0.1 --expansion-port=-1 --artifacts-dir="$CLUSTER_LOGS/artifacts" --spark-master-url="$master"
await listens 7077
for worker in 1 2; do
  serve "worker-$worker" "$spark" org.apache.spark.deploy.worker.Worker --host 127.0.0.1 --cores 1 --memory 2g \
    --work-dir "$CLUSTER_LOGS/worker-$worker" "$master"
done
for worker in 1 2; do
  await grep -q "Successfully registered" "$CLUSTER_LOGS/worker-$worker.log"
done
