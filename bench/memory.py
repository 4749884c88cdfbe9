"""Runs a job of walkbeam with all the memory that there is, and then within limits."""

import hashlib
import json
import shutil
import threading
from contextlib import suppress
from pathlib import Path

import measure
import options
from quality import micro_f1


def disk_bytes(folder: Path) -> int:
    total = 0
    with suppress(FileNotFoundError):  # The run removes files meanwhile.
        for path in folder.rglob("*"):
            total += path.stat().st_size
    return total


def run_watched(out: Path, *args: str | Path) -> tuple[measure.Run, int]:
    """Also return the most bytes that the output folder held, in samples two seconds apart."""
    sizes, ended = [], threading.Event()

    def watch() -> None:
        while not ended.wait(2):
            sizes.append(disk_bytes(out))

    threading.Thread(target=watch, daemon=True).start()
    run = measure.once(out, *args)
    ended.set()
    return run, max([disk_bytes(out), *sizes])


def digest(folder: Path) -> str:
    total = hashlib.sha256()
    for path in sorted(folder.iterdir()):
        total.update(path.read_bytes())
    return total.hexdigest()[:12]


def main() -> None:
    parser = options.parser(__doc__, "100000")
    parser.add_argument("--job", default="embed", help="a command, with its flags")
    parser.add_argument("--limits", nargs="+", default=["none", "192MiB"], help="for --memory")
    args = parser.parse_args()
    measure.header("Graph", "Limit", "Partitions", "Seconds", "MiB", "Disk MiB", "F1, or digest")
    out = measure.CACHE / "memory"
    for graph in options.graphs(args):
        for limit in args.limits:
            flags = [] if limit == "none" else ["--memory", limit]
            run, disk = run_watched(out, *args.job.split(), graph.edges, *flags)
            if (out / "walks").exists():
                result = digest(out / "walks")
            else:
                result = f"{micro_f1(out, graph.labels, 1):.3f}" if graph.labels else "-"
            measure.row(
                graph.name, limit, json.loads(run.printed)["plan"]["partitions"],
                f"{run.seconds:.1f}", f"{run.mebibytes:.0f}", disk >> 20, result,
            )  # fmt: skip
    shutil.rmtree(out)


if __name__ == "__main__":
    main()
