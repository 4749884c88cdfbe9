import subprocess
import uuid
from pathlib import Path

import pytest

import stores
from lake import read_edges

WALKBEAM = Path(__file__).resolve().parents[1] / ".cache" / "interop" / "walkbeam"


def pytest_addoption(parser):
    parser.addoption("--kills", type=int, default=10, help="runs to kill in each place")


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


@pytest.fixture(scope="session")
def s3(tmp_path_factory):
    with stores.seaweedfs(tmp_path_factory.mktemp("seaweedfs")) as server:
        yield server


@pytest.fixture(scope="session")
def gs(tmp_path_factory):
    with stores.fake_gcs_server(tmp_path_factory.mktemp("fake-gcs-server")) as server:
        yield server


@pytest.fixture(params=["s3", "gs"])
def store(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def proxy(store):
    with stores.proxying(store) as server:
        yield server


@pytest.fixture
def key():
    """A folder in the bucket that no other test uses."""
    return uuid.uuid4().hex
