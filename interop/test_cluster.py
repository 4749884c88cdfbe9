"""Jobs on a standalone cluster with storage on S3, beside the same jobs in one process."""

import json
import os
import random
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from conftest import WALKBEAM
from stores import BUCKET, contents

pytestmark = pytest.mark.skipif("WALKBEAM_ENDPOINT" not in os.environ, reason="needs --cluster")

SMALL = ["--dim", "16", "--partitions", "2"]
JOBS = {
    "walk": ["walk", "edges", "-p", "0.5", "-q", "2"],
    "count": ["count", "graphs"],
    "node2vec": ["embed", "edges", "-q", "2", *SMALL],
    "deepwalk": ["embed", "edges", "--method", "deepwalk", "--dim", "16"],
    "line": ["embed", "edges", "--method", "line", *SMALL],
    "transe": ["embed", "triples", "--method", "transe", "--epochs", "5", *SMALL],
    "graphs": ["embed-graphs", "graphs", "--method", "hierarchical", "--dim", "16"],
}


@pytest.fixture(scope="module")
def lake(s3):
    draw = random.Random(1)
    for name, third in {"edges": "weight", "graphs": "graph", "triples": "relation"}.items():
        for part in range(4):
            keys = 400 if name == "graphs" else 5
            rows = [
                [draw.randrange(3000), draw.randrange(3000), 1 + draw.randrange(keys)]
                for _ in range(3000)
            ]
            text = f"src,dst,{third}\n" + "".join(f"{a},{b},{c}\n" for a, b, c in rows)
            s3.put(f"{name}/{part}.csv", text.encode())
    return s3


def on_cluster(lake):
    """Returns the flags of a launcher, whose workers get the store's address and keys."""
    worker = {"command": str(WALKBEAM), "env": lake.env()}
    return [
        *["--runner", os.environ["WALKBEAM_RUNNER"], "--endpoint", os.environ["WALKBEAM_ENDPOINT"]],
        *[
            "--beam",
            os.environ["WALKBEAM_BEAM"],
            "--beam",
            f"environment_config={json.dumps(worker)}",
        ],
    ]


def command(lake, job, out):
    return [job[0], lake.uri(job[1]), *job[2:], "-o", lake.uri(out), "--json"]


def tables(lake, out):
    """Returns the files of an output but for its manifest, and checks that no others are left."""
    found = contents(lake.files, f"{BUCKET}/{out}")
    listed = {file["path"] for file in json.loads(found.pop("run.json"))["files"]}
    assert set(found) == listed | {"_SUCCESS"}
    return found


def local_tables(walkbeam, lake, job, key):
    walkbeam(*command(lake, job, f"{key}-local"), env=lake.env())
    return tables(lake, f"{key}-local")


def workers():
    """Returns the worker processes of this cluster, which has its own process ids."""
    found = []
    for each in psutil.process_iter(["cmdline"]):
        words = each.info["cmdline"] or []
        if words[:1] == [str(WALKBEAM)] and words[1].startswith("--id="):
            found.append(each)
    return found


def start_training(lake, job, out):
    """Returns a launcher whose workers have begun to train."""
    run = subprocess.Popen(
        [WALKBEAM, *command(lake, job, out), *on_cluster(lake)],
        env=lake.env(),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    )
    assert any(line.startswith("Training") for line in run.stderr)
    return run


@pytest.mark.parametrize("name", JOBS)
def test_a_cluster_gives_the_local_values(walkbeam, lake, key, name):
    done = walkbeam(*command(lake, JOBS[name], key), *on_cluster(lake), env=lake.env())
    assert tables(lake, key) == local_tables(walkbeam, lake, JOBS[name], key)
    counters = json.loads(done.stdout)["workers"].values()
    shared = {"walk": "walks", "count": "graphs", "graphs": "graphs", "deepwalk": "walks"}
    assert sum(shared.get(name, "buckets_trained") in each for each in counters) >= 2, counters


def test_a_worker_is_killed_in_training(walkbeam, lake, key):
    job = [*JOBS["node2vec"], "--epochs", "3"]
    with start_training(lake, job, key) as run:
        time.sleep(1)
        workers()[-1].kill()
        said = run.communicate()[1]
    print("after the kill:", run.returncode)
    assert run.returncode in (0, 75), said
    walkbeam(*command(lake, job, key), *on_cluster(lake), env=lake.env())
    assert tables(lake, key) == local_tables(walkbeam, lake, job, key)


def test_a_signal_cancels_the_job(lake, key):
    with start_training(lake, [*JOBS["deepwalk"], "--epochs", "100000"], key) as run:
        run.send_signal(signal.SIGTERM)
        assert run.wait(30) == 128 + signal.SIGTERM

    def busy(worker):
        with suppress(psutil.NoSuchProcess):
            return worker.cpu_percent(0.5) > 20

    deadline = time.monotonic() + 30
    while any(map(busy, workers())):
        assert time.monotonic() < deadline
    assert "_SUCCESS" not in contents(lake.files, f"{BUCKET}/{key}")


def test_bad_data_keeps_its_exit_code(walkbeam, lake, key):
    lake.put(f"{key}.csv", b"src,dst,weight\na,b,1\nb,c,-1\n")
    job = command(lake, ["walk", f"{key}.csv"], key)
    assert "line 3" in walkbeam(*job, *on_cluster(lake), env=lake.env(), code=65).stderr
    assert contents(lake.files, f"{BUCKET}/{key}") == {}


def test_a_path_that_workers_cannot_see(lake, tmp_path):
    """The launcher gets a file system of its own, as it would on another machine."""
    script = (
        f'mount -t tmpfs none {tmp_path} && cd {tmp_path} && echo 1,2 > e.csv && "$@"; echo $?; ls'
    )
    launcher = [WALKBEAM, "walk", "e.csv", "-o", "out", *on_cluster(lake)]
    done = subprocess.run(
        ["unshare", "--mount", "sh", "-c", script, "sh", *launcher], capture_output=True, text=True
    )
    assert done.stdout.split() == ["64", "e.csv"], done.stderr
    assert f"cannot see {Path(tmp_path, 'out')}" in done.stderr


@pytest.mark.skipif(os.environ.get("WALKBEAM_RUNNER") != "spark", reason="needs Spark")
def test_pyspark_joins_the_output_to_the_edges(walkbeam, tmp_path, monkeypatch):
    home = Path(os.environ["SPARK_HOME"])
    monkeypatch.syspath_prepend(home.parent)
    monkeypatch.syspath_prepend(next(home.glob("python/lib/py4j-*.zip")))
    from pyspark import sql

    spark = (
        sql.SparkSession.builder.master("local[1]").config("spark.ui.enabled", False).getOrCreate()
    )
    spark.range(500).selectExpr("id - 9 as src", "id * 7 % 500 as dst").write.parquet(
        f"{tmp_path}/e"
    )
    walkbeam("embed", "e", "-o", "out", "--dim", "16")  # The environment names the cluster.
    edges, vectors = (
        spark.read.parquet(f"{tmp_path}/e"),
        spark.read.parquet(f"{tmp_path}/out/embeddings"),
    )
    assert dict(vectors.dtypes) == {"id": dict(edges.dtypes)["src"], "embedding": "array<float>"}
    for end in ["src", "dst"]:
        assert edges.join(vectors, edges[end] == vectors.id).count() == 500
    spark.stop()
