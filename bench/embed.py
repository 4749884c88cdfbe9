"""Runs `walkbeam embed`, refined and plain, beside PecanPy."""

import measure
import options
from quality import micro_f1


def main() -> None:
    parser = options.parser(__doc__, "5000", "20000")
    parser.add_argument("--pq", nargs="+", default=["1,1", "0.5,2"], help="values of p,q")
    args = parser.parse_args()
    measure.header(
        "Graph", "p,q", "PecanPy s", "MiB", "F1", "walkbeam s", "MiB", "F1", "Ratio",
        "Plain s", "F1", "Ratio",
    )  # fmt: skip
    for graph in options.graphs(args):
        for pq in args.pq:
            out, flags = measure.CACHE / "embed" / graph.name / pq, options.bias(pq)
            peer = measure.peer("peers.py", "pecanpy", graph.edges, "-o", out / "peer", *flags)
            refined = measure.walkbeam(out / "refined", "embed", graph.edges, *flags)
            plain = measure.walkbeam(out / "plain", "embed", graph.edges, *flags, "--refine=false")
            f1 = dict.fromkeys(["peer", "refined", "plain"], "-")
            if graph.labels:
                f1 = {name: f"{micro_f1(out / name, graph.labels):.3f}" for name in f1}
            measure.row(
                graph.name, pq,
                f"{peer.seconds:.1f}", f"{peer.mebibytes:.0f}", f1["peer"],
                f"{refined.seconds:.2f}", f"{refined.mebibytes:.0f}", f1["refined"],
                f"{peer.seconds / refined.seconds:.1f}",
                f"{plain.seconds:.2f}", f1["plain"], f"{peer.seconds / plain.seconds:.1f}",
            )  # fmt: skip


if __name__ == "__main__":
    main()
