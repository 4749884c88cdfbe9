import subprocess
from pathlib import Path

import pytest

from lake import read_edges

WALKBEAM = Path(__file__).resolve().parents[1] / ".cache" / "interop" / "walkbeam"


@pytest.fixture
def walkbeam(tmp_path):
    """Runs the command in the test's folder, and checks its exit code."""

    def run(*args, code=0, env=None):
        done = subprocess.run(
            [WALKBEAM, *map(str, args)], cwd=tmp_path, env=env, capture_output=True, text=True
        )
        assert done.returncode == code, done.stderr
        return done

    return run


@pytest.fixture
def read(walkbeam, tmp_path_factory):
    """Returns the edges that the command reads from an input, and the manifest."""
    return lambda *args: read_edges(walkbeam, tmp_path_factory.mktemp("walks"), *args)
