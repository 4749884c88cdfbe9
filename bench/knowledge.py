"""The knowledge graphs that the benchmarks run on, and a scorer for TransE's vectors."""

import csv
import gzip
import json
from collections import defaultdict
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pyarrow as pa
import pyarrow.parquet as pq

RELATIONS = 100
TRIPLES_PER_ENTITY = 10
QUESTIONS_AT_ONCE = 1024


def read_split(folder: Path, name: str) -> list[list[str]]:
    """Return the rows of head, relation and tail in a file such as train.tsv.gz."""
    with gzip.open(folder / f"{name}.tsv.gz", "rt", encoding="utf-8", newline="") as lines:
        return list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))[1:]


def generated(triples: int, cache: Path) -> Path:
    """Write triples whose entities lie on a ring, along which each relation is a noisy step."""
    path = cache / f"triples-{triples}.parquet"
    if not path.exists():
        rng, entities = np.random.default_rng(triples), triples // TRIPLES_PER_ENTITY
        head, relation = rng.integers(entities, size=triples), rng.integers(RELATIONS, size=triples)
        step = rng.integers(entities, size=RELATIONS)[relation] + rng.integers(100, size=triples)
        ids = rng.permutation(entities)
        columns = {"head": ids[head], "relation": relation, "tail": ids[(head + step) % entities]}
        pq.write_table(pa.table(columns), path)
    return path


def read_table(folder: Path) -> tuple[dict[str, int], npt.NDArray[np.float64]]:
    table = pq.read_table(folder)
    values = table["embedding"].combine_chunks().flatten().to_numpy().astype(np.float64)
    rows = {str(key): row for row, key in enumerate(table["id"].to_pylist())}
    return rows, values.reshape(len(rows), -1)


def filtered_mrr(out: Path, folder: Path) -> float:
    """Rank both ends of each test triple. Ties take the mean rank; an unseen triple is a miss."""
    from scipy.spatial.distance import cdist

    entity, entities = read_table(out / "embeddings")
    relation, relations = read_table(out / "relations")
    norm = json.loads((out / "run.json").read_text())["norm"]
    squares = (entities**2).sum(axis=1)

    answers = defaultdict(list)
    asked, tests = [], 0
    for split in ("train", "valid", "test"):
        for head, name, tail in read_split(folder, split):
            tests += split == "test"
            if head in entity and tail in entity and name in relation:
                for end, sign, answer in ((head, 1, tail), (tail, -1, head)):
                    question = (entity[end], sign, relation[name])
                    answers[question].append(entity[answer])
                    if split == "test":
                        asked.append((question, entity[answer]))

    total = 0.0
    for start in range(0, len(asked), QUESTIONS_AT_ONCE):
        batch = asked[start : start + QUESTIONS_AT_ONCE]
        points = np.array([entities[end] + sign * relations[r] for (end, sign, r), _ in batch])
        if norm == 1:
            far = cdist(points, entities, "cityblock")
        else:  # A point's own squared length is the same for all its candidates.
            far = squares - 2 * points @ entities.T
        for (question, right), row in zip(batch, far, strict=True):
            truth = row[right]
            row[answers[question]] = np.inf
            total += 1 / (1 + np.count_nonzero(row < truth) + np.count_nonzero(row == truth) / 2)
    return total / (2 * tests)
