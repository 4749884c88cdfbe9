"""Tables with the features that only Spark writes, and the output as Spark reads it."""

import os

import pyarrow.parquet as pq
import pytest

from outputs import FLAGS, PATHS, write_path

pytestmark = pytest.mark.skipif("WITH_SPARK" not in os.environ, reason="needs run.sh --spark")

PACKAGES = (
    "io.delta:delta-spark_4.1_2.13:4.4.1,org.apache.iceberg:iceberg-spark-runtime-4.1_2.13:1.12.0"
)
EVENTS = """select id as src, -id - 1 as dst, date_add(date '2027-01-01', int(id % 2)) as day,
    timestamp_seconds(1798761600 + id) as ts, named_struct('n', id % 10) as info
    from range({}, {}, 1, 1)"""


@pytest.fixture(scope="module")
def warehouse(tmp_path_factory):
    return tmp_path_factory.mktemp("warehouse")


@pytest.fixture(scope="module")
def spark(warehouse, pytestconfig):
    from pyspark import sql

    settings = {
        "spark.driver.host": "127.0.0.1",
        "spark.driver.bindAddress": "127.0.0.1",
        "spark.driver.extraJavaOptions": "-XX:TieredStopAtLevel=1",
        "spark.ui.enabled": "false",
        "spark.jars.packages": PACKAGES,
        "spark.jars.ivy": str(pytestconfig.rootpath / ".cache" / "ivy"),
        "spark.sql.extensions": "io.delta.sql.DeltaSparkSessionExtension,"
        "org.apache.iceberg.spark.extensions.IcebergSparkSessionExtensions",
        "spark.sql.catalog.spark_catalog": "org.apache.spark.sql.delta.catalog.DeltaCatalog",
        "spark.sql.catalog.ice": "org.apache.iceberg.spark.SparkCatalog",
        "spark.sql.catalog.ice.type": "hadoop",
        "spark.sql.catalog.ice.warehouse": str(warehouse),
        "spark.sql.warehouse.dir": str(warehouse),
        "spark.sql.session.timeZone": "UTC",
        "spark.sql.shuffle.partitions": "1",
        "spark.databricks.delta.snapshotPartitions": "1",
        "spark.databricks.delta.checkpoint.partSize": "3",
    }
    session = sql.SparkSession.builder.master("local[2]").config(map=settings).getOrCreate()
    yield session
    session.stop()


def change_and_compare(spark, read, table, folder):
    """Deletes, appends and renames, and then checks all rows and some."""
    for statement in [
        f"delete from {table} where src % 7 = 0",
        f"insert into {table} {EVENTS.format(9000, 9050)}",
        f"delete from {table} where src between 100 and 8000",
        f"alter table {table} rename column src to user",
        f"update {table} set dst = dst - 100000 where user % 10 = 1",
    ]:
        spark.sql(statement)
    for where in ["user >= 0", "day = '2027-01-02'", "ts > '2027-01-01 02:30:00'", "info.n < 3"]:
        want = spark.sql(f"select user, dst from {table} where {where}").collect()
        assert read(folder, "--src", "user", "--where", where)[0] == set(map(tuple, want)), where


@pytest.mark.parametrize(("mapping", "checkpoints"), [("name", "classic"), ("id", "v2")])
def test_delta(spark, read, warehouse, mapping, checkpoints):
    table = f"by_{mapping}"
    spark.sql(f"""create table {table} using delta partitioned by (day) tblproperties (
        delta.enableDeletionVectors = true, delta.columnMapping.mode = '{mapping}',
        delta.checkpointPolicy = '{checkpoints}', delta.checkpointInterval = 4)
        as {EVENTS.format(0, 9000)}""")
    change_and_compare(spark, read, table, warehouse / table)
    assert list((warehouse / table).rglob("deletion_vector_*.bin"))
    kind = "_sidecars/*.parquet" if checkpoints == "v2" else "*.checkpoint.*.*.parquet"
    assert list((warehouse / table / "_delta_log").glob(kind))


@pytest.mark.parametrize(("version", "deletes"), [(2, "*-deletes.parquet"), (3, "*.puffin")])
def test_iceberg(spark, read, warehouse, version, deletes):
    table, folder = f"ice.db.v{version}", warehouse / "db" / f"v{version}"
    spark.sql(f"""create table {table} using iceberg partitioned by (day, hours(ts)) tblproperties (
        'format-version' = {version}, 'write.delete.mode' = 'merge-on-read',
        'write.update.mode' = 'merge-on-read') as {EVENTS.format(0, 9000)}""")
    change_and_compare(spark, read, table, folder)
    assert list(folder.rglob(deletes))


def test_hive_folder_in_hadoop_lz4(spark, read, tmp_path):
    rows = spark.sql(EVENTS.format(0, 90_000))
    rows.write.partitionBy("day").parquet(str(tmp_path / "edges"), compression="lz4")
    where = ["day = '2027-01-02'", "ts >= '2027-01-01 12:00:00'"]
    want = rows.where(" and ".join(where)).select("src", "dst").collect()
    got, _ = read(tmp_path / "edges", "--where", where[0], "--where", where[1])
    assert got == set(map(tuple, want))


@pytest.mark.parametrize("name", PATHS)
def test_spark_reads_the_output(spark, walkbeam, tmp_path, name):
    walkbeam("embed", write_path(tmp_path / "edges.csv", PATHS[name]), "-o", "out", *FLAGS)
    for table in (tmp_path / "out/embeddings", tmp_path / "out/walks"):
        want = zip(*pq.read_table(table).to_pydict().values(), strict=True)
        assert sorted(map(tuple, spark.read.parquet(str(table)).collect())) == sorted(want)
