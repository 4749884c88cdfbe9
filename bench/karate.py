"""Embeds many graphs with karateclub, and prints as JSON the seconds that its own work took.

Imports and building the networkx graphs are left out of the time.
"""

import argparse
import json
import time
from collections import defaultdict
from pathlib import Path

import karateclub
import networkx as nx
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from graphs import Graph


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peer", choices=["FeatherGraph", "LDP"])
    parser.add_argument("edges", type=Path)
    parser.add_argument("-o", "--out", type=Path, required=True)
    args = parser.parse_args()
    table, edges = Graph("", args.edges, None).read(), defaultdict(list)
    columns = table.select(["graph", "src", "dst"]).to_pydict().values()
    for graph, src, dst in zip(*columns, strict=True):
        edges[graph].append((src, dst))
    graphs = [nx.convert_node_labels_to_integers(nx.Graph(each)) for each in edges.values()]

    model = getattr(karateclub, args.peer)()
    start = time.perf_counter()
    model.fit(graphs)
    vectors = model.get_embedding()
    seconds = time.perf_counter() - start

    (args.out / "embeddings").mkdir(parents=True, exist_ok=True)
    column = pa.FixedSizeListArray.from_arrays(np.ravel(vectors).astype("f4"), vectors.shape[1])
    table = pa.table({"id": list(edges), "embedding": column})
    pq.write_table(table, args.out / "embeddings" / "part-0.parquet")
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main()
