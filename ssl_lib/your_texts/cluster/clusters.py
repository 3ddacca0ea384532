"""The result of a round: each document's cluster, and each cluster's description."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ssl_lib import ConstrainedClustering
from ssl_lib._utils.validation import Ints
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.result_table import by_column

_COLUMNS = ("cluster", "cluster_name", "confidence", "cluster_words", "typical")
# Characters. Uncut, a long text would count for every word, and take most of the time.
_DESCRIBED = 1000


@dataclass(frozen=True)
class Cluster:
    name: str  # empty until the person gives one
    size: int  # in rows of the file
    words: str
    typical: list[int]  # documents


@dataclass(frozen=True, eq=False)
class Clustering:
    model: ConstrainedClustering
    ids: Ints  # each document's cluster after the merges by name, or 0
    clusters: dict[int, Cluster]  # by id; only those that hold rows of the file


def describe_clusters(
    model: ConstrainedClustering, ids: Ints, names: dict[int, str], documents: Documents
) -> dict[int, Cluster]:
    """The clusters by id, described by the rows of the file alone."""
    ids = ids[: documents.n_rows]
    texts = [text[:_DESCRIBED] for text in documents.texts[: documents.n_rows]]
    present = np.unique(ids[ids > 0])
    labels = np.where(ids > 0, np.searchsorted(present, ids), -1)
    table = model.describe(texts, n_words=8, n_documents=3, labels=labels)
    return {
        cluster: Cluster(
            names.get(cluster, ""), row["size"], ", ".join(row["words"]), row["typical"]
        )
        for cluster, row in zip(present.tolist(), table.to_dict("records"), strict=True)
    }


def table_columns(clustering: Clustering, documents: Documents) -> dict[str, list[Any]]:
    """The columns to add to the person's table."""
    rows: list[list[Any]] = []
    for d in documents.of_row:
        cluster_id = int(clustering.ids[d])
        if cluster := clustering.clusters.get(cluster_id):
            confidence = round(float(clustering.model.confidence_[d]), 3)
            typical = "yes" if d in cluster.typical else ""
            rows.append([cluster_id, cluster.name, confidence, cluster.words, typical])
        else:
            rows.append([""] * len(_COLUMNS))
    return by_column(_COLUMNS, rows)
