"""Scores node vectors by DeepWalk's protocol (Perozzi et al., KDD 2014), with scikit-learn."""

import warnings
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier

from graphs import read_tsv

SPLITS = 5
MOST_TRAINING_NODES = 20_000


def micro_f1(out: Path, labels: Path) -> float:
    """Train on half the labelled nodes, and give each other node as many labels as it has."""
    table, pairs = pq.read_table(out / "embeddings"), read_tsv(labels)
    vectors = table["embedding"].combine_chunks().flatten().to_numpy().reshape(len(table), -1)
    vector_of = dict(zip(map(str, table["id"].to_pylist()), vectors, strict=True))

    labelled = pairs["id"].combine_chunks().dictionary_encode()
    classes = pairs["label"].combine_chunks().dictionary_encode()
    truth = np.zeros((len(labelled.dictionary), len(classes.dictionary)), dtype=bool)
    truth[labelled.indices.to_numpy(), classes.indices.to_numpy()] = True
    absent = np.zeros_like(vectors[0])
    features = np.array([vector_of.get(str(key), absent) for key in labelled.dictionary])

    scores = []
    for split in range(SPLITS):
        order = np.random.default_rng(split).permutation(len(truth))
        half = (len(order) + 1) // 2
        known, asked = order[: min(half, MOST_TRAINING_NODES)], order[half:]
        model = OneVsRestClassifier(LogisticRegression(solver="liblinear"), n_jobs=-1)
        with warnings.catch_warnings(action="ignore"):  # A rare label may miss the training half.
            chances = model.fit(features[known], truth[known]).predict_proba(features[asked])
        ranked = np.take_along_axis(truth[asked], np.argsort(-chances, axis=1), axis=1)
        guessed = np.arange(truth.shape[1]) < truth[asked].sum(axis=1, keepdims=True)
        # With as many guesses as labels, precision, recall and F1 are one number.
        scores.append(ranked[guessed].mean())
    return float(np.mean(scores))
