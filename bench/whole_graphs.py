"""Runs each method of `walkbeam embed-graphs` beside karateclub's FeatherGraph and LDP."""

import argparse
import shutil
import statistics
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

import measure
from graphs import Graph, resolve, write_tsv
from quality import accuracy

METHODS = ["anon", "anon --sqrt", "awe", "sum", "mean", "virtual", "hierarchical"]
PEERS = ["FeatherGraph", "LDP"]
NODES = 11  # Of a generated graph, which then has 19 edges.
CLOSING = (0.2, 0.8)  # By class, the chance that a node's second edge closes a triangle.


def generated(count: int) -> Graph:
    """Graphs grown by two edges a node (Holme and Kim, 2002), labelled by how they cluster."""
    folder = measure.CACHE / f"graphs-{count}"
    graph = Graph(folder.name, folder / "edges.parquet", folder / "labels.tsv.gz")
    if graph.edges.exists():
        return graph
    folder.mkdir(parents=True, exist_ok=True)
    rng, each = np.random.default_rng(count), np.arange(count)
    labels = each % len(CLOSING)
    edges = np.zeros((count, 2 * NODES - 3, 2), dtype=np.int64)
    edges[:, 0, 1] = 1
    for node in range(2, NODES):
        made = 2 * node - 3
        ends = edges[each, rng.integers(made, size=count)]
        closing = rng.random(count) < np.take(CLOSING, labels)
        anywhere = (ends[:, 0] + rng.integers(1, node, size=count)) % node
        edges[:, made : made + 2, 0] = node
        edges[:, made, 1] = ends[:, 0]
        edges[:, made + 1, 1] = np.where(closing, ends[:, 1], anywhere)
    write_tsv(pa.table({"id": each, "label": labels}), folder / "labels.tsv.gz")
    src, dst = edges.reshape(-1, 2).T
    table = pa.table({"graph": each.repeat(edges.shape[1]), "src": src, "dst": dst})
    pq.write_table(table, graph.edges)
    return graph


def run(method: str, graph: Graph, out: Path) -> measure.Run:
    if method in PEERS:
        return measure.peer("karate.py", method, graph.edges, "-o", out)
    return measure.walkbeam(out, "embed-graphs", graph.edges, "--method", *method.split())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sets",
        nargs="*",
        default=["1000"],
        help="folders with edges.tsv.gz and labels.tsv.gz, or numbers of graphs to generate",
    )
    parser.add_argument("--methods", nargs="+", default=PEERS + METHODS, help="with their flags")
    parser.add_argument("--no-scores", action="store_true", help="give memory in their place")
    args = parser.parse_args()
    sets = [generated(int(s)) if s.isdigit() else resolve(s, measure.CACHE) for s in args.sets]
    out = measure.CACHE / "whole-graphs"
    measure.header("Method", *(graph.name for graph in sets), *([] if args.no_scores else ["Mean"]))
    for method in args.methods:
        cells, scores = [], []
        for graph in sets:
            timed = run(method, graph, out)
            if args.no_scores or graph.labels is None:
                cells.append(f"{timed.seconds:.2f} s, {timed.mebibytes:.0f} MiB")
            else:
                scores.append(accuracy(out, graph.labels))
                cells.append(f"{scores[-1]:.3f} in {timed.seconds:.2f} s")
            shutil.rmtree(out)
        measure.row(method, *cells, *([f"{statistics.mean(scores):.3f}"] if scores else []))


if __name__ == "__main__":
    main()
