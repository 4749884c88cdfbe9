"""Runs `walkbeam embed --method line`, refined and plain, beside GRAPE's LINE."""

import measure
import options
from quality import micro_f1


def main() -> None:
    args = options.parser(__doc__, "5000", "20000").parse_args()
    measure.header(
        "Graph", "GRAPE s", "MiB", "F1", "walkbeam s", "MiB", "F1", "Ratio", "Plain s", "F1"
    )
    for graph in options.graphs(args):
        out = measure.CACHE / "line" / graph.name
        job = ("embed", graph.edges, "--method", "line")
        peer = measure.peer("peers.py", "grape-line", graph.edges, "-o", out / "peer")
        refined = measure.walkbeam(out / "refined", *job)
        plain = measure.walkbeam(out / "plain", *job, "--refine=false")
        f1 = dict.fromkeys(["peer", "refined", "plain"], "-")
        if graph.labels:
            f1 = {name: f"{micro_f1(out / name, graph.labels):.3f}" for name in f1}
        measure.row(
            graph.name, f"{peer.seconds:.1f}", f"{peer.mebibytes:.0f}", f1["peer"],
            f"{refined.seconds:.2f}", f"{refined.mebibytes:.0f}", f1["refined"],
            f"{peer.seconds / refined.seconds:.1f}", f"{plain.seconds:.2f}", f1["plain"],
        )  # fmt: skip


if __name__ == "__main__":
    main()
