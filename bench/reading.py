"""Runs `walkbeam inspect` beside DuckDB numbering, mirroring and sorting the same edges."""

import time
from functools import partial
from pathlib import Path

import duckdb
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import measure
import options
from graphs import write_tsv

BUILD = """
CREATE TABLE edges AS SELECT src, dst FROM query_table($path);
CREATE TABLE nodes AS SELECT id, (row_number() OVER (ORDER BY id))::INTEGER AS number
  FROM (SELECT src AS id FROM edges UNION SELECT dst FROM edges);
CREATE TABLE pairs AS SELECT s.number AS a, d.number AS b
  FROM edges JOIN nodes s ON src = s.id JOIN nodes d ON dst = d.id;
CREATE TABLE arcs AS SELECT a, b FROM pairs UNION ALL SELECT b, a FROM pairs ORDER BY a, b;
"""


def duckdb_seconds(path: Path) -> float:
    load, *rest = BUILD.split(";")[:-1]
    with duckdb.connect() as database:
        start = time.perf_counter()
        database.execute(load, {"path": str(path)})
        for statement in rest:
            database.execute(statement)
        return time.perf_counter() - start


def with_string_ids(edges: pa.Table) -> pa.Table:
    def named(column: str) -> pa.ChunkedArray:
        return pc.binary_join_element_wise("user", edges[column].cast(pa.string()), "-")

    return pa.table({"src": named("src"), "dst": named("dst")})


def main() -> None:
    args = options.parser(__doc__, "1000000").parse_args()
    measure.header("Graph", "File", "Ids", "DuckDB s", "walkbeam s", "MiB", "Ratio")
    for graph in options.graphs(args):
        edges = graph.read().select(["src", "dst"])
        for ids, table in ("int64", edges), ("string", with_string_ids(edges)):
            for suffix, write in ("parquet", pq.write_table), ("tsv", write_tsv):
                path = measure.CACHE / f"inspect.{suffix}"
                write(table, path)
                peer = duckdb_seconds(path)
                command: list[str | Path] = [measure.WALKBEAM, "inspect", path, "--quiet"]
                ours = measure.median(partial(measure.process, command))
                path.unlink()
                measure.row(
                    graph.name, suffix, ids, f"{peer:.2f}", f"{ours.seconds:.2f}",
                    f"{ours.mebibytes:.0f}", f"{peer / ours.seconds:.1f}",
                )  # fmt: skip


if __name__ == "__main__":
    main()
