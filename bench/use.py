"""Runs `walkbeam eval` beside scikit-learn and `walkbeam similar -o` beside NumPy."""

import argparse
import json
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq

import graphs
import measure


def vectors(name: str, *command: str | Path) -> Path:
    out = measure.CACHE / "use" / name
    measure.process([measure.WALKBEAM, *command, "-o", out, "--overwrite", "--quiet"])
    return out


def show(job: str, name: str, peer: measure.Run, ours: float, seconds: float) -> None:
    theirs = json.loads(peer.printed)["score"]
    measure.row(
        job, name, f"{peer.seconds:.2f}", f"{theirs:.4f}", f"{seconds:.2f}", f"{ours:.4f}",
        f"{peer.seconds / seconds:.1f}",
    )  # fmt: skip


def evaluate(folder: Path) -> None:
    edges, labels = folder / "edges.tsv.gz", folder / "labels.tsv.gz"
    truth, flags = labels, ["--labels", str(labels)]
    if not edges.exists():
        train, valid, test = (folder / f"{part}.tsv.gz" for part in ("train", "valid", "test"))
        truth, flags = folder, [f"--test={test}", f"--known={train}", f"--known={valid}"]
        job, score, out = "triples", "mrr", vectors(folder.name, "embed", train, "--method=transe")
    elif "graph" in graphs.read_tsv(edges).column_names:
        job, score, out = "graphs", "accuracy", vectors(folder.name, "embed-graphs", edges)
    else:
        job, score, out = "nodes", "micro_f1", vectors(folder.name, "embed", edges)
    peer = measure.peer("use_peers.py", job, out, truth)
    command: list[str | Path] = [measure.WALKBEAM, "eval", job, out, *flags, "--json", "--quiet"]
    ours = measure.median(lambda: measure.process(command))
    show(f"eval {job}", folder.name, peer, json.loads(ours.printed)[score], ours.seconds)


def search(nodes: int) -> None:
    graph = graphs.generated(nodes, measure.CACHE)
    out, saved = vectors(graph.name, "embed", graph.edges), measure.CACHE / "use" / "cosines.npy"
    peer = measure.peer("use_peers.py", "similar", out / "embeddings", saved)
    ours = measure.walkbeam(out.with_name("similar"), "similar", out)
    cosines = pq.read_table(out.with_name("similar") / "neighbors")["score"].to_numpy()
    np.testing.assert_allclose(cosines, np.load(saved).ravel(), atol=2e-6)
    show("similar -o", graph.name, peer, cosines.mean(), ours.seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "sets",
        nargs="*",
        default=["40000"],
        help="numbers of rows to search, and folders to score: with edges.tsv.gz and labels.tsv.gz,"
        " or with train.tsv.gz, valid.tsv.gz and test.tsv.gz",
    )
    sets = parser.parse_args().sets
    measure.header("Job", "Data", "Python s", "Score", "walkbeam s", "Score", "Ratio")
    for spec in sets:
        if spec.isdigit():
            search(int(spec))
        else:
            evaluate(Path(spec))


if __name__ == "__main__":
    main()
