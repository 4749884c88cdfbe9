import gzip
import json
import subprocess
import threading
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from deltalake import DeltaTable, write_deltalake
from pyarrow import fs

import stores
from conftest import WALKBEAM
from stores import BUCKET, contents

SMALL = ["--dim", 16, "--walks", 4, "--length", 20, "--epochs", 1]
OBJECTS = 1050


def ring(nodes):
    src = [*range(nodes), *range(nodes)]
    dst = [(i + 1) % nodes for i in range(nodes)] + [7 * i % nodes for i in range(nodes)]
    return pa.table({"src": src, "dst": dst})


def parquet(table, **options):
    sink = pa.BufferOutputStream()
    pq.write_table(table, sink, **options)
    return sink.getvalue().to_pybytes()


def vectors(folder, files=None):
    files = files or fs.LocalFileSystem()
    parts = contents(files, f"{folder}/embeddings").values()
    return pa.concat_tables(pq.read_table(pa.BufferReader(part)) for part in parts).sort_by("id")


def assert_tidy(store, key):
    found = contents(store.files, f"{BUCKET}/{key}")
    listed = {file["path"] for file in json.loads(found["run.json"])["files"]}
    assert set(found) == listed | {"run.json", "_SUCCESS"}
    assert not any(stores.SECRET.encode() in data for data in found.values())
    assert not any(stores.KEY.encode() in data for data in found.values())


@pytest.fixture
def local(walkbeam, tmp_path):
    """Embeds a table of edges from and to the disk."""

    def embed(edges, *flags):
        pq.write_table(edges, tmp_path / "edges.parquet")
        walkbeam("embed", "edges.parquet", "-o", "local", "--overwrite", *flags)
        return vectors(tmp_path / "local")

    return embed


def test_many_objects_and_failing_requests(walkbeam, local, store, proxy, key):
    edges = ring(2 * OBJECTS)
    for i in range(OBJECTS):
        store.put(f"{key}/edges/day={i % 3}/part-{i}.parquet", parquet(edges.slice(4 * i, 4)))
    store.put(f"{key}/edges/_temporary/part-0.parquet", b"not data")
    proxy.spoil_at_random(0.02)

    done = walkbeam(
        "embed", store.uri(f"{key}/edges"), "-o", store.uri(f"{key}/out"), *SMALL,
        "--json", "--threads", 8, env=proxy.env(),
    )  # fmt: skip

    assert len(json.loads(done.stdout)["inputs"]) == OBJECTS
    assert vectors(f"{BUCKET}/{key}/out", store.files) == local(edges, *SMALL)
    assert len(proxy.seen) == 7, "every trouble was met"
    assert_tidy(store, f"{key}/out")
    print(store.scheme, dict(proxy.seen))


def test_walk_then_train_with_failing_requests(walkbeam, local, store, proxy, key):
    edges = ring(500)
    text = "src,dst\n" + "".join(f"{e['src']},{e['dst']}\n" for e in edges.to_pylist())
    store.put(f"{key}/edges 1+1.csv.gz", gzip.compress(text.encode()))
    proxy.spoil_at_random(0.1)
    walks, out, work = (store.uri(f"{key}/{name}") for name in ["walks", "out", "work"])

    walkbeam("walk", store.uri(f"{key}/*.gz"), "-o", walks, *SMALL[2:6], env=proxy.env())
    walkbeam("train", walks, "-o", out, "--work", work, *SMALL[:2], *SMALL[6:], env=proxy.env())

    assert vectors(f"{BUCKET}/{key}/out", store.files) == local(edges, *SMALL)
    assert_tidy(store, f"{key}/walks")
    assert_tidy(store, f"{key}/out")
    assert not contents(store.files, f"{BUCKET}/{key}/work")


def test_files_of_several_parts(walkbeam, local, store, proxy, key):
    edges, wide = ring(20_000), ["--dim", 256, "--walks", 1, "--length", 4, "--epochs", 1]
    store.put(f"{key}/edges", parquet(edges))
    proxy.spoil_at_random(0.1)
    out = store.uri(f"{key}/out")
    walkbeam("embed", store.uri(f"{key}/edges"), "-o", out, *wide, env=proxy.env())
    assert vectors(f"{BUCKET}/{key}/out", store.files) == local(edges, *wide)


def test_on_prism(walkbeam, local, s3, key):
    s3.put(f"{key}/edges", parquet(ring(100)))
    flags = ["-o", s3.uri(f"{key}/out"), "--runner", "prism", *SMALL]
    walkbeam("embed", f"s3a://{BUCKET}/{key}/edges", *flags, env=s3.env())
    assert vectors(f"{BUCKET}/{key}/out", s3.files) == local(ring(100), *SMALL)


def test_only_the_edge_columns_are_fetched(walkbeam, store, proxy, key):
    edges = ring(2000)
    payload = pa.array([i.to_bytes(4) * 2500 for i in range(len(edges))])
    data = parquet(edges.append_column("payload", payload), compression="none")
    store.put(f"{key}/edges", data)
    ranges = []
    proxy.choose = lambda request: ranges.append(request.headers["Range"])
    walkbeam("embed", store.uri(f"{key}/edges"), "-o", "out", *SMALL, env=proxy.env())
    ends = [each.removeprefix("bytes=").split("-") for each in ranges if each]
    assert 0 < sum(int(last) - int(first) for first, last in ends) < len(data) / 10


def test_lasting_trouble_exits_75_and_keeps_the_old_output(walkbeam, store, proxy, key):
    store.put(f"{key}/edges", parquet(ring(100)))
    command = ["embed", store.uri(f"{key}/edges"), "-o", store.uri(f"{key}/out"), *SMALL]
    walkbeam(*command, env=store.env())
    before = contents(store.files, f"{BUCKET}/{key}/out")
    proxy.choose = lambda request: 503 if "embeddings/part" in unquote(request.path) else None

    failed = walkbeam(*command, "--seed", 2, "--overwrite", env=proxy.env(), code=75)

    assert "503" in failed.stderr
    after = contents(store.files, f"{BUCKET}/{key}/out")
    assert {path: data for path, data in after.items() if "/kept/" not in path} == before
    walkbeam(*command, "--seed", 2, "--overwrite", env=store.env())
    assert not any("_work" in path for path in contents(store.files, f"{BUCKET}/{key}/out"))


def test_store_that_is_down_exits_75(walkbeam, store, proxy):
    proxy.choose = lambda _: "drop"
    failed = walkbeam("embed", store.uri("edges"), "-o", "out", env=proxy.env(), code=75)
    assert store.uri("edges") in failed.stderr


def test_missing_input_exits_66(walkbeam, store, key):
    for path in [store.uri(key), store.uri(f"{key}/*.csv"), f"{store.scheme}://no-bucket/edges"]:
        failed = walkbeam("embed", path, "-o", "out", env=store.env(), code=66)
        assert path in failed.stderr


def test_refusal_exits_77(walkbeam, store, proxy):
    proxy.choose = lambda _: 403
    walkbeam("embed", store.uri("edges"), "-o", "out", env=proxy.env(), code=77)


def test_wrong_credentials_exit_77_and_are_not_shown(walkbeam, s3, key):
    s3.put(f"{key}/edges", parquet(ring(10)))
    for name, secret in [
        (stores.KEY, "wrong-secret"),
        ("wrong-key-id", stores.SECRET),
        (stores.READER_KEY, stores.READER_SECRET),
    ]:
        env = s3.env(AWS_ACCESS_KEY_ID=name, AWS_SECRET_ACCESS_KEY=secret)
        failed = walkbeam("embed", s3.uri(f"{key}/edges"), "-o", s3.uri(key), env=env, code=77)
        assert name not in failed.stderr and secret not in failed.stderr


def test_credentials_from_a_profile(walkbeam, s3, key, tmp_path):
    s3.put(f"{key}/edges", parquet(ring(10)))
    (tmp_path / "config").write_text(
        "[profile lake]\nregion = us-east-1\n"
        f"aws_access_key_id = {stores.KEY}\naws_secret_access_key = {stores.SECRET}\n"
    )
    env = s3.env(AWS_PROFILE="lake", AWS_CONFIG_FILE="config")
    del env["AWS_ACCESS_KEY_ID"], env["AWS_SECRET_ACCESS_KEY"]
    walkbeam("embed", s3.uri(f"{key}/edges"), "-o", "out", *SMALL, env=env)


def test_second_run_exits_75_while_the_first_lives(walkbeam, store, proxy, key):
    store.put(f"{key}/edges", parquet(ring(100)))
    command = ["embed", store.uri(f"{key}/edges"), "-o", store.uri(f"{key}/out"), *map(str, SMALL)]
    held, proceed = threading.Event(), threading.Event()

    def hold(request):
        if request.command in ("PUT", "POST") and "shards" in request.path:
            held.set()
            proceed.wait()

    proxy.choose = hold
    with subprocess.Popen([WALKBEAM, *command], env=proxy.env()) as first:
        try:
            assert held.wait(60)
            assert "another run" in walkbeam(*command, env=store.env(), code=75).stderr
        finally:
            proceed.set()
    assert first.returncode == 0
    assert_tidy(store, f"{key}/out")


def test_lock_of_a_dead_run_on_another_machine_expires(walkbeam, store, key):
    store.put(f"{key}/edges", parquet(ring(100)))
    store.put(f"{key}/out/_work/walkbeam/lock", b'{"run": "r", "machine": "far", "process": 1}')
    store.put(f"{key}/out/_work/walkbeam/shards/r/edges/part-0", b"stale")
    out = store.uri(f"{key}/out")
    done = walkbeam("embed", store.uri(f"{key}/edges"), "-o", out, *SMALL, env=store.env())
    assert "waiting" in done.stderr
    assert_tidy(store, f"{key}/out")


def test_delta_table(walkbeam, local, s3, key):
    given = ["AWS_ENDPOINT_URL", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"]
    options = {name: s3.env()[name] for name in given}
    options |= {"AWS_ALLOW_HTTP": "true", "AWS_REGION": "us-east-1"}
    uri, edges = s3.uri(f"{key}/edges"), ring(200)
    kinds = pa.array([["a/b", "é %20="][i % 2] for i in range(len(edges))])
    write_deltalake(
        uri, edges.append_column("kind", kinds), partition_by=["kind"], storage_options=options
    )
    DeltaTable(uri, storage_options=options).create_checkpoint()
    DeltaTable(uri, storage_options=options).delete("src >= 150")

    walkbeam("embed", uri, "-o", s3.uri(f"{key}/out"), *SMALL, env=s3.env())

    live = edges.filter(pc.field("src") < 150)
    assert vectors(f"{BUCKET}/{key}/out", s3.files) == local(live, *SMALL)


def test_object_stored_with_gzip_encoding(walkbeam, gs, key):
    text = "src,dst\n" + "".join(f"{i},{i + 1}\n" for i in range(100))
    path, encoding = f"{BUCKET}/{key}/edges.csv", {"Content-Encoding": "gzip"}
    with gs.files.open_output_stream(path, compression="gzip", metadata=encoding) as stream:
        stream.write(text.encode())
    done = walkbeam("walk", f"gs://{path}", "-o", "out", "--json", env=gs.env())
    assert json.loads(done.stdout)["edges"] == 100


@pytest.mark.parametrize("trouble", [503, "drop", "mute", "cut"])
def test_each_write_fails_once(walkbeam, store, proxy, key, trouble):
    store.put(f"{key}/edges", parquet(ring(10)))
    spoiled = set()

    def first_time(request):
        asked = (request.command, request.path)
        if request.command != "GET" and asked not in spoiled:
            spoiled.add(asked)
            return trouble

    proxy.choose = first_time
    out = store.uri(f"{key}/out")
    walkbeam("embed", store.uri(f"{key}/edges"), "-o", out, *SMALL, env=proxy.env())
    assert_tidy(store, f"{key}/out")
