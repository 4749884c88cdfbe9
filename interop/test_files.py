"""Parquet, Arrow and Hive folders as pyarrow and DuckDB write them."""

import datetime as dt
import decimal
import json
import operator
import subprocess
import sys
import uuid

import duckdb
import pyarrow as pa
import pyarrow.dataset as ds
import pyarrow.parquet as pq
import pytest

from conftest import WALKBEAM
from lake import pairs

ROWS = 3000
NUMBERS = pa.table({"src": range(ROWS), "dst": [-(7**11) * i - 1 for i in range(ROWS)]})
WORDS = pa.table({end: [f"{end}-é-{i}" for i in range(ROWS)] for end in ("src", "dst")})


@pytest.mark.parametrize("codec", ["none", "snappy", "gzip", "brotli", "zstd", "lz4"])
@pytest.mark.parametrize("pages", ["1.0", "2.0"])
def test_codecs(read, tmp_path, codec, pages):
    path = tmp_path / "edges.parquet"
    small = {"row_group_size": 700, "data_page_size": 512, "write_batch_size": 64}
    pq.write_table(WORDS, path, compression=codec, data_page_version=pages, **small)
    assert read(path)[0] == pairs(WORDS)


@pytest.mark.parametrize(
    ("table", "encoding"),
    [(NUMBERS, name) for name in ("PLAIN", "DELTA_BINARY_PACKED", "BYTE_STREAM_SPLIT")]
    + [(WORDS, name) for name in ("PLAIN", "DELTA_LENGTH_BYTE_ARRAY", "DELTA_BYTE_ARRAY")],
)
def test_encodings(read, tmp_path, table, encoding):
    path = tmp_path / "edges.parquet"
    pq.write_table(table, path, use_dictionary=False, column_encoding=encoding)
    assert read(path)[0] == pairs(table)


def write_parquet(table, path):
    pq.write_table(table, path, row_group_size=2)


def write_old_parquet(table, path):
    pq.write_table(table, path, store_decimal_as_integer=True, use_deprecated_int96_timestamps=True)


def write_arrow_file(table, path):
    options = pa.ipc.IpcWriteOptions(compression="lz4")
    with pa.ipc.new_file(path, table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=2)


def write_arrow_stream(table, path):
    options = pa.ipc.IpcWriteOptions(compression="zstd")
    with pa.ipc.new_stream(path, table.schema, options=options) as writer:
        writer.write_table(table, max_chunksize=2)


WRITERS = [write_parquet, write_old_parquet, write_arrow_file, write_arrow_stream]
UUIDS = [uuid.UUID(int=i * 3**79) for i in (1, 2)]
IDS = [
    (pa.array([-128, 127], pa.int8()), [-128, 127]),
    (pa.array([1, 2**32 - 1], pa.uint32()), [1, 2**32 - 1]),
    (pa.array([1, 2**63 - 1], pa.uint64()), [1, 2**63 - 1]),
    (pa.array([1, 2**64 - 1], pa.uint64()), ["1", str(2**64 - 1)]),
    (pa.array([-5, 10**17], pa.decimal128(18)), [-5, 10**17]),
    (pa.array([-(2**63), 2**63 - 1], pa.decimal128(38)), [-(2**63), 2**63 - 1]),
    (pa.array([2**63, -(10**37)], pa.decimal128(38)), [str(2**63), str(-(10**37))]),
    (pa.array(map(decimal.Decimal, ["1.50", "-2.00"]), pa.decimal128(5, 2)), ["1.5", "-2"]),
    (pa.array([u.bytes for u in UUIDS], pa.uuid()), [str(u) for u in UUIDS]),
    (pa.array(["1", "2"]).dictionary_encode(), ["1", "2"]),
    (pa.array(["a", "b" * 40], pa.string_view()), ["a", "b" * 40]),
    (pa.array(["a", "b"], pa.large_string()), ["a", "b"]),
]


@pytest.mark.parametrize("write", WRITERS)
def test_id_types(read, tmp_path, write):
    for ids, (first, second) in IDS:
        write(pa.table({"src": ids[:1], "dst": ids[1:]}), tmp_path / "edges")
        assert read(tmp_path / "edges")[0] == {(first, second)}, ids.type


@pytest.mark.parametrize("write", WRITERS)
def test_a_column_of_only_nulls_has_no_say_in_the_type(read, walkbeam, tmp_path, write):
    write(pa.table({"src": [1], "dst": [2], "kind": ["x"]}), tmp_path / "1")
    write(pa.table({"src": [3], "dst": [None], "kind": [None]}), tmp_path / "2")
    for flags in ("--where=kind=x", "--where=dst is not null"):
        assert read(tmp_path, flags)[0] == {(1, 2)}, flags
    found = json.loads(walkbeam("inspect", tmp_path, "--max-bad-rows=1", "--json").stdout)
    assert (found["id_type"], found["rows"]["used"], found["rows"]["bad"]) == ("int64", 1, 1)


def test_a_file_of_only_empty_walks_has_no_say_in_the_type(walkbeam, tmp_path):
    pq.write_table(pa.table({"walk": [[1, 2]]}), tmp_path / "1")
    pq.write_table(pa.table({"walk": [[], []]}), tmp_path / "2")
    found = json.loads(walkbeam("train", "1", "2", "-o", "out", "--json").stdout)
    assert (found["id_type"], found["nodes"], found["rows"]["read"]) == ("int64", 2, 3)


@pytest.mark.parametrize("write", WRITERS)
def test_small_half_floats_keep_their_size(read, tmp_path, write):
    weights = pa.array([5e-5, 5e-6], pa.float32()).cast(pa.float16())
    write(pa.table({"src": [1, 3], "dst": [2, 4], "weight": weights}), tmp_path / "edges")
    assert read(tmp_path / "edges", "--where=weight>0.00001")[0] == {(1, 2)}


def moment(hour, zone=None):
    return dt.datetime(2027, 1, 1, tzinfo=zone) + dt.timedelta(hours=hour)


HOURS = [-30, -1, 0, None, 0, 1, 2, 24]


def column(convert, kind):
    return pa.array([None if hour is None else convert(hour) for hour in HOURS], kind)


# Each column, with a literal and the value that it stands for.
FILTERED = {
    "n": (column(int, pa.int16()), "0.5", 0.5),
    "u": (column(lambda h: 2**63 + h, pa.uint64()), str(2**63), 2**63),
    "x": (column(lambda h: h / 4, pa.float32()), "0.25", 0.25),
    "d": (column(decimal.Decimal, pa.decimal128(9, 2)), "-1.00", -1),
    "s": (column(lambda h: f"é{h}", pa.string()), "é1", "é1"),
    "b": (column(lambda h: h > 0, pa.bool_()), "true", True),
    "day": (column(lambda h: moment(h).date(), pa.date32()), "2027-01-01", moment(0).date()),
    "ns": (column(moment, pa.timestamp("ns")), "2027-01-01T01:00:00", moment(1)),
    "zoned": (
        column(lambda h: moment(h, dt.UTC), pa.timestamp("ms", "+09:00")),
        "2027-01-01 03:00+02:00",
        moment(1, dt.UTC),
    ),
}


@pytest.mark.parametrize("write", WRITERS[:3])
def test_where_on_every_type(read, tmp_path, write):
    ends = {"src": range(len(HOURS)), "dst": range(100, 100 + len(HOURS))}
    write(pa.table(ends | {name: case[0] for name, case in FILTERED.items()}), tmp_path / "edges")
    for name, (values, literal, value) in FILTERED.items():
        for sign, holds in {"<": operator.lt, ">=": operator.ge}.items():
            rows = enumerate(values.to_pylist())
            want = {(i, 100 + i) for i, each in rows if each is not None and holds(each, value)}
            assert read(tmp_path / "edges", "--where", f"{name}{sign}{literal}")[0] == want, name


EVENTS = """select i as src, -i - 1 as dst, date '2027-01-01' + (i % 5)::int as day,
    ['a/b', 'é %20=', null][i % 3 + 1] as kind from range(60) t(i)"""


@pytest.mark.parametrize("writer", ["parquet", "parquet, parquet_version v2", "csv", "pyarrow"])
def test_hive_partitions(read, tmp_path, writer):
    folder = tmp_path / "events"
    if writer == "pyarrow":
        table = pa.table(duckdb.sql(EVENTS))
        partitions = {"partitioning": ["day", "kind"], "partitioning_flavor": "hive"}
        ds.write_dataset(table, folder, format="arrow", **partitions)
    else:
        duckdb.sql(f"copy ({EVENTS}) to '{folder}' (format {writer}, partition_by (day, kind))")
    for where in ["day >= '2027-01-03'", "kind = 'é %20='", "kind is null", "kind != 'a/b'"]:
        want = duckdb.sql(f"select src, dst from ({EVENTS}) where {where} and src > 9").fetchall()
        assert read(folder, "--where", where, "--where", "src>9")[0] == set(want), where


def test_duckdb_id_types(read, tmp_path):
    big = "18446744073709551615"
    for value, text in [(f"'{UUIDS[1]}'::uuid", str(UUIDS[1])), (f"{big}::ubigint", big)]:
        duckdb.sql(f"copy (select {value} as src, 'x' as dst) to '{tmp_path}/edges.parquet'")
        assert read(tmp_path / "edges.parquet")[0] == {(text, "x")}


# A child's peak memory starts at its parent's, so a bare interpreter stands between the two.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"""


def test_one_big_file(tmp_path):
    path, rows, chunk = tmp_path / "big.parquet", 1_000_000, 50_000
    payload = pa.repeat(b"x" * 2100, chunk)
    schema = pa.schema({"src": pa.int64(), "payload": pa.binary(), "dst": pa.int64()})
    with pq.ParquetWriter(path, schema, compression="none", use_dictionary=False) as writer:
        for start in range(0, rows, chunk):
            ends = [range(first, first + chunk) for first in (start, start + 1)]
            writer.write_table(pa.table([ends[0], payload, ends[1]], schema=schema))
    assert path.stat().st_size > 2e9
    try:
        for runner in ("direct", "prism"):
            out = tmp_path / runner
            walk = [WALKBEAM, "walk", path, "--walks=1", "--length=2", "--quiet", "--threads=2"]
            command = [sys.executable, "-S", "-c", PEAK, *walk, "--runner", runner, "-o", out]
            mebibytes = int(subprocess.check_output(command)) / 1024
            print(f"{runner}: {mebibytes:.0f} MiB")
            assert mebibytes < 400
            assert pq.read_table(out / "walks").num_rows == rows + 1
    finally:
        path.unlink()
