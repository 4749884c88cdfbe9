"""Takes the steps of the tutorial as they are written."""

import re
import shlex

import duckdb
import pyarrow.parquet as pq


def test_the_tutorial(walkbeam, tmp_path, monkeypatch, pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "tutorial.md").read_text()
    monkeypatch.chdir(tmp_path)
    for kind, text in re.findall(r"```(\w+)\n(.*?)```", page, re.DOTALL):
        if kind == "sql":
            duckdb.connect().execute(text)
        elif kind == "yaml":
            (tmp_path / "walkbeam.yaml").write_text(text)
        else:
            for line in text.splitlines():
                walkbeam(*shlex.split(line)[1:])
    features = pq.read_table("features.parquet").to_pydict()
    assert sorted(features["customer"]) == list(range(3000))
    assert sum(features["purchases"]) == 60000
    assert {len(vector) for vector in features["embedding"]} == {32}
