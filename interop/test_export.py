"""Exports and tables of answers, read by the tools that they are for."""

import csv
import shutil
import subprocess
import xml.etree.ElementTree as xml

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.feather as feather
import pyarrow.parquet as pq
import pytest

IDS = ["007", "東京", "café", 'a"b,c', "=1+1", "+1+1", "-1+1", "@SUM(1)", "x;=1+1", "'s"]

# gensim has no build for the project's Python.
LOAD_WITH_GENSIM = """
import sys, gensim, numpy
loaded = gensim.models.KeyedVectors.load_word2vec_format(sys.argv[1], binary="bin" in sys.argv[1])
numpy.savez("loaded.npz", ids=loaded.index_to_key, vectors=loaded.vectors)
"""


@pytest.fixture
def vectors(tmp_path):
    """A table written by pyarrow, with values of every magnitude."""
    rng = np.random.default_rng(1)
    values = (rng.normal(size=(len(IDS), 19)) * 10.0 ** rng.integers(-15, 15, 19)).astype("float32")
    pq.write_table(pa.table({"id": IDS, "embedding": list(values)}), tmp_path / "table.parquet")
    return values


@pytest.mark.parametrize("name", ["v.vec", "v.bin"])
def test_gensim_loads_the_same_values(walkbeam, tmp_path, vectors, name, pytestconfig):
    walkbeam("export", "table.parquet", "-o", name)
    install = ["scripts/venv.sh", "gensim", "interop/requirements-gensim.txt", "3.13"]
    venv = subprocess.check_output(install, cwd=pytestconfig.rootpath, text=True).strip()
    subprocess.check_call([f"{venv}/bin/python", "-c", LOAD_WITH_GENSIM, name], cwd=tmp_path)
    loaded = np.load(tmp_path / "loaded.npz")
    assert loaded["ids"].tolist() == IDS
    assert np.array_equal(loaded["vectors"], vectors)


def test_numpy_loads_the_same_values(walkbeam, tmp_path, vectors):
    walkbeam("export", "table.parquet", "-o", "v.npy")
    assert np.array_equal(np.load(tmp_path / "v.npy", mmap_mode="r"), vectors)
    assert (tmp_path / "v.ids.txt").read_text(encoding="utf-8").splitlines() == IDS


def test_pyarrow_loads_the_same_values(walkbeam, tmp_path, vectors):
    walkbeam("export", "table.parquet", "-o", "v.arrow")
    table = feather.read_table(tmp_path / "v.arrow")
    table.validate(full=True)
    assert table.to_pydict() == {"id": IDS, "embedding": vectors.tolist()}


def test_a_spreadsheet_computes_no_id(walkbeam, tmp_path, vectors):
    assert "apostrophe" in walkbeam("export", "table.parquet", "-o", "v.csv").stderr
    with (tmp_path / "v.csv").open(encoding="utf-8", newline="") as lines:
        rows = list(csv.reader(lines))[1:]
    assert np.array_equal(np.array([row[1:] for row in rows], dtype="float32"), vectors)

    (tmp_path / "unguarded.csv").write_text("id\n=1+1\n")
    soffice = shutil.which("soffice")
    assert soffice, "LibreOffice Calc must be on PATH"
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    convert = [soffice, profile, "--headless", "--convert-to", "fods", "v.csv", "unguarded.csv"]
    subprocess.run(convert, cwd=tmp_path, check=True, capture_output=True)

    def formulas(name):
        cells = xml.parse(tmp_path / name).iter()
        return [cell for cell in cells if any(key.endswith("}formula") for key in cell.attrib)]

    assert len(formulas("unguarded.fods")) == 1
    assert formulas("v.fods") == []


def test_duckdb_finds_the_same_neighbours(walkbeam, tmp_path):
    values = np.random.default_rng(1).normal(size=(500, 24)).astype("float32")
    table = pa.table({"id": np.arange(500) * 7, "embedding": list(values)})
    pq.write_table(table, tmp_path / "table.parquet")
    walkbeam("similar", "table.parquet", "-k", 3, "-o", "near")
    ours = duckdb.sql(f"from '{tmp_path}/near/neighbors/*.parquet' order by id, rank")
    theirs = duckdb.sql(f"""
        select a.id, b.id, row_number() over (partition by a.id
                   order by list_cosine_similarity(a.embedding, b.embedding) desc) as rank
        from '{tmp_path}/table.parquet' a join '{tmp_path}/table.parquet' b on a.id != b.id
        qualify rank <= 3 order by a.id, rank""")
    assert ours.columns == ["id", "neighbor", "rank", "score"]
    assert [row[:3] for row in ours.fetchall()] == theirs.fetchall()
