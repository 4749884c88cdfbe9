"""Inputs whose output other tools must read back exactly."""

from pathlib import Path

DIM = 24

# Each is a path through its ids. The last is long enough for many pages.
PATHS: dict[str, list] = {
    "integers": [9007199254740992, 9007199254740993, -1, 9223372036854775807],
    "strings": ["New York", "Lyon, FR", "#tag", "東京", "café", "cafe", "\u00e9", "e\u0301"],
    "many": list(range(70_000)),
}

FLAGS = ["--dim", DIM, "--walks", 2, "--length", 5, "--epochs", 1, "--keep-walks"]


def write_path(path: Path, ids: list) -> Path:
    """Writes the edges between neighbours in ids as CSV."""
    rows = [f'"{a}","{b}"\n' for a, b in zip(ids, ids[1:], strict=False)]
    path.write_text("src,dst\n" + "".join(rows), encoding="utf-8")
    return path
