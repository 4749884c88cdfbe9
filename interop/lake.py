"""What the checks of lake tables share."""

import datetime as dt
import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq


def read_edges(walkbeam: Callable[..., Any], out: Path, *args: Any) -> tuple[set, dict]:
    """Returns the directed edges that walkbeam reads, and its manifest.

    Each source must have one edge: a walk of two nodes is then that edge.
    """
    flags = ["--directed", "--walks", 1, "--length", 2, "--overwrite", "--json", "-o", out]
    manifest = json.loads(walkbeam("walk", *args, *flags).stdout)
    walks = pq.read_table(out / "walks")["walk"].to_pylist()
    edges = {tuple(walk) for walk in walks if len(walk) == 2}
    assert manifest["rows"]["read"] == len(edges), "some row was read twice"
    return edges, manifest


def pairs(table: Any, src: str = "src", dst: str = "dst") -> set:
    """Returns two columns of an Arrow table as a set of edges."""
    return set(zip(table[src].to_pylist(), table[dst].to_pylist(), strict=True))


def events(start: int, stop: int) -> pa.Table:
    """Returns edges with columns to partition and filter by."""
    rows = range(start, stop)
    midnight = dt.datetime(2027, 1, 1, tzinfo=dt.UTC)
    return pa.table(
        {
            "src": rows,
            "dst": [-i - 1 for i in rows],
            "day": [dt.date(2027, 1, 1 + i % 4) for i in rows],
            "kind": [["a/b", "é %20=", None][i % 3] for i in rows],
            "ts": [midnight + dt.timedelta(minutes=i, microseconds=500) for i in rows],
            "note": [f"a note that is longer than statistics are: {i}" for i in rows],
        }
    )
