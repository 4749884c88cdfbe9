"""Runs walkbeam on one thread and on all of them."""

import shutil

import measure
import options


def main() -> None:
    parser = options.parser(__doc__, "100000")
    parser.add_argument("--jobs", nargs="+", default=["embed", "walk"], help="commands, with flags")
    args = parser.parse_args()
    measure.header("Graph", "Job", "1 thread s", f"{measure.THREADS} threads s", "MiB", "Speed-up")
    out = measure.CACHE / "threads"
    for graph in options.graphs(args):
        for job in args.jobs:
            one = measure.walkbeam(out, *job.split(), graph.edges, "--threads", "1")
            every = measure.walkbeam(out, *job.split(), graph.edges)
            measure.row(
                graph.name, job, f"{one.seconds:.2f}", f"{every.seconds:.2f}",
                f"{every.mebibytes:.0f}", f"{one.seconds / every.seconds:.2f}",
            )  # fmt: skip
    shutil.rmtree(out)


if __name__ == "__main__":
    main()
