"""Delta Lake tables as deltalake writes them."""

import datetime as dt

import pyarrow as pa
import pyarrow.parquet as pq
from deltalake import DeltaTable, QueryBuilder, write_deltalake

from lake import events, pairs


def live(table, where="true", version=None):
    builder = QueryBuilder().register("t", DeltaTable(table, version=version))
    return pa.table(builder.execute(f"select * from t where {where}").read_all())


def test_every_version_of_a_changing_table(read, tmp_path):
    path = tmp_path / "edges"
    write_deltalake(path, events(0, 40), partition_by=["day", "kind"])
    write_deltalake(path, events(40, 60), mode="append")
    DeltaTable(path).delete("src % 7 = 0")
    DeltaTable(path).create_checkpoint()
    DeltaTable(path).update({"dst": "dst - 1000"}, predicate="src > 50")
    write_deltalake(path, events(60, 70), mode="append")
    DeltaTable(path).optimize.compact()
    DeltaTable(path).restore(3)
    for version in range(DeltaTable(path).version() + 1):
        edges, manifest = read(path, "--snapshot", version)
        assert edges == pairs(live(path, version=version))
        assert manifest["inputs"][0]["snapshot"] == str(version)

    DeltaTable(path).create_checkpoint()
    for commit in (path / "_delta_log").glob("*.json"):
        commit.unlink()
    assert read(path)[0] == edges


def test_where_skips_files(read, tmp_path):
    path = tmp_path / "edges"
    for start in (0, 20, 40):
        write_deltalake(
            path, events(start, start + 20), mode="append", partition_by=["day", "kind"]
        )
    for _ in ("from commits", "from a checkpoint"):
        for where in [
            "day >= '2027-01-03'",
            "kind = 'é %20='",
            "kind is null",
            "src < 20",
            "ts > '2027-01-01T00:39:00.000400Z'",
            "note >= 'a note that is longer than statistics are: 45'",
        ]:
            edges, manifest = read(path, "--where", where)
            assert edges == pairs(live(path, where)), where
            assert where.startswith("note") or manifest["inputs"][0]["files"] < len(
                DeltaTable(path).file_uris()
            )
        DeltaTable(path).create_checkpoint()


def test_overwritten_with_other_columns(read, tmp_path):
    path = tmp_path / "edges"
    write_deltalake(path, events(0, 10))
    renamed = events(10, 20).rename_columns({"src": "user"})
    write_deltalake(path, renamed, mode="overwrite", schema_mode="overwrite")
    assert read(path, "--src", "user")[0] == pairs(renamed, "user")
    assert read(path, "--snapshot", 0)[0] == pairs(events(0, 10))
    tomorrow = dt.datetime.now(dt.UTC) + dt.timedelta(days=1)
    assert read(path, "--snapshot", tomorrow.isoformat())[1]["inputs"][0]["snapshot"] == "1"


def test_column_added_later(read, tmp_path):
    path = tmp_path / "edges"
    write_deltalake(path, events(0, 10))
    wider = events(10, 20).append_column("score", [list(range(10))])
    write_deltalake(path, wider, mode="append", schema_mode="merge")
    assert read(path, "--where", "score is null")[0] == pairs(events(0, 10))
    assert read(path, "--where", "score>=5")[0] == pairs(events(15, 20))


def test_train_on_live_rows(walkbeam, tmp_path):
    path = tmp_path / "sessions"
    sessions = pa.table(
        {"day": [1, 2, 2, 2], "n": [1, 2, 3, 4], "items": [[1, 2], [3, 4], [5, 6], [7, 8]]}
    )
    write_deltalake(path, sessions, partition_by=["day"])
    DeltaTable(path).delete("n = 2")
    walkbeam("train", path, "--where", "day=2", "--where", "n<4", "-o", "out")
    assert sorted(pq.read_table(tmp_path / "out/embeddings")["id"].to_pylist()) == [5, 6]
