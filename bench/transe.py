"""Runs `walkbeam embed --method transe`: for its quality, against PyKEEN, or on growing input."""

import argparse
import json
import shutil
from pathlib import Path

import measure
from knowledge import filtered_mrr, generated

OUT = measure.CACHE / "transe"
JOB = ("embed", "--method", "transe")
SHORT_RUNS = [f"--norm {norm} --epochs {epochs}" for norm in (1, 2) for epochs in (1, 2, 3)]


def quality(args: argparse.Namespace) -> None:
    measure.header("Triples", "Epochs", "Seconds", "MiB", "Filtered MRR")
    for folder in args.folders:
        run = measure.walkbeam(OUT / folder.name, *JOB, folder / "train.tsv.gz")
        mrr = "-" if args.no_scores else f"{filtered_mrr(OUT / folder.name, folder):.3f}"
        epochs = json.loads(run.printed)["epochs"]
        measure.row(folder.name, epochs, f"{run.seconds:.2f}", f"{run.mebibytes:.0f}", mrr)


def race(args: argparse.Namespace) -> None:
    budget = ("--cpu-seconds", args.cpu_seconds)
    peer = measure.peer("pykeen_peer.py", args.folder, "-o", OUT / "peer", *budget)
    runs = {"PyKEEN": (OUT / "peer", peer)}
    for flags in args.runs:
        out = OUT / "".join(flags.split())
        runs[flags] = out, measure.walkbeam(out, *JOB, args.folder / "train.tsv.gz", *flags.split())
    measure.header("Run", "Seconds", "MiB", "Filtered MRR", "Ratio")
    for name, (out, run) in runs.items():
        mrr = "-" if args.no_scores else f"{filtered_mrr(out, args.folder):.3f}"
        ratio = peer.seconds / run.seconds
        measure.row(name, f"{run.seconds:.2f}", f"{run.mebibytes:.0f}", mrr, f"{ratio:.0f}")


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
    parser.add_argument("--no-scores", action="store_true", help="only time, and keep the vectors")
    modes = parser.add_subparsers(required=True)
    folder_help = "with train.tsv.gz, valid.tsv.gz and test.tsv.gz"

    mode = modes.add_parser("quality", help="time and score the default settings")
    mode.add_argument("folders", type=Path, nargs="+", help=folder_help)
    mode.set_defaults(run=quality)

    mode = modes.add_parser("race", help="short runs beside PyKEEN on a budget")
    mode.add_argument("folder", type=Path, help=folder_help)
    mode.add_argument("--cpu-seconds", default="150", help="PyKEEN's budget")
    mode.add_argument("--runs", nargs="+", default=SHORT_RUNS, help="walkbeam's flags for each")
    mode.set_defaults(run=race)

    mode = modes.add_parser("growth", help="time and memory on generated triples")
    mode.add_argument("triples", type=int, nargs="*", default=[100_000, 1_000_000])
    mode.add_argument("--epochs", help="the same for every size")
    mode.set_defaults(run=growth)

    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
