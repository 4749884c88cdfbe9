"""Times walkbeam and its peers as processes, and prints the results as Markdown rows."""

import json
import os
import shutil
import statistics
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = HERE.parent / ".cache" / "bench"
WALKBEAM = CACHE / "walkbeam"
THREADS = len(os.sched_getaffinity(0))

REPEAT_SECONDS = 10  # A run is repeated, up to REPEATS times, while less than this has been spent.
REPEATS = 5


@dataclass(frozen=True)
class Run:
    seconds: float
    mebibytes: float  # Peak resident memory.
    printed: str


# A child's peak memory starts at its parent's, so a bare interpreter stands between the two.
STOPWATCH = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print(f"\\n{time.perf_counter() - start} {usage.ru_maxrss / 1024}")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def process(command: list[str | Path]) -> Run:
    # Fixed OpenBLAS settings slow the peers, which would flatter walkbeam.
    env = {key: value for key, value in os.environ.items() if not key.startswith("OPENBLAS_")}
    timed = [sys.executable, "-S", "-c", STOPWATCH, *command]
    printed, _, figures = subprocess.check_output(timed, text=True, env=env)[:-1].rpartition("\n")
    seconds, mebibytes = map(float, figures.split())
    return Run(seconds, mebibytes, printed)


def once(out: Path, *args: str | Path) -> Run:
    """Time a whole process that writes out."""
    shutil.rmtree(out, ignore_errors=True)
    return process([WALKBEAM, *args, "-o", out, "--quiet", "--json"])


def walkbeam(out: Path, *args: str | Path) -> Run:
    """Like once, but a short run gives its median of several."""
    runs: list[Run] = []
    while len(runs) < REPEATS and sum(run.seconds for run in runs) < REPEAT_SECONDS:
        runs.append(once(out, *args))
    seconds = statistics.median(run.seconds for run in runs)
    return Run(seconds, max(run.mebibytes for run in runs), runs[-1].printed)


# The environments of peers that need their own, by script: a name, and any older Python.
ENVIRONMENTS = {
    "peers.py": ("peers", "3.11"),
    "karate.py": ("karateclub", "3.11"),
    "pykeen_peer.py": ("pykeen", ""),
}


def python_for(script: str) -> Path:
    if script not in ENVIRONMENTS:
        return Path(sys.executable)
    name, version = ENVIRONMENTS[script]
    install = [
        str(HERE.parent / "scripts/venv.sh"),
        name,
        f"{HERE}/requirements-{name}.txt",
        version,
    ]
    env = os.environ | {"PIP_NO_DEPS": str(name == "karateclub")}
    return Path(subprocess.check_output(install, text=True, env=env).strip(), "bin", "python")


def peer(script: str, *args: str | Path) -> Run:
    """Run a script of this folder, whose last line is JSON with the seconds of its own work."""
    run = process([python_for(script), HERE / script, *args])
    last = run.printed.splitlines()[-1]
    return Run(json.loads(last)["seconds"], run.mebibytes, last)


def header(*names: str) -> None:
    row(*names)
    row(*["---"] * len(names))


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
