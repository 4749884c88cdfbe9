"""Runs `walkbeam embed --method transe`: for its quality, against PyKEEN, or on growing input."""

import argparse
import json
import shutil
import subprocess
from pathlib import Path

import measure
from knowledge import filtered_mrr, generated

OUT = measure.CACHE / "transe"
JOB = ("embed", "--method", "transe")
EPOCHS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32)  # Tried in turn, until walkbeam has caught up.


def quality(args: argparse.Namespace) -> None:
    measure.header("Triples", "Epochs", "Seconds", "MiB", "Filtered MRR")
    for folder in args.folders:
        run = measure.walkbeam(OUT / folder.name, *JOB, folder / "train.tsv.gz")
        mrr = "-" if args.no_scores else f"{filtered_mrr(OUT / folder.name, folder):.3f}"
        epochs = json.loads(run.printed)["epochs"]
        measure.row(folder.name, epochs, f"{run.seconds:.2f}", f"{run.mebibytes:.0f}", mrr)


def race(args: argparse.Namespace) -> None:
    install = [measure.HERE.parent / "scripts" / "venv.sh", "pykeen"]
    venv = subprocess.check_output([*install, measure.HERE / "requirements-pykeen.txt"], text=True)
    peer = measure.peer(
        "pykeen_peer.py", args.folder, "-o", OUT / "peer", "--cpu-seconds", args.cpu_seconds,
        python=Path(venv.strip(), "bin", "python"),
    )  # fmt: skip
    goal = filtered_mrr(OUT / "peer", args.folder)
    measure.header("Trainer", "Seconds", "MiB", "Filtered MRR", "Ratio")
    measure.row("PyKEEN", f"{peer.seconds:.1f}", f"{peer.mebibytes:.0f}", f"{goal:.3f}", 1)
    for epochs in EPOCHS:
        flags = ("--epochs", str(epochs))
        run = measure.walkbeam(OUT / "race", *JOB, args.folder / "train.tsv.gz", *flags)
        mrr = filtered_mrr(OUT / "race", args.folder)
        measure.row(
            f"walkbeam {' '.join(flags)}", f"{run.seconds:.2f}", f"{run.mebibytes:.0f}",
            f"{mrr:.3f}", f"{peer.seconds / run.seconds:.0f}" if mrr >= goal else "behind",
        )  # fmt: skip
        if mrr >= goal:
            return


def growth(args: argparse.Namespace) -> None:
    measure.header("Triples", "Entities", "Epochs", "Seconds", "MiB")
    flags = ("--epochs", args.epochs) if args.epochs else ()
    for triples in args.triples:
        run = measure.walkbeam(OUT / "growth", *JOB, generated(triples, measure.CACHE), *flags)
        facts = json.loads(run.printed)
        measure.row(
            f"{triples:,}", f"{facts['nodes']:,}", facts["epochs"],
            f"{run.seconds:.2f}", f"{run.mebibytes:.0f}",
        )  # fmt: skip
    shutil.rmtree(OUT / "growth")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    modes = parser.add_subparsers(required=True)
    folder_help = "with train.tsv.gz, valid.tsv.gz and test.tsv.gz"

    mode = modes.add_parser("quality", help="time and score the default settings")
    mode.add_argument("folders", type=Path, nargs="+", help=folder_help)
    mode.add_argument("--no-scores", action="store_true", help="only time, and keep the vectors")
    mode.set_defaults(run=quality)

    mode = modes.add_parser("race", help="time to the MRR that PyKEEN reaches")
    mode.add_argument("folder", type=Path, help=folder_help)
    mode.add_argument("--cpu-seconds", default="150", help="PyKEEN's budget")
    mode.set_defaults(run=race)

    mode = modes.add_parser("growth", help="time and memory on generated triples")
    mode.add_argument("triples", type=int, nargs="*", default=[100_000, 1_000_000])
    mode.add_argument("--epochs", help="the same for every size")
    mode.set_defaults(run=growth)

    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
