"""The graphs that the benchmarks run on: folders of edges, given or generated."""

import gzip
import re
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.csv as csv
import pyarrow.parquet as pq

EDGES_PER_NODE = 10
COMMUNITIES = 50
INSIDE_SHARE = 0.3  # Low enough that no method labels every node right.
DEGREE_TAIL = 1.5  # Pareto shape; degrees then follow a power law with exponent 2.5.


@dataclass(frozen=True)
class Graph:
    """An edge table with src, dst and perhaps weight, and a table of id and label if any."""

    name: str
    edges: Path
    labels: Path | None

    def read(self) -> pa.Table:
        return (
            pq.read_table(self.edges) if self.edges.suffix == ".parquet" else read_tsv(self.edges)
        )


def read_tsv(path: Path) -> pa.Table:
    return csv.read_csv(path, parse_options=csv.ParseOptions(delimiter="\t"))


def write_tsv(table: pa.Table, path: Path, header: bool = True) -> None:
    options = csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    with gzip.open(path, "wb") if path.suffix == ".gz" else path.open("wb") as out:
        if header:
            out.write(("\t".join(table.column_names) + "\n").encode())
        csv.write_csv(table, out, options)


def resolve(spec: str, cache: Path) -> Graph:
    """Return the graph in the folder spec, or a generated one if spec is NODES or NODESxEDGES."""
    if re.fullmatch(r"\d+(x\d+)?", spec):
        nodes, _, each = spec.partition("x")
        return generated(int(nodes), cache, int(each or EDGES_PER_NODE))
    folder = Path(spec)
    labels = folder / "labels.tsv.gz"
    return Graph(folder.name, folder / "edges.tsv.gz", labels if labels.exists() else None)


def generated(nodes: int, cache: Path, each: int = EDGES_PER_NODE) -> Graph:
    """A degree-corrected block model (Karrer and Newman, 2011), labelled by community."""
    folder = cache / (f"generated-{nodes}" + ("" if each == EDGES_PER_NODE else f"x{each}"))
    graph = Graph(folder.name, folder / "edges.parquet", folder / "labels.tsv.gz")
    if graph.edges.exists():
        return graph
    folder.mkdir(parents=True, exist_ok=True)
    rng = np.random.default_rng(nodes)
    community = np.sort(rng.integers(COMMUNITIES, size=nodes))
    mass = np.concatenate([[0], np.cumsum(1 + rng.pareto(DEGREE_TAIL, nodes))])
    bounds = mass[np.searchsorted(community, np.arange(COMMUNITIES + 1))]

    def node_at(position: npt.NDArray[np.float64]) -> npt.NDArray[np.intp]:
        return np.searchsorted(mass, position, side="right") - 1

    drawn = 2 * each * nodes  # Spare ones replace the loops and repeats.
    src = np.concatenate([np.arange(nodes), node_at(rng.uniform(0, mass[-1], drawn - nodes))])
    inside = rng.random(drawn) < INSIDE_SHARE
    low = np.where(inside, bounds[community[src]], 0)
    high = np.where(inside, bounds[community[src] + 1], mass[-1])
    dst = node_at(rng.uniform(low, high))
    _, first = np.unique(np.minimum(src, dst) * nodes + np.maximum(src, dst), return_index=True)
    kept = rng.permutation(np.sort(first[src[first] != dst[first]])[: each * nodes])

    ids = rng.permutation(nodes)  # So that an id says nothing of its community.
    write_tsv(pa.table({"id": ids, "label": community}), folder / "labels.tsv.gz")
    pq.write_table(pa.table({"src": ids[src[kept]], "dst": ids[dst[kept]]}), graph.edges)
    return graph
