"""Runs `walkbeam embed --from` beside runs from scratch: on new nodes, and night after night."""

import argparse
import shutil
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

import measure
import options
from graphs import Graph
from quality import Labelled, micro_f1, read_vectors

OUT = measure.CACHE / "nightly"


def stored(edges: pa.Table, name: str) -> Path:
    OUT.mkdir(parents=True, exist_ok=True)
    pq.write_table(edges, OUT / f"{name}.parquet")
    return OUT / f"{name}.parquet"


def new_nodes(graph: Graph, labels: Path, args: argparse.Namespace) -> None:
    """Yesterday's graph lacks a share of today's nodes."""
    edges, job = graph.read(), ("embed", *args.flags.split())
    nodes = np.union1d(edges["src"].to_numpy(), edges["dst"].to_numpy())
    late = pa.array(nodes[np.random.default_rng(1).random(len(nodes)) < args.share])
    is_late = pc.or_(pc.is_in(edges["src"], late), pc.is_in(edges["dst"], late))
    today = stored(edges, "today")
    measure.once(OUT / "old", *job, stored(edges.filter(pc.invert(is_late)), "yesterday"))
    scratch = measure.walkbeam(OUT / "scratch", *job, today)
    update = measure.walkbeam(OUT / "new", *job, today, "--from", OUT / "old")

    old, new = read_vectors(OUT / "old"), read_vectors(OUT / "new")
    before, after = (np.array([table[key] for key in old]) for table in (old, new))
    lengths = np.linalg.norm(before, axis=1) * np.linalg.norm(after, axis=1)
    cosine = np.median((before * after).sum(axis=1)[lengths > 0] / lengths[lengths > 0])

    # Yesterday's classifier labels today's vectors. A fresh one shows how hard the new nodes are.
    labelled = Labelled(labels)
    was_there = np.array([key in old for key in labelled.ids])
    known, asked = labelled.split(0, np.flatnonzero(was_there))
    came = np.flatnonzero(~was_there)
    yesterdays = labelled.classifier(old, known)
    fresh = read_vectors(OUT / "scratch")
    measure.row(
        graph.name, f"{scratch.seconds:.2f}", f"{update.seconds:.2f}",
        f"{scratch.seconds / update.seconds:.1f}",
        f"{micro_f1(OUT / 'scratch', labels, args.splits):.3f}",
        f"{micro_f1(OUT / 'new', labels, args.splits):.3f}", f"{cosine:.3f}",
        f"{labelled.score(yesterdays, new, asked):.3f}",
        f"{labelled.score(yesterdays, new, came):.3f}",
        f"{labelled.score(labelled.classifier(fresh, known), fresh, came):.3f}",
    )  # fmt: skip


def nights(graph: Graph, labels: Path, args: argparse.Namespace) -> None:
    """A window slides over the shuffled edges: each night a share leaves, and as many come."""
    edges, job = graph.read(), ("embed", *args.flags.split())
    edges = edges.take(np.random.default_rng(1).permutation(len(edges)))
    size = int(len(edges) / (1 + args.nights * args.share))
    out, seconds = OUT / "rolling", 0.0
    measure.once(out, *job, stored(edges.slice(0, size), "night"))
    for night in range(1, args.nights + 1):
        tonight = stored(edges.slice(int(night * args.share * size), size), "night")
        update = [*job, tonight, "--from", out, "-o", out, "--overwrite", "--quiet"]
        seconds += measure.process([measure.WALKBEAM, *update]).seconds
    scratch = measure.once(OUT / "scratch", *job, tonight)
    measure.row(
        graph.name, f"{scratch.seconds:.2f}", f"{seconds / args.nights:.2f}",
        f"{micro_f1(OUT / 'scratch', labels, args.splits):.3f}",
        f"{micro_f1(out, labels, args.splits):.3f}",
    )  # fmt: skip


def main() -> None:
    parser = options.parser(__doc__, "20000")
    parser.add_argument("--nights", type=int, help="take so many, instead of adding nodes once")
    parser.add_argument("--share", type=float, help="that changes (default: 0.01, or 0.02 a night)")
    parser.add_argument("--flags", default="", help="for embed, as in '--method line'")
    parser.add_argument("--splits", type=int, default=5, help="of the labels")
    args = parser.parse_args()
    args.share = args.share or (0.02 if args.nights else 0.01)
    if args.nights:
        measure.header("Graph", "Scratch s", "A night s", "Scratch F1", "F1")
    else:
        measure.header(
            "Graph", "Scratch s", "Update s", "Ratio", "Scratch F1", "F1", "Cosine",
            "Old nodes", "New nodes", "The same from scratch",
        )  # fmt: skip
    for graph in options.graphs(args):
        if graph.labels is None:
            parser.error(f"{graph.name} has no labels")
        (nights if args.nights else new_nodes)(graph, graph.labels, args)
    shutil.rmtree(OUT)


if __name__ == "__main__":
    main()
