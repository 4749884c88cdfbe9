"""Scores vectors with scikit-learn: those of nodes as DeepWalk does (Perozzi et al., KDD 2014)."""

import warnings
from pathlib import Path

import numpy as np
import numpy.typing as npt
import pyarrow.parquet as pq
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import euclidean_distances
from sklearn.model_selection import GridSearchCV, StratifiedKFold, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.svm import SVC

from graphs import read_tsv

MOST_TRAINING_NODES = 20_000

Vectors = dict[str, npt.NDArray[np.float32]]
Rows = npt.NDArray[np.intp]


def read_vectors(out: Path) -> Vectors:
    table = pq.read_table(out / "embeddings")
    vectors = table["embedding"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    return dict(zip(map(str, table["id"].to_pylist()), vectors, strict=True))


class Labelled:
    """The labels of some nodes, which are named by their rows."""

    def __init__(self, labels: Path) -> None:
        pairs = read_tsv(labels)
        nodes = pairs["id"].combine_chunks().dictionary_encode()
        classes = pairs["label"].combine_chunks().dictionary_encode()
        self.ids = [str(key) for key in nodes.dictionary]
        self.truth = np.zeros((len(self.ids), len(classes.dictionary)), dtype=bool)
        self.truth[nodes.indices.to_numpy(), classes.indices.to_numpy()] = True

    def split(self, seed: int, rows: Rows) -> tuple[Rows, Rows]:
        order = np.random.default_rng(seed).permutation(rows)
        half = (len(order) + 1) // 2
        return order[: min(half, MOST_TRAINING_NODES)], order[half:]

    def features(self, vectors: Vectors, rows: Rows) -> npt.NDArray[np.float32]:
        absent = np.zeros_like(next(iter(vectors.values())))
        return np.array([vectors.get(self.ids[row], absent) for row in rows])

    def classifier(self, vectors: Vectors, known: Rows) -> OneVsRestClassifier:
        model = OneVsRestClassifier(LogisticRegression(solver="newton-cholesky"))
        with warnings.catch_warnings(action="ignore"):  # A rare label may miss the training half.
            return model.fit(self.features(vectors, known), self.truth[known])

    def score(self, model: OneVsRestClassifier, vectors: Vectors, asked: Rows) -> float:
        """Give each node as many labels as it has. Precision, recall and F1 are then one number."""
        chances, truth = model.predict_proba(self.features(vectors, asked)), self.truth[asked]
        ranked = np.take_along_axis(truth, np.argsort(-chances, axis=1), axis=1)
        return float(ranked[np.arange(truth.shape[1]) < truth.sum(axis=1, keepdims=True)].mean())


def micro_f1(out: Path, labels: Path, splits: int = 5) -> float:
    """Train on half the labelled nodes, and score the others."""
    labelled, vectors, scores = Labelled(labels), read_vectors(out), []
    for seed in range(splits):
        known, asked = labelled.split(seed, np.arange(len(labelled.ids)))
        scores.append(labelled.score(labelled.classifier(vectors, known), vectors, asked))
    return float(np.mean(scores))


def accuracy(out: Path, labels: Path) -> float:
    """Ten-fold accuracy on graphs of an RBF SVM, whose C is chosen within each training fold."""
    vectors, truth = read_vectors(out), read_tsv(labels).to_pydict()
    points = np.array([vectors[str(key)] for key in truth["id"]], dtype=np.float64)
    squares = euclidean_distances(points, squared=True)
    kernel = np.exp(-squares / max(float(np.median(squares)), 1e-12))
    search = GridSearchCV(SVC(kernel="precomputed"), {"C": np.logspace(-1, 3, 5)}, cv=3)
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    return float(cross_val_score(search, kernel, np.array(truth["label"], str), cv=folds).mean())
