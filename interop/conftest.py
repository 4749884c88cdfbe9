import subprocess
from pathlib import Path

import pytest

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
