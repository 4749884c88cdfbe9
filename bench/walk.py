"""Runs `walkbeam walk`, reading and writing included, beside GRAPE's walks in memory."""

import shutil

import measure
import options


def main() -> None:
    parser = options.parser(__doc__, "100000")
    parser.add_argument(
        "--pq", nargs="+", default=["1,1", "0.25,4", "4,0.25"], help="values of p,q"
    )
    parser.add_argument("--walks", default="10", help="how many start at each node")
    args = parser.parse_args()
    measure.header("Graph", "p,q", "GRAPE s", "MiB", "walkbeam s", "MiB", "Ratio")
    out = measure.CACHE / "walk"
    for graph in options.graphs(args):
        for pq in args.pq:
            flags = [*options.bias(pq), "--walks", args.walks]
            ours = measure.walkbeam(out, "walk", graph.edges, *flags)
            shutil.rmtree(out)
            peer = measure.peer("peers.py", "grape", graph.edges, "-o", out, *flags)
            measure.row(
                graph.name, pq, f"{peer.seconds:.1f}", f"{peer.mebibytes:.0f}",
                f"{ours.seconds:.2f}", f"{ours.mebibytes:.0f}",
                f"{peer.seconds / ours.seconds:.1f}",
            )  # fmt: skip


if __name__ == "__main__":
    main()
