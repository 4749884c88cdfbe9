"""Iceberg tables as pyiceberg writes them."""

import decimal
import shutil
import uuid

import duckdb
import pyarrow as pa
import pytest
from pyiceberg.catalog.sql import SqlCatalog
from pyiceberg.transforms import BucketTransform, HourTransform
from pyiceberg.types import LongType

from lake import events, pairs


@pytest.fixture
def catalog(tmp_path):
    catalog = SqlCatalog("c", uri=f"sqlite:///{tmp_path}/c.db", warehouse=f"file://{tmp_path}/w")
    catalog.create_namespace("db")
    yield catalog
    catalog.close()


@pytest.mark.parametrize("version", ["1", "2"])
def test_every_snapshot_of_a_changing_table(read, catalog, tmp_path, version):
    table = catalog.create_table(
        "db.e", events(0, 3).schema, properties={"format-version": version}
    )
    table.append(events(0, 30))
    table.update_spec().add_identity("kind").add_field("ts", HourTransform()).commit()
    table.append(events(30, 90))
    table.delete("src < 5 or (src > 40 and src < 50)")
    table.manage_snapshots().create_tag(table.current_snapshot().snapshot_id, "before").commit()
    before = pairs(table.scan().to_arrow())
    table.overwrite(events(90, 99), "src >= 80")
    for snapshot in table.snapshots():
        edges, manifest = read(table.location(), "--snapshot", snapshot.snapshot_id)
        assert edges == pairs(table.scan(snapshot_id=snapshot.snapshot_id).to_arrow())
        assert manifest["inputs"][0]["snapshot"] == str(snapshot.snapshot_id)

    # The names trade places, so a reader that goes by name gives every edge backwards.
    for old, new in [("src", "was_src"), ("dst", "src"), ("was_src", "dst")]:
        table.update_schema().rename_column(old, new).commit()
    want = pairs(table.scan().to_arrow())
    assert want == {(dst, src) for src, dst in edges}
    assert read(table.metadata_location)[0] == want
    assert read(table.location(), "--snapshot", "before")[0] == before

    shutil.move(table.location().removeprefix("file://"), tmp_path / "moved")
    assert read("moved")[0] == want


def test_where_skips_files(read, catalog):
    table = catalog.create_table("db.e", events(0, 3).schema)
    spec = table.update_spec().add_identity("day").add_identity("kind")
    spec.add_field("src", BucketTransform(2)).commit()
    for start in (0, 20, 40):
        table.append(events(start, start + 20))
    for where in [
        "day >= '2027-01-03'",
        "kind = 'é %20='",
        "kind is null",
        "src < 20",
        "ts > '2027-01-01T00:39:00.000400+00:00'",
        "note >= 'a note that is longer than statistics are: 45'",
    ]:
        edges, manifest = read(table.location(), "--where", where)
        assert edges == pairs(table.scan(where).to_arrow()), where
        assert manifest["inputs"][0]["files"] == len(table.scan(where).plan_files()), where


def test_added_files_without_field_ids(read, catalog, tmp_path):
    path = tmp_path / "plain.parquet"
    duckdb.sql(f"copy (select i::int as src, -i - 1 as dst from range(9) t(i)) to '{path}'")
    table = catalog.create_table("db.e", pa.schema({"src": pa.int32(), "dst": pa.int64()}))
    table.add_files([f"file://{path}"])
    table.update_schema().update_column("src", LongType()).commit()
    table.update_schema().rename_column("src", "user").commit()
    table.append(pa.table({"user": [2**40], "dst": [-50]}))
    want = {(i, -i - 1) for i in range(9)} | {(2**40, -50)}
    assert read(table.location(), "--src", "user")[0] == want


def test_id_types_in_partitions_and_files(read, catalog):
    user = uuid.UUID(int=3**79)
    rows = pa.table(
        {
            "src": pa.array([user.bytes], pa.uuid()),
            "dst": pa.array([decimal.Decimal("12.50")], pa.decimal128(20, 2)),
        }
    )
    table = catalog.create_table("db.e", rows.schema)
    table.append(rows)
    assert read(table.location())[0] == {(str(user), "12.5")}
    table.update_spec().add_identity("dst").commit()
    table.overwrite(rows)
    assert read(table.location())[0] == {(str(user), "12.5")}


def test_dropped_and_created_again(walkbeam, catalog):
    for appends in (3, 1):
        table = catalog.create_table("db.e", events(0, 3).schema)
        for _ in range(appends):
            table.append(events(0, 3))
        catalog.drop_table("db.e")
    assert "cannot tell" in walkbeam("walk", table.location(), "-o", "out", code=65).stderr
