"""What a Python user would run to score or search a table. The last line printed is JSON."""

import json
import sys
import time
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pyarrow.parquet as pq

from knowledge import filtered_mrr
from quality import accuracy, micro_f1

BLOCK = 512
NEIGHBOURS = 10

Vectors = npt.NDArray[np.float32]


def load(folder: Path) -> tuple[dict[str, int], Vectors]:
    table = pq.read_table(folder)
    values = table["embedding"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return {str(key): row for row, key in enumerate(table["id"].to_pylist())}, values


def neighbours(table: Path, saved: Path) -> float:
    """Blocked matrix products and a partial sort. It saves the cosines of each row's nearest."""
    _, vectors = load(table)
    unit = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    found = np.empty((len(unit), NEIGHBOURS), dtype=np.float32)
    for start in range(0, len(unit), BLOCK):
        cosines = unit[start : start + BLOCK] @ unit.T
        np.fill_diagonal(cosines[:, start:], -np.inf)
        best = np.argpartition(cosines, -NEIGHBOURS, axis=1)[:, -NEIGHBOURS:]
        found[start : start + BLOCK] = -np.sort(-np.take_along_axis(cosines, best, axis=1))
    np.save(saved, found)
    return float(found.mean())


def main() -> None:
    job, paths, start = sys.argv[1], list(map(Path, sys.argv[2:])), time.perf_counter()
    jobs = {"nodes": micro_f1, "graphs": accuracy, "triples": filtered_mrr, "similar": neighbours}
    score = jobs[job](*paths)
    print(json.dumps({"seconds": time.perf_counter() - start, "score": score}))


if __name__ == "__main__":
    main()
