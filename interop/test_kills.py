import json
import random
import subprocess
import time
from collections import Counter

import pytest
from pyarrow import fs

from conftest import WALKBEAM
from stores import BUCKET, contents


def tables(found):
    """Returns a finished output's files by table, after checking them against the manifest."""
    listed = [file["path"] for file in json.loads(found["run.json"])["files"]]
    present = {path for path in found if "/" in path and not path.startswith("_work/")}
    assert present == set(listed)
    return [(path.split("/")[0], found[path]) for path in listed]


@pytest.mark.parametrize("place", ["disk", "s3"])
def test_kills_at_random_moments(walkbeam, tmp_path, key, request, place):
    files, root, scheme, env = fs.LocalFileSystem(), str(tmp_path), "", None
    if place == "s3":
        s3 = request.getfixturevalue("s3")
        files, root, scheme, env = s3.files, f"{BUCKET}/{key}", "s3://", s3.env()
    (tmp_path / "old.csv").write_text("src,dst\na,b\n")
    (tmp_path / "new.csv").write_text("src,dst\na,b\nb,c\n")

    def command(edges, out):
        flags = ["--keep-walks", "--overwrite", "--dim", "8", "--epochs", "1"]
        return ["embed", edges, "-o", f"{scheme}{root}/{out}", *flags]

    def start(out):
        """Returns a run that has begun its first stage."""
        run = subprocess.Popen(
            [WALKBEAM, *command("new.csv", out)],
            cwd=tmp_path, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE,
        )  # fmt: skip
        run.stderr.readline()
        return run

    walkbeam(*command("old.csv", "unbroken"), env=env)
    old = tables(contents(files, f"{root}/unbroken"))
    with start("unbroken") as run:
        began = time.monotonic()
        run.communicate()
    lifetime = time.monotonic() - began
    new = tables(contents(files, f"{root}/unbroken"))
    assert new != old

    draw, seen, attempt = random.Random(1), Counter(), 0
    while seen.total() < request.config.getoption("kills"):
        attempt += 1
        overwriting = attempt % 2 == 0
        if overwriting:
            walkbeam(*command("old.csv", attempt), env=env)
        with start(attempt) as run:
            time.sleep(draw.uniform(0, lifetime))
            run.kill()
        if run.returncode == 0:
            lifetime *= 0.95
            continue

        found = contents(files, f"{root}/{attempt}")
        if "_SUCCESS" in found:
            assert tables(found) == new or overwriting and tables(found) == old
            seen["new" if tables(found) == new else "old"] += 1
        else:
            swapping = "_work/walkbeam/commit.json" in found
            assert swapping or not overwriting
            seen["swapping" if swapping else "absent"] += 1

        walkbeam(*command("new.csv", attempt), env=env)
        found = contents(files, f"{root}/{attempt}")
        assert tables(found) == new
        assert len(found) == len(new) + 2 and "_SUCCESS" in found
    print(place, dict(seen))
