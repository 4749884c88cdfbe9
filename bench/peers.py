"""Runs one peer in this process and prints, as JSON, the seconds that its own work took.

Imports, compilation and loading are left out of the time.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

from graphs import Graph, write_tsv
from measure import THREADS

DIM, LENGTH, WINDOW = 128, 80, 10


def pecanpy_embed(edges: pa.Table, scratch: Path, args: argparse.Namespace) -> float:
    from gensim.models import Word2Vec
    from pecanpy import pecanpy

    weighted = "weight" in edges.column_names
    plain = args.p == args.q == 1 and not weighted
    model = (pecanpy.FirstOrderUnweighted if plain else pecanpy.SparseOTF)(
        p=args.p, q=args.q, workers=THREADS
    )
    write_tsv(edges, scratch / "edges.edg", header=False)
    model.read_edg(str(scratch / "edges.edg"), weighted=weighted, directed=args.directed)

    # PecanPy compiles its walker anew on each call, so the time of an almost empty call is
    # taken off. The first such call also compiles what later ones reuse.
    model.simulate_walks(1, 1)
    start = time.perf_counter()
    model.simulate_walks(1, 1)
    compiling = time.perf_counter() - start

    start = time.perf_counter()
    walks = model.simulate_walks(args.walks, LENGTH)
    vectors = Word2Vec(
        walks, vector_size=DIM, window=WINDOW, sg=1, min_count=0, workers=THREADS, epochs=1
    ).wv
    seconds = time.perf_counter() - start - compiling

    write_vectors(args.out, vectors.index_to_key, vectors.vectors)
    return seconds


def write_vectors(out: Path, ids: list[str], vectors: npt.NDArray[np.float32]) -> None:
    (out / "embeddings").mkdir(parents=True, exist_ok=True)
    column = pa.FixedSizeListArray.from_arrays(np.ravel(vectors), DIM)
    table = pa.table({"id": ids, "embedding": column})
    pq.write_table(table, out / "embeddings" / "part-0.parquet")


def grape_graph(edges: pa.Table, scratch: Path, directed: bool) -> Any:
    import ensmallen

    write_tsv(edges.select(["src", "dst"]), scratch / "edges.tsv")
    return ensmallen.Graph.from_csv(
        edge_path=str(scratch / "edges.tsv"),
        sources_column="src",
        destinations_column="dst",
        directed=directed,
        verbose=False,
    )


def grape_line(edges: pa.Table, scratch: Path, args: argparse.Namespace) -> float:
    from ensmallen import models

    graph = grape_graph(edges, scratch, args.directed)
    graph.enable()  # Its faster, larger form.
    settings = {"epochs": 100, "learning_rate": 0.05, "learning_rate_decay": 0.9, "verbose": False}
    start = time.perf_counter()
    first = models.FirstOrderLINE(embedding_size=DIM // 2, **settings).fit_transform(graph)
    second, _ = models.SecondOrderLINE(embedding_size=DIM // 2, **settings).fit_transform(graph)
    seconds = time.perf_counter() - start
    units = [half / np.linalg.norm(half, axis=1, keepdims=True) for half in (first, second)]
    write_vectors(args.out, graph.get_node_names(), np.hstack(units))
    return seconds


def grape_walk(edges: pa.Table, scratch: Path, args: argparse.Namespace) -> float:
    graph = grape_graph(edges, scratch, args.directed)
    start = time.perf_counter()
    graph.complete_walks(
        walk_length=LENGTH,
        iterations=args.walks,
        return_weight=1 / args.p,
        explore_weight=1 / args.q,
    )
    return time.perf_counter() - start


def main() -> None:
    jobs = {"pecanpy": pecanpy_embed, "grape": grape_walk, "grape-line": grape_line}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=jobs)
    parser.add_argument("edges", type=Path)
    parser.add_argument("-o", "--out", type=Path, required=True)
    parser.add_argument("-p", type=float, default=1)
    parser.add_argument("-q", type=float, default=1)
    parser.add_argument("--walks", type=int, default=10)
    parser.add_argument("--directed", action="store_true")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        seconds = jobs[args.peer](Graph("", args.edges, None).read(), Path(scratch), args)
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main()
