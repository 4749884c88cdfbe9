"""The output tables, as pyarrow and DuckDB read them."""

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from outputs import DIM, FLAGS, PATHS, write_path


@pytest.mark.parametrize("name", PATHS)
def test_readers_agree(walkbeam, tmp_path, name):
    ids, out = PATHS[name], tmp_path / "out"
    walkbeam("embed", write_path(tmp_path / "edges.csv", ids), "-o", out, *FLAGS)

    vectors = pq.read_table(out / "embeddings").sort_by("id")
    assert vectors["id"].to_pylist() == sorted(ids)
    assert vectors["embedding"].type.value_type == pa.float32()
    rows = list(zip(*vectors.to_pydict().values(), strict=True))
    assert all(len(vector) == DIM and any(vector) for _, vector in rows)
    assert duckdb.sql(f"from '{out}/embeddings/*.parquet' order by id").fetchall() == rows

    walks = pq.read_table(out / "walks")["walk"].to_pylist()
    assert sorted(walk[0] for walk in walks) == sorted(2 * ids)
    assert sorted(
        row[0] for row in duckdb.sql(f"from '{out}/walks/*.parquet'").fetchall()
    ) == sorted(walks)

    for path in out.glob("*/*.parquet"):
        metadata = pq.read_metadata(path)
        assert metadata.schema.column(metadata.num_columns - 1).path.endswith(".list.element")
        for group in map(metadata.row_group, range(metadata.num_row_groups)):
            for chunk in map(group.column, range(group.num_columns)):
                assert set(chunk.encodings) <= {"PLAIN", "RLE", "RLE_DICTIONARY"}
