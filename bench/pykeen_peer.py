"""Trains PyKEEN's TransE for so many CPU-seconds, and prints the seconds that passed as JSON.

It runs in an environment of its own. Imports and loading are left out of the time.
"""

import argparse
import json
import time
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import torch
from pykeen.losses import NSSALoss
from pykeen.models import TransE
from pykeen.training import SLCWATrainingLoop, TrainingCallback
from pykeen.triples import TriplesFactory

from knowledge import read_split
from measure import THREADS

DIM, NORM, BATCH = 128, 2, 4096


class OutOfTime(Exception):
    pass


class Budget(TrainingCallback):
    """Ends training after the batch in which the process's CPU time runs out."""

    def __init__(self, cpu_seconds: float) -> None:
        super().__init__()
        self.end = time.process_time() + cpu_seconds

    def post_batch(self, *args: object, **kwargs: object) -> None:
        if time.process_time() >= self.end:
            raise OutOfTime


def write(folder: Path, rows: dict[str, int], vectors: torch.Tensor) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    column = pa.FixedSizeListArray.from_arrays(vectors.detach().numpy().ravel(), DIM)
    table = pa.table({"id": sorted(rows, key=rows.__getitem__), "embedding": column})
    pq.write_table(table, folder / "part-0.parquet")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("-o", "--out", type=Path, required=True)
    parser.add_argument("--cpu-seconds", type=float, required=True)
    args = parser.parse_args()
    torch.set_num_threads(THREADS)
    facts = TriplesFactory.from_labeled_triples(np.array(read_split(args.folder, "train")))
    model = TransE(
        triples_factory=facts,
        embedding_dim=DIM,
        scoring_fct_norm=NORM,
        loss=NSSALoss(margin=1, adversarial_temperature=10),
        random_seed=1,
    )
    loop = SLCWATrainingLoop(
        model=model,
        triples_factory=facts,
        optimizer=torch.optim.Adam(model.parameters(), lr=0.003),
        negative_sampler_kwargs={"num_negs_per_pos": 8},
        automatic_memory_optimization=False,
    )
    start = time.perf_counter()
    try:
        loop.train(
            facts, 10**6, BATCH, use_tqdm=False, pin_memory=False,
            callbacks=Budget(args.cpu_seconds),
        )  # fmt: skip
    except OutOfTime:
        model.post_parameter_update()
    seconds = time.perf_counter() - start

    write(args.out / "embeddings", facts.entity_to_id, model.entity_representations[0]())
    write(args.out / "relations", facts.relation_to_id, model.relation_representations[0]())
    (args.out / "run.json").write_text(json.dumps({"norm": NORM}))
    print(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main()
