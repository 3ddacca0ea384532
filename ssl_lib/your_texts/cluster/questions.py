"""What the next sheets ask: pairs to compare, and clusters to name."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ssl_lib import suggest_pairs
from ssl_lib._utils.validation import Ints, Matrix
from ssl_lib.graph.document_graph import Graph
from ssl_lib.your_texts.cluster.clusters import Clustering
from ssl_lib.your_texts.cluster.links import Links
from ssl_lib.your_texts.cluster.names import cluster_of
from ssl_lib.your_texts.documents import Documents
from ssl_lib.your_texts.settings import ClusterJob
from ssl_lib.your_texts.sheets.new_rows import new_rows_first
from ssl_lib.your_texts.sheets.reading import Entry
from ssl_lib.your_texts.sheets.writing import NewRow

_POOL = 10  # times as many pairs as are wanted, among which to find those about new rows


def choose_pairs(
    job: ClusterJob, X: Matrix, graph: Graph, ids: Ints, links: Links, new_documents: set[int]
) -> list[tuple[int, int]]:
    """The pairs of documents to ask about, given each document's cluster in `ids`."""
    n_clusters = len(set(ids) - {0})
    if not job.n_questions or n_clusters < 2:
        return []
    n_rows = links.documents.n_rows
    n_wanted = _POOL * job.n_questions if new_documents else job.n_questions
    n_gone = len(ids) - n_rows  # a pair about such a text is dropped below
    # A merge by name may have overruled a "different", and left too few clusters to honour it.
    honoured = ids[links.cannot[:, 0]] != ids[links.cannot[:, 1]]
    suggested = suggest_pairs(
        X,
        n_clusters,
        n_wanted + n_gone,
        must_link=links.must,
        cannot_link=links.cannot[honoured],
        error_rate=job.error_rate,
        skip=np.vstack([links.skipped, links.cannot[~honoured]]),
        start=ids - 1,
        graph=graph,
    )
    pairs = [(i, j) for i, j in suggested.tolist() if i < n_rows]
    about_new_rows = [pair for pair in pairs if new_documents.intersection(pair)]
    return new_rows_first(pairs, about_new_rows, job.n_questions)


def rows_to_name(
    clustering: Clustering, entries: Sequence[Entry], documents: Documents
) -> tuple[list[NewRow], list[Path]]:
    """Either a new row for each nameless cluster, or the old sheets that have one for each."""
    answered, blank_on = set(), {}
    for entry in entries:
        cluster_id = cluster_of(entry, clustering.ids, documents)
        if entry.answer:
            answered.add(cluster_id)
        else:
            blank_on[cluster_id] = entry.path
    nameless = {
        cluster_id: cluster
        for cluster_id, cluster in clustering.clusters.items()
        if cluster_id not in answered and cluster.typical
    }
    if nameless.keys() <= blank_on.keys():
        return [], sorted({blank_on[cluster_id] for cluster_id in nameless})
    rows = [
        NewRow(cluster.typical, facts=(cluster_id, cluster.size, cluster.words))
        for cluster_id, cluster in nameless.items()
    ]
    return rows, []
