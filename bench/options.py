"""What the benchmarks' command lines have in common."""

import argparse
from dataclasses import replace

from graphs import Graph, resolve
from measure import CACHE


def parser(description: str | None, *default_graphs: str) -> argparse.ArgumentParser:
    result = argparse.ArgumentParser(description=description)
    result.add_argument(
        "graphs",
        nargs="*",
        default=default_graphs,
        help="folders with edges.tsv.gz and perhaps labels.tsv.gz, or sizes as 1000 or 1000x50",
    )
    result.add_argument("--no-scores", action="store_true", help="leave the labels out")
    return result


def graphs(args: argparse.Namespace) -> list[Graph]:
    found = [resolve(spec, CACHE) for spec in args.graphs]
    return [replace(graph, labels=None) for graph in found] if args.no_scores else found


def bias(text: str) -> list[str]:
    """Turn "0.5,2" into the flags for p and q."""
    p, q = text.split(",")
    return ["-p", p, "-q", q]
